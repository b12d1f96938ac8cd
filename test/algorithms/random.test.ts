import { createHash } from 'node:crypto';
import { DeviceBuffer, type ScalarName } from 'cl4ts';
import { random, type RandomOptions } from 'cl4ts/algorithms';
import { expect, test } from 'vitest';
import { cases, expectSame, sharedContext, valuesOf } from './rig.js';

const rig = sharedContext();

function draw(type: ScalarName, length: number, options: RandomOptions) {
  using x = DeviceBuffer.create(rig.ctx, type, length);
  random(x, options);
  return x.read();
}

// The known answers for philox4x32 with 10 rounds, from the file kat_vectors of Random123, by John Salmon, Mark Moraes,
// Ron Dror and David Shaw (D. E. Shaw Research): four words of counter, two of key, four of output.
test.for([
  '00000000 00000000 00000000 00000000 00000000 00000000 6627e8d5 e169c58d bc57ac4c 9b00dbd8',
  'ffffffff ffffffff ffffffff ffffffff ffffffff ffffffff 408f276d 41c83b0e a20bc7c6 6d5451fd',
  '243f6a88 85a308d3 13198a2e 03707344 a4093822 299f31d0 d16cfe09 94fdcceb 5001e420 24126ea1',
])('Philox gives the published answer %s', (line) => {
  const words = Uint32Array.from(line.split(' '), (word) => Number.parseInt(word, 16));
  const [block, stream, seed] = new BigUint64Array(words.buffer);
  for (const shape of ['cpu', 'gpu'] as const)
    expect(draw('uint', 4, { seed, stream, offset: block! * 4n, shape })).toEqual(words.slice(6));
});

test.for(cases({ cpu: ['uchar', 'float'], gpu: ['uint'] }))(
  'uniform $type comes from the same bits at any offset, $shape shape',
  ({ shape, type }) => {
    const [length, offset] = [4203, 5];
    const words = draw('uint', 2 * (length + offset), { seed: 3 }) as Uint32Array<ArrayBuffer>;
    const actual = draw(type, length, { seed: 3, offset, shape });
    const fractions: Record<string, () => ArrayLike<number>> = {
      half: () => Array.from(words, (word) => (word >>> 21) / 2 ** 11),
      float: () => Array.from(words, (word) => (word >>> 8) / 2 ** 24),
      double: () => Array.from(new BigUint64Array(words.buffer), (word) => Number(word >> 11n) / 2 ** 53),
    };
    const expected = fractions[type]?.() ?? new (actual.constructor as Uint8ArrayConstructor)(words.buffer);
    expectSame(valuesOf(type, actual), Array.from(expected).slice(offset, offset + length));
  },
);

/** Box-Muller with Math's functions, from two words or double words. */
function normalPair(first: bigint, second: bigint, bits: bigint) {
  const [uBits, angleBits] = bits === 32n ? [31n, 23n] : [53n, 52n];
  const exact = Number(first >> (bits - uBits));
  const u = (bits === 32n ? Math.fround(Math.fround(exact) + 0.5) : exact + 0.5) / 2 ** Number(uBits);
  const quarters = Number(second >> (bits - 2n - angleBits)) / 2 ** Number(angleBits) - 0.5;
  return [Math.cos, Math.sin].map((wave) => Math.sqrt(-2 * Math.log(u)) * wave((quarters * Math.PI) / 2));
}

// The digests are what every driver tried has given. A change in them breaks the sequences that users have seeds for.
const NORMALS: Record<string, [tolerance: number, digest: string]> = {
  half: [2e-3, '4e5e0966016eb41c'],
  float: [2e-6, '6705032be23d6eb0'],
  double: [1e-14, '015811f67962ee8e'],
};

test.for(cases({ cpu: ['float', 'double'], gpu: ['float'] }, {}, ['half', 'float', 'double']))(
  'normal $type is the Box-Muller transform, bit for bit on every driver, $shape shape',
  ({ shape, type }) => {
    const [tolerance, digest] = NORMALS[type]!;
    const data = draw(type, 4000, { seed: 1, distribution: 'normal', shape });
    const { buffer } = draw('uint', 8000, { seed: 1 });
    const words = type === 'double' ? new BigUint64Array(buffer) : Array.from(new Uint32Array(buffer), BigInt);
    const values = valuesOf(type, data) as number[];
    const errors = values.map((value, i) => {
      const pair = normalPair(words[i & ~1]!, words[i | 1]!, type === 'double' ? 64n : 32n);
      return Math.abs(value - pair[i & 1]!);
    });
    expect(Math.max(...errors)).toBeLessThan(tolerance);
    expect(values.reduce((all, value) => all + value * value, 0) / values.length).toBeCloseTo(1, 1);
    expect(createHash('sha256').update(data).digest('hex').slice(0, 16)).toBe(digest);
  },
);

test('without a seed, each call differs', () => {
  expect(draw('uint', 4, {})).not.toEqual(draw('uint', 4, {}));
});
