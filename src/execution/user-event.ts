import { created, status } from '../errors/check.js';
import { registerOwners } from '../ownership/owner.js';
import { cl } from '../raw/commands.js';
import { contextOf } from './context-member.js';
import type { Context } from './context.js';
import { claimEvent, DeviceEvent } from './event.js';
import { GateState } from './gates.js';

/** An event that the host sets, to hold commands back. Disposing its last owner while it is unset fails it. */
export class UserEvent extends DeviceEvent {
  /** A new, unset event. You own it. */
  static create(ctx: Context): UserEvent {
    const context = contextOf(ctx);
    const handle = created(cl.clCreateUserEvent(context.handle, status), 'clCreateUserEvent', context);
    return new UserEvent(new GateState(handle, context, true));
  }

  /** Wraps a foreign user event, adding a reference. You own the result; disposing it does not fail the event. */
  static override fromHandle(ctx: Context, handle: bigint): UserEvent {
    return new UserEvent(claimEvent(ctx, handle, 'retain', 'UserEvent'));
  }

  /** Wraps a foreign user event, taking over your reference unless it throws. You own the result. */
  static override adopt(ctx: Context, handle: bigint): UserEvent {
    return new UserEvent(claimEvent(ctx, handle, 'adopt', 'UserEvent'));
  }

  /** Lets the commands that wait for it run. An event can be set once. */
  complete(): void {
    (this.resource as GateState).set(true);
  }

  /** Fails the commands that wait for it, and those queued behind them. An event can be set once. */
  fail(): void {
    (this.resource as GateState).set(false);
  }
}

registerOwners({ UserEvent });
