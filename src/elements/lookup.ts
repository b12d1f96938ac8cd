import { describe } from '../errors/describe.js';
import { findLayout, SCALAR_NAMES, suggestType } from './builtin.js';
import { type Layout, typedArrayName } from './layout.js';
import { StructType } from './struct.js';

/** The layout of an element type. Throws a `TypeError` for any other value. */
export function layoutOf(type: unknown): Layout {
  const layout = typeof type === 'string' ? findLayout(type) : type instanceof StructType ? type.layout : undefined;
  if (layout) return layout;
  throw new TypeError(
    `An element type is an OpenCL C name such as "float" or "uchar4", or a struct(...), ` +
      `but got ${describe(type)}.${suggestType(type)}`,
  );
}

const LAYOUTS_BY_ARRAY = new Map<string | undefined, Layout>(
  SCALAR_NAMES.filter((scalar) => scalar !== 'half')
    .map(layoutOf)
    .map((layout) => [layout.Array.name, layout]),
);

function conversionFor(value: unknown): string {
  if (Array.isArray(value)) return 'Give the numbers a type, as in Float32Array.from(values).';
  if (typedArrayName(value) === 'Float16Array') {
    return `Pass its bits, new Uint16Array(a.buffer, a.byteOffset, a.length), with { type: 'half' }.`;
  }
  return 'Pass a Float32Array, Int32Array, Uint8Array or the like; view raw bytes with new Uint8Array(arrayBuffer).';
}

/** The layout of the scalar that a typed array holds. Throws a `TypeError` for any other value. */
export function layoutOfArray(array: unknown): Layout {
  const layout = LAYOUTS_BY_ARRAY.get(typedArrayName(array));
  if (layout) return layout;
  throw new TypeError(`Host data must be a typed array, but got ${describe(array)}. ${conversionFor(array)}`);
}
