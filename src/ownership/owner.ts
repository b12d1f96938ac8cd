import { nodeUtil } from '../errors/describe.js';
import { UseAfterDispose } from '../errors/misuse.js';
import { wrongKind } from '../errors/options.js';
import { Lease } from './lease.js';
import { Counts, type Resource } from './resource.js';

/**
 * Whose a new wrapper is. Left out, it is the caller's and takes over one reference. With another owner, it is
 * borrowed from that one. `'library'` takes over a reference but is never reported as a leak; `'uncounted'` is for
 * objects that live as long as the process.
 */
export type Tenure = Owner | 'library' | 'uncounted' | undefined;

type OwnerClass = new (resource: never, tenure?: Tenure) => Owner;

const classesByKind = new Map<string, OwnerClass>();

/** Lets `wrap` make owners of these kinds, so that classes which refer to each other need no import cycle. */
export function registerOwners(classes: Record<string, OwnerClass>): void {
  for (const [kind, Class] of Object.entries(classes)) classesByKind.set(kind, Class);
}

/** A wrapper of the registered class for `resource`. */
// oxlint-disable-next-line no-unnecessary-type-parameters
export function wrap<T extends Owner>(resource: Resource, tenure: Tenure): T {
  return new (classesByKind.get(resource.kind)!)(resource as never, tenure) as T;
}

function useAfterDispose(resource: Resource, borrowed: boolean): UseAfterDispose {
  const cause = borrowed
    ? 'was borrowed from an owner that has been disposed. Call retain() on it to keep it longer'
    : 'was disposed or moved. Use it inside its `using` scope, or take it out with move() or retain()';
  return new UseAfterDispose(`This ${resource.toString()} ${cause}.`);
}

/** The base of every class that wraps an OpenCL object: one reference, given up on disposal. */
export abstract class Owner<R extends Resource = Resource> implements Disposable {
  /** The name of the class, such as `'DeviceBuffer'`. */
  readonly kind: string;
  /** @internal The resource, whether or not it may still be used. */
  readonly held: R;
  /** @internal */
  readonly lease: Lease;
  /** Also keeps a lender from being garbage-collected under its view. */
  private readonly tenure: Tenure;

  /** @internal */
  constructor(resource: R, tenure?: Tenure) {
    if (!(resource?.counts instanceof Counts))
      throw new TypeError(`${new.target.name} is not made with \`new\`. Use a static method, such as create().`);
    this.kind = resource.kind;
    this.held = resource;
    this.tenure = tenure;
    this.lease = typeof tenure === 'object' ? tenure.lease : new Lease(resource, tenure ? undefined : this);
  }

  /**
   * @internal The resource, for use now. V8 cannot specialise a getter that every class shares, so those on the launch
   * path make the same test in an accessor of their own, and come here only to throw.
   */
  get resource(): R {
    const { held } = this;
    if (this.lease.live && held.counts.alive) return held;
    throw useAfterDispose(held, this.borrowed);
  }

  /** Whether this was disposed or moved; for a borrowed view, whether its lender was. */
  get disposed(): boolean {
    return !(this.lease.live && this.held.alive);
  }

  /** The driver's own count of references, for debugging. Drivers may count children and queued commands too. */
  get referenceCount(): number {
    return this.resource.referenceCount;
  }

  /** The raw pointer, borrowed, for `cl4ts/raw` and C libraries. Commands enqueued through it are not tracked. */
  get handle(): bigint {
    return this.resource.expose();
  }

  /** A name for errors, leak reports, traces and `util.inspect`. All owners of one object share it. */
  get label(): string | undefined {
    return this.held.label;
  }

  set label(label: string | undefined) {
    if (label !== undefined && typeof label !== 'string') throw wrongKind('label', 'a string', label);
    this.resource.label = label;
  }

  /** Gives up this owner's reference. Never throws or waits; does nothing a second time, or on a borrowed view. */
  dispose(): void {
    const { tenure } = this;
    if (tenure === undefined || tenure === 'library') this.lease.end();
  }

  /** The same as `dispose`, for `using`. */
  [Symbol.dispose](): void {
    this.dispose();
  }

  /** A new, independent owner of the same object. You own it. */
  retain(): this {
    return this.retainAs(undefined);
  }

  /** A new owner that takes over this one's reference, for returning from a `using` scope. You own it. */
  move(): this {
    const { resource } = this;
    if (this.borrowed)
      throw new TypeError(`A borrowed ${resource.toString()} cannot be moved. Call retain() to own it.`);
    if (this.tenure === 'uncounted') return this;
    const moved = this.rewrap(undefined);
    this.lease.handOver();
    return moved;
  }

  /** A borrowed view, for a property of your own class. It is usable while this owner is. */
  borrow(): this {
    return this.borrowFor(this);
  }

  /** Whether `other` wraps the same underlying object. */
  equals(other: unknown): boolean {
    const { resource } = this;
    return other instanceof Owner && other.resource === resource;
  }

  /** The class and label, such as `DeviceBuffer "positions"`. */
  toString(): string {
    return this.held.toString();
  }

  /** What `util.inspect` shows, as plain data. */
  toJSON(): object {
    const { kind, label, disposed } = this;
    return { kind, label, ...(disposed ? { disposed } : this.summary()) };
  }

  /** @internal */
  [Symbol.for('nodejs.util.inspect.custom')](_depth: number, options: object): string {
    if (this.disposed) return `${this.toString()} <disposed>`;
    return `${this.toString()}${this.borrowed ? ' <borrowed>' : ''} ${nodeUtil().inspect(this.summary(), options)}`;
  }

  /** @internal */
  retainAs(tenure: 'library' | undefined): this {
    const { resource } = this;
    if (resource.permanent) return this.rewrap('uncounted');
    resource.retain();
    return this.rewrap(tenure);
  }

  /** @internal */
  assertUsable(): R {
    return this.resource;
  }

  /** @internal A view of this object that is usable while `lender` is. */
  borrowFor(lender: Owner): this {
    this.assertUsable();
    return this.rewrap(lender);
  }

  /** @internal Another wrapper like this one. A class with fields of its own must copy them. */
  protected rewrap(tenure: Tenure): this {
    return new (this.constructor as OwnerClass)(this.held as never, tenure) as this;
  }

  /** @internal The facts that `util.inspect` shows. */
  protected abstract summary(): object;

  private get borrowed(): boolean {
    return typeof this.tenure === 'object';
  }
}

/** The resource of `value`, which must be a usable owner of this kind. */
export function resourceOf<R extends Resource>(value: Owner<R>, kind: string, name: string): R {
  if (value instanceof Owner && value.held.isA(kind)) return value.resource;
  throw wrongKind(name, `a ${kind}`, value);
}
