import { koffi } from './koffi.js';

/** The bytes in a pointer, a handle, a `size_t` or an `intptr_t`: 8, or 4 in a 32-bit process. */
export const POINTER_BYTES: number = koffi.sizeof('void *');

/**
 * A C array of `size_t`, `intptr_t` or handles, as wide as this process needs: zeroed if given a length, or holding
 * the given values. Read an element with `BigInt(array[i])` or `Number(array[i])`.
 */
export function sizeArray(from: number | readonly (number | bigint)[]): BigUint64Array | Uint32Array {
  if (typeof from === 'number') return POINTER_BYTES === 8 ? new BigUint64Array(from) : new Uint32Array(from);
  return POINTER_BYTES === 8 ? BigUint64Array.from(from, BigInt) : Uint32Array.from(from, Number);
}

/** The address of a typed array's first element. It is valid only while the caller keeps the array alive. */
export function addressOf(array: ArrayBufferView): bigint {
  return koffi.address(array);
}

/** A `const char **`: pointers, then the terminated UTF-8 strings they point to, all in one array. Do not copy it. */
export function stringArray(strings: readonly string[]): Uint8Array {
  const texts = strings.map((text) => Buffer.from(`${text}\0`));
  let offset = strings.length * POINTER_BYTES;
  const block = new Uint8Array(texts.reduce((bytes, text) => bytes + text.length, offset));
  for (const [index, text] of texts.entries()) {
    block.set(text, offset);
    koffi.encode(block, index * POINTER_BYTES, 'void *', addressOf(block) + BigInt(offset));
    offset += text.length;
  }
  return block;
}

/** Copies the terminated UTF-8 string at an address. */
export function stringAt(address: bigint): string {
  return koffi.decode(address, 'char', -1) as string;
}
