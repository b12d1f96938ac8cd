import fc from 'fast-check';
import { expect, test } from 'vitest';
import { layoutOf, struct } from '../../src/elements/index.js';
import { structs, valuesOf } from './arbitraries.js';

const Particle = struct('Particle', { position: 'float3', mass: 'float', ids: ['uint', 4] });
const Pair = struct('Pair', { tag: 'uchar', members: [Particle, 2] });
const particle = { position: [1, 2, 3], mass: 4, ids: [5, 6, 7, 8] };

test('fields are aligned, and padding is zero', () => {
  expect([Particle.byteLength, Particle.offsetOf('mass'), Particle.offsetOf('ids')]).toEqual([48, 16, 20]);
  expect([Pair.byteLength, Pair.alignment, Pair.offsetOf('members')]).toEqual([112, 16, 16]);
  const { buffer } = Particle.encode({ ...particle, ids: Uint32Array.of(5, 6, 7, 8) });
  expect([...new Float32Array(buffer, 0, 5), ...new Uint32Array(buffer, 20)]).toEqual([
    1, 2, 3, 0, 4, 5, 6, 7, 8, 0, 0, 0,
  ]);
});

test('decoding gives back what was encoded, wherever the bytes start', () => {
  const samples = structs().chain((type) => fc.tuple(fc.constant(type), fc.array(valuesOf(type), { maxLength: 3 })));
  fc.assert(
    fc.property(samples, ([type, values]) => {
      const bytes = Buffer.concat([Buffer.of(1), type.encodeAll(values)]).subarray(1);
      expect(type.decodeAll(bytes)).toEqual(values);
      values.forEach((value, i) => expect(type.decode(bytes, i)).toEqual(value));
    }),
    { seed: 1, numRuns: 60 },
  );
});

test('a bad value is named by its path', () => {
  const members = [particle, { ...particle, ids: [1, 2, -1, 4] }];
  expect(() => Pair.encode({ tag: 1, members })).toThrow(/value\.members\[1\]\.ids\[2\] \(uint\) takes .* got -1/);
  expect(() => Pair.encode({ tag: 1, members: [particle] })).toThrow('value.members takes an array of length 2');
  expect(() => Particle.encodeAll([particle, { position: [1, 2, 3] } as never])).toThrow(
    /values\[1\]\.mass .* undefined/,
  );
  expect(() => Particle.encode([particle] as never)).toThrow('takes an object { position, mass, ids }');
  expect(() => Particle.encodeAll(particle as never)).toThrow('takes an array of objects');
  expect(() => Particle.offsetOf('mas' as never)).toThrow('Did you mean "mass"?');
});

test('decode refuses bytes that do not hold the struct', () => {
  const bytes = Particle.encodeAll([particle, particle]);
  for (const index of [-1, 2, 0.5, NaN]) expect(() => Particle.decode(bytes, index)).toThrow(RangeError);
  expect(() => Particle.decode(bytes.subarray(1))).toThrow('not a whole number');
  expect(() => Particle.decode(new Float32Array(12) as never)).toThrow('takes a Uint8Array');
  expect(() => struct('Other', { a: 'int' }).decode(bytes)).toThrow('another layout');
});

test('a bad definition is refused by name', () => {
  for (const name of ['', '1a', 'a b', 'a;', 'é', 'global', 'float4', 'image2d_t', '__x', 'M_PI']) {
    expect(() => struct(name, { a: 'int' })).toThrow(/the name (must be a C identifier|cannot be)/);
    expect(() => struct('S', { [name]: 'int' })).toThrow(/a field's name (must be a C identifier|cannot be)/);
  }
  for (const length of [0, 1.5, NaN]) expect(() => struct('S', { a: ['int', length] })).toThrow('positive integer');
  expect(() => struct('S', {})).toThrow('at least one field');
  expect(() => struct('S', { a: 'flaot' as never })).toThrow(/the field a .* Did you mean "float"/);
  expect(() => struct('S', { a: ['double16', 2 ** 30] })).toThrow('the limit is');
  expect(() => struct('S', { a: Particle, b: struct('Particle', { c: 'int' }) })).toThrow('two different structs');
});

test('layouts are alike when the same scalars lie at the same offsets', () => {
  const Flat = struct('Flat', { a: 'float', b: 'float', c: 'int', d: 'int' });
  const Nested = struct('Nested', { a: 'float2', b: [struct('One', { value: 'int' }), 2] });
  const Swapped = struct('Swapped', { a: 'int2', b: 'float2' });
  expect(layoutOf(Nested).key).toBe(layoutOf(Flat).key);
  expect(layoutOf(Swapped).key).not.toBe(layoutOf(Flat).key);

  const view = new DataView(new ArrayBuffer(20));
  const bytes = Flat.encode({ a: 1, b: 2, c: 3, d: 4 });
  expect(layoutOf(Nested).write(view, 4, bytes)).toBe(true);
  expect(view.getInt32(16, true)).toBe(4);
  expect(layoutOf(Swapped).write(view, 0, new Uint8Array(16))).toBe(true);
  for (const bad of [bytes, new Uint8Array(15), new Int32Array(16), {}]) {
    expect(layoutOf(Swapped).write(view, 0, bad)).toBe(false);
  }
});
