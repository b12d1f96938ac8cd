import { InvalidOperation } from '../errors/generated/codes.js';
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

/** The bits of `cl_mem_flags` that `accessFlags` can set. */
export const ACCESS_BITS: number = [...Object.values(KERNEL_FLAGS), ...Object.values(HOST_FLAGS)].reduce<number>(
  (a, b) => a | b,
  0,
);

/** The `cl_mem_flags` for these options. */
export function accessFlags({ access, hostAccess }: AccessOptions): number {
  return (
    (access === undefined ? CL.MEM_READ_WRITE : oneOf(KERNEL_FLAGS, access, 'access')) |
    (hostAccess === undefined ? 0 : oneOf(HOST_FLAGS, hostAccess, 'hostAccess'))
  );
}

/** Throws if the flags that `memory` was made with keep the host from moving data this way. */
export function requireHostAccess(memory: Resource & { flags: number }, direction: Direction, call: string): void {
  const forbidding = CL.MEM_HOST_NO_ACCESS | (direction === 'upload' ? CL.MEM_HOST_READ_ONLY : CL.MEM_HOST_WRITE_ONLY);
  if ((memory.flags & forbidding) === 0) return;
  const verb = direction === 'upload' ? 'write' : 'read';
  throw new InvalidOperation(`The hostAccess of ${memory.toString()} does not let the host ${verb} it.`, call);
}
