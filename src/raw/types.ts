/**
 * A C pointer or handle: an address, the memory of a typed array, or NULL (`null`, or `0n`, which is faster).
 * The memory is passed in place, so it serves for results too.
 */
export type Pointer = bigint | ArrayBufferView | null;

/** A C type in a generated signature: void, int32, uint32, uint64, size_t, pointer or string. */
export type TypeCode = 'v' | 'i' | 'u' | 'l' | 'z' | 'p' | 's';

/** A bound C function, before it is given its generated type. */
export type NativeFunction = (...args: unknown[]) => unknown;
