import { kept, koffi } from './koffi.js';
import { nativeTypes } from './signature.js';
import type { TypeCode } from './types.js';

/** A struct's fields in order. Each is a scalar, the byte length of a `char` array, or a nested struct. */
export interface Fields {
  readonly [name: string]: TypeCode | number | Fields;
}

type NativeType = ReturnType<typeof koffi.struct>;

function nativeStruct(fields: Fields): NativeType {
  const members = Object.entries(fields).map(([name, type]) => {
    if (typeof type === 'object') return [name, nativeStruct(type)];
    if (typeof type === 'number') return [name, kept(koffi.array('char', type, 'String'))];
    // OpenCL aligns its 64-bit integers to 8 bytes, even where C would not.
    return [name, type === 'l' ? [8, nativeTypes.l] : nativeTypes[type]];
  });
  return kept(koffi.struct(Object.fromEntries(members)));
}

/** The layout of a C struct in this process, and its conversion to and from bytes. */
export class StructLayout<Value extends object> {
  readonly #fields: Fields;
  #native: NativeType | undefined;

  constructor(fields: Fields) {
    this.#fields = fields;
  }

  get #type(): NativeType {
    return (this.#native ??= nativeStruct(this.#fields));
  }

  /** C's `sizeof`. */
  get byteLength(): number {
    return koffi.sizeof(this.#type);
  }

  /** C's `offsetof`. */
  offsetOf(field: keyof Value & string): number {
    return koffi.offsetof(this.#type, field);
  }

  /** New bytes holding `value`, to pass where C takes a pointer to the struct. Fields left out are zero. */
  encode(value: Partial<Value>): Uint8Array {
    const bytes = new Uint8Array(this.byteLength);
    const whole = this.decode(bytes);
    for (const [field, given] of Object.entries(value)) {
      if (!Object.hasOwn(whole, field))
        throw new TypeError(`The struct has no field ${field}, only ${Object.keys(whole).join(', ')}.`);
      if (given !== undefined) Reflect.set(whole, field, given);
    }
    koffi.encode(bytes, this.#type, whole);
    return bytes;
  }

  /** A copy of the struct at `index` in an array of them. */
  decode(bytes: ArrayBufferView, index = 0): Value {
    const { byteLength } = this;
    if (!Number.isInteger(index) || index < 0 || (index + 1) * byteLength > bytes.byteLength) {
      throw new RangeError(`There is no struct of ${byteLength} bytes at index ${index} in ${bytes.byteLength} bytes.`);
    }
    return koffi.decode(bytes, index * byteLength, this.#type) as Value;
  }
}
