import { DeviceBuffer } from 'cl4ts';
import { reduce, scan } from 'cl4ts/algorithms';
import { expect, test } from 'vitest';
import { needs } from '../support/capabilities.js';
import { cases, expectSame, forLengths, isFloat, sample, SHAPES, sharedContext, upload, valuesOf } from './rig.js';

const rig = sharedContext();

test.for(cases({ cpu: ['uint'], gpu: ['uint'] }, { cpu: ['char', 'half', 'double'], gpu: ['short', 'long', 'float'] }))(
  'scan adds $type in place, $shape shape',
  ({ shape, type }) => {
    forLengths(shape, (length, seed) => {
      // A half holds whole numbers up to 2048.
      const data = sample(type, type === 'half' ? length % 600 : length, seed, isFloat(type) ? 'small' : 'bits');
      using x = upload(rig.ctx, type, data);
      scan(x, { shape });
      const expected = (type === 'half' ? valuesOf(type, data) : data) as number[];
      for (let i = 1; i < data.length; i++) expected[i]! += expected[i - 1]!;
      expectSame(valuesOf(type, x.read()), expected);
    });
  },
);

// Composing the maps v -> x * v + y is associative but not commutative, so any change of order shows.
const AFFINE = {
  preamble: 'uint2 then(uint2 f, uint2 g) { return (uint2)(f.x * g.x, f.y * g.x + g.y); }',
  op: 'then(a, b) * one',
  // It is not neutral, so counting it twice shows.
  identity: '(uint2)(3, 5)',
  map: '(uint2)(x | one, i)',
  inputs: { one: 1 },
};

/** What the maps before each index compose to, and last all of them. */
function affinePrefixes(data: Uint32Array) {
  const prefixes = new Uint32Array(2 * data.length + 2);
  prefixes.set([3, 5]);
  for (const [i, x] of data.entries()) {
    prefixes[2 * i + 2] = Math.imul(prefixes[2 * i]!, x | 1);
    prefixes[2 * i + 3] = Math.imul(prefixes[2 * i + 1]!, x | 1) + i;
  }
  return prefixes;
}

test.for(SHAPES)('reduce and an exclusive scan keep the order and count the identity once, %s shape', (shape) => {
  forLengths(shape, (length, seed) => {
    const data = sample('uint', length, seed) as Uint32Array;
    using x = DeviceBuffer.from(rig.ctx, data);
    using into = DeviceBuffer.create(rig.ctx, 'uint2', length);
    const prefixes = affinePrefixes(data);
    expect(reduce(x, { ...AFFINE, type: 'uint2', shape })).toEqual([...prefixes.subarray(-2)]);
    scan(x, { ...AFFINE, into, exclusive: true, shape });
    expectSame(into.read(), prefixes.subarray(0, -2));
  });
});

test('a scan into a wider type does not wrap', () => {
  using x = DeviceBuffer.from(rig.ctx, new Uint32Array(37).fill(2 ** 32 - 1));
  using into = DeviceBuffer.create(rig.ctx, 'ulong', 37);
  scan(x, { into, exclusive: true });
  expect(into.read()).toEqual(BigUint64Array.from({ length: 37 }, (_, i) => BigInt(i) * (2n ** 32n - 1n)));
});

test('a scan of floats goes on past 2^24, where a plain loop stalls', (t) => {
  needs(t, 'native-speed');
  using x = DeviceBuffer.create(rig.ctx, 'float', 2e7, { uninitialized: true });
  x.fill(1);
  scan(x);
  expect(x.read({ offset: 2e7 - 1 })[0]).toBe(2e7);
});

test.for([false, true])('a scan too large for the cache is whole, exclusive: %s', (exclusive, t) => {
  needs(t, 'native-speed');
  const data = new Uint32Array(2 ** 23 + 13).map((_, i) => Math.imul(i, 0x9e3779b1));
  using x = DeviceBuffer.from(rig.ctx, data);
  using into = DeviceBuffer.create(rig.ctx, 'uint', data.length, { uninitialized: true });
  scan(x, { into, exclusive });
  let total = 0;
  const expected = data.map((value) => (total = (total + value) >>> 0) - (exclusive ? value : 0));
  expect(into.read().findIndex((value, i) => value !== expected[i])).toBe(-1);
});

test('an identity may be a number', () => {
  using x = DeviceBuffer.from(rig.ctx, Float32Array.of(-3, -1, -2));
  using none = DeviceBuffer.create(rig.ctx, 'float', 0);
  expect([x, none].map((one) => reduce(one, { op: 'max(a, b)', identity: -Infinity }))).toEqual([-1, -Infinity]);
});
