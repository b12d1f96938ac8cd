import {
  CommandQueue,
  Context,
  DeviceBuffer,
  InvalidOperation,
  liveResources,
  Program,
  struct,
  Trace,
  UserEvent,
} from 'cl4ts';
import * as algorithms from 'cl4ts/algorithms';
import { enqueueSort, sort, sortAsync, sum, sumAsync, trimScratch } from 'cl4ts/algorithms';
import { expect, test, vi } from 'vitest';
import { has, needs } from '../support/capabilities.js';
import { expectSame, sample, sharedContext } from './rig.js';

const rig = sharedContext();
const uints = (...values: number[]) => DeviceBuffer.from(rig.ctx, Uint32Array.from(values));

test('a program is built once, and nothing shows as a leak or outlives the context', () => {
  const build = vi.spyOn(Program, 'build');
  const before = liveResources().length;
  const ctx = Context.create();
  const x = DeviceBuffer.from(ctx, Uint32Array.of(1, 2));
  expect([sum(x), sum(x)]).toEqual([3n, 3n]);
  expect(liveResources().length).toBe(before + 2);
  ctx.dispose();
  expect(sum(x)).toBe(3n);
  expect(build).toHaveBeenCalledTimes(1);
  const program = build.mock.results[0]!.value as Program;
  expect(program.disposed).toBe(false);
  x.dispose();
  expect(program.disposed).toBe(true);
});

test.for([false, true])('calls that do not wait share one scratch (out of order: %s)', (outOfOrder, t) => {
  if (outOfOrder) needs(t, 'out-of-order');
  const { ctx } = rig;
  const length = has('native-speed') ? 300_000 : 300;
  using queue = CommandQueue.create(ctx, { outOfOrder });
  const data = [1, 3, 5, 7].map((seed) => sample('uint', length, seed) as Uint32Array);
  const buffers = data.map((one) => DeviceBuffer.from(ctx, one));
  trimScratch(ctx);
  const before = ctx.allocatedBytes;
  const create = vi.spyOn(DeviceBuffer, 'create');
  for (const buffer of buffers) sort(buffer, { queue });
  expect(create).toHaveBeenCalledTimes(2);
  expect(ctx.allocatedBytes - before).toBeLessThan(4 * length + 2 ** 21);
  trimScratch(ctx);
  queue.finish();
  expect(ctx.allocatedBytes).toBe(before);
  for (const [i, buffer] of buffers.entries()) {
    expectSame(buffer.read(), data[i]!.sort());
    buffer.dispose();
  }
});

test('concurrent calls on every queue each get their own answer', async () => {
  using spare = CommandQueue.create(rig.ctx, { outOfOrder: has('out-of-order') });
  const queues = [...rig.ctx.queues, spare];
  const answers = Array.from({ length: 12 }, async (_, k) => {
    const queue = queues[k % queues.length];
    using x = uints(100, k, 50);
    const total = await sumAsync(x, { queue });
    await sortAsync(x, { queue });
    return [total, ...(await x.readAsync({ queue }))];
  });
  expect(await Promise.all(answers)).toEqual(answers.map((_, k) => [BigInt(150 + k), k, 50, 100]));
});

test.for([false, true])('a gated call holds back no unrelated one (same out-of-order queue: %s)', async (same, t) => {
  if (same) needs(t, 'out-of-order');
  using queue = CommandQueue.create(rig.ctx, { outOfOrder: same });
  using held = uints(3, 1, 2);
  using free = uints(4, 5);
  using gate = UserEvent.create(rig.ctx);
  using sorted = enqueueSort(held, { queue, after: [gate] });
  const total = sumAsync(held, { queue, after: [sorted] });
  expect(sum(free, same ? { queue } : {})).toBe(9n);
  expect(() => sum(held, { queue, after: [sorted] })).toThrow(InvalidOperation);
  gate.complete();
  expect(await total).toBe(6n);
  queue.finish();
  expect([...held.read()]).toEqual([1, 2, 3]);
});

test('a blocking call behind an unset gate queues nothing', () => {
  using x = uints(1, 2);
  using gate = UserEvent.create(rig.ctx);
  const after = [gate];
  const calls = [
    () => sum(x, { after }),
    () => algorithms.filter(x, 'x > 1', { after }),
    () => algorithms.reduce(x, { op: 'a + b', identity: 0, after }),
  ];
  for (const call of calls) {
    expect(call).toThrow(/would wait for ever/);
    expect([...x.read()]).toEqual([1, 2]);
  }
});

test('a trace names the algorithm', () => {
  using x = uints(1, 2);
  using trace = Trace.start(rig.ctx);
  sum(x);
  expect(trace.summary()).toContain('Kernel total "sum"');
});

