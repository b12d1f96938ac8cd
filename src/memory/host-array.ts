import { encodedAs, type HostArray, type Layout, layoutOf, layoutOfArray } from '../elements/index.js';
import type { Subject } from '../errors/check.js';
import { describe } from '../errors/describe.js';
import { InvalidValue } from '../errors/generated/codes.js';

/** A host array for elements of `T`. Bytes may also be clamped ones, as a canvas gives them. */
export type HostData<T> = HostArray<T> | (T extends `uchar${string}` ? Uint8ClampedArray : never);

/** Whether the memory of `buffer` has been transferred away. Node 20 has no `detached`. */
export function isDetached(buffer: ArrayBufferLike): boolean {
  if (buffer.byteLength > 0) return false;
  try {
    return new Uint8Array(buffer).length > 0;
  } catch {
    return true;
  }
}

/** The layout of a buffer made from `data`: that of `type` if one is given, and else that of the array's class. */
export function layoutFor(data: unknown, type: unknown): Layout {
  return type === undefined ? layoutOfArray(data) : layoutOf(type);
}

/** How many elements `array` holds, which must be the typed array for `layout`, with no part of an element left over. */
export function elementsIn(array: unknown, layout: Layout, subject: Subject, call: string): number {
  if (!layout.holds(array)) {
    const wanted = layout.Array.name;
    const fix = Array.isArray(array)
      ? `Convert it with ${wanted}.from(values).`
      : 'Bytes are never reinterpreted silently.';
    throw new TypeError(
      `${subject.toString()} holds ${layout.name}, so it takes a ${wanted}, but got ${describe(array)}. ${fix}`,
    );
  }
  const encoded = layout.scalar ? undefined : encodedAs(array);
  if (encoded && encoded.key !== layout.key)
    throw new TypeError(
      `${subject.toString()} holds ${layout.name}, but got the bytes of ${encoded.name}, whose layout differs.`,
    );
  const { length } = array as HostArray;
  if (length === 0 && isDetached((array as HostArray).buffer))
    throw new TypeError('The array is detached: it was transferred, or its mapping was disposed.');
  if (length % layout.lanes === 0) return length / layout.lanes;
  throw new InvalidValue(`Each ${layout.name} takes ${layout.lanes} entries of the array, which has ${length}.`, call);
}
