import { runInNewContext } from 'node:vm';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { fromHalfBits, toHalfBits } from '../../src/elements/half.js';
import { findLayout, layoutOf, layoutOfArray } from '../../src/elements/index.js';

/** The host array entries that a value is stored as, or false if it is refused. */
function stored(type: string, value: unknown) {
  const layout = layoutOf(type);
  const { buffer } = new Uint8Array(2 * layout.byteLength).fill(0xff);
  if (!layout.write(new DataView(buffer), layout.byteLength, value)) return false;
  return [...new layout.Array(buffer, layout.byteLength)];
}

describe('scalars', () => {
  test.each([
    ['char', -(2n ** 7n), 2n ** 7n - 1n],
    ['uchar', 0n, 2n ** 8n - 1n],
    ['short', -(2n ** 15n), 2n ** 15n - 1n],
    ['ushort', 0n, 2n ** 16n - 1n],
    ['int', -(2n ** 31n), 2n ** 31n - 1n],
    ['uint', 0n, 2n ** 32n - 1n],
    ['long', -(2n ** 63n), 2n ** 63n - 1n],
    ['ulong', 0n, 2n ** 64n - 1n],
  ])('%s stores just the integers of its range', (type, min, max) => {
    const asBigInt = (value: unknown) => (stored(type, value) || []).map(BigInt)[0];
    const examples = [min - 1n, min, max, max + 1n, -1n, 2n ** 53n - 1n, 2n ** 53n].map((n): [bigint] => [n]);
    fc.assert(
      fc.property(fc.oneof(fc.bigInt(2n * min - 9n, 2n * max), fc.maxSafeInteger().map(BigInt)), (n) => {
        const expected = n >= min && n <= max ? n : undefined;
        expect(asBigInt(n)).toBe(expected);
        expect(asBigInt(Number(n))).toBe(Number.isSafeInteger(Number(n)) ? expected : undefined);
      }),
      { seed: 1, examples },
    );
    expect(asBigInt(-0)).toBe(0n);
    for (const bad of [1.5, NaN, Infinity, '1', true, null, undefined, [1]]) expect(stored(type, bad)).toBe(false);
  });

  test('floats round, and take numbers only', () => {
    expect(stored('float', 0.1)).toEqual([Math.fround(0.1)]);
    expect(stored('float', 3n)).toEqual([3]);
    expect(stored('float', NaN)).toEqual([NaN]);
    expect(stored('double', -Infinity)).toEqual([-Infinity]);
    expect(stored('half', 1)).toEqual([0x3c00]);
    for (const type of ['half', 'float', 'double']) {
      for (const bad of ['1', null, undefined, true, [1]]) expect(stored(type, bad)).toBe(false);
    }
  });

  test('every half is kept, and values between two go to the nearest, or the even one', () => {
    expect([0x0001, 0x0400, 0x3555, 0x7bff, 0xc000].map(fromHalfBits)).toEqual([
      2 ** -24,
      2 ** -14,
      1365 / 4096,
      65504,
      -2,
    ]);
    const wrong = [];
    for (let bits = 0; bits < 0x7c00; bits++) {
      const value = fromHalfBits(bits);
      const middle = (value + (bits === 0x7bff ? 65536 : fromHalfBits(bits + 1))) / 2;
      const rounded = [value, -value, middle * (1 - 2 ** -50), middle, middle * (1 + 2 ** -50)].map(toHalfBits);
      if (rounded.join() !== [bits, bits | 0x8000, bits, bits + (bits & 1), bits + 1].join()) wrong.push(bits);
    }
    expect(wrong).toEqual([]);
    expect([NaN, 1e9, -Infinity].map((value) => fromHalfBits(toHalfBits(value)))).toEqual([NaN, Infinity, -Infinity]);
  });
});

describe('vectors', () => {
  test('three components take four lanes, the last zeroed', () => {
    expect(layoutOf('float3')).toMatchObject({ byteLength: 16, alignment: 16, width: 3, lanes: 4, key: 'float' });
    expect(stored('float3', [1, 2, 3])).toEqual([1, 2, 3, 0]);
    expect(stored('long3', BigInt64Array.of(1n, 2n, 3n, 4n))).toEqual([1n, 2n, 3n, 0n]);
  });

  test('halves are numbers in an array, and bits in a Uint16Array', () => {
    expect(stored('half2', [1, 2])).toEqual([0x3c00, 0x4000]);
    expect(stored('half2', Uint16Array.of(1, 2))).toEqual([1, 2]);
  });

  test('a wrong length, lane or array type is refused', () => {
    for (const bad of [1, [1], [1, 2, 3], [1, 256], [1, '2'], Int8Array.of(1, 2), '12', { length: 2 }, null]) {
      expect(stored('uchar2', bad)).toBe(false);
    }
  });
});

describe('lookup', () => {
  test('host arrays are recognised by what they are, in any realm', () => {
    expect(layoutOf('float4').holds(runInNewContext('new Float32Array(4)'))).toBe(true);
    for (const bytes of [Buffer.alloc(1), new Uint8ClampedArray(1)])
      expect(layoutOfArray(bytes)).toBe(layoutOf('uchar'));
    expect(layoutOfArray(new Uint16Array(1)).name).toBe('ushort');
    for (const other of [new Int32Array(1), [1], null, 1, { [Symbol.toStringTag]: 'Float32Array' }]) {
      expect(layoutOf('float').holds(other)).toBe(false);
    }
  });

  test('mistakes name the fix', () => {
    expect(findLayout('constructor')).toBeUndefined();
    expect(() => layoutOf('flaot')).toThrow('Did you mean "float"?');
    expect(() => layoutOf('float64')).toThrow('Did you mean "double"?');
    expect(() => layoutOf(Float32Array)).toThrow(TypeError);
    expect(() => layoutOfArray([1, 2])).toThrow('Float32Array.from');
    expect(() => layoutOfArray(new ArrayBuffer(4))).toThrow('new Uint8Array(arrayBuffer)');
  });
});
