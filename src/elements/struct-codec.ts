import { describe } from '../errors/describe.js';
import { hostEntryWriter } from './builtin.js';
import { SCALARS, type Writer } from './scalars.js';
import type { ArrayShape, BuiltinShape, Shape, StructShape } from './shape.js';

type Reader = (view: DataView, byteOffset: number) => unknown;

/** Moves values of one shape to and from bytes. Writing leaves padding alone, and builds no message. */
export interface Codec {
  readonly write: Writer;
  readonly read: Reader;
  /** Says which part of a value that `write` refused is at fault. `path` names the whole value. */
  explain(value: unknown, path: string): string;
}

function fits(codec: Codec, shape: Shape, value: unknown): boolean {
  return codec.write(new DataView(new ArrayBuffer(shape.byteLength)), 0, value);
}

function listReader(read: Reader, length: number, stride: number): Reader {
  return (view, at) => {
    const values: unknown[] = [];
    for (let i = 0; i < length; i++) values.push(read(view, at + i * stride));
    return values;
  };
}

function builtinCodec({ layout, scalar }: BuiltinShape): Codec {
  const { read } = SCALARS[scalar];
  return {
    write: layout.write,
    read: layout.width === 1 ? read : listReader(read, layout.width, layout.Array.BYTES_PER_ELEMENT),
    explain: (value, path) => `${path} (${layout.name}) takes ${layout.takes}, but got ${describe(value)}`,
  };
}

function arrayCodec({ element, length }: ArrayShape): Codec {
  const item = codecOf(element);
  const stride = element.byteLength;
  const scalars = element.kind === 'builtin' && element.layout.width === 1 ? element : undefined;
  const writeEntry = scalars ? hostEntryWriter(scalars.scalar) : item.write;
  const isList = (value: unknown): value is ArrayLike<unknown> =>
    (Array.isArray(value) || scalars?.layout.holds(value) === true) && (value as ArrayLike<unknown>).length === length;
  return {
    write(view, at, value) {
      if (!isList(value)) return false;
      const write = Array.isArray(value) ? item.write : writeEntry;
      for (let i = 0; i < length; i++) if (!write(view, at + i * stride, value[i])) return false;
      return true;
    },
    read: listReader(item.read, length, stride),
    explain(value, path) {
      if (!isList(value)) {
        const typed = scalars ? ` or ${scalars.layout.Array.name}` : '';
        return `${path} takes an array${typed} of length ${length}, but got ${describe(value)}`;
      }
      const index = Array.from(value).findIndex((entry) => !fits(item, element, entry));
      return item.explain(value[index], `${path}[${index}]`);
    },
  };
}

function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value) && !ArrayBuffer.isView(value);
}

function structCodec(struct: StructShape): Codec {
  const fields = struct.fields.map((field) => ({ ...field, codec: codecOf(field.shape) }));
  // Copying an object that has every field is faster than adding them one by one.
  const blank: Record<string, unknown> = Object.fromEntries(fields.map(({ name }) => [name, undefined]));
  return {
    write(view, at, value) {
      if (!isObject(value)) return false;
      for (const { name, offset, codec } of fields) if (!codec.write(view, at + offset, value[name])) return false;
      return true;
    },
    read(view, at) {
      const value = { ...blank };
      for (const { name, offset, codec } of fields) value[name] = codec.read(view, at + offset);
      return value;
    },
    explain(value, path) {
      if (isObject(value)) {
        const bad = fields.find(({ name, shape, codec }) => !fits(codec, shape, value[name]));
        if (bad) return bad.codec.explain(value[bad.name], `${path}.${bad.name}`);
      }
      const names = fields.map(({ name }) => name).join(', ');
      return `${path} (${struct.name}) takes an object { ${names} }, but got ${describe(value)}`;
    },
  };
}

/** Builds the codec of a shape. */
export function codecOf(shape: Shape): Codec {
  if (shape.kind === 'builtin') return builtinCodec(shape);
  return shape.kind === 'array' ? arrayCodec(shape) : structCodec(shape);
}
