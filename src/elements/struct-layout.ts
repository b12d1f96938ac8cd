import { Layout, typedArrayName } from './layout.js';
import { flattenedKey, type StructShape } from './shape.js';
import type { StructType } from './struct.js';

// oxlint-disable-next-line no-extraneous-class -- returning the argument makes it the subclass's `this`
class Existing {
  constructor(target: object) {
    return target;
  }
}

/** Marks bytes with the layout they were encoded in, by a private field: unseen by users, and faster than a WeakMap. */
class Encoded extends Existing {
  readonly #layout: Layout;

  constructor(bytes: Uint8Array, layout: Layout) {
    super(bytes);
    this.#layout = layout;
  }

  static conflicts(bytes: Uint8Array, key: string): boolean {
    return #layout in bytes && bytes.#layout.key !== key;
  }

  static layoutOf(value: object): Layout | undefined {
    return #layout in value ? value.#layout : undefined;
  }
}

/** Records that the bytes hold structs of this layout, and returns them. */
export function markEncoded<Bytes extends Uint8Array>(bytes: Bytes, layout: Layout): Bytes {
  return new Encoded(bytes, layout) as object as Bytes;
}

/** The layout of the struct whose `encode` made `value`, if one did. */
export function encodedAs(value: unknown): Layout | undefined {
  return typeof value === 'object' && value !== null ? Encoded.layoutOf(value) : undefined;
}

/** Whether the bytes came from the `encode` of a struct with some other layout. */
export function encodedOtherwise(bytes: Uint8Array, layout: Layout): boolean {
  return Encoded.conflicts(bytes, layout.key);
}

/** The layout of a struct as an element, whose value is its encoded bytes. */
export function structLayout(type: StructType, shape: StructShape): Layout {
  const { name, byteLength, alignment } = shape;
  const key = flattenedKey(shape);
  return new Layout({
    type,
    name,
    byteLength,
    alignment,
    scalar: undefined,
    width: 1,
    Array: Uint8Array,
    key,
    takes: `the ${byteLength} bytes of ${name}.encode({ ... })`,
    write(view, at, value) {
      if (typedArrayName(value) !== 'Uint8Array') return false;
      const bytes = value as Uint8Array;
      if (bytes.length !== byteLength || Encoded.conflicts(bytes, key)) return false;
      for (let i = 0; i < byteLength; i++) view.setUint8(at + i, bytes[i] as number);
      return true;
    },
  });
}
