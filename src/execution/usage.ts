import type { EventState } from './event-state.js';
import type { QueueState } from './queue-state.js';
import type { Span } from './span.js';
import type { StaleBytes } from './stale-bytes.js';

/** Bytes that commands must keep off for now. */
export interface Guard extends Span {
  /** Finishes the sentence that begins with the object's name, and names the fix. */
  readonly reason: string;
}

const NONE: readonly never[] = [];

/**
 * What commands have done, and may do, with one allocation. Every object that is a view of it shares this. Its lists
 * are replaced and never changed, so most allocations need none of their own.
 */
export class Usage {
  /** The queues that have used it. */
  queues: readonly QueueState[] = NONE;
  /** The latest of them, while a further command there needs no check. */
  clearFor: QueueState | undefined = undefined;
  guards: readonly Guard[] = NONE;
  /** Commands of the library's own, such as an unmap, that the caller has no event for. */
  pending: readonly EventState[] = NONE;
  /** Whether foreign code, or a kernel following a pointer, can reach it in commands that the library never sees. */
  escaped = false;
  /** While the context `tracksUse`: the sequence number of its latest command, or 0 once that is known to have ended. */
  lastUse = 0;
  /** Undefined until a write has failed. */
  stale: StaleBytes | undefined = undefined;

  guard(guard: Guard): void {
    this.guards = [...this.guards, guard];
    this.clearFor = undefined;
  }

  lift(guard: Guard): void {
    this.guards = this.guards.filter((other) => other !== guard);
  }

  /** Returns `queues`, and starts the list afresh. */
  takeQueues(): readonly QueueState[] {
    const { queues } = this;
    this.queues = NONE;
    this.clearFor = undefined;
    return queues;
  }

  /** Blocks until its commands have ended, but for those behind a gate. A failure is left for a read to report. */
  awaitLastUse(): void {
    for (const queue of this.queues) if (queue.alive && queue.completed < this.lastUse) queue.awaitUngated();
    if (this.queues.every(({ gated }) => !gated)) this.lastUse = 0;
  }

  /** Makes every later command wait for `event`, whatever its queue. */
  orderAfter(event: EventState): void {
    this.pending = [...this.pending, event];
    this.clearFor = undefined;
    event.whenConcluded(() => (this.pending = this.pending.filter((other) => other !== event)));
  }
}
