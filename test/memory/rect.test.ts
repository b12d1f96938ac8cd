import { Context, DeviceBuffer, InvalidValue, MemCopyOverlap } from 'cl4ts';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { needs } from '../support/capabilities.js';
import { counting, DISCRETE, withLimits } from './helpers.js';
import { useRig } from './rig.js';

const rig = useRig();
const RUNS = { seed: 4, numRuns: 200 };
const upTo = (max: number, min = 0) => fc.integer({ min, max });
const sizes = fc.tuple(upTo(3, 1), upTo(3, 1), upTo(2, 1));
/** Where a box starts in its grid, and how far the grid goes on past it. */
const placements = fc.record({ origin: fc.tuple(upTo(3), upTo(2), upTo(1)), spare: fc.tuple(upTo(3), upTo(1)) });
type Placement = typeof placements extends fc.Arbitrary<infer T> ? T : never;

/** The pitches of a placed box, and the index of each of its elements. */
function model(size: number[], { origin, spare }: Placement) {
  const rowPitch = origin[0] + size[0]! + spare[0];
  const slicePitch = rowPitch * (origin[1] + size[1]! + spare[1]);
  const indices: number[] = [];
  for (let z = 0; z < size[2]!; z++)
    for (let y = 0; y < size[1]!; y++)
      for (let x = 0; x < size[0]!; x++)
        indices.push(origin[0] + x + (origin[1] + y) * rowPitch + (origin[2] + z) * slicePitch);
  return { options: { size, origin, rowPitch, slicePitch }, indices, end: indices.at(-1)! + 1 };
}

function moved(source: Int32Array, from: number[], target: Int32Array, to: number[]) {
  const result = target.slice();
  from.forEach((index, i) => (result[to[i]!] = source[index]!));
  return result;
}

test('reads and writes move the box and nothing else, in every form, up to the last element', async () => {
  const forms = fc.constantFrom('plain', 'promise', 'event');
  const property = fc.asyncProperty(sizes, placements, placements, forms, async (size, inBuffer, inHost, form) => {
    const [device, host] = [model(size, inBuffer), model(size, inHost)];
    const { origin: hostOrigin, rowPitch: hostRowPitch, slicePitch: hostSlicePitch } = host.options;
    const options = { ...device.options, hostOrigin, hostRowPitch, hostSlicePitch };
    const [start, data, into] = [counting(device.end), counting(host.end, 1000), counting(host.end, -1000)];
    using buffer = DeviceBuffer.from(rig.ctx, start);
    if (form === 'plain') {
      buffer.readRect({ ...options, into });
      buffer.writeRect(data, options);
    } else if (form === 'promise') {
      await Promise.all([buffer.readRectAsync({ ...options, into }), buffer.writeRectAsync(data, options)]);
    } else {
      buffer.enqueueReadRect(into, options).dispose();
      buffer.enqueueWriteRect(data, options).dispose();
    }
    expect(buffer.read()).toEqual(moved(data, host.indices, start, device.indices));
    expect(into).toEqual(moved(start, device.indices, counting(host.end, -1000), host.indices));
    expect(() => buffer.writeRect(data.subarray(1), options)).toThrow(InvalidValue);
  });
  await fc.assert(property, RUNS);
});

test.for([{}, DISCRETE])('a copy moves the box, or is refused exactly when it overlaps (%j)', (limits, t) => {
  // Only a GPU is handed sub-buffers, on which PoCL 3 crashes.
  if (limits === DISCRETE) needs(t, 'oclgrind');
  using ctx = withLimits(Context.create(), limits);
  const relations = fc.constantFrom('other', 'same', 'same grid', 'part', 'two parts');
  const property = fc.property(sizes, placements, placements, relations, (size, a, b, relation) => {
    if (relation === 'same grid') {
      const reach = (axis: 0 | 1) => Math.max(a.origin[axis], b.origin[axis]);
      [a, b] = [a, b].map(({ origin }) => ({ origin, spare: [reach(0) - origin[0], reach(1) - origin[1]] })) as [
        Placement,
        Placement,
      ];
    }
    const [from, to] = [model(size, a), model(size, b)];
    using whole = DeviceBuffer.from(ctx, counting(512));
    const base = relation.includes('part') ? whole.subBufferAlignment : 0;
    using source = relation === 'two parts' ? whole.subBuffer(0, from.end) : whole.retain();
    using target =
      relation === 'other'
        ? DeviceBuffer.from(ctx, counting(to.end))
        : base
          ? whole.subBuffer(base, to.end)
          : whole.retain();
    const { origin: targetOrigin, rowPitch: targetRowPitch, slicePitch: targetSlicePitch } = to.options;
    const copy = () => source.copyRectTo(target, { ...from.options, targetOrigin, targetRowPitch, targetSlicePitch });
    if (relation !== 'other' && to.indices.some((index) => from.indices.includes(base + index))) {
      expect(copy).toThrow(MemCopyOverlap);
      return;
    }
    copy();
    expect(target.read()).toEqual(moved(counting(512), from.indices, counting(target.length, base), to.indices));
  });
  fc.assert(property, { ...RUNS, numRuns: 400 });
});

test('pitches default to those of the box, and count elements of any size', async () => {
  using grid = DeviceBuffer.from(rig.ctx, counting(32), { type: 'int2' });
  expect([...grid.readRect({ origin: [1, 2], size: [1, 2], rowPitch: 4 })]).toEqual([18, 19, 26, 27]);
  await grid.copyRectToAsync(grid, { size: [2, 2], rowPitch: 4, targetOrigin: [2, 2], targetRowPitch: 4 });
  using packed = DeviceBuffer.create(rig.ctx, 'int2', 4);
  grid.enqueueCopyRectTo(packed, { origin: [2, 2], size: [2, 2], rowPitch: 4 }).dispose();
  expect([...packed.read()]).toEqual([0, 1, 2, 3, 8, 9, 10, 11]);
  expect(() => grid.readRect({ origin: [1, 1], size: [2, 2] })).toThrow('Give the pitch of the whole grid');
});
