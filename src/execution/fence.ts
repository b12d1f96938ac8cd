import { warnOfFailedCleanup } from '../errors/check.js';
import { marker } from './command.js';
import type { EventState } from './event-state.js';
import type { QueueState } from './queue-state.js';
import { begin } from './submit.js';

const ATTEMPTS = 3;

type Done = (drained: boolean) => void;

function afterQueue(queue: QueueState, done: Done, attemptsLeft: number = ATTEMPTS): void {
  if (!queue.alive || !queue.busy) return done(true);
  if (attemptsLeft === 0) return done(false);
  try {
    const event = begin(marker(queue.route));
    // Failing behind a user event says nothing about the device, and costs no attempt.
    const cost = event.blockers > 0 ? 0 : 1;
    // A failed marker does not show that the work before it has ended.
    event.whenConcluded((error) => (error ? afterQueue(queue, done, attemptsLeft - cost) : done(true)));
    event.release();
  } catch (error) {
    if (attemptsLeft === 1) warnOfFailedCleanup(error);
    afterQueue(queue, done, attemptsLeft - 1);
  }
}

/** Starts each task, and calls `done` once all have called back, with whether all said true. */
function afterAll<T>(items: readonly T[], start: (item: T, done: Done) => void, done: Done): void {
  let remaining = items.length + 1;
  let allDrained = true;
  const oneDone = (drained: boolean): void => {
    allDrained &&= drained;
    if (--remaining === 0) done(allDrained);
  };
  for (const item of items) start(item, oneDone);
  oneDone(true);
}

/**
 * Calls `done` once everything now in `queues` has ended: at once if they are idle. It never waits or throws.
 * `drained` is false if the driver would not say, in which case nothing that the work uses may be freed.
 */
export function afterWork(queues: readonly QueueState[], done: Done): void {
  afterAll(queues, afterQueue, done);
}

/** As `afterWork`, but without the commands that stand behind a gate. */
export function afterUngatedWork(queues: readonly QueueState[], done: Done): void {
  const afterEvent = (event: EventState, ended: Done): void => event.whenConcluded(() => ended(true));
  // In a gated queue, all that runs has an event or a marker behind it.
  afterAll(
    queues,
    (queue, ended) =>
      queue.gated ? afterAll(queue.watchlist.unblocked(), afterEvent, ended) : afterQueue(queue, ended),
    done,
  );
}
