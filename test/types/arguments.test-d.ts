import {
  type BoundKernel,
  type Context,
  type DeviceBuffer,
  type DeviceImage,
  type Kernel,
  localMemory,
  type MirroredBuffer,
  Program,
  type Sampler,
  struct,
  type SvmBuffer,
} from 'cl4ts';

const Point = struct('Point', { x: 'float', y: 'float' });

declare const ctx: Context;
declare const source: string;
declare const floats: DeviceBuffer<'float'>;
declare const vectors: DeviceBuffer<'float4'>;
declare const ints: DeviceBuffer<'int'>;
declare const points: DeviceBuffer<typeof Point>;
declare const either: DeviceBuffer<'float' | 'double'>;
declare const untyped: DeviceBuffer;
declare const mirrored: MirroredBuffer<'float'>;
declare const mirroredInts: MirroredBuffer<'int'>;
declare const shared: SvmBuffer<'float'>;
declare const sharedInts: SvmBuffer<'int'>;
declare const image: DeviceImage;
declare const sampler: Sampler;

const program = Program.build(
  ctx,
  `typedef struct { float x, y; } Point;
  kernel void scale(global float* x, float a) {}
  kernel void blur(read_only image2d_t image, sampler_t sampler, local float* tile, int2 shift) {}
  kernel void move(global Point* points, Point by) {}
  #if WIDE
  kernel void pick(int a, int b) {}
  #else
  kernel void pick(global int* c) {}
  #endif`,
);

// @ts-expect-error no such kernel
program.kernel('scael');

const scale = program.kernel('scale');
for (const buffer of [floats, vectors, either, mirrored, shared, null]) scale.run(1, buffer, 2);
scale.run(1, untyped, 2n);
// @ts-expect-error another scalar
scale.run(1, ints, 2);
// @ts-expect-error another scalar
scale.run(1, mirroredInts, 2);
// @ts-expect-error another scalar
scale.run(1, sharedInts, 2);
// @ts-expect-error a struct
scale.run(1, points, 2);
// @ts-expect-error host memory
scale.run(1, new Float32Array(1), 2);
// @ts-expect-error local memory
scale.run(1, localMemory('float', 1), 2);
// @ts-expect-error swapped
scale.enqueue(1, 2, floats);
// @ts-expect-error too few
void scale.runAsync(1, floats);
// @ts-expect-error too many
scale.run(1, floats, 2, 3);

const blur = program.kernel('blur');
blur.run(1, image, sampler, localMemory('float', 4), [1, 2]);
blur.run(1, image, sampler, localMemory('float4', 1), Int32Array.of(1, 2));
// @ts-expect-error swapped
blur.run(1, sampler, image, localMemory('float', 4), [1, 2]);
// @ts-expect-error another scalar
blur.run(1, image, sampler, localMemory('int', 4), [1, 2]);
// @ts-expect-error a buffer for local memory
blur.run(1, image, sampler, floats, [1, 2]);
// @ts-expect-error a scalar for a vector
blur.run(1, image, sampler, localMemory('float', 4), 1);
// @ts-expect-error lanes of another scalar
blur.run(1, image, sampler, localMemory('float', 4), Float32Array.of(1, 2));

const move = program.kernel('move');
move.run(1, points, Point.encode({ x: 1, y: 2 }));
// @ts-expect-error not encoded
move.run(1, points, { x: 1, y: 2 });
// @ts-expect-error a number for a pointer
move.run(1, 0, Point.encode({ x: 1, y: 2 }));

const pick = program.kernel('pick');
pick.run(1, 1, 2);
pick.run(1, ints);
pick.bind(1).set('a', 1).set('c', ints);
// @ts-expect-error fits neither declaration
pick.run(1, floats);

const step = scale.bind(1, floats);
step.set('a', 2).set('x', vectors).set(0, null).set(1, 3).run();
// @ts-expect-error no such name
step.set('b', 2);
// @ts-expect-error no such index
step.set(2, 2);
// @ts-expect-error another scalar
step.set('x', ints);
// @ts-expect-error a buffer for a number
step.set(1, floats);
// @ts-expect-error another scalar
scale.bind(1, ints);

// Without a literal, any name and any arguments pass, but not values that no kernel takes.
const unknown = Program.build(ctx, source).kernel('anything');
unknown.run(1, ints, 2, [1, 2], image, sampler, null, localMemory('int', 1), Uint8Array.of(1));
unknown.bind(1).set('name', ints).set(7, 1);
// @ts-expect-error
unknown.run(1, 'text');

// With a hole, the kernels in sight are still checked.
const partial = Program.build(ctx, `${Point.declaration} kernel void f(global Point* p, float dt) {}`);
partial.kernel('f').run(1, points, 0.1);
partial.kernel('toString').run(1, 2, 3);
// @ts-expect-error too few
partial.kernel('f').run(1, points);

// Signatures by hand, in any spelling.
type Kernels = { scale: ['__global const float *x', 'unsigned int n'] };
const fromFile = Program.buildFile<Kernels>(ctx, 'scale.cl');
fromFile.kernel('scale').bind(1, floats).set('n', 2);
// @ts-expect-error another scalar
fromFile.kernel('scale').run(1, ints, 2);
// @ts-expect-error no such kernel
fromFile.kernel('other');

// Everything inferred is assignable to the plain class.
export const programs: Program[] = [program, partial, fromFile];
export const kernels: Kernel[] = [scale, blur, move, pick, unknown];
export const bound: BoundKernel[] = [step, blur.bind(1), pick.bind(1)];
export const buffers: DeviceBuffer[] = [floats, vectors, points, either];
export const named: Kernel<['global float* x', 'float a']> = scale;
// @ts-expect-error another signature
export const misnamed: Kernel<['global int* x', 'float a']> = scale;

// Names that are not known until run time.
program.kernel(source).run(1, ints);
program.kernel(`step${source.length}`).run(1);
step.set(source, 2).set(source.length, ints);

// Source or options that depend on a type parameter.
export async function generic<T extends 'float' | 'int'>(type: T, buffer: DeviceBuffer<T>): Promise<void> {
  Program.build(ctx, `kernel void a(global ${type}* x) {}`).kernel('a').run(1, buffer);
  (await Program.buildAsync(ctx, `kernel void a(global ${type}* x) {}`)).kernel('a').bind(1).set('x', buffer);
  Program.build(ctx, 'kernel void a(global T* x) {}', { defines: { T: type } })
    .kernel('a')
    .run(1, buffer);
  buffer.write(buffer.read());
  // @ts-expect-error a literal is still read here
  Program.build(ctx, 'kernel void a() {}').kernel('b');
}

// A new array has a plain ArrayBuffer, as web APIs demand, and `into` keeps its own.
declare const inShared: Float32Array<SharedArrayBuffer>;
const fresh = [floats.read(), await shared.readAsync(), points.readRect({ size: 1 }), image.read()];
export const views: ArrayBufferView<ArrayBuffer>[] = fresh;
const filled = floats.read({ into: inShared });
export const sharedMemory: SharedArrayBuffer = filled.buffer;

// A type parameter passes if all that it may be does.
export function constrained<F extends 'float' | 'float4', I extends 'int'>(
  good: DeviceBuffer<F>,
  bad: DeviceBuffer<I>,
): void {
  scale.run(1, good, 2);
  // @ts-expect-error another scalar
  scale.run(1, bad, 2);
}
