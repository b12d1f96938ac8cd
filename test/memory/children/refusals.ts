import { deepStrictEqual, throws } from 'node:assert';
import * as cl4ts from 'cl4ts';
import {
  BufferPool,
  CommandQueue,
  Context,
  DeviceBuffer,
  DeviceImage,
  MirroredBuffer,
  Pipe,
  Sampler,
  struct,
  SvmBuffer,
} from 'cl4ts';
import { layer } from '../../support/layer-control.js';
import { hasFineSvm } from '../helpers.js';
import { runScenarios } from './scenarios.js';

const bad = (value: unknown) => value as never;
const RGBA = { channelOrder: 'rgba', channelType: 'unorm_int8', width: 4, height: 4 } as const;
const Pair = struct('Pair', { a: 'int', b: 'float' });
const Swapped = struct('Swapped', { a: 'float', b: 'int' });
const NOT_WHOLE = [-1, 1.5, NaN, Infinity, 2 ** 53];
const four = new Int32Array(4);

using ctx = Context.create();
using elsewhere = Context.create();
using foreignQueue = CommandQueue.create(elsewhere);
using foreign = DeviceBuffer.create(elsewhere, 'int', 8);
using ints = DeviceBuffer.create(ctx, 'int', 8);
using vectors = DeviceBuffer.create(ctx, 'float4', 2);
using pairs = DeviceBuffer.create(ctx, Pair, 1);
using constant = DeviceBuffer.create(ctx, 'uchar', 16, { access: 'read_only' });
using field = MirroredBuffer.create(ctx, 'int', [4, 2]);
using pool = BufferPool.create(ctx);
using image = DeviceImage.create(ctx, RGBA);
using bytes = DeviceImage.create(ctx, { ...RGBA, channelType: 'unsigned_int8' });
using svm = hasFineSvm(ctx) ? SvmBuffer.create(ctx, 'int', 8) : undefined;
const gone = DeviceBuffer.create(ctx, 'int', 8);
gone.dispose();
const detached = new Int32Array(4);
structuredClone(null, { transfer: [detached.buffer] });

/** A scenario in which each action throws exactly this class, having at most asked the driver a question. */
const refused = (Class: Function, actions: (() => unknown)[]) => () => {
  for (const action of actions) {
    const calls = layer.calls(() => throws(action, (error: Error) => error.constructor === Class, String(action)));
    deepStrictEqual(
      calls.filter((name) => !name.startsWith('clGet')),
      [],
      String(action),
    );
  }
};

/** The mistakes in ranges that buffers and SVM share. */
const badRanges = (buffer: DeviceBuffer<'int'> | SvmBuffer<'int'>) => [
  ...[...NOT_WHOLE, 9, 2 ** 32 + 1].flatMap((n) => [
    () => buffer.write(four, { offset: n }),
    () => buffer.read({ offset: n }),
    () => buffer.read({ length: n }),
    () => buffer.enqueueRead(four, { offset: n }),
    () => buffer.fill(1, { length: n }),
    () => buffer.map({ offset: n }),
    () => buffer.copyTo(bad(buffer), { length: 1, targetOffset: n }),
  ]),
  () => buffer.write(four, { offset: 5 }),
  () => buffer.read({ into: four, length: 3 }),
  () => buffer.fill(1.5),
  () => buffer.fill(2 ** 31),
  () => buffer.fill(NaN),
];

const lacksPipes = ctx.device.version.startsWith('OpenCL 1') || !ctx.device.pipeSupport;

