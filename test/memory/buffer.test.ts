import { inspect } from 'node:util';
import {
  BufferPool,
  CommandQueue,
  Context,
  Device,
  DeviceBuffer,
  type ElementName,
  InvalidBufferSize,
  InvalidOperation,
  MemCopyOverlap,
  MemObjectAllocationFailure,
  MisalignedSubBufferOffset,
  Program,
  struct,
  UserEvent,
} from 'cl4ts';
import { describe, expect, test } from 'vitest';
import { needs } from '../support/capabilities.js';
import { counting, DISCRETE, SOURCE, withLimits } from './helpers.js';
import { useRig } from './rig.js';

const rig = useRig(SOURCE);

const ARRAYS = {
  char: Int8Array,
  uchar: Uint8Array,
  short: Int16Array,
  ushort: Uint16Array,
  int: Int32Array,
  uint: Uint32Array,
  long: BigInt64Array,
  ulong: BigUint64Array,
  half: Uint16Array,
  float: Float32Array,
  double: Float64Array,
};
const TYPES = Object.entries(ARRAYS).flatMap(([scalar, Class]) =>
  [1, 2, 3, 4, 8, 16].map((width) => ({
    type: `${scalar}${width === 1 ? '' : width}` as ElementName,
    scalar,
    Class,
    width,
    lanes: width === 3 ? 4 : width,
  })),
);

describe('element types', () => {
  test('each is created zeroed, filled, copied, written and read by elements', () => {
    for (const { type, scalar, Class, width, lanes } of TYPES) {
      using buffer = DeviceBuffer.create(rig.ctx, type, 5);
      expect([buffer.type, buffer.length, buffer.byteLength]).toEqual([type, 5, 5 * lanes * Class.BYTES_PER_ELEMENT]);
      buffer.fill(2, { offset: 1, length: 1 });
      buffer.copyTo(buffer, { offset: 1, length: 1, targetOffset: 4 });
      buffer.write(buffer.read({ offset: 4 }), { offset: 3 });
      const zeros = Array<number>(lanes).fill(0);
      const twos = [...zeros].fill(scalar === 'half' ? 0x4000 : 2, 0, width);
      const all = buffer.read();
      expect(all, type).toBeInstanceOf(Class);
      expect(Array.from<number | bigint, number>(all, Number), type).toEqual([zeros, twos, zeros, twos, twos].flat());
    }
  });

  test('a kernel finds each where the host put it', (t) => {
    needs(t, 'fp64');
    const plain = TYPES.filter(({ scalar }) => scalar !== 'half');
    const params = plain.map(({ type }, i) => `global ${type}* p${i}`);
    const reads = plain.map(
      ({ width }, i) => `out[${i}] = p${i}[1]${width === 1 ? '' : `.s${(width - 1).toString(16)}`};`,
    );
    using program = Program.build(rig.ctx, `kernel void last(global int* out, ${params.join()}) { ${reads.join('')} }`);
    using last = program.kernel('last');
    using out = DeviceBuffer.create(rig.ctx, 'int', plain.length);
    const buffers = plain.map(({ type, Class, lanes }) => {
      const data = new Class(2 * lanes);
      for (let i = 0; i < data.length; i++) data[i] = Class.name.startsWith('Big') ? BigInt(i) : i;
      return DeviceBuffer.from(rig.ctx, data, { type });
    });
    last.run(1, out, ...buffers);
    for (const buffer of buffers) buffer.dispose();
    expect([...out.read()]).toEqual(plain.map(({ width, lanes }) => lanes + width - 1));
  });

  test('from takes the type of the array, and only the bytes of a subarray', () => {
    for (const [scalar, Class] of Object.entries(ARRAYS)) {
      using buffer = DeviceBuffer.from(rig.ctx, new Class(3));
      expect(buffer.type).toBe(scalar === 'half' ? 'ushort' : scalar);
    }
    using clamped = DeviceBuffer.from(rig.ctx, Uint8ClampedArray.of(1, 2));
    clamped.write(Buffer.from([9]));
    expect(clamped.read()).toEqual(Uint8Array.of(9, 2));
    using vectors = DeviceBuffer.from(rig.ctx, counting(10).subarray(1, 9), { type: 'int4' });
    rig.kernel('add').run(8, vectors, 1);
    expect(vectors.read()).toEqual(counting(8, 2));
  });

  test.for([1, 3, 12, 100, 129, 256, 5000])('a struct of %i bytes fills any range', async (size) => {
    const Blob = struct('Blob', { bytes: ['uchar', size] });
    const element = Blob.encode({ bytes: Array.from({ length: size }, (_, i) => (i % 250) + 1) });
    for (const hostAccess of ['read_write', 'read_only'] as const) {
      for (const length of [0, 1, 2, 7]) {
        const expected = new Uint8Array(size * 9);
        for (let i = 1; i <= length; i++) expected.set(element, i * size);
        using buffer = DeviceBuffer.create(rig.ctx, Blob, 9, { hostAccess });
        buffer.fill(element, { offset: 1, length });
        expect(Buffer.compare(buffer.read(), expected), `${length}, ${hostAccess}`).toBe(0);
        buffer.fill(0);
        expect(buffer.read().some(Boolean)).toBe(false);
        await buffer.fillAsync(element, { offset: 1, length });
        expect(Buffer.compare(buffer.read(), expected)).toBe(0);
      }
    }
  });

  test('the steps of an odd fill keep their order in an out-of-order queue, and its value is taken at the call', (t) => {
    needs(t, 'out-of-order');
    const Triple = struct('Triple', { values: ['int', 3] });
    using queue = CommandQueue.create(rig.ctx, { outOfOrder: true });
    using buffer = DeviceBuffer.create(rig.ctx, Triple, 1000);
    using gate = UserEvent.create(rig.ctx);
    const value = Triple.encode({ values: [1, 2, 3] });
    using filled = buffer.enqueueFill(value, { queue, after: [gate] });
    value.fill(0);
    gate.complete();
    expect(Triple.decodeAll(buffer.read({ queue, after: [filled] }))).toEqual(Array(1000).fill({ values: [1, 2, 3] }));
  });
});

