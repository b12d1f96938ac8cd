import { inspect } from 'node:util';
import {
  DeviceBuffer,
  DeviceImage,
  type ImageSize,
  type ImageType,
  InvalidValue,
  MemCopyOverlap,
  Sampler,
  Unsupported,
} from 'cl4ts';
import { describe, expect, test } from 'vitest';
import { pixelsOf } from '../../src/memory/image-format.js';
import { checkPixelArray } from '../../src/memory/image-state.js';
import { needs } from '../support/capabilities.js';
import { childJson } from '../support/child.js';
import { counting } from './helpers.js';
import { useRig } from './rig.js';

const COORDINATES = {
  image1d: 'x',
  image1d_buffer: 'x',
  image1d_array: '(int2)(x, y)',
  image2d: '(int2)(x, y)',
  image2d_array: '(int4)(x, y, z, 0)',
  image3d: '(int4)(x, y, z, 0)',
};

const rig = useRig(`
  ${Object.entries(COORDINATES)
    .map(
      ([type, at]) => `kernel void dump_${type}(read_only ${type}_t image, global int4* out) {
      int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
      out[x + get_global_size(0) * (y + get_global_size(1) * z)] = read_imagei(image, ${at});
    }`,
    )
    .join('\n')}
  kernel void paint(write_only image2d_t image) {
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    write_imagef(image, at, (float4)(at.x, at.y, 0.2f, 1));
  }
  kernel void sample(read_only image2d_t image, sampler_t sampler, float2 at, global float4* out) {
    *out = read_imagef(image, sampler, at);
  }`);

const INTS = { channelOrder: 'rgba', channelType: 'signed_int32' } as const;
const SHAPES: [ImageType, ImageSize][] = [
  ['image1d', { width: 5 }],
  ['image1d_buffer', { width: 5 }],
  ['image1d_array', { width: 5, arraySize: 4 }],
  ['image2d', { width: 5, height: 4 }],
  ['image2d_array', { width: 5, height: 4, arraySize: 3 }],
  ['image3d', { width: 5, height: 4, depth: 3 }],
];

