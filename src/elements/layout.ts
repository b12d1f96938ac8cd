import type { Writer } from './scalars.js';
import type { ElementType, HostArrayConstructor, ScalarName } from './types.js';

const typedArrayPrototype: object = Object.getPrototypeOf(Uint8Array.prototype);
const { get: readTag } = Object.getOwnPropertyDescriptor(typedArrayPrototype, Symbol.toStringTag) as {
  get: (this: unknown) => string | undefined;
};

/** The built-in class of a typed array from any realm, or undefined for any other value. Clamped bytes are bytes. */
export function typedArrayName(value: unknown): string | undefined {
  const tag = readTag.call(value);
  return tag === 'Uint8ClampedArray' ? 'Uint8Array' : tag;
}

/** How elements of one type lie in memory. There is one layout for each type, so `===` compares them. */
export class Layout {
  readonly type: ElementType;
  /** The OpenCL C name. */
  readonly name: string;
  readonly byteLength: number;
  readonly alignment: number;
  /** Undefined for a struct. */
  readonly scalar: ScalarName | undefined;
  /** Components: 3 for `float3`, 1 for a scalar or a struct. */
  readonly width: number;
  /** Host array entries for each element: 4 for `float3`, `byteLength` for a struct. */
  readonly lanes: number;
  readonly Array: HostArrayConstructor;
  /** Equal for types that a pointer parameter treats alike: the scalar's name, or the struct's flattened layout. */
  readonly key: string;
  /** What `write` accepts, for messages. */
  readonly takes: string;
  /** Stores one element, or returns false if the value does not fit; a vector may then be partly stored. */
  readonly write: Writer;
  readonly #arrayName: string;

  constructor(parts: Omit<Layout, 'lanes' | 'holds'>) {
    this.type = parts.type;
    this.name = parts.name;
    this.byteLength = parts.byteLength;
    this.alignment = parts.alignment;
    this.scalar = parts.scalar;
    this.width = parts.width;
    this.lanes = parts.byteLength / parts.Array.BYTES_PER_ELEMENT;
    this.Array = parts.Array;
    this.key = parts.key;
    this.takes = parts.takes;
    this.write = parts.write;
    this.#arrayName = parts.Array.name;
  }

  /** Whether the value is the kind of typed array that holds these elements. */
  holds(array: unknown): boolean {
    return typedArrayName(array) === this.#arrayName;
  }
}
