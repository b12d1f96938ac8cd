import { DeviceBuffer } from 'cl4ts';
import { dot, max, min, sum } from 'cl4ts/algorithms';
import { expect, test } from 'vitest';
import { needs } from '../support/capabilities.js';
import { cases, forLengths, isFloat, sample, SHAPES, sharedContext, upload, valuesOf } from './rig.js';

const rig = sharedContext();

test.for(cases({ cpu: ['long', 'float'], gpu: ['uint', 'float'] }, { cpu: ['char'], gpu: ['ushort', 'double'] }))(
  'sum of $type, $shape shape',
  ({ shape, type }) => {
    forLengths(shape, (length, seed) => {
      const data = sample(type, length, seed, isFloat(type) ? 'small' : 'bits');
      using x = upload(rig.ctx, type, data);
      const exact = valuesOf(type, data).reduce<bigint>((all, value) => all + BigInt(value), 0n);
      expect(sum(x, { shape })).toBe(isFloat(type) ? Number(exact) : exact);
    });
  },
);

test.for(cases({ cpu: ['half'], gpu: ['long'] }))('dot of $type, $shape shape', ({ shape, type }) => {
  forLengths(shape, (length, seed) => {
    const [xs, ys] = [seed, seed + 2].map((one) => sample(type, length, one, isFloat(type) ? 'small' : 'bits'));
    using x = upload(rig.ctx, type, xs!);
    using y = upload(rig.ctx, type, ys!);
    const factors = valuesOf(type, ys!);
    const exact = valuesOf(type, xs!).reduce<bigint>((all, value, i) => all + BigInt(value) * BigInt(factors[i]!), 0n);
    expect(dot(x, y, { shape })).toBe(isFloat(type) ? Number(exact) : exact);
  });
});

test.for(cases({ cpu: ['float'], gpu: ['float'] }, { cpu: ['short', 'double'], gpu: ['ulong', 'half'] }))(
  'min and max of $type, $shape shape',
  ({ shape, type }) => {
    forLengths(shape, (length, seed) => {
      const data = sample(type, length + 1, seed);
      for (const [i, value] of valuesOf(type, data).entries()) if (Number.isNaN(value)) data[i] = 0 as never;
      using x = upload(rig.ctx, type, data);
      const values = valuesOf(type, data);
      expect(min(x, { shape })).toBe(values.reduce((a, b) => (b < a ? b : a)));
      expect(max(x, { shape })).toBe(values.reduce((a, b) => (b > a ? b : a)));
    });
  },
);

test.for(SHAPES)('NaN, zeros, infinities and nothing go as in JavaScript, %s shape', (shape) => {
  const negativeNaN = new Float32Array(Uint32Array.of(0xffc00000).buffer);
  const lists = [[], [0, -0], [-0, 0], [1, NaN, 2], [Infinity, 1], [Infinity, -Infinity], [-Infinity]];
  for (const data of [...lists.map((list) => Float32Array.from(list)), negativeNaN]) {
    using x = DeviceBuffer.from(rig.ctx, data);
    const expected = [Math.min(...data), Math.max(...data), data.reduce((a, b) => a + b, 0)];
    expect([min(x, { shape }), max(x, { shape }), sum(x, { shape })]).toEqual(expected);
  }
});

test.for(SHAPES)('vectors are summed by component, without the padding, %s shape', (shape) => {
  const data = Int16Array.from({ length: 4 * 1001 }, (_, i) => [-30_000, 1, i >> 2, 99][i % 4]!);
  using x = DeviceBuffer.from(rig.ctx, data, { type: 'short3' });
  expect(sum(x, { shape })).toEqual([-30_030_000n, 1001n, 500_500n]);
});

test.for(SHAPES)('100 million floats sum to within one rounding, %s shape', (shape, t) => {
  needs(t, 'native-speed');
  using x = DeviceBuffer.create(rig.ctx, 'float', 1e8, { uninitialized: true });
  x.fill(0.1);
  expect(Math.abs(sum(x, { shape }) / (1e8 * Math.fround(0.1)) - 1)).toBeLessThan(2 ** -24);
});
