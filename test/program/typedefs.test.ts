import { DeviceBuffer, InvalidArgValue, localMemory, Program, Sampler, struct } from 'cl4ts';
import { expect, test } from 'vitest';
import { needs } from '../support/capabilities.js';
import { shared, sharedContext, writing } from './rig.js';

const ctx = sharedContext();
const SOURCE: string = `
  typedef float real;
  typedef real also_real;
  typedef unsigned char byte;
  typedef int3 cell;
  typedef half stored;
  typedef global const float* floats;
  typedef enum { DOWN = -1, UP = 1 } direction;
  enum mode { FIRST, SECOND };
  struct pair { char tag; float value; };
  typedef struct pair Pair;
  kernel void values(global also_real* out, real a, byte b, cell c, direction d, enum mode m, local real* scratch) {
    out[0] = a; out[1] = b; out[2] = c.z; out[3] = d; out[4] = m;
  }
  kernel void pointers(global real* out, floats in, global const stored* halves) { out[0] = in[0] + vload_half(0, halves); }
  kernel void structs(global real* out, global const Pair* all, struct pair one) { out[0] = all[1].value + one.value + one.tag; }`;
const program = shared(() => Program.build(ctx(), SOURCE, { options: ['-Werror'] }));
const out = shared(() => DeviceBuffer.create(ctx(), 'float', 5));
const ints = shared(() => DeviceBuffer.create(ctx(), 'int', 5));

/** Runs a kernel with `good`, and expects it to refuse each of `bad` in the place of the argument at its index. */
function check(from: Program, name: string, good: unknown[], bad: [number, unknown][]) {
  using kernel = from.kernel(name);
  for (const [index, value] of bad)
    expect(() => kernel.run(1, ...(good.with(index, value) as never[])), `argument ${index}`).toThrow(InvalidArgValue);
  kernel.run(1, ...(good as never[]));
  return [...out().read()];
}

function checkValues(from: Program) {
  const good = [out(), 1.5, 255, [1, 2, 3], -1, 1, localMemory('float', 4)];
  const bad: [number, unknown][] = [
    [0, ints()],
    [1, 'x'],
    [2, 256],
    [2, -1],
    [3, [1, 2]],
    [3, 1],
    [4, 0.5],
    [6, localMemory('int', 4)],
  ];
  expect(check(from, 'values', good, bad)).toEqual([1.5, 255, 3, -1, 1]);
}

test('scalars, vectors and enums are checked through their typedefs', () => checkValues(program()));

test('a second build, which may come from the cache, checks them too', () => {
  using again = Program.build(ctx(), SOURCE, { options: ['-Werror'] });
  checkValues(again);
});

test('a typedef may hide the pointer, or stand for half', () => {
  using input = DeviceBuffer.from(ctx(), Float32Array.of(2));
  using halves = DeviceBuffer.from(ctx(), Uint16Array.of(0x3c00), { type: 'half' });
  expect(
    check(
      program(),
      'pointers',
      [out(), input, halves],
      [
        [2, input],
        [1, ints()],
      ],
    )[0],
  ).toBe(3);
});

test('a struct written by hand takes a struct(...) of the same fields', () => {
  const Same = struct('Same', { tag: 'char', value: 'float' });
  const Swapped = struct('Swapped', { value: 'float', tag: 'char' });
  using all = DeviceBuffer.create(ctx(), Same, 2);
  using swapped = DeviceBuffer.create(ctx(), Swapped, 2);
  all.write(
    Same.encodeAll([
      { tag: 0, value: 0 },
      { tag: 0, value: 10 },
    ]),
  );
  const one = { tag: 3, value: 0.5 };
  const bad: [number, unknown][] = [
    [1, swapped],
    [1, ints()],
    [2, Swapped.encode(one)],
    [2, 1],
    [2, new Uint8Array(5)],
  ];
  expect(check(program(), 'structs', [out(), all, Same.encode(one)], bad)[0]).toBe(13.5);
});

test('a struct that differs is refused by value and by pointer, with the name of the field', () => {
  using kernel = program().kernel('structs');
  const differences = [
    [{ value: 'float', Tag: 'char' }, 'has no field Tag'],
    // The source has this name, though not as a field.
    [{ tag: 'char', scratch: 'float' }, 'has no field scratch'],
    [{ tag: 'char', value: 'int' }, 'field value has another type, or is not at byte 4'],
    [{ tag: 'char', value: 'float2' }, "it has 16 bytes, and the kernel's has 8"],
  ] as const;
  for (const [fields, reason] of differences) {
    const Other = struct('Other', fields);
    using all = DeviceBuffer.create(ctx(), Other, 1);
    const one = Other.encode(Other.decode(all.read()) as never);
    const message = new RegExp(`the struct Other given differs: .*${reason}\\)`);
    expect(() => kernel.run(1, out(), all, new Uint8Array(8))).toThrow(message);
    expect(() => kernel.run(1, out(), null, one)).toThrow(message);
  }
});

test('params given by hand may spell out a typedef, but not contradict the driver', () => {
  const given =
    (...params: string[]) =>
    () =>
      program().kernel('pointers', { params }).dispose();
  given('global float*', 'global float*', 'global half*')();
  expect(given('long', 'global float*', 'global half*')).toThrow(
    /params\[0\] is 'long', but pointers declares 'global real\* out'/,
  );
  using plain = Program.build(ctx(), writing('1'));
  expect(() => plain.kernel('k', { params: ['global float*'] })).toThrow(/declares 'global int\* out'/);
});

test('linked parts may each mean another type by one name', () => {
  using a = Program.compile(
    ctx(),
    'typedef float T; int one(void); kernel void first(global T* out, T x) { out[0] = x + one(); }',
  );
  using b = Program.compile(
    ctx(),
    'typedef int T; /* after first */ int one(void) { return 1; } kernel void second(global float* out, T x) { out[0] = x; }',
  );
  using linked = Program.link(ctx(), [b, a]);
  expect(check(linked, 'first', [out(), 1.5], [[0, ints()]])[0]).toBe(2.5);
  expect(check(linked, 'second', [out(), 4], [[1, 1.5]])[0]).toBe(4);
});

test('a macro that renames a built-in type does not mislead the check', () => {
  const source = '#define int float\ntypedef int T; kernel void k(global T* out, T x) { out[0] = x; }' as string;
  using renamed = Program.build(ctx(), source);
  expect(check(renamed, 'k', [out(), 0.5], [[0, ints()]])[0]).toBe(0.5);
});

test('a sampler behind a typedef is passed, or refused where the driver would crash', (t) => {
  needs(t, 'images');
  using sampling = Program.build(
    ctx(),
    'typedef sampler_t S; kernel void k(global float* out, S s) { *out = 9; }' as string,
  );
  using sampler = Sampler.create(ctx(), {});
  const run = () => check(sampling, 'k', [out(), sampler], [])[0];
  if (ctx().platform.name === 'Portable Computing Language') expect(run).toThrow(/Write sampler_t/);
  else expect(run()).toBe(9);
});
