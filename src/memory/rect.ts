import type { Subject } from '../errors/check.js';
import { InvalidValue } from '../errors/generated/codes.js';
import { type Extent, triple, type Triple, volume, whole } from '../errors/ranges.js';
import type { CommandOptions } from '../execution/route.js';
import { type Rows, rowStarts } from './transfer.js';

/** A box in a buffer that holds a 2D or 3D grid, row by row. Everything counts elements. */
export interface RectOptions extends CommandOptions {
  /** The box's width, height and depth. */
  readonly size: Extent;
  /** Where the box starts in the buffer's grid. */
  readonly origin?: Extent;
  /** From one row of the buffer's grid to the next; by default the box's width. */
  readonly rowPitch?: number;
  /** From one slice of the buffer's grid to the next; by default `rowPitch` times the box's height. */
  readonly slicePitch?: number;
}

/** The options of `writeRect` and `readRect`. By default the host array holds just the box. */
export interface HostRectOptions extends RectOptions {
  /** As `origin`, in the host array. */
  readonly hostOrigin?: Extent;
  /** As `rowPitch`, in the host array. */
  readonly hostRowPitch?: number;
  /** As `slicePitch`, in the host array. */
  readonly hostSlicePitch?: number;
}

/** The options of `copyRectTo`. */
export interface CopyRectOptions extends RectOptions {
  /** As `origin`, in the target. */
  readonly targetOrigin?: Extent;
  /** As `rowPitch`, in the target. */
  readonly targetRowPitch?: number;
  /** As `slicePitch`, in the target. */
  readonly targetSlicePitch?: number;
}

/** The names of the options that place the box at each end of a transfer. */
export const PLACEMENTS = {
  buffer: ['origin', 'rowPitch', 'slicePitch'],
  host: ['hostOrigin', 'hostRowPitch', 'hostSlicePitch'],
  target: ['targetOrigin', 'targetRowPitch', 'targetSlicePitch'],
} as const;

/** A box of elements of `elementBytes` each, in bytes. */
export function rowsOf(origin: Triple, size: Triple, rowPitch: number, slicePitch: number, elementBytes: number): Rows {
  const start = origin[0] + origin[1] * rowPitch + origin[2] * slicePitch;
  const extent = volume(size) === 0 ? 0 : size[0] + (size[1] - 1) * rowPitch + (size[2] - 1) * slicePitch;
  return {
    origin: [origin[0] * elementBytes, origin[1], origin[2]],
    size: [size[0] * elementBytes, size[1], size[2]],
    rowPitch: rowPitch * elementBytes,
    slicePitch: slicePitch * elementBytes,
    start: start * elementBytes,
    end: (start + extent) * elementBytes,
  };
}

/** The box that `options` place at one end of a transfer, checked against the `length` of what is there. */
export function placeRect(
  options: HostRectOptions & CopyRectOptions,
  end: keyof typeof PLACEMENTS,
  length: number,
  elementBytes: number,
  subject: Subject,
  call: string,
): Rows {
  const [originName, rowName, sliceName] = PLACEMENTS[end];
  const size = triple(options.size, 'size', call, 1);
  const origin = triple(options[originName] ?? 0, originName, call, 0);
  const pitch = (name: typeof rowName | typeof sliceName, fallback: number, least: number): number => {
    const value = whole(options[name] ?? fallback, name, call);
    if (value >= least) return value;
    throw new InvalidValue(
      `${name} is ${value}, but the box reaches ${least} elements along it. Give the pitch of the whole grid.`,
      call,
    );
  };
  // An axis along which the box is flat, at the grid's edge, needs no pitch.
  const flat = (axis: 1 | 2): boolean => origin[axis] + size[axis] <= 1;
  const width = origin[0] + size[0];
  const rowPitch = pitch(rowName, flat(1) && flat(2) ? width : size[0], width);
  const area = rowPitch * (origin[1] + size[1]);
  const slicePitch = pitch(sliceName, flat(2) ? area : rowPitch * size[1], area);
  if (slicePitch % rowPitch > 0) throw new InvalidValue(`${sliceName} must be a multiple of ${rowName}.`, call);
  const rows = rowsOf(origin, size, rowPitch, slicePitch, elementBytes);
  if (rows.end <= length * elementBytes) return rows;
  throw new InvalidValue(
    `The box ends at element ${rows.end / elementBytes} of ${subject.toString()}, whose length is ${length}.`,
    call,
  );
}

/** The box `bytes` further on. One of a single slice loses its slice pitch, whose default depends on where it is. */
export function shifted(rows: Rows, bytes: number): Rows {
  const { size, rowPitch } = rows;
  if (volume(size) === 0) return rows;
  const [start, end] = [rows.start + bytes, rows.end + bytes];
  const slicePitch = size[2] === 1 ? 0 : rows.slicePitch;
  const z = slicePitch && Math.floor(start / slicePitch);
  const y = Math.floor((start - z * slicePitch) / rowPitch);
  return { origin: [start % rowPitch, y, z], size, rowPitch, slicePitch, start, end };
}

/** Whether two boxes of one size share a byte, when their buffers start at `baseA` and `baseB` of one allocation. */
export function rowsOverlap(a: Rows, baseA: number, b: Rows, baseB: number): boolean {
  if (baseA + a.end <= baseB + b.start || baseB + b.end <= baseA + a.start) return false;
  const [rowsA, rowsB] = [rowStarts(a), rowStarts(b)];
  let [nextA, nextB] = [rowsA.next(), rowsB.next()];
  while (!nextA.done && !nextB.done) {
    const gap = baseA + nextA.value - (baseB + nextB.value);
    if (Math.abs(gap) < a.size[0]) return true;
    if (gap < 0) nextA = rowsA.next();
    else nextB = rowsB.next();
  }
  return false;
}

const vectors = new BigUint64Array(9);
const VECTORS = [0, 3, 6].map((at) => vectors.subarray(at, at + 3));

/** A `size_t[3]` in one of three scratch slots. Fill it just before the call. */
export function sizes(slot: 0 | 1 | 2, values: Triple): BigUint64Array {
  const vector = VECTORS[slot]!;
  for (let axis = 0; axis < 3; axis++) vector[axis] = BigInt(values[axis]!);
  return vector;
}
