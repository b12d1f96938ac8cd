import { inspect } from 'node:util';
import {
  CommandQueue,
  Context,
  DeviceBuffer,
  InvalidOperation,
  MirroredBuffer,
  Program,
  struct,
  UseAfterDispose,
  UserEvent,
} from 'cl4ts';
import fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { has, needs } from '../support/capabilities.js';
import { counting, DISCRETE, SOURCE, withLimits } from './helpers.js';
import { useRig } from './rig.js';

const rig = useRig(SOURCE);

describe.for([
  { mode: 'zero-copy', zeroCopy: true, limits: { zeroCopy: true } },
  { mode: 'copying', zeroCopy: false, limits: {} },
  { mode: 'pinned', zeroCopy: false, limits: DISCRETE },
])('$mode', ({ zeroCopy, limits }) => {
  let original: object;
  beforeAll(() => {
    original = { ...rig.ctx.resource.memoryLimits };
    withLimits(rig.ctx, limits);
  });
  afterAll(() => void withLimits(rig.ctx, original));

  test('the host may write as soon as a command that uses the buffer is queued', async () => {
    using field = MirroredBuffer.create(rig.ctx, 'int', 1024, { zeroCopy });
    using seen = DeviceBuffer.create(rig.ctx, 'int', 1024);
    using busy = DeviceBuffer.create(rig.ctx, 'int', has('native-speed') ? 1 << 22 : 1);
    for (let round = 1; round <= 5; round++) {
      field.host.fill(round);
      field.upload();
      busy.fill(round);
      field.device.copyTo(seen);
      field.x.fill(-1);
      expect(seen.read({ length: 1 })[0]).toBe(round);
      busy.fill(round);
      rig.kernel('add').run(1, field, 100);
      field.host[0] = 5;
      field.upload();
      await field.downloadAsync();
      expect(field.host[0]).toBe(5);
    }
  });

  test('host does not wait for a gate, or for later work on other memory', (t) => {
    needs(t, 'native-speed');
    using field = MirroredBuffer.create(rig.ctx, 'int', 1, { zeroCopy });
    using other = DeviceBuffer.create(rig.ctx, 'int', 1);
    field.download();
    for (let round = 0; round < 20; round++) other.fill(round);
    field.host[0] = 1;
    expect(rig.ctx.queue.resource.busy).toBe(true);
    using gate = UserEvent.create(rig.ctx);
    field.enqueueUpload({ after: [gate] }).dispose();
    field.host[0] = 2;
    gate.complete();
    expect(field.device.read()[0]).toBe(2);
  });

  test('host and kernel take turns, in every form', async () => {
    using field = MirroredBuffer.create(rig.ctx, 'int', 5, { zeroCopy });
    expect([field.zeroCopy, ...field.host, ...field.device.read()]).toEqual([zeroCopy, ...Array(10).fill(0)]);
    const { host } = field;
    host.set(counting(5));
    field.upload();
    rig.kernel('add').run(5, field, 1);
    field.download();
    host[0] = 10;
    await field.uploadAsync();
    rig.kernel('add').run(5, field, 1);
    await field.downloadAsync();
    host[1] = 20;
    using up = field.enqueueUpload();
    using ran = rig.kernel('add').enqueue({ global: 5, after: [up] }, field, 1);
    using down = field.enqueueDownload({ after: [ran] });
    down.wait();
    expect([...host, field.device.mapCount]).toEqual([12, 21, 5, 6, 7, 0]);
    field.dispose();
    expect(host).toHaveLength(0);
    expect(() => field.host).toThrow(UseAfterDispose);
  });

  test('the sides are one memory only when it is zero-copy', () => {
    using field = MirroredBuffer.from(rig.ctx, counting(4), { zeroCopy });
    field.host[0] = 9;
    expect(field.device.read()[0]).toBe(zeroCopy ? 9 : 0);
  });

  test('an initial value is on both sides, for vectors, structs and nothing at all', () => {
    const Odd = struct('Odd', { values: ['short', 3] });
    using vectors = MirroredBuffer.create(rig.ctx, 'float2', 3, { zeroCopy, initial: [1, 2] });
    using structs = MirroredBuffer.create(rig.ctx, Odd, 7, { zeroCopy, initial: Odd.encode({ values: [1, 2, 3] }) });
    using empty = MirroredBuffer.create(rig.ctx, 'int', [0, 3], { zeroCopy, initial: 1, planes: 2 });
    expect([...vectors.host, ...vectors.device.read()]).toEqual(Array(6).fill([1, 2]).flat());
    expect(Odd.decodeAll(structs.device.read())).toEqual(Array(7).fill({ values: [1, 2, 3] }));
    empty.upload();
    empty.download({ origin: [0, 1] });
    expect([empty.host.length, empty.y.length, empty.length]).toEqual([0, 0, 0]);
  });

  test('a range or a box moves those cells of the chosen planes, and no others', () => {
    const upTo = (max: number) => fc.integer({ min: 0, max });
    const along = (size: number) => upTo(size).chain((start) => fc.tuple(fc.constant(start), upTo(size - start)));
    const ranges = along(24).map(([offset, length]) => ({
      options: { offset, length },
      covers: (cell: number) => cell >= offset && cell < offset + length,
    }));
    const boxes = fc.tuple(along(4), along(3), along(2)).map((axes) => ({
      options: { origin: axes.map(([start]) => start), size: axes.map(([, size]) => size) },
      covers: (cell: number) =>
        [cell % 4, Math.floor(cell / 4) % 3, Math.floor(cell / 12)].every(
          (at, i) => at >= axes[i]![0] && at < axes[i]![0] + axes[i]![1],
        ),
    }));
    using field = MirroredBuffer.create(rig.ctx, 'int', [4, 3, 2], { zeroCopy, planes: 3 });
    const planes = fc.constantFrom(undefined, 0, 2);
    const property = fc.property(fc.oneof(ranges, boxes, boxes), planes, ({ options, covers }, plane) => {
      const chosen = (i: number) => covers(i % 24) && (plane === undefined || plane === Math.floor(i / 24));
      // Shared memory shows the other cells too.
      const expected = (fresh: Int32Array, stale: number) => fresh.map((x, i) => (zeroCopy || chosen(i) ? x : stale));
      field.host.fill(-1);
      field.upload();
      field.host.set(counting(72));
      field.upload({ ...options, plane });
      expect(field.device.read()).toEqual(expected(counting(72), -1));
      field.host.fill(-2);
      field.device.write(counting(72, 100));
      field.download({ ...options, plane });
      expect(field.host).toEqual(expected(counting(72, 100), -2));
    });
    fc.assert(property, { seed: 5, numRuns: 80 });
  });

  test('either side can be dropped and added again, and only the device side is counted', () => {
    const before = rig.ctx.allocatedBytes;
    const counted = () => rig.ctx.allocatedBytes - before;
    using field = MirroredBuffer.from(rig.ctx, counting(4), { zeroCopy });
    using step = rig.kernel('add').bind(4, field, 1);
    const { host, device } = field;
    field.dropHost();
    expect([field.hasHost, host.length, counted()]).toEqual([false, 0, 16]);
    for (const action of [() => field.host, () => field.upload(), () => field.dropDevice()])
      expect(action).toThrow(InvalidOperation);
    step.run();
    field.addHost();
    expect(field.host).toEqual(counting(4, 1));
    field.dropDevice();
    expect([field.hasDevice, device.disposed, counted()]).toEqual([false, true, 0]);
    for (const action of [() => step.run(), () => field.download(), () => field.dropHost()])
      expect(action).toThrow(InvalidOperation);
    field.host[0] = 50;
    field.addDevice();
    step.run();
    field.download();
    expect([...field.host, counted()]).toEqual([51, 3, 4, 5, 16]);
  });

  test('a host side that could not be downloaded is not left half made', () => {
    using field = MirroredBuffer.from(rig.ctx, counting(4), { zeroCopy });
    field.dropHost();
    using gate = UserEvent.create(rig.ctx);
    field.device.fill(3, { after: [gate] });
    expect(() => field.addHost()).toThrow(/UserEvent/);
    expect(field.hasHost).toBe(false);
    gate.complete();
    field.addHost();
    expect([...field.host]).toEqual([3, 3, 3, 3]);
  });

  test('queued work keeps both sides of a disposed buffer', async () => {
    using queue = CommandQueue.create(rig.ctx);
    using gate = UserEvent.create(rig.ctx);
    using target = MirroredBuffer.create(rig.ctx, 'int', 1, { zeroCopy });
    const field = MirroredBuffer.create(rig.ctx, 'int', 2 ** 18, { zeroCopy });
    field.host.fill(4);
    field.enqueueUpload({ queue, after: [gate] }).dispose();
    field.device.copyTo(target.device, { queue, offset: 2 ** 18 - 1 });
    const done = field.downloadAsync({ queue });
    field.dispose();
    gate.complete();
    await done;
    target.download();
    expect(target.host[0]).toBe(4);
  });
});

