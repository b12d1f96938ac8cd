import { Context, DeviceBuffer, type HostArray, type ScalarName } from 'cl4ts';
import fc from 'fast-check';
import { afterAll, beforeAll, expect } from 'vitest';
import { has } from '../support/capabilities.js';

export const SHAPES = ['cpu', 'gpu'] as const;
const SOAK = Boolean(process.env.CL4TS_SOAK);

const ARRAYS = {
  char: Int8Array,
  uchar: Uint8Array,
  short: Int16Array,
  ushort: Uint16Array,
  int: Int32Array,
  uint: Uint32Array,
  long: BigInt64Array,
  ulong: BigUint64Array,
  half: Uint16Array,
  float: Float32Array,
  double: Float64Array,
};

type Choice = Record<'cpu' | 'gpu', ScalarName[]>;

/**
 * Each pair of a shape and a type costs a build, so only a soak run takes them all. Oclgrind builds in a tenth of the
 * time, so it takes the `simulated` ones too.
 */
export function cases(usual: Choice, simulated: Partial<Choice> = {}, all = Object.keys(ARRAYS) as ScalarName[]) {
  const chosen = (shape: 'cpu' | 'gpu') => [...usual[shape], ...((has('oclgrind') && simulated[shape]) || [])];
  return SHAPES.flatMap((shape) => (SOAK ? all : chosen(shape)).map((type) => ({ shape, type })));
}

/** One context for a file, so that its tests share programs. */
export function sharedContext() {
  const rig = {} as { ctx: Context };
  beforeAll(() => void (rig.ctx = Context.create()));
  afterAll(() => rig.ctx.dispose());
  return rig;
}

export function upload<T extends ScalarName>(ctx: Context, type: T, data: HostArray) {
  return DeviceBuffer.from(ctx, data as never, { type }) as DeviceBuffer<T>;
}

export const isFloat = (type: string) => /half|float|double/.test(type);

/** The number that a half's bits stand for. */
export function fromHalf(bits: number) {
  const [exponent, fraction] = [(bits >> 10) & 31, bits & 1023];
  const finite = exponent === 0 ? fraction * 2 ** -24 : (1024 + fraction) * 2 ** (exponent - 25);
  return (bits >> 15 ? -1 : 1) * (exponent < 31 ? finite : fraction ? NaN : Infinity);
}

export function valuesOf(type: ScalarName, data: HostArray) {
  return Array.from<number | bigint, number | bigint>(data, (x) => (type === 'half' ? fromHalf(x as number) : x));
}

/** Made-up elements. `'bits'` are any at all, NaNs included; `'few'` repeat five of those; `'narrow'` vary in one byte. */
export function sample(type: ScalarName, length: number, seed: number, pattern = 'bits'): HostArray {
  const data = new ARRAYS[type](length);
  const bytes = new Uint8Array(data.buffer);
  let state = seed | 1;
  const next = () => ((state ^= state << 13), (state ^= state >>> 17), (state ^= state << 5) >>> 8);
  for (let i = 0; i < bytes.length; i++) bytes[i] = pattern === 'narrow' && i % data.BYTES_PER_ELEMENT ? 1 : next();
  if (pattern === 'few') for (let i = 5; i < length; i++) data[i] = data[next() % 5] as never;
  if (pattern === 'constant' && length > 0) data.fill(data[0] as never);
  if (pattern === 'sorted' || pattern === 'reversed') data.sort();
  if (pattern === 'reversed') data.reverse();
  // Small enough for any type, and for a sum of floats to be exact in any order.
  if (pattern === 'small') {
    for (let i = 0; i < length; i++) {
      const k = next() % 4;
      data[i] = (type.endsWith('long') ? BigInt(k) : type === 'half' ? [0, 0x3c00, 0x4000, 0x4200][k] : k) as never;
    }
  }
  return data;
}

/** Checks `property` at the edges of vectors, tiles and chunks, and at random lengths. The simulator gets the least that spans them. */
export function forLengths(shape: 'cpu' | 'gpu', property: (length: number, seed: number) => void) {
  const native = has('native-speed');
  const spanning = shape === 'cpu' ? 32_768 + 19 : 8 * 1792 + 19;
  const edges = native ? [0, 1, 2, 15, 16, 17, 1024, 1792, 1793, 32_768, spanning, 70_001] : [0, 1, spanning];
  const examples = edges.map((length): [number, number] => [length, length + 12_345]);
  const numRuns = examples.length + (native ? 12 : 1);
  const lengths = fc.nat(native ? 5000 : 300);
  fc.assert(fc.property(lengths, fc.integer(), property), { seed: 7, numRuns, examples, endOnFailure: true });
}

/** As `toEqual`, but quick on long arrays, and naming the first difference. */
export function expectSame(actual: ArrayLike<unknown>, expected: ArrayLike<unknown>) {
  expect(actual.length).toBe(expected.length);
  let at = 0;
  while (at < expected.length && Object.is(actual[at], expected[at])) at++;
  expect({ at, value: actual[at] }).toEqual({ at, value: expected[at] });
}
