import { BuildProgramFailure, DeviceBuffer, MirroredBuffer, SvmBuffer } from 'cl4ts';
import { elementwise, filter, reduce, sum } from 'cl4ts/algorithms';
import { expect, test } from 'vitest';
import { needs } from '../support/capabilities.js';
import { cases, expectSame, forLengths, sample, sharedContext, upload, valuesOf } from './rig.js';

const rig = sharedContext();
const SAXPY = 'a * x + y + i % 3 // in place';

test.for(cases({ cpu: ['float', 'half'], gpu: ['float'] }, { cpu: ['uchar'], gpu: ['long', 'double'] }))(
  'elementwise on $type, $shape shape',
  ({ shape, type }) => {
    forLengths(shape, (length, seed) => {
      const [xs, ys] = [sample(type, length % 9000, seed, 'small'), sample(type, length % 9000, seed + 2, 'small')];
      using x = upload(rig.ctx, type, xs);
      using y = upload(rig.ctx, type, ys);
      elementwise(y, SAXPY, { x, y, a: seed & 7 }, { shape });
      const before = valuesOf(type, ys);
      const expected = valuesOf(type, xs).map((value, i) => (seed & 7) * Number(value) + Number(before[i]) + (i % 3));
      expectSame(valuesOf(type, y.read()).map(Number), expected);
    });
  },
);

test('a number follows the buffers, and other scalars bring their type', () => {
  using x = DeviceBuffer.from(rig.ctx, Float32Array.of(3, 5));
  using out = DeviceBuffer.create(rig.ctx, 'int4', 2);
  const inputs = { x, n: 2, big: 2n ** 40n, whole: Int32Array.of(2), v: [0.5, 4] };
  elementwise(out, '(int4)(7 / n * x, 7 / whole * x, big >> 38, v.x * v.y + i)', inputs);
  expect([...out.read()]).toEqual([10, 9, 4, 2, 17, 15, 4, 3]);
});

test('a MirroredBuffer is its device side', () => {
  using y = MirroredBuffer.from(rig.ctx, Float32Array.of(1, 2));
  using x = MirroredBuffer.from(rig.ctx, Float32Array.of(10, 20));
  elementwise(y, SAXPY, { x, y: y.device, a: 2 });
  y.download();
  expect([...y.host]).toEqual([21, 43]);
});

test('an SvmBuffer works as any other', (t) => {
  needs(t, 'svm');
  using x = SvmBuffer.create(rig.ctx, 'float', 2);
  using y = SvmBuffer.create(rig.ctx, 'float', 2);
  x.fill(5);
  elementwise(y, SAXPY, { x, y, a: 2 });
  expect(sum(y)).toBe(21);
});

test('sub-buffers may be the same memory or apart, but may not overlap', () => {
  using whole = DeviceBuffer.create(rig.ctx, 'float', 4096);
  whole.fill(1);
  using first = whole.subBuffer(0, 2048);
  using same = whole.subBuffer(0, 2048);
  using middle = whole.subBuffer(1024, 2048);
  using x = whole.subBuffer(2048);
  expect(() => elementwise(first, SAXPY, { x, y: middle, a: 2 })).toThrow(/input y overlaps/);
  elementwise(first, SAXPY, { x, y: same, a: 2 });
  expect([...whole.read({ offset: 2046, length: 3 })]).toEqual([3, 4, 1]);
});

test("a bad expression throws the compiler's message, which points into it", () => {
  using x = DeviceBuffer.create(rig.ctx, 'float', 1);
  const misspelt = () => elementwise(x, 'x +\n  2 * nope', { x });
  expect(misspelt).toThrow(BuildProgramFailure);
  expect(misspelt).toThrow(/expression:2:7.*nope[^]*2 \* nope/);
  expect(() => filter(x, 'x >')).toThrow(/predicate:1:4/);
  expect(() => reduce(x, { op: 'a; b', identity: 0 })).toThrow(/op:1:2/);
});