test('planes are views of the host side, which other owners share', () => {
  using field = MirroredBuffer.from(rig.ctx, counting(16), { planes: 4, type: 'int2' });
  using second = field.retain();
  expect([field.x, field.y, field.z, field.w]).toEqual([0, 4, 8, 12].map((start) => counting(4, start)));
  expect([field.length, field.cells, field.planes, field.shape]).toEqual([8, 2, 4, [2]]);
  second.dropHost();
  second.addHost();
  field.z[0] = -1;
  field.dispose();
  expect(second.host[8]).toBe(-1);
});

test('a CPU shares its memory, unless CL4TS_ZERO_COPY is 0', (t) => {
  needs(t, 'native-speed');
  using shared = MirroredBuffer.create(rig.ctx, 'float', [2, 3]);
  expect(inspect(shared, { breakLength: Infinity })).toBe(
    "MirroredBuffer { type: 'float', shape: [ 2, 3 ], planes: 1, zeroCopy: true }",
  );
  vi.stubEnv('CL4TS_ZERO_COPY', '0');
  using copying = MirroredBuffer.create(rig.ctx, 'float', 1);
  expect(copying.zeroCopy).toBe(false);
});

test('shared memory is aligned for vectors, even when its data came from a misaligned subarray', () => {
  using ctx = withLimits(Context.create(), { zeroCopy: true });
  using program = Program.build(ctx, 'kernel void twice(global float16* x) { x[0] *= 2; }');
  using twice = program.kernel('twice');
  using field = MirroredBuffer.from(ctx, new Float32Array(17).fill(1).subarray(1), { type: 'float16' });
  expect(field.device.hostPtr! % 4096n).toBe(0n);
  twice.run(1, field);
  field.download();
  expect(field.host).toEqual(new Float32Array(16).fill(2));
});

test('an error about the device side bears the label', () => {
  using field = MirroredBuffer.create(rig.ctx, 'int', 1);
  field.label = 'rho';
  using _view = field.device.map();
  expect(() => field.upload()).toThrow('"rho" is mapped');
});