describe('transfers', () => {
  test('the three forms agree, on subarrays', async () => {
    using buffer = DeviceBuffer.create(rig.ctx, 'int', 8);
    using other = DeviceBuffer.create(rig.ctx, 'int', 8);
    const source = counting(10, 100);
    buffer.write(source.subarray(1, 3));
    await buffer.writeAsync(source.subarray(3, 5), { offset: 2 });
    using written = buffer.enqueueWrite(source.subarray(5, 7), { offset: 4 });
    using filled = buffer.enqueueFill(-1, { offset: 6, after: [written] });
    await buffer.copyToAsync(other, { length: 4 });
    using copied = buffer.enqueueCopyTo(other, { offset: 4, targetOffset: 4, after: [filled] });
    const target = new Int32Array(10);
    const first = target.subarray(1, 4);
    expect(other.read({ into: first, after: [copied] })).toBe(first);
    await other.readAsync({ into: target.subarray(4, 7), offset: 3 });
    using read = other.enqueueRead(target.subarray(7, 9), { offset: 6 });
    read.wait();
    expect([...target]).toEqual([0, 101, 102, 103, 104, 105, 106, -1, -1, 0]);
  });

  test('a queued write has copied its source, and a queued read fills its array by any wait that covers it', async () => {
    using buffer = DeviceBuffer.create(rig.ctx, 'int', 4);
    using gate = UserEvent.create(rig.ctx);
    const [source, target] = [counting(4), new Int32Array(4)];
    const written = buffer.writeAsync(source, { after: [gate] });
    buffer.enqueueRead(target).dispose();
    source.fill(9);
    gate.complete();
    rig.ctx.queue.finish();
    expect(target).toEqual(counting(4));
    await written;
  });

  test('shared and resizable arrays are host data like any other', async () => {
    const shared = new Int32Array(new SharedArrayBuffer(16)).fill(3);
    using buffer = DeviceBuffer.from(rig.ctx, shared);
    const growing = new Int32Array(Reflect.construct(ArrayBuffer, [16, { maxByteLength: 64 }]) as ArrayBuffer);
    expect([...(await buffer.readAsync({ into: growing }))]).toEqual([3, 3, 3, 3]);
  });

  test('empty buffers and ranges are legal and do nothing', async () => {
    using empty = DeviceBuffer.from(rig.ctx, new Int32Array(0));
    using full = DeviceBuffer.from(rig.ctx, counting(2));
    for (const [buffer, offset] of [
      [empty, 0],
      [full, 2],
    ] as const) {
      buffer.write(new Int32Array(0), { offset });
      buffer.fill(1, { offset });
      buffer.copyTo(empty, { offset });
      buffer.migrate();
      buffer.writeRect(new Int32Array(0), { size: [0, 3] });
      using event = buffer.enqueueRead(new Int32Array(0), { offset });
      event.wait();
      using view = await buffer.mapAsync({ offset });
      using part = buffer.subBuffer(0, 0);
      rig.kernel('add').run(0, part, 1);
      const arrays = [buffer.read({ offset }), await buffer.readAsync({ offset }), view.data, part.read()];
      expect(arrays).toEqual(Array(4).fill(new Int32Array(0)));
    }
    expect([empty.length, empty.byteLength, ...full.read()]).toEqual([0, 0, 0, 1]);
  });

  test('sizes and offsets reach past 4 GiB', async (t) => {
    needs(t, 'buffers-over-4gib');
    const far = 2 ** 30;
    // Uninitialised, so only the pages that are used take memory.
    using buffer = DeviceBuffer.create(rig.ctx, 'int', far + 64, { uninitialized: true });
    buffer.write(counting(8));
    buffer.write(counting(8, 10), { offset: far });
    buffer.fill(7, { offset: far + 8, length: 2 });
    buffer.copyTo(buffer, { offset: far, length: 2, targetOffset: far + 10 });
    buffer.writeRect(Int32Array.of(-1, -2), { size: [1, 2], origin: [12, 0], rowPitch: far });
    using part = buffer.subBuffer(far);
    rig.kernel('add').run(2, part, 100);
    expect([...(await buffer.readAsync({ offset: far, length: 13 }))]).toEqual([
      110, 111, 12, 13, 14, 15, 16, 17, 7, 7, 10, 11, -2,
    ]);
    expect(buffer.read({ length: 8 })).toEqual(counting(8));
    using view = buffer.map({ offset: far + 1, length: 2 });
    expect([buffer.byteLength, ...view.data]).toEqual([2 ** 32 + 256, 111, 12]);
  });

  test('migration keeps the contents, on every device', async () => {
    using ctx = Context.create({ devices: Device.all() });
    using buffer = DeviceBuffer.from(ctx, counting(64));
    for (const queue of ctx.queues) {
      await buffer.migrateAsync({ queue });
      using moved = buffer.enqueueMigrate({ queue, toHost: true });
      expect(buffer.read({ queue, after: [moved] })).toEqual(counting(64));
    }
    buffer.migrate({ discard: true });
    buffer.fill(5);
    expect(buffer.read({ length: 1 })[0]).toBe(5);
  });

  test.for([
    ['read_write', true, true],
    ['read_only', true, false],
    ['write_only', false, true],
    ['no_access', false, false],
  ] as const)('hostAccess %s binds the host alone, in sub-buffers too', ([hostAccess, reads, writes]) => {
    using whole = DeviceBuffer.from(rig.ctx, counting(4), { hostAccess });
    using part = whole.subBuffer(0);
    const allows = (allowed: boolean, action: () => unknown) =>
      allowed ? expect(action).not.toThrow() : expect(action).toThrow(InvalidOperation);
    allows(reads, () => part.read());
    allows(reads, () => part.readRect({ size: [2, 2] }));
    allows(reads, () => part.map({ access: 'read' }).dispose());
    allows(writes, () => part.write(counting(4)));
    allows(writes, () => part.map({ access: 'write' }).dispose());
    allows(reads && writes, () => part.map().dispose());
    rig.kernel('add').run(4, whole, 1);
    using copy = DeviceBuffer.create(rig.ctx, 'int', 4);
    whole.copyTo(copy);
    expect(copy.read()).toEqual(counting(4, 1));
  });

  test('pinned memory and kernel access reach the driver as flags', () => {
    using pinned = DeviceBuffer.from(rig.ctx, counting(4), { pinned: true });
    using constant = DeviceBuffer.create(rig.ctx, 'int', 4, { access: 'read_only', pinned: true });
    expect([...constant.flags]).toEqual(expect.arrayContaining(['read_only', 'alloc_host_ptr']));
    rig.kernel('add').run(4, pinned, 1);
    expect([pinned.read(), constant.read()]).toEqual([counting(4, 1), new Int32Array(4)]);
  });
});

