import { fromHalfBits, toHalfBits } from './half.js';
import type { HostArrayConstructor, ScalarName } from './types.js';

/** Stores one value little-endian, or returns false if it does not fit. */
export type Writer = (view: DataView, byteOffset: number, value: unknown) => boolean;

/** How one scalar type is stored. */
export interface Scalar {
  readonly Array: HostArrayConstructor;
  readonly takes: string;
  readonly write: Writer;
  readonly read: (view: DataView, byteOffset: number) => number | bigint;
}

/** The value as a number; NaN, which fits no integer type, if it is not numeric. */
function numeric(value: unknown): number {
  if (typeof value === 'number') return value;
  return typeof value === 'bigint' ? Number(value) : NaN;
}

function isNumeric(value: unknown): value is number | bigint {
  return typeof value === 'number' || typeof value === 'bigint';
}

/** Stores a number as 64 bits in two halves, so that no bigint is allocated. */
function writeSafeInteger(view: DataView, at: number, value: number): boolean {
  if (!Number.isSafeInteger(value)) return false;
  view.setUint32(at, value >>> 0, true);
  view.setInt32(at + 4, Math.floor(value / 2 ** 32), true);
  return true;
}

/** The writers are on the launch path: as separate functions, each is optimised for its one store. */
export const SCALARS: Readonly<Record<ScalarName, Scalar>> = {
  char: {
    Array: Int8Array,
    takes: 'an integer from -128 to 127',
    read: (view, at) => view.getInt8(at),
    write(view, at, value) {
      const n = numeric(value);
      if ((n << 24) >> 24 !== n) return false;
      view.setInt8(at, n);
      return true;
    },
  },
  uchar: {
    Array: Uint8Array,
    takes: 'an integer from 0 to 255',
    read: (view, at) => view.getUint8(at),
    write(view, at, value) {
      const n = numeric(value);
      if ((n & 0xff) !== n) return false;
      view.setUint8(at, n);
      return true;
    },
  },
  short: {
    Array: Int16Array,
    takes: 'an integer from -32768 to 32767',
    read: (view, at) => view.getInt16(at, true),
    write(view, at, value) {
      const n = numeric(value);
      if ((n << 16) >> 16 !== n) return false;
      view.setInt16(at, n, true);
      return true;
    },
  },
  ushort: {
    Array: Uint16Array,
    takes: 'an integer from 0 to 65535',
    read: (view, at) => view.getUint16(at, true),
    write(view, at, value) {
      const n = numeric(value);
      if ((n & 0xffff) !== n) return false;
      view.setUint16(at, n, true);
      return true;
    },
  },
  int: {
    Array: Int32Array,
    takes: 'an integer from -2147483648 to 2147483647',
    read: (view, at) => view.getInt32(at, true),
    write(view, at, value) {
      const n = numeric(value);
      if ((n | 0) !== n) return false;
      view.setInt32(at, n, true);
      return true;
    },
  },
  uint: {
    Array: Uint32Array,
    takes: 'an integer from 0 to 4294967295',
    read: (view, at) => view.getUint32(at, true),
    write(view, at, value) {
      const n = numeric(value);
      if (n >>> 0 !== n) return false;
      view.setUint32(at, n, true);
      return true;
    },
  },
  long: {
    Array: BigInt64Array,
    takes: 'an integer from -2^63 to 2^63 - 1 (a bigint if beyond 2^53 - 1)',
    read: (view, at) => view.getBigInt64(at, true),
    write(view, at, value) {
      if (typeof value === 'number') return writeSafeInteger(view, at, value);
      if (typeof value !== 'bigint' || BigInt.asIntN(64, value) !== value) return false;
      view.setBigInt64(at, value, true);
      return true;
    },
  },
  ulong: {
    Array: BigUint64Array,
    takes: 'an integer from 0 to 2^64 - 1 (a bigint if beyond 2^53 - 1)',
    read: (view, at) => view.getBigUint64(at, true),
    write(view, at, value) {
      if (typeof value === 'number') return value >= 0 && writeSafeInteger(view, at, value);
      if (typeof value !== 'bigint' || BigInt.asUintN(64, value) !== value) return false;
      view.setBigUint64(at, value, true);
      return true;
    },
  },
  half: {
    Array: Uint16Array,
    takes: 'a number',
    read: (view, at) => fromHalfBits(view.getUint16(at, true)),
    write(view, at, value) {
      if (!isNumeric(value)) return false;
      view.setUint16(at, toHalfBits(Number(value)), true);
      return true;
    },
  },
  float: {
    Array: Float32Array,
    takes: 'a number',
    read: (view, at) => view.getFloat32(at, true),
    write(view, at, value) {
      if (!isNumeric(value)) return false;
      view.setFloat32(at, numeric(value), true);
      return true;
    },
  },
  double: {
    Array: Float64Array,
    takes: 'a number',
    read: (view, at) => view.getFloat64(at, true),
    write(view, at, value) {
      if (!isNumeric(value)) return false;
      view.setFloat64(at, Number(value), true);
      return true;
    },
  },
};