describe.for(SHAPES)('%s', ([type, shape]) => {
  const bounds = Object.values(shape) as number[];
  const entries = 4 * bounds.reduce((a, b) => a * b);
  const region = { origin: bounds.map(() => 1), size: bounds.map(() => 2) };
  /** The indices, in an array of the whole image, of the entries of a 2 x 2 x 2 region. */
  const indicesAt = (origin: number[]) =>
    [...counting(entries)].filter((i) =>
      [(i >> 2) % 5, Math.floor(i / 20) % 4, Math.floor(i / 80)].every(
        (at, axis) => axis >= origin.length || (at >= origin[axis]! && at < origin[axis]! + 2),
      ),
    );
  const inRegion = indicesAt(region.origin);
  const patched = (values: ArrayLike<number>, indices = inRegion) => {
    const all = counting(entries);
    indices.forEach((index, i) => (all[index] = values[i % values.length]!));
    return all;
  };
  function blank() {
    using buffer = type === 'image1d_buffer' ? DeviceBuffer.create(rig.ctx, 'int', entries) : undefined;
    return DeviceImage.create(rig.ctx, { ...INTS, ...shape, buffer });
  }
  function numbered() {
    const image = blank();
    image.write(counting(entries));
    return image;
  }

  test('starts zeroed, and a kernel reads what the host wrote', () => {
    using image = blank();
    expect([image.objectType, image.width, image.byteLength]).toEqual([type, 5, 4 * entries]);
    expect(image.read()).toEqual(new Int32Array(entries));
    image.write(counting(entries));
    image.migrate();
    using out = DeviceBuffer.create(rig.ctx, 'int4', entries / 4);
    rig.kernel(`dump_${type}`).run(bounds, image, out);
    expect(out.read()).toEqual(counting(entries));
    if (type === 'image1d_buffer') return;
    using copy = DeviceImage.from(rig.ctx, counting(entries), { ...INTS, ...shape });
    expect(copy.read()).toEqual(counting(entries));
  });

  test('reads, writes and fills a region', async () => {
    using image = numbered();
    const into = new Int32Array(inRegion.length);
    image.enqueueRead(into, region).dispose();
    expect([[...(await image.readAsync(region))], [...into]]).toEqual([inRegion, inRegion]);
    const fresh = counting(inRegion.length, 1000);
    await image.writeAsync(fresh, region);
    expect(image.read()).toEqual(patched(fresh));
    image.fill([-1, -2, -3, -4], region);
    image.fill(0, { size: 0 });
    expect(image.read()).toEqual(patched([-1, -2, -3, -4]));
  });

  test('copies a region to an image, and within itself unless it overlaps', async () => {
    using image = numbered();
    using target = numbered();
    await image.copyToAsync(target, region);
    expect(target.read()).toEqual(patched(inRegion, indicesAt(bounds.map(() => 0))));
    const targetOrigin = region.origin.with(0, 3);
    image.copyTo(image, { ...region, targetOrigin });
    expect(image.read()).toEqual(patched(inRegion, indicesAt(targetOrigin)));
    expect(() => image.copyTo(image, region)).toThrow(MemCopyOverlap);
  });

  test('copies a region to and from a buffer', () => {
    using image = numbered();
    using buffer = DeviceBuffer.create(rig.ctx, 'int4', 1 + inRegion.length / 4);
    image.copyTo(buffer, { ...region, targetOffset: 1 });
    expect([...buffer.read()]).toEqual([0, 0, 0, 0, ...inRegion]);
    buffer.write(counting(inRegion.length, 1000), { offset: 1 });
    image.copyFrom(buffer, { ...region, offset: 1 });
    expect(image.read()).toEqual(patched(counting(inRegion.length, 1000)));
  });

  test('maps a region, with its pitches', async () => {
    using image = numbered();
    {
      using view = await image.mapAsync(region);
      const at = (i: number) => (i % 8) + ((i >> 3) % 2) * view.rowPitch + (i >> 4) * view.slicePitch;
      expect(inRegion.map((_, i) => view.data[at(i)])).toEqual(inRegion);
      expect(view.data.length).toBe(at(inRegion.length - 1) + 1);
      inRegion.forEach((_, i) => (view.data[at(i)] = 1000 + i));
      expect(() => image.read()).toThrow(/is mapped/);
    }
    expect(image.read()).toEqual(patched(counting(inRegion.length, 1000)));
  });
});

test('every supported format has the pixel size that the driver says, and keeps its bytes', () => {
  const formats = DeviceImage.supportedFormats(rig.ctx, { access: 'read_only' });
  expect(formats).toContainEqual({ channelOrder: 'rgba', channelType: 'unorm_int8' });
  for (const format of formats) {
    using image = DeviceImage.create(rig.ctx, { ...format, width: 3, height: 2, access: 'read_only' });
    const pixels = image.read();
    expect([pixels.byteLength, image.format], inspect(format)).toEqual([6 * image.elementSize, format]);
    new Uint8Array(pixels.buffer).set(counting(pixels.byteLength).map((x) => x % 50));
    image.write(pixels);
    expect(image.read(), inspect(format)).toEqual(pixels);
    expect(() => image.write(pixels.subarray(1))).toThrow(InvalidValue);
  }
});

// No driver at hand has a packed format, so this stops short of making the image.
test.for([
  ['rgb', 'unorm_short_565', Uint16Array],
  ['rgbx', 'unorm_short_555', Uint16Array],
  ['rgb', 'unorm_int_101010', Uint32Array],
  ['rgba', 'unorm_int_101010_2', Uint32Array],
] as const)('a pixel of %s %s is one entry of the host array', ([channelOrder, channelType, Class]) => {
  const pixels = pixelsOf({ channelOrder, channelType }, 'clCreateImage');
  const check = (array: ArrayBufferView) => () => checkPixelArray(array, pixels, 6, 'The image', 'clCreateImage');
  expect(pixels.byteLength).toBe(Class.BYTES_PER_ELEMENT);
  expect(check(new Class(6))).not.toThrow();
  expect(check(new Class(18))).toThrow(InvalidValue);
  expect(check(new Uint8Array(6 * Class.BYTES_PER_ELEMENT))).toThrow(TypeError);
});

