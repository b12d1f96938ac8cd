// Structs as plain objects: sType and the lengths of arrays are filled in here.
import koffi, { type TypeObject } from 'koffi';
import type { Field, Input, Pointer } from './field.js';
import { structs } from './generated/layouts.js';
import type { Structs } from './generated/types.js';

export function koffiType({ type, pointers = 0, size }: Field): TypeObject {
  const element = koffi.type(type + '*'.repeat(pointers));
  return size ? koffi.array(element, size) : element;
}

for (const [name, { fields }] of Object.entries(structs)) {
  koffi.struct(name, Object.fromEntries(fields.map((field) => [field.name, koffiType(field)])));
}

/** Completes `values`, which are the members of a struct or the arguments of a command. */
export function completeFields(fields: readonly Field[], values: Record<string, unknown>): Record<string, unknown> {
  for (const { name, type, count } of fields) {
    const value = values[name];
    if (value == null) continue;
    if (count) values[count] = type === 'void' ? (value as ArrayBufferView).byteLength : (value as unknown[]).length;
    if (type in structs) values[name] = complete(type, value);
  }
  return values;
}

function complete(type: string, value: object): object {
  if (Array.isArray(value)) return value.map((item: object) => complete(type, item));
  const { sType, fields } = structs[type]!;
  return completeFields(fields, { sType, ...value });
}

/** A struct for another's `pNext`. */
export function chain<Name extends keyof Structs>(type: Name, value: Input<Structs[Name]>): Pointer {
  return koffi.as(complete(type, value as object), `${type} *`);
}

/** Memory for the driver to write `count` values of `type` into. */
export function blank(type: string, count: number, pNext: Pointer = null): Buffer {
  const bytes = Buffer.alloc(koffi.sizeof(type) * count);
  const sType = structs[type]?.sType;
  if (sType) koffi.encode(bytes, type, { sType, pNext });
  return bytes;
}

/** The struct that `query` has the driver fill in through a `pNext`. */
export function chained<Name extends keyof Structs>(type: Name, query: (next: Pointer) => unknown): Structs[Name] {
  const bytes = blank(type, 1);
  query(bytes);
  return koffi.decode(bytes, type);
}