await runScenarios({
  TypeError: refused(TypeError, [
    () => DeviceBuffer.create(bad({}), 'int', 1),
    () => DeviceBuffer.create(ctx, bad('int32'), 1),
    () => DeviceBuffer.create(ctx, 'int', bad('4')),
    () => DeviceBuffer.create(ctx, 'int', bad(4n)),
    () => DeviceBuffer.create(ctx, 'int', bad(undefined)),
    () => DeviceBuffer.create(ctx, 'int', 1, bad(null)),
    () => DeviceBuffer.create(ctx, 'int', 1, bad({ uninitialised: true })),
    () => DeviceBuffer.create(ctx, 'int', 1, bad({ access: 'read' })),
    () => DeviceBuffer.create(ctx, 'int', 1, bad({ pinned: 1 })),
    () => DeviceBuffer.from(ctx, bad([1, 2])),
    () => DeviceBuffer.from(ctx, bad(new ArrayBuffer(4))),
    () => DeviceBuffer.from(ctx, bad(new DataView(new ArrayBuffer(4)))),
    () => DeviceBuffer.from(ctx, bad(four), { type: 'float' }),
    () => DeviceBuffer.from(ctx, detached),
    () => DeviceBuffer.fromHandle(ctx, bad(5), 'int'),
    ...[[1], new Float32Array(1), null, undefined, detached].flatMap((data) => [
      () => ints.write(bad(data)),
      () => ints.enqueueWrite(bad(data)),
      () => ints.enqueueRead(bad(data)),
      () => ints.writeRect(bad(data), { size: 1 }),
      () => image.write(bad(data)),
      () => image.enqueueRead(bad(data)),
    ]),
    () => ints.read(bad(four)),
    () => ints.write(four, bad(2)),
    () => ints.read({ offset: bad('1') }),
    () => ints.read({ offset: bad(null) }),
    () => ints.read(bad({ signal: new AbortController().signal })),
    () => ints.read({ queue: bad(ctx) }),
    () => ints.read({ after: bad([ints]) }),
    () => ints.fill(bad('1')),
    () => ints.fill(bad(undefined)),
    () => ints.copyTo(bad(four)),
    () => ints.copyTo(bad(image)),
    () => ints.map({ access: bad('rw') }),
    () => ints.migrate({ toHost: bad('yes') }),
    () => ints.reinterpret(bad('vec4')),
    () => ints.subBuffer(bad('0')),
    () => ints.readRect(bad(undefined)),
    () => ints.writeRect(four, bad(undefined)),
    () => ints.copyRectTo(ints, bad(undefined)),
    () => pairs.write(Swapped.encode({ a: 1, b: 2 })),
    () => pairs.write(Swapped.encodeAll([{ a: 1, b: 2 }])),
    () => pairs.fill(Swapped.encode({ a: 1, b: 2 })),
    () => field.upload({ offset: 1, origin: [0, 0] }),
    () => field.plane(bad('length')),
    () => MirroredBuffer.from(ctx, bad([1])),
    () => MirroredBuffer.create(ctx, 'int', 1, { zeroCopy: bad(0) }),
    () => MirroredBuffer.create(ctx, 'int', bad('4')),
    () => pool.take('int', 1, bad({ access: 'read_only' })),
    () => BufferPool.create(ctx, { maxBytes: bad('1GB') }),
    () => DeviceImage.create(ctx, bad(undefined)),
    () => DeviceImage.create(ctx, { ...RGBA, channelOrder: bad('RGBA') }),
    () => DeviceImage.create(ctx, { ...RGBA, width: bad(undefined) }),
    () => image.copyTo(bad(null)),
    () => image.copyFrom(bad(image)),
    () => image.fill(bad('red')),
    () => Sampler.create(ctx, { filter: bad('cubic') }),
    () => SvmBuffer.create(ctx, 'int', 1, { grain: bad('system') }),
  ]),
  InvalidValue: refused(cl4ts.InvalidValue, [
    ...badRanges(ints),
    ...(svm ? badRanges(svm) : []),
    ...NOT_WHOLE.flatMap((n) => [
      () => ints.subBuffer(n),
      () => ints.subBuffer(0, n),
      () => ints.readRect({ size: [1, n] }),
      () => ints.readRect({ size: 1, rowPitch: n }),
      () => image.read({ origin: [n, 0] }),
      () => field.download({ length: n }),
      () => field.upload({ plane: n }),
      () => BufferPool.create(ctx, { maxBytes: -n * n }),
    ]),
    () => vectors.write(new Float32Array(6)),
    () => vectors.fill([1, 2]),
    () => ints.copyTo(vectors),
    () => ints.reinterpret('long16'),
    () => ints.subBuffer(0, 9),
    () => DeviceBuffer.from(ctx, new Float32Array(3), { type: 'float3' }),
    () => DeviceBuffer.fromHandle(ctx, 0n, 'int'),
    () => ints.readRect({ size: [2 ** 20, 2 ** 20] }),
    () => ints.readRect({ size: [1, 1, 1, 1] }),
    () => ints.readRect({ size: [2, 1, 2], slicePitch: 3 }),
    () => field.upload({ origin: [3, 0], size: [2, 1] }),
    () => field.upload({ origin: [0, 0, 0] }),
    () => field.y,
    () => MirroredBuffer.from(ctx, four, { planes: 3 }),
    () => MirroredBuffer.create(ctx, 'uint', 1, { initial: -1 }),
    () => image.write(new Uint8Array(63)),
    () => image.read({ size: [5, 1] }),
    () => image.read({ origin: [0, 0, 1] }),
    () => image.fill([1, 1]),
    () => bytes.fill(256),
    () => bytes.fill([0, 0, 0.5, 0]),
    () => image.copyTo(image, { size: [1, 1], targetOrigin: [4, 0] }),
    () => image.copyTo(ints),
    () => image.copyFrom(constant),
    () => DeviceImage.from(ctx, new Uint8Array(16), RGBA),
    () => DeviceImage.create(ctx, { ...RGBA, rowPitch: 8 }),
    () => DeviceImage.create(ctx, { ...RGBA, height: undefined, buffer: constant, access: 'read_write' }),
    () => Sampler.create(ctx, { addressing: 'repeat' }),
    () => SvmBuffer.create(ctx, 'int', 1, { atomics: true }),
  ]),
  InvalidBufferSize: refused(
    cl4ts.InvalidBufferSize,
    [...NOT_WHOLE, 2 ** 50].flatMap((n) => [
      () => DeviceBuffer.create(ctx, 'int', n),
      () => MirroredBuffer.create(ctx, 'int', n),
      () => pool.take('int', n),
      ...(svm ? [() => SvmBuffer.create(ctx, 'int', n)] : []),
    ]),
  ),
  InvalidContext: refused(cl4ts.InvalidContext, [
    () => ints.copyTo(foreign),
    () => ints.read({ queue: foreignQueue }),
    () => field.upload({ queue: foreignQueue }),
    () => image.copyTo(foreign),
    () => DeviceImage.create(ctx, { ...RGBA, buffer: foreign }),
    () => DeviceBuffer.fromHandle(ctx, foreign.handle, 'int'),
  ]),
  UseAfterDispose: refused(cl4ts.UseAfterDispose, [
    () => gone.read(),
    () => gone.write(four),
    () => gone.fill(0),
    () => gone.map(),
    () => gone.subBuffer(0),
    () => gone.reinterpret('uint'),
    () => gone.length,
    () => gone.type,
    () => gone.readRect({ size: 1 }),
    () => ints.copyTo(gone),
    () => image.copyFrom(gone),
  ]),
  MemCopyOverlap: refused(cl4ts.MemCopyOverlap, [
    () => ints.copyTo(ints),
    () => ints.copyRectTo(ints, { size: [2, 2] }),
    () => image.copyTo(image),
  ]),
  InvalidImageSize: refused(
    cl4ts.InvalidImageSize,
    [...NOT_WHOLE, 0, 2 ** 30].map((height) => () => DeviceImage.create(ctx, { ...RGBA, height })),
  ),
  InvalidImageDescriptor: refused(cl4ts.InvalidImageDescriptor, [
    () => DeviceImage.create(ctx, { ...RGBA, depth: 2, arraySize: 2 }),
    () => DeviceImage.create(ctx, { ...RGBA, height: undefined, width: 9, buffer: ints }),
  ]),
  InvalidImageFormatDescriptor: refused(cl4ts.InvalidImageFormatDescriptor, [
    () => DeviceImage.create(ctx, { ...RGBA, channelType: 'unorm_short_565' }),
  ]),
  ImageFormatNotSupported: refused(cl4ts.ImageFormatNotSupported, [
    () => DeviceImage.create(ctx, { ...RGBA, channelOrder: 'srgba', channelType: 'float' }),
  ]),
  ImageFormatMismatch: refused(cl4ts.ImageFormatMismatch, [() => image.copyTo(bytes)]),
  InvalidPipeSize: refused(
    cl4ts.InvalidPipeSize,
    [...NOT_WHOLE, 0, ...(lacksPipes ? [] : [2 ** 32])].map((n) => () => Pipe.create(ctx, 'int', n)),
  ),
  Unsupported: refused(cl4ts.Unsupported, [
    ...(lacksPipes ? [() => Pipe.create(ctx, 'int', 1)] : []),
    ...(svm
      ? []
      : [() => SvmBuffer.create(ctx, 'int', 1), () => SvmBuffer.adopt(ctx, 2n ** 20n, 'int', { length: 1 })]),
    ...(ctx.device.extensions.has('cl_khr_image2d_from_buffer')
      ? []
      : [() => DeviceImage.create(ctx, { ...RGBA, width: 1, buffer: ints })]),
  ]),
});
