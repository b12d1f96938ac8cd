import { driverError, status } from '../errors/check.js';
import { CLError } from '../errors/cl-error.js';
import { describeBytes } from '../errors/describe.js';
import { InvalidBufferSize, OutOfHostMemory } from '../errors/generated/codes.js';
import type { ContextState } from '../execution/context-state.js';
import { Operand } from '../execution/operand.js';
import { leasesSince } from '../ownership/lease.js';
import { CL } from '../raw/generated/constants.js';
import { libc } from '../raw/libc.js';

const MOST_LISTED = 5;
const SHORTAGES: readonly number[] = [CL.MEM_OBJECT_ALLOCATION_FAILURE, CL.OUT_OF_RESOURCES, CL.OUT_OF_HOST_MEMORY];

/** How much the context holds, and which of the caller's objects hold the most. */
function holdings(context: ContextState): string {
  const owned = [...new Set(leasesSince(0).map(({ resource }) => resource))]
    .filter((resource) => resource.counts.scope === context && resource.footprint > 0)
    .filter(({ parent }) => !(parent instanceof Operand && parent.counts.leases > 0))
    .sort((a, b) => b.footprint - a.footprint);
  const parts = owned.slice(0, MOST_LISTED).map((one) => `${one.toString()} (${describeBytes(one.footprint)})`);
  const total = (some: typeof owned): number => some.reduce((sum, { footprint }) => sum + footprint, 0);
  const others = owned.slice(MOST_LISTED);
  if (others.length > 0) parts.push(`${others.length} smaller objects (${describeBytes(total(others))})`);
  const unowned = context.allocatedBytes - total(owned);
  if (unowned > 0) parts.push(`pools, caches and queued work (${describeBytes(unowned)})`);
  return `The context holds ${describeBytes(context.allocatedBytes)}${parts.length > 0 ? `: ${parts.join(', ')}` : ''}.`;
}

/** The error for an allocation that the driver refused with `code`. */
export function allocationError(context: ContextState, bytes: number, code: number, call: string): CLError {
  if (!SHORTAGES.includes(code)) return driverError(code, call, context);
  const busy = [...context.queues].some((queue) => queue.busy);
  const fix = `Dispose what you no longer need${busy ? ', and finish the queues, whose commands hold what they use' : ''}.`;
  const detail = `There is no room for ${describeBytes(bytes)} more. ${holdings(context)} ${fix}`;
  return CLError.fromCode(code, call, detail);
}

/** Holds memory that nothing uses. */
export interface Hoard {
  trim(bytes: number): void;
}

/** The pools that the caller owns. Their idle memory is given back before an allocation is refused. */
export const hoards = new Map<Hoard, ContextState>();

/** The `cl_mem` that a call returned for `bytes`, after checking the code that it left in `status`. */
export function allocated(context: ContextState, handle: bigint | null, bytes: number, call: string): bigint {
  if (status[0] === 0 && handle) return handle;
  throw allocationError(context, bytes, status[0] || CL.OUT_OF_HOST_MEMORY, call);
}

/** Frees what finished work and pools were holding, then throws unless one allocation of `bytes` can fit. */
export function makeRoom(context: ContextState, bytes: number, call: string): void {
  context.tidy();
  const { maxAllocation, capacity, memoryBytes } = context.memoryLimits;
  if (bytes > maxAllocation) {
    const limit = `${describeBytes(bytes)} is more than the device can allocate in one piece, ${describeBytes(maxAllocation)}.`;
    throw new InvalidBufferSize(`${limit} Split the data. ${holdings(context)}`, call);
  }
  if (context.allocatedBytes + bytes > capacity) context.reap();
  if (context.allocatedBytes + bytes > Math.min(capacity, memoryBytes))
    for (const [pool, owner] of hoards) if (owner === context) pool.trim(0);
  if (context.allocatedBytes + bytes > capacity)
    throw allocationError(context, bytes, CL.MEM_OBJECT_ALLOCATION_FAILURE, call);
}

/** Native memory, which the caller must `free`. Zeroed memory costs nothing until it is touched. */
export function allocateHost(bytes: number, zeroed: boolean): bigint {
  const address = zeroed ? libc.calloc(1, bytes) : libc.malloc(bytes);
  if (!address) throw new OutOfHostMemory(`The host has no room for ${describeBytes(bytes)} more.`, 'malloc');
  return address;
}

const smallZeros = new Uint8Array(256 * 1024);

/** Lends `use` at least `bytes` zero bytes, which it must not change. */
export function withZeros<T>(bytes: number, use: (zeros: bigint | Uint8Array) => T): T {
  if (bytes <= smallZeros.length) return use(smallZeros);
  const zeros = allocateHost(bytes, true);
  try {
    return use(zeros);
  } finally {
    libc.free(zeros);
  }
}