test('a failed gate rejects, and later calls work', async () => {
  using queue = CommandQueue.create(rig.ctx);
  using x = DeviceBuffer.from(rig.ctx, new Uint32Array(33_000).fill(1));
  using gate = UserEvent.create(rig.ctx);
  const outcomes = [sortAsync(x, { queue, after: [gate] }), sumAsync(x, { queue })];
  gate.fail();
  for (const outcome of outcomes) await expect(outcome).rejects.toThrow(/failed/);
  expect(sum(x)).toBe(33_000n);
});

test('an abort stops the wait', async () => {
  using x = uints(1);
  using gate = UserEvent.create(rig.ctx);
  const controller = new AbortController();
  const total = sumAsync(x, { after: [gate], signal: controller.signal });
  controller.abort('enough');
  await expect(total).rejects.toBe('enough');
  gate.complete();
  expect(sum(x)).toBe(1n);
});

test('mistakes are refused, with their cause, and change nothing', async () => {
  const { dot, elementwise, filter, random, reduce, scan } = algorithms;
  using other = Context.create();
  using x = uints(2, 1);
  using short = uints(1);
  using floats = DeviceBuffer.create(rig.ctx, 'float', 2);
  using vectors = DeviceBuffer.create(rig.ctx, 'float2', 2);
  using structs = DeviceBuffer.create(rig.ctx, struct('Pair', { a: 'int' }), 2);
  using fixed = DeviceBuffer.create(rig.ctx, 'uint', 2, { access: 'read_only' });
  using foreign = DeviceBuffer.create(other, 'uint', 2);
  const mistakes: [() => unknown, RegExp][] = [
    [() => sum(Float32Array.of(1) as never), /must be a DeviceBuffer/],
    [() => sum(x, { queu: 1 } as never), /no option "queu"/],
    [() => sum(x, { queue: other.queue }), /another context/],
    [() => sum(x, { shape: 'fpga' as never }), /'cpu' or 'gpu'/],
    [() => sum(x, { signal: AbortSignal.abort() } as never), /no option "signal"\. It takes queue, after, shape\./],
    [() => sum(structs as never), /Pair is a struct/],
    [() => dot(x, short), /has 1 elements/],
    [() => dot(x, floats as never), /uint and float/],
    [() => sort(x, { values: x }), /keys themselves/],
    [() => sort(x, { values: foreign }), /another context/],
    [() => sort(vectors as never), /float2 has no order/],
    [() => sort(fixed), /may not write/],
    [() => scan(x, { into: short }), /has 1 elements/],
    // @ts-expect-error An op needs its identity.
    [() => scan(x, { op: 'a * b' }), /identity of scan must be .*a number/],
    [() => scan(structs), /Pair is a struct/],
    [() => scan(floats, { into: x }), /each float would be narrowed to uint.*into/],
    [() => reduce(structs, { op: 'a + b', map: 'x.a', identity: 0 }), /'\(Pair\)\{0\}'.*pass type/],
    [() => reduce(x, { op: 'a + b', identity: 0, inputs: { a: 1 } }), /operand of op/],
    [() => filter(x, 'x > y', { inputs: { y: x as never } }), /input y of filter must be a number/],
    [() => elementwise(x, 'a', { a: 2n ** 64n }), /input a .*64 bits/],
    [() => elementwise(x, 'a', { a: 2 ** 60 }), /Pass a bigint/],
    ...['half', 'local', 'kernel', 'M_PI'].map((name): [() => unknown, RegExp] => [
      () => elementwise(x, '1', { [name]: 1 }),
      /input of elementwise cannot be .* reserves/,
    ]),
    ...[Number.MAX_SAFE_INTEGER, -1, 0.5, NaN, 2n ** 32n].map((identity): [() => unknown, RegExp] => [
      () => reduce(x, { op: 'min(a, b)', identity }),
      /not a value of type uint.* 0 to UINT_MAX/,
    ]),
    [() => reduce(x, { op: 'a + b', identity: 0, type: 'int32' as never }), /Did you mean "int"/],
    [() => filter(x, ((value: number) => value > 1) as never), /string of OpenCL C/],
    [() => elementwise(x, 'a', { a: 0.5 }), /Float32Array.of\(0.5\)/],
    [() => elementwise(x, 'i', { i: 1 }), /the index/],
    [() => elementwise(x, '1', { 'a) {': 1 }), /must be a C identifier/],
    [() => elementwise(x, 'a', { a: new Float32Array(2) }), /must be a buffer/],
    [() => random(x, { distribution: 'normal' }), /not uint/],
    [() => random(x, { seed: -1 }), /seed must be a whole number/],
  ];
  for (const [mistake, message] of mistakes) expect(mistake).toThrow(message);
  await expect(sortAsync(fixed)).rejects.toThrow(/may not write/);
  expect([...x.read()]).toEqual([2, 1]);
});
