// Before version 7, PoCL tells a command that each of its dependencies has ended, even if it has failed and been freed.
// Some of those dependencies are the driver's own, and its thread does the telling after the end can be seen.
import { keepPolling, pause, type Pollable } from './poller.js';

/** How long a thread of the driver may take from ending a command to telling those behind it. */
const GRACE_MS = 200;
/** The same at the end of the context, which must sleep through it: a few turns of the scheduler. */
const LAST_GRACE_MS = 10;

/** Shared by the commands that failed together. */
export interface Failure {
  /** When the work that was queued at the time had ended; Infinity until then. */
  quietSince: number;
}

/** Puts off the last release of failed commands' events, until well after the work that was ahead of them. */
export class FailedEvents implements Pollable {
  private readonly kept = new Set<{ failure: Failure; release: () => void }>();

  keep(failure: Failure, release: () => void): void {
    this.kept.add({ failure, release });
    // A program may never yield to the poller.
    if (this.reap()) keepPolling(this);
  }

  reap(): boolean {
    const old = performance.now() - GRACE_MS;
    for (const entry of this.kept) {
      if (entry.failure.quietSince > old) break;
      this.kept.delete(entry);
      entry.release();
    }
    return this.kept.size > 0;
  }

  /** Call it when the context has no work left. */
  releaseAll(): void {
    for (const { failure, release } of this.kept) {
      const remaining = failure.quietSince + LAST_GRACE_MS - performance.now();
      if (remaining > 0) pause(remaining);
      release();
    }
    this.kept.clear();
  }
}
