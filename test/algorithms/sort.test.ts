import { DeviceBuffer } from 'cl4ts';
import { sort } from 'cl4ts/algorithms';
import { expect, test } from 'vitest';
import { has } from '../support/capabilities.js';
import { cases, expectSame, forLengths, sample, SHAPES, sharedContext, upload, valuesOf } from './rig.js';

const rig = sharedContext();
const PATTERNS = ['bits', 'few', 'narrow', 'constant', 'sorted', 'reversed'];

function compare(a: number | bigint, b: number | bigint) {
  if (Number.isNaN(a) || Number.isNaN(b)) return Number(Number.isNaN(a)) - Number(Number.isNaN(b));
  return a < b ? -1 : a > b ? 1 : Number(Object.is(b, -0)) - Number(Object.is(a, -0));
}

test.for(cases({ cpu: ['float'], gpu: ['float'] }, { gpu: ['double'] }))(
  'sort of $type is stable, $shape shape',
  ({ shape, type }) => {
    forLengths(shape, (length, seed) => {
      // One varying byte is one or two passes, which the simulator can afford.
      for (const pattern of has('native-speed') && length < 40_000 ? PATTERNS : length < 300 ? ['bits'] : ['narrow']) {
        const data = sample(type, length, seed, pattern);
        const places = Uint32Array.from({ length }, (_, i) => i);
        using keys = upload(rig.ctx, type, data);
        using values = DeviceBuffer.from(rig.ctx, places);
        sort(keys, { values, shape });
        const before = valuesOf(type, data);
        const order = [...places].sort((a, b) => compare(before[a]!, before[b]!));
        expectSame(values.read(), order);
        expectSame(
          valuesOf(type, keys.read()),
          order.map((place) => before[place]),
        );
      }
    });
  },
);

test.for(cases({ cpu: ['long'], gpu: [] }, { cpu: ['half', 'uchar'], gpu: ['ulong', 'half', 'char'] }))(
  'sort of $type alone, $shape shape',
  ({ shape, type }) => {
    forLengths(shape, (length, seed) => {
      const data = sample(type, has('native-speed') ? length : length % 500, seed);
      using keys = upload(rig.ctx, type, data);
      sort(keys, { shape });
      expectSame(valuesOf(type, keys.read()), valuesOf(type, data).sort(compare));
    });
  },
);

test.for(SHAPES)('floats take the order of TypedArray.prototype.sort, and keep their bits, %s shape', (shape) => {
  const bits = Uint32Array.of(0xffc00001, 0, 0x7f800000, 0x7fc00002, 0x80000000, 0xff800000, 1, 0x80000001);
  const floats = new Float32Array(bits.buffer);
  using keys = DeviceBuffer.from(rig.ctx, floats);
  using values = DeviceBuffer.create(rig.ctx, 'uint', bits.length);
  sort(keys, { values, shape });
  const sorted = keys.read();
  expect([...new Uint32Array(sorted.buffer).subarray(-2)]).toEqual([0xffc00001, 0x7fc00002]);
  expectSame(sorted, floats.sort());
});

test('values may be vectors', () => {
  using keys = DeviceBuffer.from(rig.ctx, Int8Array.of(1, -1));
  using values = DeviceBuffer.from(rig.ctx, Float32Array.of(1, 2, 3, 4, 5, 6, 7, 8), { type: 'float4' });
  sort(keys, { values });
  expect([...keys.read(), ...values.read()]).toEqual([-1, 1, 5, 6, 7, 8, 1, 2, 3, 4]);
});
