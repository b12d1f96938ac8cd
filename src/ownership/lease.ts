import type { Counts, Resource } from './resource.js';

/** An owner that has not been disposed. */
export interface LiveResource {
  /** The name of its class. */
  readonly kind: string;
  /** Its label, if it has one. */
  readonly label: string | undefined;
  /** The memory behind it; 0 for anything but memory. */
  readonly byteLength: number;
  /** Where it was made. Recorded while a `LeakCheck` runs, and under `CL4TS_DEBUG=leaks`. */
  readonly stack?: string;
}

/** Who wants to hear of owners that were garbage-collected. While there is any, creation stacks are recorded. */
export const leakObservers = new Set<(lease: Lease) => void>();

/** The newest of the caller's live leases, which form a linked list. */
let newest: Lease | undefined;
let issued = 0;
let sweepScheduled = false;
/** While set, new leases belong to a cache and go here. */
let cacheLeases: Lease[] | undefined;

/** One owner's hold on a resource, which its borrowed views share. It does not keep the owner from being collected. */
export class Lease {
  live = true;
  readonly serial = ++issued;
  readonly resource: Resource;
  private readonly counts: Counts;
  older: Lease | undefined = undefined;
  private newer: Lease | undefined = undefined;
  private tracked = false;
  /** The owner, until the current job ends. Most are disposed by then, and so never cost a registration. */
  private youngOwner: object | undefined = undefined;
  private origin: { stack?: string } | undefined = undefined;

  /** Takes over one reference to `resource`. A lease with no `owner` is the library's own, and is never reported. */
  constructor(resource: Resource, owner: object | undefined) {
    this.resource = resource;
    this.counts = resource.counts;
    if (!owner) return;
    if (cacheLeases) cacheLeases.push(this);
    else this.track(owner);
  }

  /** Gives up the reference. */
  end(): void {
    if (!this.live) return;
    this.handOver();
    this.resource.release();
  }

  /** Ends the lease but leaves its reference to another. */
  handOver(): void {
    this.live = false;
    if (!this.tracked) return;
    this.untrack();
    if (--this.counts.leases === 0) this.resource.abandon();
    this.counts.scope?.leave();
  }

  report(): LiveResource {
    const { kind, label, footprint } = this.resource;
    const stack = this.origin?.stack?.replace(/^.*\n/, '');
    return { kind, label, byteLength: footprint, ...(stack === undefined ? {} : { stack }) };
  }

  private track(owner: object): void {
    this.tracked = true;
    this.youngOwner = owner;
    this.older = newest;
    if (newest) newest.newer = this;
    // oxlint-disable-next-line no-this-alias
    newest = this;
    this.counts.leases++;
    this.counts.scope?.enter();
    if (leakObservers.size > 0) this.origin = captureOrigin(owner);
    if (sweepScheduled) return;
    sweepScheduled = true;
    void Promise.resolve().then(Lease.sweep);
  }

  private untrack(): void {
    if (this.older) this.older.newer = this.newer;
    if (this.newer) this.newer.older = this.older;
    else newest = this.older;
    if (!this.youngOwner) collected.unregister(this);
    this.older = this.newer = this.youngOwner = undefined;
  }

  /** Hands the owners that outlived their first job to the garbage collector's watch. */
  private static readonly sweep = (): void => {
    sweepScheduled = false;
    for (let lease = newest; lease?.youngOwner; lease = lease.older) {
      collected.register(lease.youngOwner, lease, lease);
      lease.youngOwner = undefined;
      // An unformatted stack holds each frame's receiver, and through it perhaps the owner.
      lease.origin &&= { stack: lease.origin.stack };
    }
  };
}

function captureOrigin(owner: object): { stack?: string } {
  const origin = {};
  Error.captureStackTrace(origin, owner.constructor);
  return origin;
}

const warnedKinds = new Set<string>();

const collected = new FinalizationRegistry<Lease>((lease) => {
  if (!lease.live) return;
  const { resource } = lease;
  for (const observe of leakObservers) observe(lease);
  if (!warnedKinds.has(resource.kind)) {
    warnedKinds.add(resource.kind);
    const fate = resource.exposed ? 'Its handle was read, so it stays allocated' : 'It has been released';
    process.emitWarning(
      `${resource.toString()} was garbage-collected without being disposed. ${fate}. ` +
        'Declare it with `using`; CL4TS_DEBUG=leaks shows where it was made.',
      { type: 'Cl4tsWarning', code: 'CL4TS_LEAK', detail: lease.report().stack },
    );
  }
  if (!resource.exposed) lease.end();
});

/** The serial number of the latest lease. */
export function latestSerial(): number {
  return issued;
}

/** The caller's live leases with a serial number above `serial`, oldest first. */
export function leasesSince(serial: number): Lease[] {
  const leases: Lease[] = [];
  for (let lease = newest; lease && lease.serial > serial; lease = lease.older) leases.push(lease);
  return leases.reverse();
}

/** Runs `create`. The owners it makes are not the caller's: their leases go into `leases`, for a cache to end. */
export function leasingTo<T>(leases: Lease[], create: () => T): T {
  const outer = cacheLeases;
  cacheLeases = leases;
  try {
    return create();
  } finally {
    cacheLeases = outer;
  }
}