describe('views', () => {
  test('a sub-buffer of a sub-buffer shares memory with the whole, and outlives it', () => {
    using probe = DeviceBuffer.create(rig.ctx, 'int', 1);
    const step = probe.subBufferAlignment;
    expect(step).toBe(rig.ctx.device.memBaseAddrAlign / 32);
    using whole = DeviceBuffer.from(rig.ctx, counting(4 * step));
    using outer = whole.subBuffer(step);
    using inner = outer.subBuffer(step, 2);
    outer.dispose();
    rig.kernel('add').run(2, inner, 1000);
    expect(whole.read({ offset: 2 * step - 1, length: 4 }).map((x) => x - 2 * step)).toEqual(
      Int32Array.of(-1, 1000, 1001, 2),
    );
    expect([inner.offset, inner.associatedMemObject!.equals(whole), whole.associatedMemObject]).toEqual([
      8 * step,
      true,
      null,
    ]);
    whole.dispose();
    expect(inner.read()).toEqual(counting(2, 1000 + 2 * step));
  });

  test('every command on a sub-buffer counts from its start', () => {
    using whole = DeviceBuffer.from(rig.ctx, counting(1024));
    using part = whole.subBuffer(512, 8);
    using other = DeviceBuffer.create(rig.ctx, 'int', 2);
    part.write(Int32Array.of(-1));
    part.fill(-2, { offset: 1, length: 1 });
    part.writeRect(Int32Array.of(-3, -4), { origin: 2, size: [1, 2], rowPitch: 4 });
    part.migrate();
    {
      using view = part.map({ offset: 3, length: 1 });
      view.data[0]! -= 500;
    }
    part.copyRectTo(other, { origin: 3, size: [1, 2], rowPitch: 4 });
    expect([...other.read(), ...part.readRect({ size: [1, 2], rowPitch: 4 })]).toEqual([15, 519, -1, 516]);
    expect([...whole.read({ offset: 511, length: 10 })]).toEqual([511, -1, -2, -3, 15, 516, 517, -4, 519, 520]);
  });

  test('a misaligned sub-buffer names the alignment, in elements of any size', () => {
    const Triple = struct('Triple', { values: ['int', 3] });
    using buffer = DeviceBuffer.create(rig.ctx, Triple, 1000);
    const step = buffer.subBufferAlignment;
    expect(() => buffer.subBuffer(1)).toThrow(MisalignedSubBufferOffset);
    expect(() => buffer.subBuffer(1)).toThrow(`multiple of ${step} elements`);
    using part = buffer.subBuffer(step, 2);
    part.fill(Triple.encode({ values: [1, 2, 3] }));
    expect(Triple.decode(buffer.read(), step + 1).values).toEqual([1, 2, 3]);
  });

  test('reinterpret gives another owner of the same bytes', () => {
    using floats = DeviceBuffer.from(rig.ctx, Float32Array.of(1, 2, 3, 4));
    using bits = floats.reinterpret('int2');
    rig.kernel('add').run(4, bits, 1 << 23);
    expect([...floats.read()]).toEqual([2, 4, 6, 8]);
    floats.dispose();
    expect([bits.length, ...bits.read({ length: 1 })]).toEqual([2, 0x40000000, 0x40800000]);
  });

  test('overlapping copies are refused through any view, and adjacent ones are not', () => {
    using whole = DeviceBuffer.from(rig.ctx, counting(1024));
    const step = whole.subBufferAlignment;
    using part = whole.subBuffer(step, step);
    using twin = whole.reinterpret('int');
    expect(() => whole.copyTo(twin, { length: 4, targetOffset: 3 })).toThrow(MemCopyOverlap);
    expect(() => part.copyTo(whole, { targetOffset: 1 })).toThrow(MemCopyOverlap);
    expect(() => whole.copyTo(part, { offset: 2 * step - 1, length: step })).toThrow(MemCopyOverlap);
    part.copyTo(whole);
    whole.copyTo(part, { offset: 2 * step, length: step });
    expect([...whole.read({ length: 2 * step })]).toEqual([...counting(2 * step, step)]);
  });

  test('a handle comes back as the same object', () => {
    using buffer = DeviceBuffer.from(rig.ctx, counting(4));
    using again = DeviceBuffer.fromHandle(rig.ctx, buffer.handle, 'int2');
    expect([again.equals(buffer), again.length]).toEqual([true, 2]);
  });
});