test.for([
  ['rgba', 'unorm_int8', [1, 0, 0.2, 1], [255, 0, 51, 255]],
  ['bgra', 'unorm_int8', [1, 0, 0.2, 1], [51, 0, 255, 255]],
  ['rgba', 'unsigned_int16', [1, 2, 3, 65535], [1, 2, 3, 65535]],
  ['rgba', 'signed_int8', -3, [-3, -3, -3, -3]],
  ['rgba', 'half_float', [1, 2, 0, -2], [0x3c00, 0x4000, 0, 0xc000]],
  ['rgba', 'float', 0.5, [0.5, 0.5, 0.5, 0.5]],
] as const)('a fill converts its color to %s %s', ([channelOrder, channelType, color, stored]) => {
  using image = DeviceImage.create(rig.ctx, { channelOrder, channelType, width: 2, height: 1 });
  image.fill(color);
  expect([...image.read()]).toEqual([...stored, ...stored]);
});

test('a color outside the range of a normalized format is refused', () => {
  using image = DeviceImage.create(rig.ctx, { channelOrder: 'rgba', channelType: 'unorm_int8', width: 1, height: 1 });
  for (const color of [[255, 128, 0, 255], -0.5, NaN]) expect(() => image.fill(color)).toThrow(/from 0 to 1, but got/);
});

test('an image with the wrong access is refused, and shows it', () => {
  const options = {
    channelOrder: 'rgba',
    channelType: 'unorm_int8',
    width: 1,
    height: 1,
    access: 'read_only',
  } as const;
  using image = DeviceImage.create(rig.ctx, options);
  expect(() => rig.kernel('paint').run(1, image)).toThrow(/allows write_only, but got .*access: 'read_only'/);
});

test('a kernel writes pixels, and a canvas array is host data', () => {
  const options = {
    channelOrder: 'rgba',
    channelType: 'unorm_int8',
    width: 2,
    height: 2,
    access: 'write_only',
  } as const;
  using image = DeviceImage.from(rig.ctx, new Uint8ClampedArray(16).fill(9), options);
  rig.kernel('paint').run([2, 1], image);
  expect([...image.read()]).toEqual([0, 0, 51, 255, 255, 0, 51, 255, ...Array(8).fill(9)]);
  expect(inspect(image, { breakLength: Infinity })).toBe(
    "DeviceImage { type: 'image2d', size: [ 2, 2 ], channelOrder: 'rgba', channelType: 'unorm_int8', access: 'write_only' }",
  );
});

test.for([
  [{}, 7, 30],
  [{ addressing: 'clamp' }, 7, 0],
  [{ filter: 'linear' }, 1, 15],
  [{ normalized: true }, 0.5, 20],
  [{ normalized: true, addressing: 'repeat' }, 1.1, 10],
  [{ normalized: true, addressing: 'mirrored_repeat' }, 1.1, 30],
] as const)('the sampler %j at %d gives %d', ([options, x, expected]) => {
  const pixels = Float32Array.from({ length: 12 }, (_, i) => 10 + 10 * (i >> 2));
  using image = DeviceImage.from(rig.ctx, pixels, { channelOrder: 'rgba', channelType: 'float', width: 3, height: 1 });
  using out = DeviceBuffer.create(rig.ctx, 'float4', 1);
  using sampler = Sampler.create(rig.ctx, options);
  expect(sampler.toJSON()).toMatchObject({
    normalized: false,
    addressing: 'clamp_to_edge',
    filter: 'nearest',
    ...options,
  });
  rig.kernel('sample').run(1, image, sampler, [x, 0.5], out);
  sampler.dispose();
  expect(out.read()[0]).toBeCloseTo(expected);
});

test('an image over a buffer shares its bytes, its access and its mappings', () => {
  using buffer = DeviceBuffer.from(rig.ctx, counting(8), { access: 'read_only' });
  using image = DeviceImage.create(rig.ctx, { ...INTS, width: 2, buffer, hostAccess: 'read_only' });
  buffer.fill(7, { length: 1 });
  expect([...image.read()]).toEqual([7, 1, 2, 3, 4, 5, 6, 7]);
  expect([image.buffer!.equals(buffer), image.flags.has('read_only')]).toEqual([true, true]);
  expect(() => image.copyTo(buffer)).toThrow(MemCopyOverlap);
  using _view = buffer.map();
  expect(() => image.read()).toThrow(/is mapped/);
});

