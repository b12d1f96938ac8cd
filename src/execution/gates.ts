// A gate is a user event that is not set. The library knows exactly which commands stand behind one, because waiting for
// them hangs, and because drivers disagree on what becomes of them when the gate fails.
import { check, warnOfFailedCleanup } from '../errors/check.js';
import type { CLError } from '../errors/cl-error.js';
import { ExecStatusErrorForEventsInWaitList, InvalidOperation } from '../errors/generated/codes.js';
import { cl } from '../raw/commands.js';
import { CL } from '../raw/generated/constants.js';
import type { ContextState } from './context-state.js';
import { EventState } from './event-state.js';
import { hurry } from './poller.js';
import { bySequence } from './watchlist.js';

const CALL = 'clSetUserEventStatus';
const FAILED = CL.EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;

/** Fails everything behind `gate`. The walks here are loops, as a chain may be longer than the stack is deep. */
function doomDependents(gate: EventState, error: CLError): void {
  const doomed = new Set(gate.dependents);
  for (const event of doomed) {
    if (event.error) doomed.delete(event);
    else for (const dependent of event.dependents ?? []) doomed.add(dependent);
  }
  const { context } = gate;
  // In queue order, so that a read which reports the failure does so after the commands that it would have read.
  for (const event of [...doomed].sort(bySequence)) {
    context.caution++;
    event.whenConcluded(() => context.caution--);
    event.fail(error);
    if (event.latch?.mayFail) event.latch.set(false);
  }
}

function unblockDependents(gate: EventState): void {
  const freed = [gate];
  for (const event of freed) {
    for (const dependent of event.dependents ?? []) if (--dependent.blockers === 0) freed.push(dependent);
    event.latch?.arm();
    event.dependents = event.soleCause = event.latch = event.echo = undefined;
    event.queue?.unblock(event);
    gate.context.blockedCommands.delete(event);
  }
  for (const event of freed.sort(bySequence)) event.queue?.resume(event);
  gate.context.releaseDeferred();
}

/** The state of a user event. */
export class GateState extends EventState {
  /** Whether the event fails when its last owner goes. One that is only borrowed from foreign code is not ours to fail. */
  failsWhenAbandoned: boolean;

  constructor(handle: bigint, context: ContextState, failsWhenAbandoned: boolean) {
    super('UserEvent', handle, context, undefined, 'order');
    this.failsWhenAbandoned = failsWhenAbandoned;
    this.blockers = 1;
    context.gates.add(this);
    context.caution++;
  }

  override isA(kind: string): boolean {
    return kind === 'UserEvent' || kind === 'DeviceEvent';
  }

  /** Completes the event, or fails it and all that waits for it. */
  set(succeeded: boolean): void {
    this.refresh();
    if (this.concluded) throw new InvalidOperation(`${this.toString()} has already been set.`, CALL);
    check(cl.clSetUserEventStatus(this.handle, succeeded ? CL.COMPLETE : FAILED), CALL, this);
    this.conclude(succeeded ? CL.SUCCESS : FAILED);
    this.context.tidy();
  }

  /** Fails the event if it is not set. Never throws. */
  failIfUnset(): void {
    // What waits behind the gate has no other way to end, so a driver that refuses is asked again.
    for (let attempt = 0; attempt < 3 && !this.concluded; attempt++) {
      try {
        this.set(false);
      } catch (error) {
        if (!this.concluded) warnOfFailedCleanup(error);
      }
    }
  }

  override abandon(): void {
    if (this.failsWhenAbandoned) this.failIfUnset();
  }

  // Foreign code may set the event, which only polling will show.
  override expose(): bigint {
    if (!this.concluded) this.watch();
    return super.expose();
  }

  override hasEnded(): boolean {
    return this.exposed && this.pollStatus() <= CL.COMPLETE;
  }

  // Some drivers' wait reports success for a user event that failed.
  override confirm(): void {
    if (!this.concluded) this.conclude(this.pollStatus() < CL.COMPLETE ? FAILED : CL.SUCCESS);
  }

  protected override linger(): void {
    this.abandon();
  }

  protected override conclude(code: number): void {
    this.pin();
    this.concluded = true;
    this.blockers = 0;
    this.context.gates.delete(this);
    this.context.caution--;
    if (code !== CL.SUCCESS) {
      const detail = `${this.toString()} failed, or was disposed unset, and the commands that waited for it failed too.`;
      const error = new ExecStatusErrorForEventsInWaitList(detail, 'clWaitForEvents');
      this.fail(error);
      doomDependents(this, error);
    }
    if (this.dependents) unblockDependents(this);
    hurry();
    super.conclude(code);
    this.unpin();
  }
}
