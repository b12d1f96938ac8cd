// The types that numbers, identities and maps take. Each case costs a build, so they run on one driver.
import { BuildProgramFailure, DeviceBuffer, Program, struct } from 'cl4ts';
import { elementwise, filter, reduce } from 'cl4ts/algorithms';
import { expect, test, vi } from 'vitest';
import { has, needs } from '../support/capabilities.js';
import { sharedContext } from './rig.js';

const rig = sharedContext();
const ints = (...values: number[]) => DeviceBuffer.from(rig.ctx, Int32Array.from(values));

test('a number is compared and added by its value, whatever the signs of the buffers', () => {
  using x = ints(-2, 4);
  using out = DeviceBuffer.create(rig.ctx, 'uint', 2);
  elementwise(out, '(x > a) * (x * b / b + 6)', { x, a: 0, b: 1e9 });
  expect([...out.read()]).toEqual([0, 10]);
  elementwise(out, '(u > a) + (u < big) + min(u, small)', { u: out, a: -1, big: 2 ** 40, small: 3 });
  expect([...out.read()]).toEqual([2, 5]);
  using longs = DeviceBuffer.create(rig.ctx, 'ulong', 2);
  expect(() => elementwise(out, 'x > a', { x: longs, a: -1 })).toThrow(/input a is -1.*turn positive/);
});

test('beside floats, a number divides as one and rounds no integer', (t) => {
  needs(t, 'fp64');
  using x = ints(16_777_217, 16_777_216);
  using out = DeviceBuffer.create(rig.ctx, 'float4', 2);
  elementwise(out, '(float4)(x == big, 1 / a, i % w, x / big < 1 && x / big > 0)', { x, big: 16_777_217, a: 2, w: 2 });
  expect([...out.read()]).toEqual([1, 0.5, 0, 0, 0, 0.5, 1, 1]);
  elementwise(x, 'f.y > 0 ? x + a : 0', { x, f: out, a: 2 });
  expect([...x.read()]).toEqual([16_777_219, 16_777_218]);
  expect(() => elementwise(out, 'i % w + 1 / w', { w: 2 })).toThrow(/inputs are: float w.*Int32Array/);
});

test('a new value of an input needs no new program', () => {
  using x = DeviceBuffer.from(rig.ctx, Float32Array.of(1, 2, 3));
  const build = vi.spyOn(Program, 'build');
  const lengths = [0.5, 2, -1, 1e9].map((least) => {
    using kept = filter(x, 'x > least', { inputs: { least } });
    return kept.length;
  });
  expect(lengths).toEqual([3, 1, 3, 0]);
  expect(build).toHaveBeenCalledTimes(1);
});

test("an infinite identity is an integer type's limit", () => {
  using x = ints(-5, -7);
  expect(reduce(x, { op: 'max(a, b)', identity: '-INFINITY' })).toBe(-5);
  using none = DeviceBuffer.create(rig.ctx, 'ulong', 0);
  expect(reduce(none, { op: 'min(a, b)', identity: Infinity })).toBe(2n ** 64n - 1n);
});

test('what the type would spoil is refused', () => {
  using x = ints(5, 7, 9);
  using bytes = DeviceBuffer.create(rig.ctx, 'uchar', 1000);
  using pairs = DeviceBuffer.create(rig.ctx, struct('Pair', { a: 'int' }), 1);
  const add = { op: 'a + b', identity: 0 };
  expect(() => reduce(x, { ...add, map: 'x * 0.5f' })).toThrow(/result of map would be narrowed to int. Pass a type/);
  expect(() => reduce(bytes, { ...add, map: 'x > 100' })).toThrow(/narrowed to uchar/);
  expect(() => reduce(x, { ...add, op: 'a + b * 0.5f' })).toThrow(/result of op/);
  expect(() => reduce(x, { op: 'min(a, b)', identity: 'UINT_MAX' })).toThrow(/INT_MIN to INT_MAX/);
  const untyped = () => reduce(pairs, { op: 'a + b', map: 'x.a', identity: '0' });
  expect(untyped).toThrow(BuildProgramFailure);
  expect(untyped).toThrow(/must each give Pair; for another type, pass type/);
  bytes.fill(200);
  expect(reduce(bytes, { op: 'a + b', identity: '10', map: 'x > 100', type: 'uint' })).toBe(1010);
});

// A group of two made PoCL 3.1 abort.
test('an element too large for a tile is reduced in the gpu shape', (t) => {
  t.skip(has('oclgrind'), 'needs a driver that runs inlined functions which return large structs');
  const Bins = struct('Bins', { counts: ['uint', 256] });
  const preamble = `Bins one(uchar x) { Bins bins = {0}; bins.counts[x] = 1; return bins; }
    Bins add(Bins a, Bins b) { for (int k = 0; k < 256; k++) a.counts[k] += b.counts[k]; return a; }`;
  using x = DeviceBuffer.from(
    rig.ctx,
    Uint8Array.from({ length: 20 }, (_, i) => i % 3),
  );
  const bytes = reduce(x, {
    type: Bins,
    map: 'one(x)',
    op: 'add(a, b)',
    identity: '(Bins){0}',
    preamble,
    shape: 'gpu',
  });
  expect([...Bins.decode(bytes).counts].slice(0, 4)).toEqual([7, 7, 6, 0]);
});
