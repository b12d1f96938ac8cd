// What the driver is told of a command that stands behind a gate. Some drivers run a command although the one before it
// in the queue failed, so each must have the cause of its failure in its own wait list. Others crash if that list holds
// two events that fail, or if a failure reaches a marker, a barrier or an out-of-order queue.
import { checkCleanup, created, status } from '../errors/check.js';
import { cl } from '../raw/commands.js';
import { CL } from '../raw/generated/constants.js';
import type { ContextState } from './context-state.js';
import { EventState } from './event-state.js';
import type { QueueState } from './queue-state.js';

/** A user event of the library's own, which stands in one command's wait list for all that could fail the command. */
export class Latch extends EventState {
  /** The commands that only the latch makes it wait for. */
  private readonly awaited: readonly EventState[];
  /** Otherwise the command runs in its turn whatever happens, and only the library knows that it failed. */
  readonly mayFail: boolean;

  constructor(context: ContextState, awaited: readonly EventState[], mayFail: boolean) {
    const handle = created(cl.clCreateUserEvent(context.handle, status), 'clCreateUserEvent', context);
    super('UserEvent', handle, context, undefined, 'order');
    this.awaited = awaited;
    this.mayFail = mayFail;
    context.caution++;
  }

  /** Called when the command's gates are open. The latch follows when the awaited commands have ended. */
  arm(): void {
    if (this.concluded) return;
    this.context.armedLatches.add(this);
    let remaining = this.awaited.length + 1;
    const oneEnded = (error?: Error): void => {
      if (error && this.mayFail) this.set(false);
      else if (--remaining === 0) this.set(true);
    };
    for (const event of this.awaited) event.whenConcluded(oneEnded);
    oneEnded();
  }

  /** Blocks until an armed latch is set. */
  force(): void {
    const errors = this.awaited.filter((event) => event.wait());
    this.set(errors.length === 0);
  }

  /** Lets the command run, or fails it, and releases the latch. Never throws. */
  set(succeeded: boolean): void {
    if (this.concluded) return;
    this.concluded = true;
    this.context.armedLatches.delete(this);
    this.context.caution--;
    const set = (): number =>
      cl.clSetUserEventStatus(
        this.handle,
        succeeded || !this.mayFail ? CL.COMPLETE : CL.EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST,
      );
    // The command has no other way to end, so a driver that refuses is asked again.
    checkCleanup(set() && set(), 'clSetUserEventStatus');
    this.release();
  }
}

/** The events by which the driver is to hold back, and if need be fail, a command that has these `blockers`. */
export function holdersFor(queue: QueueState, all: readonly EventState[], isMarker: boolean): readonly EventState[] {
  // One that failed may yet stand behind a second gate. Some drivers never start a command that names it.
  const blockers = all.filter((event) => !event.error);
  if (blockers.length === 0) return [];
  // After a failure a driver forgets the order, so only the very latest command is sure to be waited for.
  const ordered = (event: EventState): boolean =>
    event.queue === queue && queue.inOrder && event.sequence === queue.submitted;
  // Naming the cause itself, and not the command before, keeps a failure from recursing down the whole queue.
  // That cause may have ended, while the command still stands behind one that has failed.
  const causes = new Set(
    blockers.map((event) => (ordered(event) && event.soleCause?.blockers ? event.soleCause : event)),
  );
  const [first] = causes;
  const mayFail = queue.inOrder && !isMarker;
  if (queue.device.traits.survivesSeveralFailures || (causes.size === 1 && !first!.queue && mayFail))
    return [...causes];
  const awaited = blockers.filter((event) => event.queue && !ordered(event));
  return [new Latch(queue.context, awaited, mayFail)];
}
