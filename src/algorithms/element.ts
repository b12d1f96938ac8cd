// What the kernels' sources need to know of an element type.
import type { ElementType, HostArray, ScalarName, ScalarOf, StructType } from '../index.js';

type ArrayClass = { new (length: number): HostArray; readonly BYTES_PER_ELEMENT: number };

const ARRAYS: Readonly<Record<ScalarName, ArrayClass>> = {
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

/** `Lane` for a scalar type, and an array of them for a vector type. */
export type PerLane<T, Lane> = T extends ScalarName ? Lane : Lane[];

/** One element on the host: a number, a bigint for 64-bit integers, an array for a vector, or a struct's bytes. */
export type Value<T extends ElementType> = T extends StructType
  ? Uint8Array
  : PerLane<T, ScalarOf<T> extends 'long' | 'ulong' ? bigint : number>;

/** An element type, as generated source sees it. */
export interface Element {
  /** Tells it from every other type. */
  readonly key: string;
  /** Its name in memory, and in expressions, where a `half` is a `float`. */
  readonly name: string;
  readonly valueName: string;
  /** Undefined for a struct. */
  readonly scalar: ScalarName | undefined;
  readonly floating: boolean;
  /** Its components, and how many it has room for: 4 for a 3-vector. */
  readonly width: number;
  readonly lanes: number;
  readonly byteLength: number;
  readonly declaration: string;
}

const builtins = new Map<string, Element>();
for (const [scalar, { BYTES_PER_ELEMENT }] of Object.entries(ARRAYS) as [ScalarName, ArrayClass][]) {
  for (const width of [1, 2, 3, 4, 8, 16]) {
    const name = vectorOf(scalar, width);
    const lanes = width === 3 ? 4 : width;
    const floating = scalar === 'half' || scalar === 'float' || scalar === 'double';
    const [valueName, byteLength] = [name.replace('half', 'float'), lanes * BYTES_PER_ELEMENT];
    builtins.set(name, { key: name, name, valueName, scalar, floating, width, lanes, byteLength, declaration: '' });
  }
}

/** The name of a vector type, or of the scalar if `width` is 1. */
export function vectorOf(scalar: string, width: number): string {
  return width === 1 ? scalar : `${scalar}${width}`;
}

/** The facts of a type name or a struct. */
export function elementOf(type: ElementType | (string & {})): Element {
  const builtin = builtins.get(type as string);
  if (builtin) return builtin;
  const { name, declaration, byteLength } = (type ?? {}) as StructType;
  if (declaration === undefined)
    throw new TypeError(`${JSON.stringify(type)} is not an element type, such as 'float', 'uint4' or a struct(...).`);
  const shape = { scalar: undefined, floating: false, width: 1, lanes: 1 };
  return { key: declaration, name, valueName: name, byteLength, declaration, ...shape };
}

/** The unsigned integer type of this many bytes. */
export function unsignedOf(bytes: number): ScalarName {
  return (['uchar', 'ushort', 'uint', 'ulong'] as const)[Math.log2(bytes)]!;
}

/** A host array for `length` scalars. */
export function arrayOf(scalar: ScalarName, length: number): HostArray {
  return new ARRAYS[scalar](length);
}

/** The scalar that a typed array holds, if it is one. */
export function scalarOfArray(value: unknown): ScalarName | undefined {
  const tag = ArrayBuffer.isView(value) && (value as Uint8Array)[Symbol.toStringTag];
  return (Object.keys(ARRAYS) as ScalarName[]).find((scalar) => (ARRAYS[scalar] as Uint8ArrayConstructor).name === tag);
}

const halfSuffix = (width: number): string => vectorOf(width === 1 ? '_half' : 'a_half', width);

/** C for the value at `index` of the untyped global `pointer`. Halves need no extension this way. */
export function load({ name, scalar, width }: Element, pointer: string, index: string): string {
  if (scalar === 'half') return `vload${halfSuffix(width)}(${index}, (global const half*)${pointer})`;
  return `((global const ${name}*)${pointer})[${index}]`;
}

/** C that stores `value` at `index` of the untyped global `pointer`. */
export function store({ name, scalar, width }: Element, pointer: string, index: string, value: string): string {
  if (scalar === 'half') return `vstore${halfSuffix(width)}(${value}, ${index}, (global half*)${pointer})`;
  return `((global ${name}*)${pointer})[${index}] = ${value}`;
}

/** C for `width` consecutive scalars of an element's kind, from the scalar at `index` on, which need not be aligned. */
export function loadRun({ scalar }: Element, width: number, pointer: string, index: string): string {
  const at = `(global const ${scalar}*)${pointer} + (${index})`;
  if (scalar === 'half') return `${vectorOf('vload_half', width)}(0, ${at})`;
  return width === 1 ? `*(${at})` : `vload${width}(0, ${at})`;
}

/** C that stores a vector as `loadRun` loads it. */
export function storeRun({ scalar }: Element, width: number, pointer: string, index: string, value: string): string {
  return `vstore${scalar === 'half' ? '_half' : ''}${width}(${value}, 0, (global ${scalar}*)${pointer} + (${index}))`;
}

/** C that declares `alias` as plain bits of an element's size, for moving elements without looking into them. */
export function opaque({ byteLength }: Element, alias: string): string {
  const word = Math.min(8, byteLength & -byteLength);
  if (word === byteLength) return `typedef ${unsignedOf(word)} ${alias};`;
  // A struct may be aligned to less than its size suggests, but buffers start on a far coarser boundary.
  return `typedef struct { ${unsignedOf(word)} words[${byteLength / word}]; } ${alias};`;
}
