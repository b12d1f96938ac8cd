import { inspect } from 'node:util';
import {
  CommandQueue,
  Context,
  DeviceBuffer,
  InvalidArgIndex,
  InvalidArgValue,
  InvalidGlobalWorkSize,
  InvalidKernelArgs,
  InvalidOperation,
  type Kernel,
  liveResources,
  Program,
  UserEvent,
} from 'cl4ts';
import { afterAll, beforeAll, expect, test } from 'vitest';

let ctx: Context;
let add: Kernel;
beforeAll(() => {
  ctx = Context.create();
  using program = Program.build(
    ctx,
    'kernel void add(global int* y, int2 v, int a) { y[get_global_id(0)] += v.x * v.y * a; }',
  );
  add = program.kernel('add');
});
afterAll(() => {
  add.dispose();
  ctx.dispose();
});

test('it repeats a launch in each form, and set and run chain', async () => {
  using y = DeviceBuffer.create(ctx, 'int', 2);
  using step = add.bind(2, y, [1, 1], 1);
  expect(step.run().set('a', 10).run().set(2, 100)).toBe(step);
  using event = step.enqueue();
  await step.setRange(1).runAsync({ after: [event] });
  expect([...y.read()]).toEqual([211, 111]);
});

test('it retains its kernel and arguments, and gives them up when they are replaced or it is disposed', () => {
  using y = DeviceBuffer.create(ctx, 'int', 1);
  using other = DeviceBuffer.create(ctx, 'int', 1);
  const [kernel, alias, live] = [add.clone(), y.retain(), liveResources().length];
  const step = kernel.bind(1, alias, [1, 1], 5);
  expect(liveResources()).toHaveLength(live + 1);
  kernel.dispose();
  alias.dispose();
  expect(y.referenceCount).toBe(2);
  step.set('y', other);
  expect([y.referenceCount, other.referenceCount]).toEqual([1, 2]);
  step.set('y', y).run().dispose();
  expect(other.referenceCount).toBe(1);
  expect(y.read()[0]).toBe(5);
});

test('several share one kernel, with plain launches between them', () => {
  using y = DeviceBuffer.create(ctx, 'int', 1);
  using z = DeviceBuffer.create(ctx, 'int', 1);
  using first = add.bind(1, y, [1, 1], 1);
  using second = add.bind(1, z, [2, 1], 10);
  for (let round = 0; round < 3; round++) {
    first.run();
    second.set('a', 10);
    first.run();
    add.run(1, y, [1, 1], 1000);
    second.run();
  }
  expect([y.read()[0], z.read()[0]]).toEqual([3006, 60]);
});

test('it keeps a copy of an array', () => {
  using y = DeviceBuffer.create(ctx, 'int', 1);
  const [plain, typed] = [[2, 3], Int32Array.of(10, 10)];
  using first = add.bind(1, y, plain, 1);
  using second = add.bind(1, y, typed, 1);
  plain[0] = typed[0] = 0;
  first.run();
  second.run();
  expect(y.read()[0]).toBe(106);
});

test('run names the arguments that are unset', () => {
  using y = DeviceBuffer.create(ctx, 'int', 1);
  using step = add.bind(1, undefined, [1, 1]);
  expect(() => step.run()).toThrow(InvalidKernelArgs);
  expect(() => step.run()).toThrow(/BoundKernel add has no value for y, a\./);
  step.set('y', y).set('a', 4).run();
  expect(y.read()[0]).toBe(4);
  expect(inspect(step)).toMatch(/^BoundKernel add .*global: \[ 1 \].*a: 4/s);
});

test('a mistake throws at once, and changes nothing', () => {
  using y = DeviceBuffer.create(ctx, 'int', 1);
  expect(() => add.bind(1, y, [1, 1], 0.5)).toThrow(InvalidArgValue);
  expect(() => add.bind(1, y, [1, 1], 1, 1)).toThrow(InvalidKernelArgs);
  expect(y.referenceCount).toBe(1);
  using step = add.bind(1, y, [1, 1], 7);
  expect(() => step.set('a', 0.5)).toThrow(InvalidArgValue);
  expect(() => step.set('v', [3, 0.5])).toThrow(InvalidArgValue);
  expect(() => step.set('aa', 1)).toThrow(/Did you mean "a"/);
  for (const index of [3, -1, 0.5]) expect(() => step.set(index, 1)).toThrow(InvalidArgIndex);
  expect(() => step.setRange(-1)).toThrow(InvalidGlobalWorkSize);
  step.run();
  expect(y.read()[0]).toBe(7);
});

test('each launch still checks that its memory is not mapped', () => {
  using y = DeviceBuffer.create(ctx, 'int', 1);
  using step = add.bind(1, y, [1, 1], 1).run();
  {
    using view = y.map();
    expect(() => step.run()).toThrow(InvalidOperation);
    view.data[0]! += 10;
  }
  step.run();
  expect(y.read()[0]).toBe(12);
});

test('it keeps the queue that it was bound to', async () => {
  using y = DeviceBuffer.create(ctx, 'int', 1);
  using gate = UserEvent.create(ctx);
  const queue = CommandQueue.create(ctx);
  using step = add.bind({ global: 1, queue }, y, [1, 1], 3);
  queue.dispose();
  const done = step.runAsync({ after: [gate] });
  // The default queue is not behind the gate.
  ctx.queue.finish();
  gate.complete();
  await done;
  expect(y.read()[0]).toBe(3);
});
