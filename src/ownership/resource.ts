import { driverError, warnOfFailedCleanup } from '../errors/check.js';
import { Unsupported } from '../errors/misuse.js';
import type { Queryable, Requirement } from '../queries/query.js';

/** How the driver counts the references to one type of object. */
export interface Counter {
  /** What follows `clRetain` and `clRelease` in the names of the calls. */
  readonly noun: string;
  retain(handle: bigint): number;
  release(handle: bigint): number;
  count(handle: bigint): number;
}

/** Something that must know whether the caller still owns anything that belongs to it. */
export interface Scope {
  enter(): void;
  leave(): void;
}

/** Resources whose handle may come back through `fromHandle` or `adopt`, so that each object has one state. */
const byHandle = new Map<bigint, Resource>();

/** The live resource with this handle, if the handle ever left the library. */
export function findResource(handle: bigint): Resource | undefined {
  return byHandle.get(handle);
}

/**
 * What is counted of one object. It is kept apart from `Resource` for speed: V8 reads and writes the fields of a class
 * with no subclasses several times as fast.
 */
export class Counts {
  readonly counter: Counter | undefined;
  scope: Scope | undefined;
  alive = true;
  /** Whether `findResource` finds it. */
  registered = false;
  /** How many owners the caller has. */
  leases = 0;
  references = 1;
  pins = 0;
  /** Whether the driver holds one reference more than `references`: the last, kept back until nothing is pinned. */
  keptLast = false;

  constructor(counter: Counter | undefined, parent: Counts | undefined) {
    this.counter = counter;
    this.scope = parent?.scope;
    if (parent) parent.pins++;
  }
}

/**
 * The state of one native object, shared by all its owners; all reference counting happens here.
 *
 * A *reference* is one of the driver's. A *pin* costs no call: children and queued work use pins to keep the last
 * reference from being released. A new resource holds one reference, which its creator must hand on or release.
 */
export abstract class Resource implements Queryable {
  /** The name of the public class. */
  readonly kind: string;
  readonly handle: bigint;
  readonly parent: Resource | undefined;
  readonly counts: Counts;
  label: string | undefined = undefined;
  answers: Map<object, unknown> | undefined = undefined;
  /** Whether code outside the library may hold the handle. */
  exposed = false;

  /** Without a `counter`, ours is the only count that the object has. */
  constructor(kind: string, handle: bigint, counter: Counter | undefined, parent: Resource | undefined) {
    this.kind = kind;
    this.handle = handle;
    this.parent = parent;
    this.counts = new Counts(counter, parent?.counts);
  }

  get alive(): boolean {
    return this.counts.alive;
  }

  /** The bytes of memory behind the object. */
  get footprint(): number {
    return 0;
  }

  /** Whether the object lives as long as the process, so that nothing about it is counted. */
  get permanent(): boolean {
    return false;
  }

  get referenceCount(): number {
    const { counter, references } = this.counts;
    return counter ? counter.count(this.handle) : references;
  }

  /** Whether an owner of this kind may wrap the object. */
  isA(kind: string): boolean {
    return kind === this.kind;
  }

  retain(): this {
    const { counter } = this.counts;
    const code = counter ? counter.retain(this.handle) : 0;
    if (code !== 0) throw driverError(code, `clRetain${counter!.noun}`, this);
    return this.adoptReference();
  }

  /** Takes over a reference that the driver has already counted. */
  adoptReference(): this {
    this.counts.references++;
    return this;
  }

  /** Never throws. */
  release(): void {
    const { counts } = this;
    if (--counts.references > 0 || counts.keptLast) this.releaseNative();
    else counts.keptLast = true;
    if (counts.references === 0 && counts.pins === 0) this.collect(counts);
  }

  pin(): this {
    this.counts.pins++;
    return this;
  }

  /** Never throws. */
  unpin(): void {
    const { counts } = this;
    if (--counts.pins === 0 && counts.references === 0) this.collect(counts);
  }

  /** Hands the handle to code outside the library. */
  expose(): bigint {
    this.exposed = true;
    return this.register().handle;
  }

  /** Lets `findResource` find this. */
  register(): this {
    this.counts.registered = true;
    byHandle.set(this.handle, this);
    return this;
  }

  /** Called when the caller's last owner has gone. */
  abandon(): void {}

  meets(need: Requirement): boolean {
    return this.parent!.meets(need);
  }

  require(need: Requirement, what: string): void {
    if (this.meets(need)) return;
    const version = need.version && `OpenCL ${(need.version / 100).toFixed(1)}`;
    const missing = [version, need.extension].filter(Boolean).join(' or ');
    throw new Unsupported(`${what} needs ${missing}, which the driver of ${this.toString()} lacks.`, what);
  }

  toString(): string {
    return this.label === undefined ? this.kind : `${this.kind} ${JSON.stringify(this.label)}`;
  }

  /** Called when nothing holds the object. To put off its end until queued work is done, pin it. */
  protected linger(): void {}

  /** Called once, at the end. It releases the last reference. */
  protected destroy(): void {
    this.releaseNative();
  }

  /** Runs a release, now or as soon as the specification allows one. */
  whenReleasable(release: () => void): void {
    if (this.parent) this.parent.whenReleasable(release);
    else release();
  }

  /** Gives back one of the driver's references, as soon as that is allowed. */
  protected releaseNative(): void {
    if (this.counts.counter) this.whenReleasable(() => this.releaseNow());
  }

  protected releaseNow(): void {
    const counter = this.counts.counter!;
    const code = counter.release(this.handle);
    if (code !== 0) warnOfFailedCleanup(driverError(code, `clRelease${counter.noun}`, this));
  }

  private collect(counts: Counts): void {
    // Pinned meanwhile, so that work which ends at once cannot collect this a second time.
    counts.pins++;
    this.linger();
    if (--counts.pins > 0) return;
    counts.alive = false;
    if (counts.registered && byHandle.get(this.handle) === this) byHandle.delete(this.handle);
    this.destroy();
    this.parent?.unpin();
  }
}

/** Runs the rest of a resource's set-up, and releases the resource if that throws. */
export function releasingOnError<T>(resource: Resource, finish: () => T): T {
  try {
    return finish();
  } catch (error) {
    resource.release();
    throw error;
  }
}
