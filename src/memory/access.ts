import { InvalidOperation, InvalidValue } from '../errors/generated/codes.js';
import { oneOf } from '../errors/options.js';
import type { Resource } from '../ownership/resource.js';
import { CL } from '../raw/generated/constants.js';
import type { Direction } from './transfer.js';

/** What kernels may do with memory. */
export type Access = 'read_write' | 'read_only' | 'write_only';

/** Who may read and write a buffer or image. These are promises to the driver, which may use them to be faster. */
export interface AccessOptions {
  /** What kernels may do; by default `'read_write'`. */
  readonly access?: Access;
  /** What reads, writes and maps from the host may do; by default `'read_write'`. */
  readonly hostAccess?: Access | 'no_access';
}

const KERNEL_FLAGS = { read_write: CL.MEM_READ_WRITE, read_only: CL.MEM_READ_ONLY, write_only: CL.MEM_WRITE_ONLY };
const HOST_FLAGS = {
  read_write: 0,
  read_only: CL.MEM_HOST_READ_ONLY,
  write_only: CL.MEM_HOST_WRITE_ONLY,
  no_access: CL.MEM_HOST_NO_ACCESS,
};

/** The bits of `cl_mem_flags` that `access` sets. */
export const KERNEL_ACCESS: number = CL.MEM_READ_WRITE | CL.MEM_READ_ONLY | CL.MEM_WRITE_ONLY;
const HOST_ACCESS = CL.MEM_HOST_READ_ONLY | CL.MEM_HOST_WRITE_ONLY | CL.MEM_HOST_NO_ACCESS;
/** The bits of `cl_mem_flags` that `accessFlags` can set. */
export const ACCESS_BITS: number = KERNEL_ACCESS | HOST_ACCESS;

type Flagged = Resource & { readonly flags: number };

/** The `cl_mem_flags` for these options. */
export function accessFlags({ access, hostAccess }: AccessOptions): number {
  return (
    (access === undefined ? CL.MEM_READ_WRITE : oneOf(KERNEL_FLAGS, access, 'access')) |
    (hostAccess === undefined ? 0 : oneOf(HOST_FLAGS, hostAccess, 'hostAccess'))
  );
}

/** The `cl_mem_flags` of a view of `whole`, which inherits what the options leave out, and may not allow more. */
export function viewFlags(whole: Flagged, options: AccessOptions, call: string): number {
  const asked = accessFlags(options);
  const inherit = (name: keyof AccessOptions, bits: number, all: number): number => {
    const [ours, theirs] = [asked & bits, whole.flags & bits || all];
    if (options[name] === undefined) return theirs;
    if (theirs === all || ours === theirs || ours === CL.MEM_HOST_NO_ACCESS) return ours;
    throw new InvalidValue(`${name} is '${options[name]}', which ${whole.toString()} does not allow.`, call);
  };
  return inherit('access', KERNEL_ACCESS, CL.MEM_READ_WRITE) | inherit('hostAccess', HOST_ACCESS, 0);
}

/** Whether the flags that `memory` was made with let the host move data this way. */
export function hostMay(memory: Flagged, direction: Direction): boolean {
  const forbidding = CL.MEM_HOST_NO_ACCESS | (direction === 'upload' ? CL.MEM_HOST_READ_ONLY : CL.MEM_HOST_WRITE_ONLY);
  return (memory.flags & forbidding) === 0;
}

/** Throws unless `hostMay`. */
export function requireHostAccess(memory: Flagged, direction: Direction, call: string): void {
  if (hostMay(memory, direction)) return;
  const verb = direction === 'upload' ? 'write' : 'read';
  throw new InvalidOperation(`The hostAccess of ${memory.toString()} does not let the host ${verb} it.`, call);
}