describe.for([
  ['a CPU', {}],
  ['a discrete GPU', { ...DISCRETE, fillLimit: 2 ** 16 }],
] as const)('creation, as on %s', ([, limits]) => {
  test.for([16, 2 ** 16 + 3])('of %i zeros neither waits behind nor erases the work of other queues', (length) => {
    using ctx = withLimits(Context.create(), limits);
    using other = CommandQueue.create(ctx);
    // Dirty memory for the allocator to hand out again.
    DeviceBuffer.from(ctx, new Int32Array(length).fill(-1)).dispose();
    using gate = UserEvent.create(ctx);
    ctx.queue.enqueueMarker({ after: [gate] }).dispose();
    using buffer = DeviceBuffer.create(ctx, 'int', length);
    buffer.write(Int32Array.of(7), { queue: other });
    expect(buffer.read({ queue: other, offset: 1 }).some(Boolean)).toBe(false);
    gate.complete();
    expect(buffer.read({ length: 1 })[0]).toBe(7);
  });

  test('and a fill covers its range exactly, in however many pieces', () => {
    using ctx = withLimits(Context.create(), limits);
    using buffer = DeviceBuffer.create(ctx, 'int2', 20_000);
    buffer.fill([1, 2], { offset: 1, length: 19_998 });
    expect(buffer.read().findIndex((x, i) => x !== (i < 2 || i >= 39_998 ? 0 : 1 + (i % 2)))).toBe(-1);
  });
});

