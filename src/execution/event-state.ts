import { driverError } from '../errors/check.js';
import type { CLError } from '../errors/cl-error.js';
import { InvalidOperation } from '../errors/generated/codes.js';
import { type Counter, Resource } from '../ownership/resource.js';
import { eventQueries } from '../queries/index.js';
import { ask } from '../queries/query.js';
import { cl } from '../raw/commands.js';
import { CL } from '../raw/generated/constants.js';
import { waitOnHighStack } from '../raw/high-stack.js';
import type { Role } from './command.js';
import type { ContextState } from './context-state.js';
import type { Latch } from './latch.js';
import type { QueueState } from './queue-state.js';

/** How the driver counts events. */
export const eventCounter: Counter = {
  noun: 'Event',
  retain: (handle) => cl.clRetainEvent(handle),
  release: (handle) => cl.clReleaseEvent(handle),
  count: (handle) => ask(handle, eventQueries.referenceCount),
};

/** Told how a command went: with its error, or with nothing. */
export type Listener = (error: CLError | undefined) => void;

const oneHandle = new BigUint64Array(1);
const oneStatus = new Int32Array(1);

/** The error for a blocking call that could only return after the caller has set a user event. */
export function wouldHang(call: string): InvalidOperation {
  return new InvalidOperation(
    'This call would wait for ever, behind a UserEvent that is not set. Call complete() on it first, or use the Async form.',
    call,
  );
}

/**
 * The state of one event. Its command *fails* when `error` is set, which the library may know before the driver does;
 * it has *concluded* when the driver is done with it and with any memory it uses.
 */
export class EventState extends Resource {
  readonly context: ContextState;
  /** Undefined for user events, and for commands that the library did not enqueue. */
  readonly queue: QueueState | undefined;
  /** The command's place among all of its context's. */
  readonly sequence: number;
  readonly role: Role;
  error: CLError | undefined = undefined;
  concluded = false;
  /** How many of the events that this one waits for are, or stand behind, an unset user event. */
  blockers = 0;
  /** The events that count this one among their `blockers`. */
  dependents: EventState[] | undefined = undefined;
  /** While it is blocked: the event whose failure alone can fail it, its latch and its echo, if it has them. */
  soleCause: EventState | undefined = undefined;
  latch: Latch | undefined = undefined;
  echo: EventState | undefined = undefined;
  private cleanups: Listener[] | undefined = undefined;
  private waiters: Set<Listener> | undefined = undefined;

  constructor(kind: string, handle: bigint, context: ContextState, queue: QueueState | undefined, role: Role) {
    super(kind, handle, eventCounter, queue ?? context);
    this.context = context;
    this.queue = queue;
    this.sequence = context.sequence;
    this.role = role;
  }

  /** Records that it cannot start before `blockers`, each of which is, or stands behind, a gate. */
  standBehind(blockers: readonly EventState[]): void {
    for (const blocker of blockers) (blocker.dependents ??= []).push(this);
    this.blockers = blockers.length;
    this.context.blockedCommands.add(this);
  }

  /** Calls `cleanup` once the event has concluded, and keeps the event alive until then. */
  whenConcluded(cleanup: Listener): void {
    if (this.concluded) return cleanup(this.error);
    this.watch().push(cleanup);
  }

  /** Calls `waiter` once, as soon as the outcome is known. */
  addWaiter(waiter: Listener): void {
    if (this.concluded || this.error) return waiter(this.error);
    this.watch();
    (this.waiters ??= new Set()).add(waiter);
  }

  removeWaiter(waiter: Listener): void {
    this.waiters?.delete(waiter);
  }

  /** Keeps the event alive, and polled, until it concludes. */
  watch(): Listener[] {
    if (this.cleanups) return this.cleanups;
    this.context.watch(this.pin());
    return (this.cleanups = []);
  }