test('a fill over a buffer stores what the driver stores in any other image', () => {
  const colors = {
    signed: [-128, 127, 3, -1],
    unsigned: [255, 7, 3, 0],
    unorm: [0.2, 0, 1, 0.75],
    snorm: [-0.2, -1, 1, -0.75],
    other: [0.2, -1, 1.5, 0.75],
  };
  using buffer = DeviceBuffer.create(rig.ctx, 'uchar', 16);
  const plain = new Set(DeviceImage.supportedFormats(rig.ctx).map((format) => inspect(format)));
  const formats = DeviceImage.supportedFormats(rig.ctx, { type: 'image1d_buffer' }).filter((format) =>
    plain.has(inspect(format)),
  );
  expect(formats).toContainEqual(INTS);
  for (const format of formats) {
    const kind = /^(un)?signed|^[us]norm/.exec(format.channelType)?.[0] ?? 'other';
    using line = DeviceImage.create(rig.ctx, { ...format, width: 1, buffer });
    using reference = DeviceImage.create(rig.ctx, { ...format, width: 1, height: 1 });
    for (const image of [line, reference]) image.fill(colors[kind as keyof typeof colors]);
    expect([...line.read()], inspect(format)).toEqual([...reference.read()]);
  }
});

test('images copy to and from sub-buffers, and between types', () => {
  using whole = DeviceBuffer.from(rig.ctx, counting(2048));
  using part = whole.subBuffer(1024, 8);
  using line = DeviceImage.create(rig.ctx, { ...INTS, width: 2, buffer: whole });
  using plane = DeviceImage.create(rig.ctx, { ...INTS, width: 2, height: 2 });
  line.copyTo(plane, { targetOrigin: [0, 1] });
  plane.copyFrom(part, { size: [2, 1] });
  plane.copyTo(line, { size: [2, 1] });
  plane.copyTo(part, { origin: [0, 1] });
  expect([line.read(), part.read()]).toEqual([counting(8, 1024), counting(8)]);
});

test('an image over a sub-buffer starts where that does', (t) => {
  using whole = DeviceBuffer.from(rig.ctx, counting(2048));
  using part = whole.subBuffer(1024, 8);
  try {
    using line = DeviceImage.create(rig.ctx, { ...INTS, width: 2, buffer: part });
    using out = DeviceBuffer.create(rig.ctx, 'int4', 2);
    line.fill(-1, { origin: 1 });
    rig.kernel('dump_image1d_buffer').run(2, line, out);
    const expected = counting(8, 1024).fill(-1, 4);
    expect([line.read(), out.read(), part.read()]).toEqual([expected, expected, expected]);
  } catch (error) {
    t.skip(error instanceof Unsupported, 'needs images over sub-buffers');
    throw error;
  }
});

test('on a sub-device an image works or is Unsupported, and never crashes', async (t) => {
  needs(t, 'sub-devices');
  const outcome = await childJson(`
    import { Context, Device, DeviceImage, Unsupported } from 'cl4ts';
    using parts = Device.all()[0].partition({ equally: 1 });
    using ctx = Context.create({ device: parts[0] });
    using image = DeviceImage.create(ctx, { channelOrder: 'rgba', channelType: 'float', width: 1, height: 1 });
    try {
      image.fill(2);
      console.log(image.read()[3]);
    } catch (error) {
      console.log(error instanceof Unsupported);
    }`);
  expect([2, true]).toContain(outcome);
});

test('a 2D image over a buffer skips the padding of its rows', (t) => {
  needs(t, 'cl_khr_image2d_from_buffer');
  const rowPitch = rig.ctx.device.imagePitchAlignment;
  using buffer = DeviceBuffer.from(rig.ctx, counting(8 * rowPitch));
  using image = DeviceImage.create(rig.ctx, { ...INTS, width: 1, height: 2, buffer, rowPitch });
  using out = DeviceBuffer.create(rig.ctx, 'int4', 2);
  rig.kernel('dump_image2d').run([1, 2], image, out);
  const expected = [...counting(4), ...counting(4, 4 * rowPitch)];
  expect([[...out.read()], [...image.read()]]).toEqual([expected, expected]);
});
