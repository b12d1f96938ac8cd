import { inspect } from 'node:util';
import {
  CommandQueue,
  Context,
  DeviceBuffer,
  InvalidArgValue,
  InvalidContext,
  InvalidGlobalOffset,
  InvalidGlobalWorkSize,
  InvalidKernelArgs,
  InvalidWorkDimension,
  InvalidWorkGroupSize,
  type Kernel,
  localMemory,
  OutOfResources,
  Program,
  struct,
  UseAfterDispose,
} from 'cl4ts';
import { cl } from 'cl4ts/raw';
import fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { needs } from '../support/capabilities.js';
import { childJson } from '../support/child.js';
import { layerEnv } from '../support/layer.js';

const Pair = struct('Pair', { weight: 'float', id: 'uint' });
const source = `${Pair.declaration}
  kernel void saxpy(global const float* x, global float* y, float a) { size_t i = get_global_id(0); y[i] += a * x[i]; }
  kernel void integers(global long* out, char a, uchar b, short c, ushort d, int e, uint f, long g, ulong h) {
    out[0] = a; out[1] = b; out[2] = c; out[3] = d; out[4] = e; out[5] = f; out[6] = g; out[7] = h;
  }
  kernel void values(global float* out, global const float* maybe, float f, float3 v, Pair p) {
    out[0] = f; out[1] = v.x; out[2] = v.y; out[3] = v.z; out[4] = p.weight; out[5] = p.id; out[6] = maybe ? maybe[0] : -1;
  }
  kernel void geometry(global ulong* out) {
    for (uint axis = 0; axis < 3; axis++) if (get_global_id(axis) != get_global_offset(axis)) return;
    out[0] = get_work_dim();
    for (uint axis = 0; axis < 3; axis++) {
      out[1 + axis] = get_global_size(axis); out[4 + axis] = get_local_size(axis); out[7 + axis] = get_global_offset(axis);
    }
  }
  __attribute__((reqd_work_group_size(4, 1, 1))) kernel void reverse(global int* data, local int* tile) {
    tile[get_local_id(0)] = data[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    data[get_global_id(0)] = tile[3 - get_local_id(0)];
  }`;

let ctx: Context;
let kernels: Record<'saxpy' | 'integers' | 'values' | 'geometry' | 'reverse', Kernel>;
beforeAll(() => {
  ctx = Context.create();
  using program = Program.build(ctx, source);
  kernels = Object.fromEntries(program.kernels().map((kernel) => [kernel.name, kernel])) as typeof kernels;
});
afterAll(() => {
  for (const owner of [...Object.values(kernels), ctx]) owner.dispose();
});

const floats = (...values: number[]) => DeviceBuffer.from(ctx, Float32Array.from(values));

