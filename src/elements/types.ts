import type { StructType } from './struct.js';

interface ScalarArrays<B extends ArrayBufferLike = ArrayBufferLike> {
  char: Int8Array<B>;
  uchar: Uint8Array<B>;
  short: Int16Array<B>;
  ushort: Uint16Array<B>;
  int: Int32Array<B>;
  uint: Uint32Array<B>;
  long: BigInt64Array<B>;
  ulong: BigUint64Array<B>;
  half: Uint16Array<B>;
  float: Float32Array<B>;
  double: Float64Array<B>;
}

/** The OpenCL C scalar types that host and device can share. */
export type ScalarName = keyof ScalarArrays;

/** The number of components a vector can have. */
export type VectorWidth = 2 | 3 | 4 | 8 | 16;

/** An OpenCL C scalar or vector type, such as `'float'` or `'uchar4'`. */
export type ElementName = ScalarName | `${ScalarName}${VectorWidth}`;

/** What a buffer can hold: an OpenCL C type by name, or a `struct(...)`. */
export type ElementType = ElementName | StructType;

type ScalarsByName = { [S in ScalarName as S | `${S}${VectorWidth}`]: S };

/** The scalar of a scalar or vector type; `never` for a struct. */
export type ScalarOf<T> = T extends ElementName ? ScalarsByName[T] : never;

/** The typed array that holds elements of `T` on the host: `half` as `Uint16Array` bits, structs as bytes. */
export type HostArray<T = ElementType, B extends ArrayBufferLike = ArrayBufferLike> = T extends ElementName
  ? ScalarArrays<B>[ScalarsByName[T]]
  : Uint8Array<B>;

/** The constructor of any host array. */
export interface HostArrayConstructor {
  readonly name: string;
  readonly BYTES_PER_ELEMENT: number;
  new (length: number): HostArray;
  new (buffer: ArrayBufferLike, byteOffset?: number, length?: number): HostArray;
}

interface ScalarsByTag {
  Int8Array: 'char';
  Uint8Array: 'uchar';
  Uint8ClampedArray: 'uchar';
  Int16Array: 'short';
  Uint16Array: 'ushort';
  Int32Array: 'int';
  Uint32Array: 'uint';
  BigInt64Array: 'long';
  BigUint64Array: 'ulong';
  Float32Array: 'float';
  Float64Array: 'double';
}

/** The element type that a typed array implies. */
export type ElementOfArray<A> = A extends { readonly [Symbol.toStringTag]: infer Tag extends keyof ScalarsByTag }
  ? ScalarsByTag[Tag]
  : never;

/** One element of `T`: a number or bigint, a vector's lanes, or the bytes from a struct's `encode`. */
export type ElementValue<T = ElementType> = T extends ScalarName
  ? number | bigint
  : T extends ElementName
    ? readonly (number | bigint)[] | HostArray<T>
    : Uint8Array;

/**
 * The type of a member that exists only for the compiler. A method's parameter is compared in both directions, so a
 * buffer that may hold floats passes for a buffer of floats, and one that cannot does not.
 */
export interface ElementCheck<T> {
  holds(scalar: T extends ElementName ? ScalarsByName[T] : 'struct'): void;
}
