// Before version 7, PoCL tells a command that each of its dependencies has ended, even if it has failed and been freed.
// Some of those dependencies are the driver's own, and its thread does the telling after the end can be seen.
import { afterUngatedWork } from './fence.js';
import { keepPolling, pause, type Pollable } from './poller.js';
import type { QueueState } from './queue-state.js';

/** How long a thread of the driver may take from ending a command to telling those behind it. */
const GRACE_MS = 200;
/** The same at the end of the context, which must sleep through it: a few turns of the scheduler. */
const LAST_GRACE_MS = 10;

/** Releases that may run a while after `since`. */
interface Batch {
  readonly releases: readonly (() => void)[];
  /** When the work that was running had ended; Infinity until then. */
  since: number;
}

/** Puts off the last release of failed commands' events in one context, until well after the work that is running. */
export class FailedEvents implements Pollable {
  private readonly queues: ReadonlySet<QueueState>;
  /** One batch waits at a time, so that many failures share a few markers. The next gathers meanwhile. */
  private batch: Batch | undefined = undefined;
  private next: (() => void)[] = [];

  constructor(queues: ReadonlySet<QueueState>) {
    this.queues = queues;
  }

  keep(release: () => void): void {
    this.next.push(release);
    // A program may never yield to the poller.
    this.reap();
    keepPolling(this);
  }

  reap(): boolean {
    if (this.batch && performance.now() > this.batch.since + GRACE_MS) this.releaseBatch();
    if (!this.batch && this.next.length > 0) {
      const batch = (this.batch = { releases: this.next, since: Infinity });
      this.next = [];
      afterUngatedWork([...this.queues], () => (batch.since = performance.now()));
    }
    return this.batch !== undefined;
  }

  /** Call it when the context's last queue has gone. */
  releaseAll(): void {
    if (this.batch) pause(LAST_GRACE_MS);
    this.releaseBatch();
    for (const release of this.next.splice(0)) release();
  }

  private releaseBatch(): void {
    for (const release of this.batch?.releases ?? []) release();
    this.batch = undefined;
  }
}
