import type { ElementType, ElementValue, Layout } from '../elements/index.js';
import { describe } from '../errors/describe.js';
import { InvalidBufferSize, InvalidValue } from '../errors/generated/codes.js';
import { whole } from '../errors/ranges.js';

/** One element, for filling with. A single number fills every lane of a vector, and 0 zeroes a struct. */
export type FillValue<T extends ElementType> = ElementValue<T> | number | bigint;

/** The bytes of one element. */
export function encodeElement(layout: Layout, value: unknown, call: string): Uint8Array {
  // Node's pool of small buffers, as a new ArrayBuffer costs more than the driver's call.
  const bytes = Buffer.allocUnsafe(layout.byteLength).fill(0);
  const numeric = typeof value === 'number' || typeof value === 'bigint';
  if (Object.is(value, 0)) return bytes;
  const element = numeric && layout.width > 1 ? Array.from({ length: layout.width }, () => value) : value;
  if (layout.write(new DataView(bytes.buffer), bytes.byteOffset, element)) return bytes;
  const detail = `A ${layout.name} is ${layout.takes}, but got ${describe(value)}.`;
  throw numeric || Array.isArray(value) ? new InvalidValue(detail, call) : new TypeError(detail);
}

/** The size of a new allocation of `length` elements. */
export function bytesFor(layout: Layout, length: unknown, call: string): number {
  return whole(length, 'length', call, InvalidBufferSize) * layout.byteLength;
}

/** Throws unless `byteLength` is a whole number of elements. */
export function checkFit(layout: Layout, byteLength: number, call: string): void {
  if (byteLength % layout.byteLength === 0) return;
  throw new InvalidValue(
    `${byteLength} bytes are not a whole number of ${layout.name}, which takes ${layout.byteLength}.`,
    call,
  );
}