describe('arguments', () => {
  test('run, enqueue and runAsync each launch once', async () => {
    using x = floats(1, 2, 3);
    using y = floats(0, 0, 0);
    kernels.saxpy.run(3, x, y, 1);
    using event = kernels.saxpy.enqueue(3, x, y, 10);
    await kernels.saxpy.runAsync({ global: 3, after: [event] }, x, y, 100);
    expect([...y.read()]).toEqual([111, 222, 333]);
  });

  test('integers arrive whole at both ends of their range', () => {
    using out = DeviceBuffer.create(ctx, 'long', 8);
    kernels.integers.run(1, out, -128, 0, -32768, 0, -(2 ** 31), 0, -(2n ** 63n), 0);
    expect([...out.read()]).toEqual([-128n, 0n, -32768n, 0n, -(2n ** 31n), 0n, -(2n ** 63n), 0n]);
    kernels.integers.run(1, out, 127, 255n, 32767, 65535, 2 ** 31 - 1, 2 ** 32 - 1, 2 ** 53 - 1, 2n ** 64n - 1n);
    expect([...out.read()]).toEqual([127n, 255n, 32767n, 65535n, 2n ** 31n - 1n, 2n ** 32n - 1n, 2n ** 53n - 1n, -1n]);
  });

  test.each([
    [1, 128],
    [2, -1],
    [2, 256],
    [3, 1.5],
    [4, 65536],
    [5, NaN],
    [5, 2 ** 31],
    [6, -1],
    [6, 2 ** 32 + 5],
    [6, '3'],
    [6, true],
    [6, undefined],
    [6, null],
    [7, 2 ** 53],
    [7, 2n ** 63n],
    [8, -1n],
    [8, Infinity],
    [6, [1]],
  ])('integer parameter %i refuses %o', (index, value) => {
    using out = DeviceBuffer.create(ctx, 'long', 8);
    const args: any[] = [out, 1, 1, 1, 1, 1, 1, 1, 1];
    expect(() => kernels.integers.run(1, ...args.with(index, value))).toThrow(InvalidArgValue);
    expect([...out.read()]).toEqual(Array(8).fill(0n));
  });

  test('whatever the order of launches, each sees its own arguments', () => {
    using out = DeviceBuffer.create(ctx, 'float', 7);
    using first = floats(5);
    using second = floats(6);
    const vector = [0, 0, 0];
    const launch = fc.record({
      scalar: fc.constantFrom(0, -0, 1, 0.1, NaN, Infinity),
      lane: fc.nat(2),
      id: fc.nat(2),
      memory: fc.nat(2),
      failsFirst: fc.boolean(),
    });
    fc.assert(
      fc.property(launch, ({ scalar, lane, id, memory, failsFirst }) => {
        // The same array, changed in place, must not pass for an unchanged argument.
        vector[lane]!++;
        const maybe = [null, first, second][memory]!;
        if (failsFirst) expect(() => kernels.values.run(1, out, maybe, scalar, vector, 0)).toThrow(InvalidArgValue);
        kernels.values.run(1, out, maybe, scalar, vector, Pair.encode({ weight: 0.5, id }));
        expect([...out.read()]).toEqual([Math.fround(scalar), ...vector, 0.5, id, [-1, 5, 6][memory]]);
      }),
      { seed: 1, numRuns: 200 },
    );
  });

  test('a new buffer at the address of a disposed one is sent anew', () => {
    using y = floats(0);
    for (let round = 1; round <= 50; round++) {
      using x = floats(round);
      kernels.saxpy.run(1, x, y, 1);
      ctx.queue.finish();
    }
    expect(y.read()[0]).toBe(1275);
  });

  test('an argument set through the handle does not outlast the next launch', () => {
    using saxpy = kernels.saxpy.clone();
    using x = floats(1);
    using y = floats(0);
    const { handle } = saxpy;
    saxpy.run(1, x, y, 2);
    expect(cl.clSetKernelArg(handle, 2, 4, Float32Array.of(100))).toBe(0);
    saxpy.run(1, x, y, 2);
    expect(y.read()[0]).toBe(4);
  });

  test('a wrong one names the kernel, the parameter, what it takes and what it got', () => {
    using x = floats(1);
    using integers = DeviceBuffer.create(ctx, 'int', 1);
    integers.label = 'counts';
    const { saxpy } = kernels;
    expect(() => saxpy.run(1, x, integers, 2)).toThrow(
      /Argument 1 \(global float\* y\) of Kernel saxpy takes a buffer of float.*DeviceBuffer "counts".*'int'/,
    );
    expect(() => saxpy.run(1, Float32Array.of(1), x, 2)).toThrow(/\(global const float\* x\).*got Float32Array\(1\)/);
    expect(() => saxpy.run(1, x, x, x)).toThrow(/\(float a\) of Kernel saxpy takes a number, but got DeviceBuffer/);
    expect(() => saxpy.run(1, x, x)).toThrow(
      /3 arguments \(global const float\* x, global float\* y, float a\), but got 2/,
    );
    expect(() => saxpy.run(1, x, x, 1, 2)).toThrow(InvalidKernelArgs);
  });

  test('a buffer of vectors suits a pointer to their scalar', () => {
    using x = DeviceBuffer.from(ctx, Float32Array.of(1, 2, 3, 4), { type: 'float4' });
    kernels.saxpy.run(4, x, x, 1);
    expect([...x.read()]).toEqual([2, 4, 6, 8]);
  });

  test('a disposed buffer is refused even if it was the last argument sent', () => {
    using x = floats(1);
    const alias = x.retain();
    kernels.saxpy.run(1, alias, x, 1);
    alias.dispose();
    expect(() => kernels.saxpy.run(1, alias, x, 1)).toThrow(UseAfterDispose);
    expect(() => kernels.saxpy.run(1, alias, x, 1)).toThrow(/Argument 0/);
  });

  test('an object that only looks like the last buffer is refused', () => {
    using x = floats(1);
    kernels.saxpy.run(1, x, x, 1);
    for (const lookalike of [Object.assign({}, x), localMemory('float', 1), undefined, 0, 'x'])
      expect(() => kernels.saxpy.run(1, lookalike as any, x, 1)).toThrow(InvalidArgValue);
  });

  test('objects of another context are refused', () => {
    using other = Context.create();
    using foreign = DeviceBuffer.create(other, 'float', 1);
    using event = other.queue.enqueueMarker();
    using x = floats(1);
    expect(() => kernels.saxpy.run(1, foreign, x, 1)).toThrow(InvalidContext);
    expect(() => kernels.saxpy.run({ global: 1, queue: other.queue }, x, x, 1)).toThrow(InvalidContext);
    expect(() => kernels.saxpy.run({ global: 1, after: [event] }, x, x, 1)).toThrow(InvalidContext);
  });

  test('local memory, with the local size taken from the kernel', () => {
    using data = DeviceBuffer.from(ctx, Int32Array.of(0, 1, 2, 3, 4, 5, 6, 7));
    const { reverse } = kernels;
    reverse.run(8, data, localMemory('int', 4));
    expect([...data.read()]).toEqual([3, 2, 1, 0, 7, 6, 5, 4]);
    expect(() => reverse.run(8, data, localMemory('float', 4))).toThrow(InvalidArgValue);
    expect(() => reverse.run(8, data, data)).toThrow(/takes localMemory/);
    expect(() => reverse.run(8, data, localMemory('int', ctx.device.localMemSize))).toThrow(OutOfResources);
    expect(() => reverse.run({ global: 8, local: 2 }, data, localMemory('int', 4))).toThrow(/requires \[4, 1, 1\]/);
  });

  test('params and inspect show the declaration', () => {
    expect(kernels.saxpy.params).toEqual([
      { name: 'x', type: 'float*', addressSpace: 'global' },
      { name: 'y', type: 'float*', addressSpace: 'global' },
      { name: 'a', type: 'float', addressSpace: 'private' },
    ]);
    expect(inspect(kernels.reverse)).toMatch(/^Kernel reverse .*'global int\* data', 'local int\* tile'/s);
  });
});

