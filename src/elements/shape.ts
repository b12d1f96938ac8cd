import type { Layout } from './layout.js';
import type { ScalarName } from './types.js';

interface Extent {
  readonly byteLength: number;
  readonly alignment: number;
}

/** A scalar or a vector. */
export interface BuiltinShape extends Extent {
  readonly kind: 'builtin';
  readonly scalar: ScalarName;
  readonly layout: Layout;
}

/** A C array. */
export interface ArrayShape extends Extent {
  readonly kind: 'array';
  readonly element: Shape;
  readonly length: number;
}

/** A C struct. */
export interface StructShape extends Extent {
  readonly kind: 'struct';
  readonly name: string;
  readonly fields: readonly Field[];
}

/** The type of a struct's field, with its size and alignment on the device. */
export type Shape = BuiltinShape | ArrayShape | StructShape;

/** A field, and its offset in bytes from the start of its struct. */
export interface Field {
  readonly name: string;
  readonly offset: number;
  readonly shape: Shape;
}

function alignUp(offset: number, alignment: number): number {
  return Math.ceil(offset / alignment) * alignment;
}

/** Lays fields out as C does: each at the next multiple of its alignment, and the whole padded to the largest. */
export function structShape(name: string, members: readonly (readonly [string, Shape])[]): StructShape {
  let end = 0;
  let alignment = 1;
  const fields = members.map(([fieldName, shape]) => {
    const offset = alignUp(end, shape.alignment);
    end = offset + shape.byteLength;
    alignment = Math.max(alignment, shape.alignment);
    return { name: fieldName, offset, shape };
  });
  return { kind: 'struct', name, fields, byteLength: alignUp(end, alignment), alignment };
}

/** `count` adjacent copies of `unit`, each `size` bytes long. */
interface Run {
  readonly unit: string;
  readonly size: number;
  readonly offset: number;
  count: number;
}

function runsOf(shape: Shape): Run[] {
  if (shape.kind === 'builtin') {
    const { layout } = shape;
    return [{ unit: shape.scalar, size: layout.Array.BYTES_PER_ELEMENT, offset: 0, count: layout.width }];
  }
  if (shape.kind === 'array') {
    const { element, length } = shape;
    const inner = runsOf(element);
    if (length === 1) return inner;
    const solid = inner.find((run) => run.count * run.size === element.byteLength);
    if (solid) return [{ ...solid, count: solid.count * length }];
    return [{ unit: flattenedKey(element), size: element.byteLength, offset: 0, count: length }];
  }
  const runs: Run[] = [];
  for (const field of shape.fields) {
    for (const run of runsOf(field.shape)) {
      const offset = field.offset + run.offset;
      const last = runs.at(-1);
      if (last?.unit === run.unit && last.offset + last.count * last.size === offset) last.count += run.count;
      else runs.push({ ...run, offset });
    }
  }
  return runs;
}

/** Which scalars lie at which offsets, and the size: names and nesting make no difference. */
export function flattenedKey(shape: Shape): string {
  const runs = runsOf(shape).map(({ unit, count, offset }) => `${unit}*${count}@${offset}`);
  return `{${runs.join(',')};${shape.byteLength}}`;
}
