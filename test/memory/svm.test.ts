import { inspect } from 'node:util';
import {
  CommandQueue,
  Context,
  DeviceBuffer,
  type ElementType,
  InvalidOperation,
  MemCopyOverlap,
  Pipe,
  Program,
  struct,
  SvmBuffer,
  UserEvent,
} from 'cl4ts';
import { cl, CL } from 'cl4ts/raw';
import { beforeEach, describe, expect, test } from 'vitest';
import { needs } from '../support/capabilities.js';
import { counting, DISCRETE, SOURCE, withLimits } from './helpers.js';
import { useRig } from './rig.js';

const rig = useRig(SOURCE);

describe.for(['coarse', 'fine'] as const)('%s grain', (grain) => {
  beforeEach((t) => needs(t, grain === 'fine' ? 'fine-svm' : 'svm'));

  test('has the commands of a buffer, and is a kernel argument', async () => {
    using shared = SvmBuffer.create(rig.ctx, 'int', 8, { grain });
    using other = SvmBuffer.create(rig.ctx, 'int', 8, { grain });
    shared.write(counting(3).subarray(1), { offset: 1 });
    await shared.writeAsync(Int32Array.of(3), { offset: 3 });
    shared.fill(9, { offset: 4, length: 2 });
    shared.copyTo(shared, { offset: 1, length: 1, targetOffset: 6 });
    expect(() => shared.copyTo(shared, { length: 2, targetOffset: 1 })).toThrow(MemCopyOverlap);
    await shared.migrateAsync();
    rig.kernel('add').run(8, shared, 10);
    shared.copyTo(other);
    {
      using view = await other.mapAsync({ offset: 7 });
      view.data[0]! *= 2;
      expect(() => rig.kernel('add').run(8, other, 1)).toThrow(/is mapped/);
    }
    expect([...other.read()]).toEqual([10, 11, 12, 13, 19, 19, 11, 20]);
    expect([...(await shared.readAsync({ offset: 6 }))]).toEqual([11, 10]);
    expect(inspect(shared)).toBe(`SvmBuffer { type: 'int', length: 8, grain: '${grain}' }`);
  });

  test('may be empty, or hold structs of odd size', () => {
    using empty = SvmBuffer.create(rig.ctx, 'int', 0, { grain });
    empty.fill(1);
    empty.migrate();
    expect(empty.read()).toHaveLength(0);
    const Odd = struct('Odd', { values: ['uchar', 3] });
    using odd = SvmBuffer.create(rig.ctx, Odd, 4, { grain });
    odd.fill(Odd.encode({ values: [1, 2, 3] }), { offset: 1 });
    odd.fill(Odd.encode({ values: [4, 5, 6] }), { offset: 3 });
    expect([...odd.read()]).toEqual([0, 0, 0, 1, 2, 3, 1, 2, 3, 4, 5, 6]);
  });

  test('is reached through a pointer', () => {
    using target = SvmBuffer.create(rig.ctx, 'int', 4, { grain });
    using address = DeviceBuffer.from(rig.ctx, BigUint64Array.of(target.handle));
    using go = DeviceBuffer.from(rig.ctx, Int32Array.of(1));
    const launch = () => rig.kernel('add_through').run({ global: 3, svm: [target] }, address, go);
    launch();
    using view = target.map();
    expect([...view.data]).toEqual([1, 1, 1, 0]);
    expect(launch).toThrow(/is mapped/);
  });

  test.for([{}, DISCRETE])('is zeroed for every queue, behind none of them (%j)', (limits) => {
    using ctx = withLimits(Context.create(), limits);
    using other = CommandQueue.create(ctx);
    {
      using dirty = SvmBuffer.create(ctx, 'int', 1001, { grain });
      dirty.write(counting(1001, 1));
    }
    using gate = UserEvent.create(ctx);
    ctx.queue.enqueueMarker({ after: [gate] }).dispose();
    using shared = SvmBuffer.create(ctx, 'int', 1001, { grain });
    expect(shared.read({ queue: other })).toEqual(new Int32Array(1001));
    gate.complete();
  });

  test('has our count alone, and is freed only after a gated command', () => {
    using ctx = Context.create();
    using queue = CommandQueue.create(ctx);
    using gate = UserEvent.create(ctx);
    using shared = SvmBuffer.create(ctx, 'int', 4, { grain });
    using again = SvmBuffer.fromHandle(ctx, shared.handle, 'int2');
    expect([shared.referenceCount, again.length, again.equals(shared)]).toEqual([2, 2, true]);
    again.fill(1, { queue, after: [gate] });
    shared.dispose();
    again.dispose();
    expect(ctx.allocatedBytes).toBe(16);
    gate.complete();
    queue.finish();
    expect(ctx.allocatedBytes).toBe(0);
  });
});

