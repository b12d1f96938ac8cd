import { deepEqual, equal, ok, rejects, throws } from 'node:assert/strict';
import {
  CommandQueue,
  Context,
  DeviceBuffer,
  DeviceEvent,
  ExecStatusErrorForEventsInWaitList as Failed,
  InvalidOperation,
  SvmBuffer,
  UserEvent,
} from 'cl4ts';
import { CL, cl } from 'cl4ts/raw';
import type { Scenarios } from './play.js';
import { collect, isPending } from './rig.js';

const HANG = { name: 'InvalidOperation', message: /wait for ever/ };

export const scenarios: Scenarios = {
  async 'a gate holds commands back until it completes, once'({ ctx, add, ints }) {
    using x = ints(1);
    using gate = UserEvent.create(ctx);
    using ran = add.enqueue({ global: 1, after: [gate] }, x, 1);
    add.run(1, x, 10);
    const read = x.readAsync();
    ok(await isPending(read));
    deepEqual([gate.status, gate.queue, gate.commandType], ['submitted', null, 'user']);
    ok(['queued', 'submitted'].includes(ran.status));
    gate.complete();
    equal((await read)[0], 12);
    equal(gate.status, 'complete');
    throws(() => gate.complete(), InvalidOperation);
    throws(() => gate.fail(), InvalidOperation);
    equal(x.read({ after: [gate] })[0], 12);
  },

  'blocking calls behind a gate throw, and others work'({ ctx, add, ints }) {
    using x = ints(1);
    using y = ints(5);
    using other = CommandQueue.create(ctx);
    using free = CommandQueue.create(ctx);
    using gate = UserEvent.create(ctx);
    using before = add.enqueue(1, x, 0);
    throws(() => x.read({ after: [gate] }), HANG);
    using ran = add.enqueue({ global: 1, after: [gate] }, x, 1);
    using across = other.enqueueMarker({ after: [ran] });
    const calls = [
      () => gate.wait(),
      () => ran.wait(),
      () => DeviceEvent.waitAll([before, across]),
      () => x.read(),
      () => x.write(Int32Array.of(0)),
      () => x.map(),
      () => ctx.queue.finish(),
      () => other.finish(),
      () => y.read({ queue: other }),
      () => y.read({ queue: free, after: [across] }),
    ];
    for (const call of calls) throws(call, HANG);
    deepEqual(
      [gate, ran, across, before].map((event) => event.gated),
      [true, true, true, false],
    );
    ctx.queue.flush();
    before.wait();
    add.run({ global: 1, queue: free }, y, 1);
    deepEqual([y.read({ queue: free })[0], x.read({ queue: free })[0]], [6, 1]);
    free.finish();
    DeviceBuffer.create(ctx, 'int', 1 << 17).dispose();
    gate.complete();
    equal(x.read({ queue: other })[0], 2);
  },

  async 'a failed gate fails all behind it, on every queue'({ ctx, add, ints }) {
    using x = ints(1);
    using other = CommandQueue.create(ctx);
    using gate = UserEvent.create(ctx);
    add.run({ global: 1, after: [gate] }, x, 1);
    using ran = add.enqueue(1, x, 1);
    const into = Int32Array.of(-1);
    const waits = [
      x.readAsync({ into }),
      x.readAsync({ into, queue: other, after: [ran] }),
      gate.waitAsync(),
      other.finishAsync(),
    ];
    gate.fail();
    await Promise.all(waits.map((wait) => rejects(wait, Failed)));
    deepEqual([gate.status, ran.status, into[0]], ['failed', 'failed', -1]);
    ok(ran.error instanceof Failed);
    throws(() => ran.wait(), Failed);
    add.run(1, x, 10);
    equal(x.read()[0], 11);
  },

  async 'a failure is carried, once, to the next read or finish'({ ctx, add, ints }) {
    using x = ints(1);
    const reports = [
      () => x.read(),
      () => x.readAsync(),
      () => x.enqueueRead(new Int32Array(1)),
      () => x.map(),
      () => ctx.queue.finish(),
      () => ctx.queue.finishAsync(),
    ];
    for (const report of reports) {
      {
        using gate = UserEvent.create(ctx);
        add.run({ global: 1, after: [gate] }, x, 1);
      }
      await rejects(async () => report(), Failed);
      equal(x.read()[0], 1, String(report));
    }
  },

  async 'the memory that a failed command was to write reports it, whatever else is read first'({ ctx, add, ints }) {
    using other = CommandQueue.create(ctx);
    using unrelated = ints(3);
    for (const queue of [ctx.queue, other]) {
      using filled = ints(1);
      using copied = ints(1);
      using added = ints(1);
      using gate = UserEvent.create(ctx);
      filled.fill(2, { queue, after: [gate] });
      unrelated.copyTo(copied, { queue });
      add.run({ global: 1, queue }, added, 1);
      gate.fail();
      await rejects(unrelated.readAsync({ queue }), Failed);
      throws(() => filled.read(), Failed);
      await rejects(copied.mapAsync(), Failed);
      throws(() => added.read(), Failed);
      deepEqual(
        [filled, copied, added, unrelated].map((x) => x.read()[0]),
        [1, 1, 1, 3],
      );
    }
  },

  'the bytes of a failed write are stale until they are read or written again'({ ctx, ints }) {
    using queue = CommandQueue.create(ctx);
    using one = ints(3);
    using x = DeviceBuffer.create(ctx, 'int', 4096);
    using head = x.subBuffer(0, 1);
    const write = (offset: number, length: number) => x.write(new Int32Array(length), { offset });
    const cases: [stale: boolean, action: () => unknown][] = [
      [true, () => write(1024, 1023)],
      [true, () => [write(1024, 1), write(1026, 1022)]],
      [true, () => one.copyTo(x, { targetOffset: 1024 })],
      [true, () => [head.fill(1), head.read(), x.read({ length: 1024 }), x.read({ offset: 2048 })]],
      [true, () => x.migrate()],
      [false, () => write(1024, 1024)],
      [false, () => [write(1536, 1024), x.fill(1, { length: 1536 })]],
      [false, () => x.fill(1)],
      [false, () => throws(() => x.read({ offset: 2047, length: 1 }), Failed)],
    ];
    for (const [stale, action] of cases) {
      using gate = UserEvent.create(ctx);
      x.fill(2, { offset: 1024, length: 1024, queue, after: [gate] });
      head.read();
      gate.fail();
      action();
      if (stale) throws(() => x.read(), Failed, String(action));
      x.read();
    }
  },

  'a command may follow one whose own gate is open, behind one that has failed'({ ctx, ints }) {
    for (const disposed of [false, true]) {
      using x = ints(0);
      using a = UserEvent.create(ctx);
      using b = UserEvent.create(ctx);
      using c = UserEvent.create(ctx);
      x.fill(1, { after: [a, b] });
      a.fail();
      x.fill(2, { after: [c] });
      c.complete();
      if (disposed) c.dispose();
      x.fill(3);
      b.complete();
      throws(() => ctx.queue.finish(), Failed);
      equal(x.read()[0], 3);
      // Nothing is left that would put a release off.
      using watched = ints(0);
      watched.retain().dispose();
      equal(watched.referenceCount, 1);
    }
  },

  'memory that a failed launch was to reach through pointers reports it': {
    needs: ['svm'],
    async run({ ctx, add, ints }) {
      using x = ints(0);
      using reached = SvmBuffer.create(ctx, 'int', 1);
      using gate = UserEvent.create(ctx);
      add.run({ global: 1, after: [gate], svm: [reached] }, x, 1);
      gate.fail();
      await rejects(x.readAsync(), Failed);
      throws(() => reached.read(), Failed);
      equal(reached.read()[0], 0);
    },
  },

  async 'a failed dependency is refused'({ ctx, add, ints }) {
    using x = ints(1);
    using gate = UserEvent.create(ctx);
    using other = CommandQueue.create(ctx);
    using marker = other.enqueueMarker({ after: [gate] });
    gate.fail();
    for (const after of [[gate], [marker]]) {
      throws(() => add.run({ global: 1, after }, x, 1), Failed);
      throws(() => ctx.queue.enqueueBarrier({ after }), Failed);
      throws(() => x.write(Int32Array.of(5), { after }), Failed);
      throws(() => x.read({ length: 0, after }), Failed);
      await rejects(x.writeAsync(Int32Array.of(5), { after }), Failed);
    }
    equal(x.read()[0], 1);
  },

  async 'only the last owner fails a gate by going'({ ctx }) {
    const gate = UserEvent.create(ctx);
    const wait = gate.waitAsync();
    const moved = gate.retain().move();
    gate.dispose();
    ok(await isPending(wait));
    moved.dispose();
    await rejects(wait, /disposed unset/);
  },

  'a gate that is garbage-collected fails': {
    leaks: true,
    async run({ ctx, ints }) {
      using x = ints(1);
      const outcome = rejects((() => x.readAsync({ after: [UserEvent.create(ctx)] }))(), Failed);
      await collect();
      await outcome;
    },
  },

  async 'a gate may be set through its handle'({ ctx, add, ints }) {
    using x = ints(1);
    for (const status of [CL.COMPLETE, -5]) {
      for (const read of [() => x.read(), () => x.readAsync()]) {
        x.write(Int32Array.of(1));
        using gate = UserEvent.create(ctx);
        add.run({ global: 1, after: [gate] }, x, 1);
        equal(cl.clSetUserEventStatus(gate.handle, status), 0);
        if (status === CL.COMPLETE) equal((await read())[0], 2);
        else await rejects(async () => read(), Failed);
        throws(() => gate.complete(), /already been set/);
      }
    }
  },

  async 'a command behind two gates waits for both, and fails with either'({ ctx, add, ints }) {
    using x = ints(1);
    for (const [first, second] of [
      ['complete', 'complete'],
      ['complete', 'fail'],
      ['fail', 'complete'],
      ['fail', 'fail'],
    ] as const) {
      using a = UserEvent.create(ctx);
      using b = UserEvent.create(ctx);
      const ran = add.runAsync({ global: 1, after: [a, b, a] }, x, 1);
      a[first]();
      equal(await isPending(ran), first === 'complete');
      b[second]();
      if (first === 'complete' && second === 'complete') await ran;
      else {
        await rejects(ran, Failed);
        throws(() => ctx.queue.finish(), Failed);
      }
      equal(x.read()[0], 2);
    }
  },

  async 'a command may follow one that has failed and still stands behind another gate'({ ctx, add, ints }) {
    for (const second of ['complete', 'fail'] as const) {
      using x = ints(0);
      using a = UserEvent.create(ctx);
      using b = UserEvent.create(ctx);
      add.run({ global: 1, after: [a, b] }, x, 1);
      a.fail();
      const later = add.runAsync(1, x, 10);
      b[second]();
      await later;
      throws(() => ctx.queue.finish(), Failed);
      equal(x.read()[0], 10);
    }
  },

  async 'what follows a failure still waits for a gated command ahead of it'({ ctx, add, ints }) {
    using x = ints(0);
    using a = UserEvent.create(ctx);
    using b = UserEvent.create(ctx);
    x.fill(1, { after: [a] });
    add.run({ global: 1, after: [b] }, x, 100);
    b.fail();
    const later = add.runAsync(1, x, 10);
    ok(await isPending(later));
    a.complete();
    await later;
    throws(() => ctx.queue.finish(), Failed);
    equal(x.read()[0], 11);
  },

  async 'an open gate lets the queue run up to the next'({ ctx, add, ints }) {
    using x = ints(0);
    using a = UserEvent.create(ctx);
    using b = UserEvent.create(ctx);
    add.run({ global: 1, after: [a] }, x, 1);
    const first = x.readAsync();
    add.run({ global: 1, after: [b] }, x, 1);
    const second = x.readAsync();
    a.complete();
    equal((await first)[0], 1);
    b.fail();
    await rejects(second, Failed);
  },

  'what follows a failure still waits for the work ahead of it': {
    needs: ['native-speed'],
    async run({ ctx, add, ints, hold }) {
      using x = ints(0);
      using held = hold();
      add.run(1, x, 1);
      using gate = UserEvent.create(ctx);
      add.run({ global: 1, after: [gate] }, x, 10);
      gate.fail();
      throws(() => x.read(), Failed);
      const read = x.readAsync();
      ok(await isPending(read));
      held.open();
      equal((await read)[0], 1);
    },
  },

  'out of order, only lists, markers and barriers wait for a gate': {
    needs: ['out-of-order'],
    async run({ ctx, add, ints }) {
      using queue = CommandQueue.create(ctx, { outOfOrder: true });
      using x = ints(1);
      using y = ints(5);
      using gate = UserEvent.create(ctx);
      add.run({ global: 1, queue, after: [gate] }, x, 1);
      equal(y.read({ queue })[0], 5);
      equal((await y.readAsync({ queue }))[0], 5);
      using marker = queue.enqueueMarker();
      throws(() => marker.wait(), HANG);
      throws(() => queue.finish(), HANG);
      queue.enqueueBarrier().dispose();
      throws(() => y.read({ queue }), HANG);
      const read = x.readAsync({ queue });
      gate.complete();
      equal((await read)[0], 2);
    },
  },

  async 'a queue and its context may be disposed behind a gate'() {
    for (const ending of ['complete', 'fail'] as const) {
      const ctx = Context.create();
      const queue = CommandQueue.create(ctx);
      const x = DeviceBuffer.from(ctx, Int32Array.of(4));
      using gate = UserEvent.create(ctx);
      const read = x.readAsync({ queue, after: [gate] });
      for (const owner of [queue.retain(), queue, x, ctx]) owner.dispose();
      gate[ending]();
      if (ending === 'fail') await rejects(read, Failed);
      else equal((await read)[0], 4);
    }
  },

  'work ahead of a failed gate still ends'({ ctx, ints }) {
    using x = ints(0);
    using queue = CommandQueue.create(ctx);
    x.fill(1, { queue });
    using gate = UserEvent.create(ctx);
    using ahead = queue.enqueueBarrier();
    x.fill(2, { queue, after: [gate] });
    gate.fail();
    throws(() => queue.finish(), Failed);
    deepEqual([ahead.status, x.read({ queue })[0]], ['complete', 1]);
  },

  'memory is freed although some gate is always ahead'({ ctx, add, ints }) {
    using x = ints(0);
    using watched = ints(0);
    using a = UserEvent.create(ctx);
    using b = UserEvent.create(ctx);
    add.run({ global: 1, after: [a] }, x, 1);
    watched.retain().dispose();
    equal(watched.referenceCount, 2);
    add.run({ global: 1, after: [b] }, x, 1);
    a.complete();
    equal(watched.referenceCount, 1);
    b.complete();
  },

  'a read behind a command that the driver failed is not good data': {
    needs: ['native-speed'],
    async run({ ctx, add, ints }) {
      using x = ints(1);
      using other = CommandQueue.create(ctx);
      const gate = cl.clCreateUserEvent(ctx.handle, null)!;
      const handle = new BigUint64Array(1);
      using cause = UserEvent.fromHandle(ctx, gate);
      equal(cl.clEnqueueMarkerWithWaitList(other.handle, 1, BigUint64Array.of(gate), handle), 0);
      using foreign = DeviceEvent.adopt(ctx, handle[0]!);
      const outcomes = [add.runAsync({ global: 1, after: [foreign] }, x, 1), x.readAsync(), x.readAsync()];
      cause.fail();
      cl.clReleaseEvent(gate);
      await Promise.all(outcomes.map((outcome) => rejects(outcome, Failed)));
      try {
        ctx.queue.finish();
      } catch (error) {
        ok(error instanceof Failed);
      }
      equal(x.read()[0], 1);
    },
  },
};
