import type { Subject } from '../errors/check.js';
import { InvalidBufferSize, InvalidValue } from '../errors/generated/codes.js';
import { box, type Extent, span, triple, type Triple, volume, whole } from '../errors/ranges.js';
import type { RangeOptions } from './linear-buffer.js';
import { rowsOf } from './rect.js';
import type { Rows } from './transfer.js';

/** The cells to transfer: all, a range (`offset`, `length`), or a box (`origin`, `size`). */
export interface MirrorTransferOptions extends RangeOptions {
  /** Where the box starts in the grid. */
  readonly origin?: Extent;
  /** How far the box reaches; along any axis left out, to the edge. */
  readonly size?: Extent;
  /** The one plane to transfer; by default those cells of every plane. */
  readonly plane?: number;
}

const CALL = 'clCreateBuffer';

/** How a mirrored buffer's elements are arranged: a grid of cells, once for each plane. */
export class Grid {
  readonly size: Triple;
  readonly axes: number;
  readonly planes: number;
  readonly cells: number;

  constructor(size: Extent, planes: number = 1) {
    if (typeof size === 'number') whole(size, 'size', CALL, InvalidBufferSize);
    this.size = triple(size, 'size', CALL, 1);
    this.axes = typeof size === 'number' ? 1 : size.length;
    this.planes = whole(planes, 'planes', CALL, InvalidValue, 1);
    this.cells = volume(this.size);
  }

  /** The 1D grid that makes `planes` planes of `length` elements in all. */
  static dividing(length: number, planes: number = 1): Grid {
    if (length % whole(planes, 'planes', CALL, InvalidValue, 1) === 0) return new Grid(length / planes, planes);
    throw new InvalidValue(`${length} elements do not make ${planes} planes of one size.`, CALL);
  }

  /** `plane`, which must be one of the grid's. */
  checkPlane(plane: number, subject: Subject, call: string = CALL): number {
    if (whole(plane, 'plane', call) < this.planes) return plane;
    throw new InvalidValue(
      `${subject.toString()} has no plane ${plane}: it was made with { planes: ${this.planes} }.`,
      call,
    );
  }

  /** The bytes that `options` name, as boxes of one size in rising order. */
  boxes(options: MirrorTransferOptions, elementBytes: number, subject: Subject, call: string): Rows[] {
    const { offset, length, origin, size, plane } = options;
    const { cells, planes } = this;
    const [first, count] = plane === undefined ? [0, planes] : [this.checkPlane(plane, subject, call), 1];
    if (origin === undefined && size === undefined) {
      // The planes are the rows of a box, so one command covers the range in all of them.
      const range = span(offset, length, cells, subject, call);
      return [rowsOf([range.offset, first, 0], [range.length, count, 1], cells, cells * planes, elementBytes)];
    }
    if (offset !== undefined || length !== undefined)
      throw new TypeError('Give a range (offset, length) or a box (origin, size), not both.');
    const region = box(origin, size, this.size, this.axes, subject, call);
    const [[width, height, depth], [x, y, z]] = [this.size, region.origin];
    return Array.from({ length: count }, (_, index) =>
      rowsOf([x, y, z + (first + index) * depth], region.size, width, width * height, elementBytes),
    );
  }
}