test('fine-grained memory needs no command, and its array is emptied on disposal', (t) => {
  needs(t, 'fine-svm');
  using shared = SvmBuffer.create(rig.ctx, 'int', 4, { grain: 'fine' });
  const { data } = shared;
  data.set(counting(4));
  rig.kernel('add').run(4, shared, 1);
  rig.ctx.queue.finish();
  expect(data).toEqual(counting(4, 1));
  shared.dispose();
  expect(data).toHaveLength(0);
  using coarse = SvmBuffer.create(rig.ctx, 'int', 4);
  expect(() => coarse.data).toThrow(InvalidOperation);
});

test('memory from clSVMAlloc is borrowed by fromHandle, and taken over by adopt', (t) => {
  needs(t, 'svm');
  const address = cl.clSVMAlloc(rig.ctx.handle, CL.MEM_READ_WRITE, 16, 0)!;
  {
    using borrowed = SvmBuffer.fromHandle(rig.ctx, address, 'int', { length: 4 });
    borrowed.write(counting(4));
  }
  rig.ctx.queue.finish();
  using adopted = SvmBuffer.adopt(rig.ctx, address, 'int', { length: 4 });
  expect(adopted.read()).toEqual(counting(4));
  expect(() => SvmBuffer.adopt(rig.ctx, address, 'int', { length: 4 })).toThrow(InvalidOperation);
});

test('a pipe carries packets from one kernel to another, up to its capacity', (t) => {
  needs(t, 'pipes');
  const source = `
    kernel void produce(write_only pipe int out, global int* sent) {
      for (int i = 1; i <= get_pipe_max_packets(out) && write_pipe(out, &i) == 0; i++) *sent = i;
    }
    kernel void consume(read_only pipe int in, global int* got) {
      for (int value; read_pipe(in, &value) == 0;) *got++ = value;
    }`;
  using program = Program.build(rig.ctx, source);
  using produce = program.kernel('produce');
  using consume = program.kernel('consume');
  using pipe = Pipe.create(rig.ctx, 'int', 8);
  using same = Pipe.fromHandle(rig.ctx, pipe.handle);
  using sent = DeviceBuffer.create(rig.ctx, 'int', 1);
  using got = DeviceBuffer.create(rig.ctx, 'int', 100);
  expect(inspect(pipe)).toBe("Pipe { type: 'int', packetSize: 4, maxPackets: 8 }");
  produce.run(1, pipe, sent);
  consume.run(1, same, got);
  pipe.dispose();
  same.dispose();
  expect([sent.read()[0], ...got.read({ length: 9 })]).toEqual([8, ...counting(8, 1), 0]);
});

test('a pipe must hold the type of its parameter, also through a typedef', (t) => {
  needs(t, 'pipes');
  const [Pair, Swapped] = [struct('Pair', { a: 'int', b: 'float' }), struct('Swapped', { b: 'float', a: 'int' })];
  using program = Program.build(
    rig.ctx,
    `typedef int count; ${Pair.declaration} kernel void k(read_only pipe int a, read_only pipe count b, write_only pipe Pair c) {}`,
  );
  using kernel = program.kernel('k');
  using bound = kernel.bind(1);
  const set = (name: 'a' | 'b' | 'c', type: ElementType) => () => {
    using pipe = Pipe.create(rig.ctx, type, 4);
    bound.set(name, pipe);
  };
  for (const name of ['a', 'b'] as const) {
    set(name, 'int')();
    for (const type of ['float', 'uint', 'int2', 'char4'] as const)
      expect(set(name, type)).toThrow(/takes a Pipe of (int|count), but/);
  }
  set('c', Pair)();
  expect(set('c', Swapped)).toThrow(/Swapped given differs/);
});

test('SVM is made from an array, without waiting for queued work', (t) => {
  needs(t, 'svm');
  using ctx = Context.create();
  using gate = UserEvent.create(ctx);
  using _held = ctx.queue.enqueueMarker({ after: [gate] });
  using ints = SvmBuffer.from(ctx, counting(4).subarray(1));
  using pairs = SvmBuffer.from(withLimits(ctx, DISCRETE), counting(4), { type: 'int2' });
  using empty = SvmBuffer.from(rig.ctx, new Float32Array());
  gate.complete();
  expect([ints.type, ints.read(), pairs.length, pairs.read()]).toEqual(['int', counting(3, 1), 2, counting(4)]);
  expect(empty.length).toBe(0);
  expect(() => SvmBuffer.from(rig.ctx, counting(3), { type: 'int2' })).toThrow(/takes 2 entries/);
});

test('without SVM, the error names the device', (t) => {
  needs(t, 'only-opencl-1.2');
  expect(() => SvmBuffer.create(rig.ctx, 'int', 1)).toThrow(`the driver of Device "${rig.ctx.device.name}" lacks`);
});
