import { deepEqual, equal, match, ok, rejects, throws } from 'node:assert/strict';
import { getEventListeners } from 'node:events';
import { inspect } from 'node:util';
import {
  CommandQueue,
  Context,
  DeviceBuffer,
  DeviceEvent,
  InvalidContext,
  ProfilingInfoNotAvailable,
  Program,
  UseAfterDispose,
  UserEvent,
} from 'cl4ts';
import type { Scenarios } from './play.js';
import { collect, isPending, pause } from './rig.js';

const Resizable = ArrayBuffer as unknown as new (
  bytes: number,
  options: object,
) => ArrayBuffer & { resize(bytes: number): void };

export const scenarios: Scenarios = {
  async 'the three forms give the same result'({ add, ints }) {
    using x = ints(0, 0);
    x.write(Int32Array.of(1, 2));
    add.run(2, x, 10);
    deepEqual([...x.read()], [11, 12]);
    await x.writeAsync(Int32Array.of(3, 4));
    await add.runAsync(2, x, 10);
    deepEqual([...(await x.readAsync())], [13, 14]);
    const into = new Int32Array(2);
    using up = x.enqueueWrite(Int32Array.of(5, 6));
    using ran = add.enqueue({ global: 2, after: [up] }, x, 10);
    using down = x.enqueueRead(into, { after: [ran] });
    await down.waitAsync();
    deepEqual([...into], [15, 16]);
    deepEqual([up.commandType, ran.commandType, down.commandType], ['write_buffer', 'ndrange_kernel', 'read_buffer']);
    deepEqual([up.status, ran.status, down.status, down.error], ['complete', 'complete', 'complete', undefined]);
    ok(!('then' in down));
    match(inspect(down), /read_buffer.*complete/);
  },

  async 'every wait that covers a read fills its array'({ ctx, ints }) {
    using x = ints(7);
    using other = CommandQueue.create(ctx);
    const behind = (read: DeviceEvent) => other.enqueueMarker({ after: [read] });
    const waits: Record<string, (read: DeviceEvent) => unknown> = {
      wait: (read) => read.wait(),
      waitAsync: (read) => read.waitAsync(),
      waitAll: (read) => DeviceEvent.waitAll([read, read]),
      waitAllAsync: (read) => DeviceEvent.waitAllAsync([read, read]),
      finish: () => ctx.queue.finish(),
      finishAsync: () => ctx.queue.finishAsync(),
      laterRead: () => void x.read(),
      laterWrite: () => x.write(Int32Array.of(7)),
      status(read) {
        while (read.status !== 'complete') pause(1);
      },
      otherQueue(read) {
        using marker = behind(read);
        marker.wait();
      },
      otherQueueFinish(read) {
        behind(read).dispose();
        other.finish();
      },
      otherQueueAsync(read) {
        using marker = behind(read);
        return marker.waitAsync();
      },
    };
    for (const [name, wait] of Object.entries(waits)) {
      const into = new Int32Array(1);
      using read = x.enqueueRead(into);
      const promise = wait(read);
      if (promise) await (promise as Promise<void>);
      equal(into[0], 7, name);
    }
  },

  async 'the last of several reads into one array wins'({ ctx, add, ints }) {
    using other = CommandQueue.create(ctx);
    using x = ints(0);
    const into = new Int32Array(1);
    for (let round = 1; round <= 50; round++) {
      using first = x.enqueueRead(into, { queue: other });
      using ran = add.enqueue({ global: 1, after: [first] }, x, 1);
      if (round % 2) x.read({ into });
      else await x.readAsync({ into });
      other.finish();
      equal(into[0], round);
    }
  },

  'a wait list orders commands across queues'({ ctx, add, ints }) {
    using other = CommandQueue.create(ctx);
    using x = ints(0);
    const events: DeviceEvent[] = [];
    for (let i = 0; i < 40; i++)
      events.push(add.enqueue({ global: 1, queue: i % 2 ? other : ctx.queue, after: events }, x, i));
    equal(x.read({ after: events })[0], 780);
    ok(events[1]!.queue!.equals(other));
    for (const event of events) event.dispose();
  },

  'an empty command still waits for its list'({ ctx, add, ints }) {
    using x = ints(1);
    using empty = ints();
    using other = CommandQueue.create(ctx);
    const into = new Int32Array(1);
    using read = x.enqueueRead(into, { queue: other });
    using nothing = add.enqueue({ global: 0, after: [read] }, x, 1);
    nothing.wait();
    equal(into[0], 1);
    into[0] = 0;
    using again = x.enqueueRead(into, { queue: other });
    empty.read({ after: [again] });
    equal(into[0], 1);
  },

  async 'bad waits and lists are refused'({ ctx, ints }) {
    using x = ints(1);
    using elsewhere = Context.create();
    using foreign = elsewhere.queue.enqueueMarker();
    using here = ctx.queue.enqueueMarker();
    const gone = ctx.queue.enqueueMarker();
    gone.dispose();
    throws(() => x.read({ after: [foreign] }), InvalidContext);
    throws(() => x.read({ queue: elsewhere.queue }), InvalidContext);
    throws(() => x.read({ after: [gone] }), UseAfterDispose);
    throws(() => x.read({ after: here as never }), TypeError);
    throws(() => x.read({ after: [x.readAsync() as never] }), TypeError);
    throws(() => x.read({ signal: new AbortController().signal } as never), /Only the Async form/);
    await rejects(x.readAsync({ after: [gone] }), UseAfterDispose);
    await rejects(x.readAsync({ signal: {} as never }), TypeError);
    await rejects(gone.waitAsync(), UseAfterDispose);
    await rejects(here.waitAsync({ singal: 1 } as never), /Did you mean "signal"/);
    await rejects(ctx.queue.finishAsync({ after: [] } as never), TypeError);
    DeviceEvent.waitAll([]);
    await DeviceEvent.waitAllAsync([]);
    await DeviceEvent.waitAllAsync([here, foreign]);
  },

  'a profile has ordered times, and says why when there is none'({ ctx, add, ints }) {
    using x = ints(1);
    using queue = CommandQueue.create(ctx, { profiling: true });
    using gate = UserEvent.create(ctx);
    using ran = add.enqueue({ global: 1, queue, after: [gate] }, x, 1);
    throws(() => ran.profile(), /Wait for it/);
    throws(() => gate.profile(), ProfilingInfoNotAvailable);
    gate.complete();
    ran.wait();
    const { queued, submitted, started, ended, completed, durationMs } = ran.profile();
    ok(
      0n < queued && queued <= submitted && submitted <= started && started <= ended && ended === completed,
      inspect(ran.profile()),
    );
    equal(durationMs, Number(ended - started) / 1e6);
    using plain = add.enqueue(1, x, 1);
    throws(() => plain.profile(), /profiling: true/);
  },

  'queued work starts without a flush, and the event loop runs meanwhile': {
    needs: ['native-speed'],
    async run({ ctx, hold }) {
      using held = hold();
      held.untilRunning();
      equal(held.event.status, 'running');
      const finished = ctx.queue.finishAsync();
      ok(await isPending(finished));
      held.open();
      await finished;
      equal(held.event.status, 'complete');
    },
  },

  'the poller takes under 3% of a core': {
    needs: ['native-speed', 'linux'],
    async run({ hold }) {
      const { readFileSync } = await import('node:fs');
      const cpuMs = () => Number.parseInt(readFileSync('/proc/thread-self/schedstat', 'utf8')) / 1e6;
      using held = hold();
      held.untilRunning();
      const done = held.event.waitAsync();
      const [cpu, wall] = [cpuMs(), performance.now()];
      await new Promise((resolve) => setTimeout(resolve, 700));
      const share = (cpuMs() - cpu) / (performance.now() - wall);
      ok(share > 0 && share < 0.03, `share ${share}`);
      held.open();
      await done;
    },
  },

  'blocking calls work while promises are pending': {
    needs: ['native-speed'],
    async run({ ctx, add, ints }) {
      using x = ints(0);
      const pending = Array.from({ length: 300 }, () => add.runAsync(1, x, 1));
      add.run(1, x, 1);
      ctx.queue.finish();
      equal(x.read()[0], 301);
      await Promise.all(pending);
    },
  },

  async 'an abort stops the wait, not the command, and leaves the array alone'({ ctx, add, ints }) {
    using x = ints(1);
    using gate = UserEvent.create(ctx);
    const controller = new AbortController();
    const { signal } = controller;
    const into = Int32Array.of(-1);
    const waits = [
      add.runAsync({ global: 1, after: [gate], signal }, x, 1),
      x.readAsync({ into, signal }),
      gate.waitAsync({ signal }),
      DeviceEvent.waitAllAsync([gate, gate], { signal }),
      ctx.queue.finishAsync({ signal }),
    ];
    const reason = new Error('enough');
    controller.abort(reason);
    for (const result of await Promise.allSettled(waits)) deepEqual(result, { status: 'rejected', reason });
    await rejects(add.runAsync({ global: 1, signal }, x, 100), reason);
    gate.complete();
    deepEqual([x.read()[0], into[0], getEventListeners(signal, 'abort')], [2, -1, []]);
  },

  async 'a write takes its data at the call'({ ctx, ints }) {
    using x = ints(0, 0, 0);
    using gate = UserEvent.create(ctx);
    const memory = new Resizable(4, { maxByteLength: 8 });
    const arrays = [Int32Array.of(1), Int32Array.of(2), new Int32Array(memory).fill(3)];
    const writes = arrays.map((array, offset) => x.writeAsync(array, { offset, after: [gate] }));
    arrays[0]![0] = -1;
    structuredClone(arrays[1], { transfer: [arrays[1]!.buffer] });
    memory.resize(0);
    await collect();
    gate.complete();
    await Promise.all(writes);
    deepEqual([...x.read()], [1, 2, 3]);
  },

  async 'a read survives its array being transferred, shrunk, grown or collected'({ ctx }) {
    const length = 1 << 16;
    using x = DeviceBuffer.from(ctx, new Int32Array(length).fill(9));
    using gate = UserEvent.create(ctx);
    const after = [gate];
    const resizable = () => new Int32Array(new Resizable(4 * length, { maxByteLength: 8 * length }));
    const [moved, shrunk, grown] = [new Int32Array(length), resizable(), resizable()];
    const reads = [moved, shrunk, grown].map((into) => x.readAsync({ into, after }));
    x.enqueueRead(new Int32Array(length), { after }).dispose();
    const arrived = structuredClone(moved, { transfer: [moved.buffer] });
    shrunk.buffer.resize(4);
    grown.buffer.resize(8 * length);
    await collect();
    gate.complete();
    await Promise.all([
      rejects(reads[0]!, /transferred or shrunk/),
      rejects(reads[1]!, /transferred or shrunk/),
      reads[2],
    ]);
    deepEqual([arrived[0], shrunk[0], grown[length - 1], grown[length]], [0, 0, 9, 0]);
  },

  'disposal in any order never waits, and the work still ends': {
    needs: ['native-speed'],
    async run(rig) {
      const { ctx } = rig;
      for (let first = 0; first < 5; first++) {
        using held = rig.hold();
        const queue = CommandQueue.create(ctx);
        const kernel = rig.add.clone();
        const x = rig.ints(first);
        const ran = kernel.enqueue({ global: 1, queue, after: [held.event] }, x, 1);
        const result = x.readAsync({ queue });
        const owners = [queue, kernel, x, ran, ctx.retain()];
        for (const owner of [...owners.slice(first), ...owners.slice(0, first)]) owner.dispose();
        held.open();
        equal((await result)[0], first + 1);
      }
    },
  },

  async 'a promise outlives every owner in its context'() {
    let result: Promise<Int32Array>;
    {
      using ctx = Context.create();
      using program = Program.build(ctx, 'kernel void seven(global int* x) { x[0] = 7; }');
      using seven = program.kernel('seven');
      using x = DeviceBuffer.create(ctx, 'int', 1);
      seven.run(1, x);
      result = x.readAsync();
    }
    equal((await result)[0], 7);
  },
};
