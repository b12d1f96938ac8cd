import { describe } from '../errors/describe.js';
import { suggest } from '../errors/options.js';
import { findLayout, suggestType } from './builtin.js';
import { checkIdentifier } from './identifiers.js';
import type { Layout } from './layout.js';
import { type Field, type Shape, type StructShape, structShape } from './shape.js';
import { type Codec, codecOf } from './struct-codec.js';
import { declarationOf } from './struct-declaration.js';
import { encodedOtherwise, markEncoded, structLayout } from './struct-layout.js';
import type { StructFields, StructInput, StructValue } from './struct-values.js';

const MAX_BYTE_LENGTH = 2 ** 31 - 1;

/** A C struct as the device lays it out. Made by `struct(...)`; it holds no OpenCL object and needs no disposal. */
export class StructType<F = StructFields> {
  /** The name of the typedef. */
  readonly name: string;
  /** The size of one struct, padding included: `sizeof` on the device. */
  readonly byteLength: number;
  /** The alignment in bytes: that of the most aligned field. */
  readonly alignment: number;
  /** The OpenCL C typedef, after those of the structs it contains. A source may hold it any number of times. */
  readonly declaration: string;
  readonly #shape: StructShape;
  readonly #layout: Layout;
  readonly #codec: Codec;

  /** @internal */
  constructor(shape: StructShape) {
    this.name = shape.name;
    this.byteLength = shape.byteLength;
    this.alignment = shape.alignment;
    this.declaration = declarationOf(shape);
    this.#shape = shape;
    this.#layout = structLayout(this as StructType, shape);
    this.#codec = codecOf(shape);
    Object.freeze(this);
  }

  /** @internal */
  get shape(): StructShape {
    return this.#shape;
  }

  /** @internal */
  get fields(): readonly Field[] {
    return this.#shape.fields;
  }

  /** @internal */
  get layout(): Layout {
    return this.#layout;
  }

  /** The offset of a field, in bytes. */
  offsetOf(field: keyof F & string): number {
    const found = this.fields.find(({ name }) => name === field);
    if (found) return found.offset;
    const names = this.fields.map(({ name }) => name);
    const hint = (typeof field === 'string' && suggest(field, names)) || ` Its fields are ${names.join(', ')}.`;
    throw new TypeError(`${this.name}.offsetOf: there is no field ${describe(field)}.${hint}`);
  }

  /** The bytes of one struct in a new array, for a kernel argument, `fill` or `write`. Padding is zero. */
  encode(value: StructInput<F>): Uint8Array<ArrayBuffer> {
    const buffer = new ArrayBuffer(this.byteLength);
    if (!this.#codec.write(new DataView(buffer), 0, value)) {
      throw new TypeError(`${this.name}.encode: ${this.#codec.explain(value, 'value')}.`);
    }
    return markEncoded(new Uint8Array(buffer), this.#layout);
  }

  /** The bytes of several structs in a new array, as a buffer holds them. */
  encodeAll(values: readonly StructInput<F>[]): Uint8Array<ArrayBuffer> {
    if (!Array.isArray(values)) {
      throw new TypeError(`${this.name}.encodeAll takes an array of objects, but got ${describe(values)}.`);
    }
    const view = new DataView(new ArrayBuffer(values.length * this.byteLength));
    for (let i = 0; i < values.length; i++) {
      if (!this.#codec.write(view, i * this.byteLength, values[i])) {
        throw new TypeError(`${this.name}.encodeAll: ${this.#codec.explain(values[i], `values[${i}]`)}.`);
      }
    }
    return markEncoded(new Uint8Array(view.buffer), this.#layout);
  }

  /** A copy of the struct at `index`, which counts structs. 64-bit integers come back as bigints. */
  decode(bytes: Uint8Array, index: number = 0): StructValue<F> {
    const count = this.#countIn(bytes, 'decode');
    if (!Number.isInteger(index) || index < 0 || index >= count) {
      const Failure = typeof index === 'number' ? RangeError : TypeError;
      throw new Failure(
        `${this.name}.decode: the bytes hold ${count} structs, so the index cannot be ${describe(index)}.`,
      );
    }
    return this.#codec.read(viewOf(bytes), index * this.byteLength) as StructValue<F>;
  }

  /** Copies of all the structs in the bytes. */
  decodeAll(bytes: Uint8Array): StructValue<F>[] {
    const length = this.#countIn(bytes, 'decodeAll');
    if (length === 0) return [];
    const view = viewOf(bytes);
    return Array.from({ length }, (_, i) => this.#codec.read(view, i * this.byteLength) as StructValue<F>);
  }

  #countIn(bytes: Uint8Array, method: string): number {
    if (!this.#layout.holds(bytes)) {
      throw new TypeError(`${this.name}.${method} takes a Uint8Array, but got ${describe(bytes)}.`);
    }
    if (encodedOtherwise(bytes, this.#layout)) {
      throw new TypeError(`${this.name}.${method}: the bytes were encoded by a struct with another layout.`);
    }
    if (bytes.length % this.byteLength !== 0) {
      throw new RangeError(
        `${this.name}.${method}: ${bytes.length} bytes are not a whole number of ${this.byteLength}-byte structs.`,
      );
    }
    return bytes.length / this.byteLength;
  }
}

function viewOf(bytes: Uint8Array): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
}

function shapeOf(type: unknown, where: string): Shape {
  if (type instanceof StructType) return type.shape;
  if (Array.isArray(type) && type.length === 2) {
    const length: unknown = type[1];
    if (typeof length !== 'number' || !Number.isInteger(length) || length < 1) {
      throw new TypeError(
        `${where} is an array, whose length must be a positive integer, but got ${describe(length)}.`,
      );
    }
    const element = shapeOf(type[0], where);
    return { kind: 'array', element, length, byteLength: element.byteLength * length, alignment: element.alignment };
  }
  const layout = typeof type === 'string' ? findLayout(type) : undefined;
  if (!layout?.scalar) {
    throw new TypeError(
      `${where} must be an OpenCL C type such as "float4", a struct(...) or [type, length], ` +
        `but got ${describe(type)}.${suggestType(type)}`,
    );
  }
  return { kind: 'builtin', layout, scalar: layout.scalar, byteLength: layout.byteLength, alignment: layout.alignment };
}

/**
 * Describes a C struct, for use as an element type and as a kernel argument.
 *
 * @example
 * const Particle = struct('Particle', { position: 'float3', mass: 'float', ids: ['uint', 4] });
 */
export function struct<const F extends StructFields>(name: string, fields: F): StructType<F> {
  checkIdentifier(name, 'struct: the name');
  const entries = typeof fields === 'object' && fields !== null && !Array.isArray(fields) ? Object.entries(fields) : [];
  if (entries.length === 0) {
    throw new TypeError(
      `struct ${name} needs at least one field, as in { mass: 'float' }, but got ${describe(fields)}.`,
    );
  }
  const members = entries.map(([field, type]) => {
    checkIdentifier(field, `struct ${name}: a field's name`);
    return [field, shapeOf(type, `struct ${name}: the field ${field}`)] as const;
  });
  const shape = structShape(name, members);
  if (shape.byteLength > MAX_BYTE_LENGTH) {
    throw new RangeError(`struct ${name} would take ${shape.byteLength} bytes; the limit is ${MAX_BYTE_LENGTH}.`);
  }
  return new StructType<F>(shape);
}