  /** Whether the driver is done with the command, so that `confirm` will not wait. */
  hasEnded(): boolean {
    if (this.blockers > 0) return false;
    return (this.queue !== undefined && this.sequence <= this.queue.completed) || this.pollStatus() <= CL.COMPLETE;
  }

  /** Concludes an event that has ended. Its status can be wrong, and is no synchronisation point; a wait is both. */
  confirm(): void {
    if (!this.concluded) this.conclude(this.waitInDriver());
  }

  /** Concludes the event if it has ended, after all the work before it. */
  refresh(): void {
    if (this.concluded || !this.hasEnded()) return;
    this.context.reap();
    this.confirm();
  }

  /** Blocks until the outcome is known, and returns the error if there is one. */
  wait(): CLError | undefined {
    if (this.blockers > 0) this.context.reap();
    if (this.concluded || this.error) return this.error;
    if (this.blockers > 0) return wouldHang('clWaitForEvents');
    this.context.forceLatches(this.sequence);
    if (this.queue?.device.traits.waitsOnHighStack && this.pollStatus() > CL.COMPLETE) waitOnHighStack(this.handle);
    const code = this.waitInDriver();
    if (code === CL.SUCCESS) this.queue?.reached(this);
    // The wait itself failed, and the command may still be using its memory.
    else if (code !== CL.EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST) return driverError(code, 'clWaitForEvents', this);
    this.context.reap();
    if (!this.concluded) this.conclude(code);
    return this.error;
  }

  /** Records that the command failed, or is bound to. */
  fail(error: CLError): void {
    this.error = error;
    if (this.queue && this.role !== 'order') this.queue.failure ??= error;
    this.tellWaiters(error);
  }

  /** Notes that the caller has been given this event's error, which the queue then need not carry to a later read. */
  reported(error: CLError): CLError {
    const { queue, role } = this;
    if (role === 'finish') queue!.toldUntil = Math.max(queue!.toldUntil, this.sequence);
    if (queue?.failure === error && (role === 'download' || role === 'finish')) queue.failure = undefined;
    return error;
  }

  protected override destroy(): void {
    if (this.error === undefined || !this.queue?.device.traits.touchesFreedEvents) this.releaseNow();
    else this.context.failedEvents.keep(this.releaseNow.bind(this));
  }

  // The specification lets events be released behind a user event.
  protected override releaseNative(): void {
    this.releaseNow();
  }

  /** The execution status. If the driver will not say, the promises reject, and the rest waits for an answer. */
  protected pollStatus(): number {
    const code = cl.clGetEventInfo(this.handle, CL.EVENT_COMMAND_EXECUTION_STATUS, 4, oneStatus, 0n);
    if (code === CL.SUCCESS) return oneStatus[0]!;
    this.tellWaiters(driverError(code, 'clGetEventInfo', this));
    return CL.QUEUED;
  }

  /** `code` is what `clWaitForEvents` says of the event. */
  protected conclude(code: number): void {
    this.concluded = true;
    if (code === CL.SUCCESS) {
      this.queue?.reached(this);
      if (this.role === 'download') this.error ??= this.queue?.failureAhead(this);
    } else if (!this.error) {
      const error = driverError(code, 'clWaitForEvents', this);
      if (this.role !== 'order') this.queue?.failedAt(this, error);
      this.fail(error);
    }
    const { cleanups } = this;
    if (!cleanups) return;
    this.cleanups = undefined;
    for (const cleanup of cleanups) cleanup(this.error);
    this.tellWaiters(this.error);
    this.unpin();
  }

  private tellWaiters(error: CLError | undefined): void {
    const { waiters } = this;
    this.waiters = undefined;
    if (waiters) for (const waiter of waiters) waiter(error);
  }

  /** The bare `clWaitForEvents`, which concludes nothing. */
  waitInDriver(): number {
    oneHandle[0] = this.handle;
    return cl.clWaitForEvents(1, oneHandle);
  }
}
