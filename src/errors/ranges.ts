import type { Subject } from './check.js';
import type { CLError } from './cl-error.js';
import { InvalidValue } from './generated/codes.js';
import { wrongKind } from './options.js';

type Refusal = new (detail: string, call: string) => CLError;

/** Sizes along one to three axes; a plain number is one axis. */
export type Extent = number | readonly number[];
/** Sizes or positions along all three axes. */
export type Triple = readonly [number, number, number];

/** `value`, which must be a whole number from `least` up. koffi would wrap anything else silently. */
export function whole(value: unknown, name: string, call: string, Class: Refusal = InvalidValue, least = 0): number {
  if (typeof value !== 'number') throw wrongKind(name, 'a number', value);
  if (Number.isSafeInteger(value) && value >= least) return value;
  throw new Class(`${name} must be a whole number, ${least} or more, but got ${value}.`, call);
}

/** A run of elements. */
export interface Span {
  readonly offset: number;
  readonly length: number;
}

/** The run of `length` elements at `offset`, which must lie within `total`. Without a length it runs to the end. */
export function span(offset: unknown, length: unknown, total: number, subject: Subject, call: string): Span {
  const start = offset === undefined ? 0 : whole(offset, 'offset', call);
  const count = length === undefined ? Math.max(0, total - start) : whole(length, 'length', call);
  if (start + count <= total) return { offset: start, length: count };
  throw new InvalidValue(
    `${count} elements at offset ${start} do not fit in ${subject.toString()}, whose length is ${total}. ` +
      'Lengths and offsets count elements, not bytes.',
    call,
  );
}

/** The one to `axes` whole numbers of `value`, padded to three with `padding`. */
export function triple(value: unknown, name: string, call: string, padding: number, axes: number = 3): Triple {
  const given: unknown = typeof value === 'number' ? [value] : value;
  if (!Array.isArray(given)) throw wrongKind(name, 'a number or an array of numbers', value);
  if (given.length < 1 || given.length > axes) {
    throw new InvalidValue(`${name} must have from 1 to ${axes} numbers, but has ${given.length}.`, call);
  }
  const at = (axis: number): number => (axis < given.length ? whole(given[axis], `${name}[${axis}]`, call) : padding);
  return [at(0), at(1), at(2)];
}

/** A box of elements in a grid. */
export interface Box {
  readonly origin: Triple;
  readonly size: Triple;
}

/** The box of `size` at `origin`, which must lie within `bounds`. Axes that `size` leaves out run to the edge. */
export function box(origin: unknown, size: unknown, bounds: Triple, axes: number, subject: Subject, call: string): Box {
  const start: Triple = origin === undefined ? [0, 0, 0] : triple(origin, 'origin', call, 0, axes);
  const given: Triple = size === undefined ? [-1, -1, -1] : triple(size, 'size', call, -1, axes);
  const at = (axis: 0 | 1 | 2): number => (given[axis] < 0 ? Math.max(0, bounds[axis] - start[axis]) : given[axis]);
  const extent: Triple = [at(0), at(1), at(2)];
  if (bounds.every((bound, axis) => start[axis]! + extent[axis]! <= bound)) return { origin: start, size: extent };
  const show = (values: Triple): string => `[${values.slice(0, axes).join(', ')}]`;
  throw new InvalidValue(
    `A box of size ${show(extent)} at ${show(start)} does not fit in ${subject.toString()}, whose size is ${show(bounds)}.`,
    call,
  );
}

/** How many elements a box of this size holds. */
export function volume(size: Triple): number {
  return size[0] * size[1] * size[2];
}
