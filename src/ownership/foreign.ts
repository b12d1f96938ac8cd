import { check } from '../errors/check.js';
import { InvalidValue } from '../errors/generated/codes.js';
import { wrongKind } from '../errors/options.js';
import { type Counter, findResource, type Resource } from './resource.js';

/** How a foreign handle becomes an owner's: by a new reference, or by taking over the caller's. */
export type Claim = 'retain' | 'adopt';

/** What is needed to wrap a foreign handle of one kind. */
export interface Foreign<R extends Resource> {
  readonly kind: string;
  readonly counter: Counter;
  /** Throws if the object will not do, whether or not the library already knows it. */
  vet?(handle: bigint, known: R | undefined): void;
  /** Asks the driver all that the state needs, and returns a step that makes it and cannot fail. */
  study(handle: bigint): () => R;
}

/** The resource that the library has for a foreign handle, if any. Throws for what cannot be a handle of this kind. */
// oxlint-disable-next-line no-unnecessary-type-parameters
export function knownResource<R extends Resource>(handle: bigint, kind: string, call: string): R | undefined {
  if (typeof handle !== 'bigint') throw wrongKind('handle', 'a bigint', handle);
  // No system maps its first page, so these are nulls, indices and other slips.
  if (handle < 4096n || handle >= 2n ** 64n) throw new InvalidValue(`${handle} is not the handle of a ${kind}.`, call);
  const known = findResource(handle) as R | undefined;
  if (known && !known.isA(kind))
    throw new InvalidValue(`The handle is that of ${known.toString()}, not a ${kind}.`, call);
  return known;
}

/** The resource for a foreign handle, with one reference for a new owner. If this throws, nothing has changed hands. */
export function claimHandle<R extends Resource>(handle: bigint, claim: Claim, foreign: Foreign<R>): R {
  const { kind, counter } = foreign;
  const call = `clRetain${counter.noun}`;
  const known = knownResource<R>(handle, kind, call);
  foreign.vet?.(handle, known);
  if (known) return claim === 'retain' ? known.retain() : known.adoptReference();
  const make = foreign.study(handle);
  if (claim === 'retain') check(counter.retain(handle), call);
  return make().register();
}