describe('accounting', () => {
  test('allocatedBytes counts each allocation once, until its last view goes', () => {
    using ctx = Context.create();
    using buffer = DeviceBuffer.create(ctx, 'float4', 100);
    using part = buffer.subBuffer(0, 10);
    buffer.dispose();
    expect(ctx.allocatedBytes).toBe(1600);
    part.dispose();
    expect(ctx.allocatedBytes).toBe(0);
  });

  test('an allocation that cannot fit says what holds the memory', () => {
    using ctx = withLimits(Context.create(), { capacity: 2 ** 20 });
    using positions = DeviceBuffer.create(ctx, 'uchar', 768 * 1024);
    positions.label = 'positions';
    using _part = positions.subBuffer(0);
    const tooMuch = () => DeviceBuffer.create(ctx, 'uchar', 512 * 1024);
    expect(tooMuch).toThrow(MemObjectAllocationFailure);
    expect(tooMuch).toThrow('no room for 512 KiB more. The context holds 768 KiB: DeviceBuffer "positions" (768 KiB).');
    const absurd = () => DeviceBuffer.create(ctx, 'float', 2 ** 40);
    expect(absurd).toThrow(InvalidBufferSize);
    expect(absurd).toThrow(/4 TiB is more than the device can allocate in one piece.*"positions"/);
  });

  test('util.inspect shows what matters', () => {
    using buffer = DeviceBuffer.create(rig.ctx, 'float4', 3);
    buffer.label = 'x';
    using view = buffer.map({ access: 'read' });
    using pool = BufferPool.create(rig.ctx, { maxBytes: 9 });
    expect([buffer, view, pool].map((owner) => inspect(owner))).toEqual([
      `DeviceBuffer "x" { type: 'float4', length: 3 }`,
      `Mapping "x" { of: 'DeviceBuffer', byteLength: 48, writable: false }`,
      'BufferPool { idleBytes: 0, maxBytes: 9 }',
    ]);
    buffer.dispose();
    expect(inspect(buffer)).toBe('DeviceBuffer "x" <disposed>');
  });
});
