import { CL } from './generated/constants.js';

/** A `cl_version`, taken apart. */
export interface Version {
  readonly major: number;
  readonly minor: number;
  readonly patch: number;
}

const { VERSION_MINOR_BITS: MINOR_BITS, VERSION_PATCH_BITS: PATCH_BITS } = CL;
const low = (value: number, bits: number): number => value & ((1 << bits) - 1);

/** C's `CL_MAKE_VERSION`. */
export function makeVersion(major: number, minor: number, patch = 0): number {
  return ((major << (MINOR_BITS + PATCH_BITS)) | (low(minor, MINOR_BITS) << PATCH_BITS) | low(patch, PATCH_BITS)) >>> 0;
}

/** C's `CL_VERSION_MAJOR`, `CL_VERSION_MINOR` and `CL_VERSION_PATCH`. */
export function unpackVersion(version: number): Version {
  return {
    major: version >>> (MINOR_BITS + PATCH_BITS),
    minor: low(version >>> PATCH_BITS, MINOR_BITS),
    patch: low(version, PATCH_BITS),
  };
}

/** The version in text such as 'OpenCL 3.0 PoCL 7.1' or 'OpenCL C 1.2', or `undefined` if the text is not of that form. */
export function parseVersion(text: string): Version | undefined {
  const match = /^\s*OpenCL (?:C )?(\d+)\.(\d+)/.exec(text);
  return match ? { major: Number(match[1]), minor: Number(match[2]), patch: 0 } : undefined;
}
