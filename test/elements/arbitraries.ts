import fc from 'fast-check';
import { fromHalfBits } from '../../src/elements/half.js';
import { type FieldType, layoutOf, type ScalarName, struct, type StructType } from '../../src/elements/index.js';

const SCALAR_VALUES: Record<ScalarName, fc.Arbitrary<number | bigint>> = {
  char: fc.integer({ min: -128, max: 127 }),
  uchar: fc.nat(255),
  short: fc.integer({ min: -32768, max: 32767 }),
  ushort: fc.nat(65535),
  int: fc.integer(),
  uint: fc.nat(2 ** 32 - 1),
  long: fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n),
  ulong: fc.bigInt(0n, 2n ** 64n - 1n),
  half: fc.nat(0x7c00).map(fromHalfBits),
  float: fc.float({ noNaN: true }),
  double: fc.double({ noNaN: true }),
};

export const SCALAR_NAMES = Object.keys(SCALAR_VALUES) as ScalarName[];

const descriptions = new WeakMap<StructType, Record<string, FieldType>>();
let made = 0;

/** The fields that a random struct was made from. */
export function fieldsOf(type: StructType) {
  return Object.entries(descriptions.get(type)!);
}

/** Structs of the scalars, with vectors, arrays and nested structs. */
export function structs(scalars = SCALAR_NAMES, depth = 2): fc.Arbitrary<StructType> {
  const builtin = fc
    .tuple(fc.constantFrom(...scalars), fc.constantFrom('', '', '', 2, 3, 4, 8, 16))
    .map(([scalar, width]) => `${scalar}${width}` as FieldType);
  const element = depth === 0 ? builtin : fc.oneof(builtin, builtin, builtin, structs(scalars, depth - 1));
  const arrayOf = (type: fc.Arbitrary<FieldType>) => fc.tuple(type, fc.integer({ min: 1, max: 3 }));
  const field = fc.oneof(element, element, element, arrayOf(element), arrayOf(arrayOf(builtin)));
  return fc.array(field, { minLength: 1, maxLength: 5 }).map((types) => {
    const fields = Object.fromEntries(types.map((type, i) => [`f${i}`, type]));
    const type = struct(`Random${made++}`, fields);
    descriptions.set(type, fields);
    return type;
  });
}

/** Values that the type stores exactly. */
export function valuesOf(type: StructType): fc.Arbitrary<Record<string, unknown>>;
export function valuesOf(type: FieldType): fc.Arbitrary<unknown>;
export function valuesOf(type: FieldType): fc.Arbitrary<unknown> {
  const list = (item: fc.Arbitrary<unknown>, length: number) =>
    fc.array(item, { minLength: length, maxLength: length });
  if (typeof type === 'string') {
    const { scalar, width } = layoutOf(type);
    return width === 1 ? SCALAR_VALUES[scalar!] : list(SCALAR_VALUES[scalar!], width);
  }
  if ('length' in type) return list(valuesOf(type[0]), type[1]);
  const fields = Object.fromEntries(fieldsOf(type).map(([name, field]) => [name, valuesOf(field)]));
  return fc.record(fields, { noNullPrototype: true });
}