describe('ranges', () => {
  const seen = (range: any) => {
    using out = DeviceBuffer.create(ctx, 'ulong', 10);
    kernels.geometry.run(range, out);
    const [dimensions, ...rest] = Array.from(out.read(), Number);
    const axes = (from: number) => rest.slice(from, from + dimensions!);
    return { global: axes(0), local: axes(3), globalOffset: axes(6) };
  };

  test('reach the kernel in one to three dimensions', () => {
    expect(seen([4, 2])).toMatchObject({ global: [4, 2], globalOffset: [0, 0] });
    const full = { global: [4, 6, 2], local: [2, 3, 1], globalOffset: [1, 0, 2 ** 32 + 7] };
    expect(seen(full)).toEqual(full);
    expect(seen({ global: 5, local: 2, roundUp: true })).toEqual({ global: [6], local: [2], globalOffset: [0] });
  });

  test('an empty launch does nothing, and still gives an event', async () => {
    expect(seen([3, 0]).global).toEqual([]);
    using x = floats(1);
    using event = kernels.saxpy.enqueue(0, x, x, 1);
    await event.waitAsync();
    expect(x.read()[0]).toBe(1);
    expect(() => kernels.saxpy.run(0, x, x, 'one' as any)).toThrow(InvalidArgValue);
  });

  test.each([
    [1.5, InvalidGlobalWorkSize],
    [-1, InvalidGlobalWorkSize],
    [NaN, InvalidGlobalWorkSize],
    [[2 ** 30, 2 ** 30], InvalidGlobalWorkSize],
    [[], InvalidWorkDimension],
    [[1, 1, 1, 1], InvalidWorkDimension],
    [{ global: [4, 4], local: 2 }, InvalidWorkGroupSize],
    [{ global: 4, local: 0 }, InvalidWorkGroupSize],
    [{ global: 2 ** 20, local: 2 ** 20 }, InvalidWorkGroupSize],
    [{ global: 4, roundUp: true }, InvalidWorkGroupSize],
    [{ global: 4, globalOffset: -1 }, InvalidGlobalOffset],
    ['4', TypeError],
    [4n, TypeError],
    [undefined, TypeError],
    [null, TypeError],
    [{}, TypeError],
    [[4, '4'], TypeError],
    [{ global: 4, locale: 2 }, TypeError],
    [{ global: 4, signal: new AbortController().signal }, TypeError],
  ])('%o is refused', (range, error) => {
    expect(() => seen(range)).toThrow(error);
  });

  test('a global size that local does not divide runs uneven groups or names the fix, and is never rounded', () => {
    const { device } = ctx;
    const uneven =
      device.numericVersion.major >= 3 ? device.nonUniformWorkGroupSupport : device.numericVersion.major === 2;
    const launch = () => seen({ global: 5, local: 2 });
    if (uneven) expect(launch().global).toEqual([5]);
    else expect(launch).toThrow(/roundUp: true/);
  });

  test('a launch goes to the queue that it names', () => {
    using queue = CommandQueue.create(ctx);
    using x = floats(1);
    using event = kernels.saxpy.enqueue({ global: 1, queue }, x, x, 1);
    expect(event.queue!.equals(queue)).toBe(true);
    expect(x.read({ after: [event] })[0]).toBe(2);
  });
});

