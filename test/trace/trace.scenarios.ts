import { deepEqual, equal, match, ok, rejects, throws } from 'node:assert/strict';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { inspect } from 'node:util';
import { CommandQueue, Context, DeviceBuffer, EventError, InvalidValue, Trace, UserEvent } from 'cl4ts';
import { cl } from 'cl4ts/raw';
import type { Scenarios } from '../execution/play.js';
import { isPending } from '../execution/rig.js';

const statuses = (trace: Trace) => trace.commands().map(({ status }) => status);

export const scenarios: Scenarios = {
  async 'records commands, sizes and device times, in a context without profiling'({ ctx, add, ints }) {
    using x = ints(0, 0);
    x.label = 'x';
    add.run(2, x, 1);
    const began = performance.now();
    using trace = Trace.start(ctx);
    using side = CommandQueue.create(ctx);
    side.label = 'side';
    x.write(Int32Array.of(1, 2));
    using ran = add.enqueue(2, x, 1);
    deepEqual([...(await x.readAsync({ queue: side, after: [ran] }))], [2, 3]);
    x.fill(0, { length: 1 });
    const commands = trace.commands();
    const elapsed = performance.now() - began;
    deepEqual(
      commands.map(({ operation, subject, queue, size, status }) => [operation, subject, queue, size, status]),
      [
        ['WriteBuffer', 'DeviceBuffer "x"', 'queue 1', 8, 'complete'],
        ['kernel', 'Kernel add', 'queue 1', 2, 'complete'],
        ['ReadBuffer', 'DeviceBuffer "x"', 'side', 8, 'complete'],
        ['FillBuffer', 'DeviceBuffer "x"', 'queue 1', 4, 'complete'],
      ],
    );
    // Each waited for the one before, and all lie within the trace, give or take the rounding of a device's clock.
    let free = -0.01;
    for (const { startMs, durationMs } of commands) {
      ok(startMs! >= free && durationMs! >= 0, inspect(commands));
      free = startMs! + durationMs! - 0.01;
    }
    ok(commands[3]!.queuedMs <= elapsed);
    match(trace.summary(), /^Command +Queue +Count +Total ms.*\n/);
    match(trace.summary(), /^Kernel add +queue 1 +1( +\d+\.\d{3}){3} +2 items/m);
    throws(() => ran.profile(), /profiling: true/);
    trace.dispose();
    x.read();
    equal(trace.commands().length, 4);
  },

  "its times are the driver's"({ ctx, add, ints }) {
    using x = ints(0);
    using queue = CommandQueue.create(ctx, { profiling: true });
    using trace = Trace.start(ctx);
    using ran = add.enqueue({ global: 1, queue }, x, 1);
    const [command] = trace.commands();
    ok(Math.abs(command!.durationMs! - ran.profile().durationMs) < 1e-6);
  },

  'commands keep their order across its start and its end': {
    needs: ['native-speed'],
    async run({ ctx, ints, hold }) {
      using x = ints(0);
      using held = hold();
      x.fill(1);
      const reads = [];
      for (const value of [2, 3]) {
        using _ = Trace.start(ctx);
        reads.push(x.readAsync());
        x.fill(value);
      }
      reads.push(x.readAsync());
      ok(await isPending(Promise.race(reads)));
      held.open();
      deepEqual(
        (await Promise.all(reads)).map(([value]) => value),
        [1, 2, 3],
      );
    },
  },

  async 'it starts, reports and stops behind a gate'({ ctx, add, ints }) {
    using x = ints(0);
    for (const ending of ['complete', 'fail'] as const) {
      using gate = UserEvent.create(ctx);
      add.run({ global: 1, after: [gate] }, x, 1);
      using trace = Trace.start(ctx);
      add.run(1, x, 10);
      deepEqual(statuses(trace), ['pending']);
      match(trace.summary(), /unset UserEvent: 1/);
      trace.dispose();
      throws(() => x.read(), /wait for ever/);
      const read = x.readAsync();
      gate[ending]();
      if (ending === 'fail') await rejects(read, EventError);
      deepEqual([statuses(trace), x.read()[0]], [[ending === 'fail' ? 'failed' : 'complete'], 11]);
    }
  },

  'a queue whose handle is taken stays in order with foreign commands, and loses its times'({ ctx, add, ints }) {
    using x = ints(0);
    using queue = CommandQueue.create(ctx);
    using trace = Trace.start(ctx);
    const seen = new Int32Array(1);
    for (const expected of [50, 100]) {
      for (let i = 0; i < 50; i++) add.run({ global: 1, queue }, x, 1);
      equal(cl.clEnqueueReadBuffer(queue.handle, x.handle, 1, 0, 4, seen, 0, null, null), 0);
      equal(seen[0], expected);
    }
    match(trace.summary(), /Without times.*: 50$/);
  },

  'traces may overlap, and outlive their context'() {
    const ctx = Context.create();
    const x = DeviceBuffer.create(ctx, 'int', 1);
    using first = Trace.start(ctx);
    x.fill(1);
    using second = Trace.start(ctx);
    x.fill(2);
    first.dispose();
    x.fill(3);
    x.dispose();
    ctx.dispose();
    for (const trace of [first, second])
      deepEqual(
        trace.commands().map(({ durationMs }) => durationMs! >= 0),
        [true, true],
      );
  },

  'it keeps the latest commands, up to its limit'({ ctx, ints }) {
    using x = ints(0, 0, 0, 0, 0);
    using trace = Trace.start(ctx, { limit: 3 });
    equal(trace.summary().split('\n').length, 1);
    for (const length of [1, 2, 3, 4, 5]) x.fill(0, { length });
    deepEqual([trace.dropped, trace.commands().map(({ size }) => size)], [2, [12, 16, 20]]);
    match(trace.summary(), /48 bytes[^]*dropped at the limit: 2/);
    for (const limit of [0, 1.5, 1e7]) throws(() => Trace.start(ctx, { limit }), InvalidValue);
    throws(() => Trace.start(ctx, { limt: 1 } as never), TypeError);
    throws(() => trace.save(1 as never), TypeError);
  },

  'it saves Chrome trace JSON, in which labels stay text'({ ctx, ints }) {
    using x = ints(0);
    using a = CommandQueue.create(ctx);
    using b = CommandQueue.create(ctx);
    const label = (x.label = a.label = b.label = '"},\n\u001b[2J<é>\\');
    using trace = Trace.start(ctx);
    for (const queue of [a, a, b]) x.read({ queue });
    const folder = mkdtempSync(join(tmpdir(), 'cl4ts trace é '));
    trace.save(join(folder, 'run.json'));
    const events: Record<string, any>[] = JSON.parse(readFileSync(join(folder, 'run.json'), 'utf8')).traceEvents;
    rmSync(folder, { recursive: true });
    const lines = events.filter(({ name }) => name === 'thread_name');
    deepEqual(
      lines.map(({ args }) => args.name),
      [label, `${label} 2`].map((name) => `${name} (${ctx.device.name})`),
    );
    const slices = events.filter(({ ph }) => ph === 'X');
    deepEqual(
      slices.map(({ tid, name, args }) => [tid, name, args.bytes]),
      [1, 1, 2].map((tid) => [tid, `ReadBuffer ${x.toString()}`, 4]),
    );
    for (const [index, { startMs }] of trace.commands().entries())
      ok(Math.abs(slices[index]!.ts - startMs! * 1000) < 0.01);
    equal(trace.summary().split('\n').length, 3);
    ok(!trace.summary().includes('\u001b'));
  },
};
