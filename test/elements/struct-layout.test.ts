import { Context, DeviceBuffer, Program, struct } from 'cl4ts';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { SCALAR_NAMES, structs, valuesOf } from './arbitraries.js';
import { byHand, type Claim, copyMembers, layoutClaims } from './struct-programs.js';

function randomStructs(ctx: Context, count: number) {
  const hasDouble = ctx.device.extensions.has('cl_khr_fp64');
  const scalars = SCALAR_NAMES.filter((scalar) => hasDouble || scalar !== 'double');
  return fc.sample(structs(scalars), { seed: 1, numRuns: count });
}

function evaluate(ctx: Context, declarations: string, claims: Claim[]): Claim[] {
  const statements = claims.map(([expression], i) => `out[${i}] = ${expression};`).join('\n');
  using program = Program.build(ctx, `${declarations}\nkernel void evaluate(global uint* out) {\n${statements}\n}`);
  using kernel = program.kernel('evaluate');
  using out = DeviceBuffer.create(ctx, 'uint', claims.length);
  kernel.run(1, out);
  return Array.from(out.read(), (value, i) => [claims[i]![0], value]);
}

test('random structs have the size and offsets that a kernel sees', () => {
  using ctx = Context.create();
  const types = randomStructs(ctx, 60);
  const claims = types.flatMap(layoutClaims);
  // Each declaration twice: a source may repeat them.
  const declarations = [...types, ...types].map((type) => type.declaration).join('');
  expect(evaluate(ctx, declarations, claims)).toEqual(claims);
});

test('a typedef written by hand is recognised only if its layout is the same', () => {
  using ctx = Context.create();
  expect(evaluate(ctx, byHand.source, byHand.claims)).toEqual(byHand.claims);
});

test('values pass through a kernel unchanged', () => {
  using ctx = Context.create();
  const types = randomStructs(ctx, 10);
  const All = struct('All', Object.fromEntries(types.map((type) => [`of${type.name}`, type])));
  const copies = types.map((type) => copyMembers(type, `[i].of${type.name}`)).join('\n');
  using program = Program.build(
    ctx,
    `${All.declaration} kernel void copy(global const All* from, global All* to) {
      size_t i = get_global_id(0);
      ${copies}
    }`,
  );
  const fields = Object.fromEntries(types.map((type) => [`of${type.name}`, valuesOf(type)]));
  const values = fc.sample(fc.record(fields, { noNullPrototype: true }), { seed: 1, numRuns: 8 });
  using copy = program.kernel('copy');
  using from = DeviceBuffer.create(ctx, All, values.length);
  using to = DeviceBuffer.create(ctx, All, values.length);
  from.write(All.encodeAll(values));
  copy.run(values.length, from, to);
  expect(All.decodeAll(to.read())).toEqual(values);
});

test('a struct with halves is passed by value and read, with or without cl_khr_fp16', () => {
  using ctx = Context.create();
  const Weights = struct('Weights', { tag: 'char', one: 'half', three: 'half3' });
  using program = Program.build(
    ctx,
    `${Weights.declaration} kernel void widen(Weights w, global float4* out) {
      Weights copy = w;
      *out = (float4)(vload_half(0, (private half*)&copy.one), vloada_half3(0, (private half*)&copy.three));
    }`,
  );
  using widen = program.kernel('widen');
  using out = DeviceBuffer.create(ctx, 'float4', 1);
  widen.run(1, Weights.encode({ tag: 1, one: 0.5, three: [-2, 65504, 1.25] }), out);
  expect([...out.read()]).toEqual([0.5, -2, 65504, 1.25]);
});