test('only changed arguments reach the driver, a bad launch makes no call, and run makes no event', async (t) => {
  needs(t, 'layer');
  const calls = await childJson(
    `import { Context, DeviceBuffer, Program } from 'cl4ts';
     import { layer } from './support/layer-control.js';
     using ctx = Context.create();
     using program = Program.build(ctx, ${JSON.stringify(source)});
     using saxpy = program.kernel('saxpy');
     using x = DeviceBuffer.create(ctx, 'float', 3);
     using y = DeviceBuffer.create(ctx, 'float', 3);
     saxpy.run(3, x, y, 1);
     using bound = saxpy.bind(3, y, x, 2);
     const of = (action) => layer.calls(action).filter((name) => name !== 'clFlush');
     console.log(JSON.stringify({
       all: of(() => saxpy.run(3, y, x, 3)),
       scalar: of(() => saxpy.run(3, y, x, 2)),
       bound: of(() => bound.run()),
       bad: of(() => { try { saxpy.run(3, x, y, 'a') } catch {} }),
       events: layer.live().event ?? 0,
     }));`,
    { env: layerEnv() },
  );
  const [set, launch] = ['clSetKernelArg', 'clEnqueueNDRangeKernel'];
  expect(calls).toEqual({ all: [set, set, set, launch], scalar: [set, launch], bound: [launch], bad: [], events: 0 });
});
