import { InvalidContext } from '../errors/generated/codes.js';
import { list } from '../errors/options.js';
import { type Claim, claimHandle, type Foreign } from '../ownership/foreign.js';
import { Owner, resourceOf, wrap } from '../ownership/owner.js';
import type { Resource } from '../ownership/resource.js';
import { ask, type Query } from '../queries/query.js';
import type { ContextState } from './context-state.js';
import type { Context } from './context.js';

/** The state of anything that belongs to a context. */
export interface Member extends Resource {
  readonly context: ContextState;
}

/** The base of the classes whose objects belong to a context. */
export abstract class ContextMember<R extends Member = Member> extends Owner<R> {
  /** The context it belongs to, borrowed. */
  get context(): Context {
    return wrap(this.resource.context, this);
  }
}

/** The state of `ctx`, which must be a usable `Context`. */
export function contextOf(ctx: Context): ContextState {
  return resourceOf(ctx, 'Context', 'The first argument');
}

/** The error for an object that was mixed with those of another context. */
export function otherContext(member: Resource, name: string, call: string): InvalidContext {
  return new InvalidContext(
    `${name} is ${member.toString()} of another context. Objects work only in the context they were made in.`,
    call,
  );
}

/** The state of `value`, which must be a usable owner of this kind, in this context. */
export function memberOf<R extends Member>(
  context: ContextState,
  value: Owner<R>,
  kind: string,
  name: string,
  call: string,
): R {
  const member = resourceOf(value, kind, name);
  if (member.context !== context) throw otherContext(member, name, call);
  return member;
}

/** `memberOf` each entry of the option `name`. */
export function membersOf<R extends Member>(
  context: ContextState,
  values: readonly Owner<R>[],
  kind: string,
  name: string,
  call: string,
): R[] {
  // A loop, as `map` would skip holes and `Array.from` costs as much as a launch.
  const members: R[] = [];
  for (const value of list(values, name)) {
    const fits = value instanceof Owner && value.held.isA(kind) && value.held.context === context;
    members.push(fits ? value.resource : memberOf(context, value, kind, `An entry of ${name}`, call));
  }
  return members;
}

/** `claimHandle` for an object of `context`, which the query `contextQuery` confirms. */
export function claimMember<R extends Member>(
  context: ContextState,
  handle: bigint,
  claim: Claim,
  contextQuery: Query<bigint | null>,
  foreign: Foreign<R>,
): R {
  return claimHandle(handle, claim, {
    ...foreign,
    vet(_, known) {
      if (known ? known.context !== context : ask(handle, contextQuery) !== context.handle) {
        throw new InvalidContext(`The handle is that of a ${foreign.kind} in another context.`, contextQuery.call);
      }
      foreign.vet?.(handle, known);
    },
  });
}
