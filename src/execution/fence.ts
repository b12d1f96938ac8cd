import { warnOfFailedCleanup } from '../errors/check.js';
import { marker } from './command.js';
import type { QueueState } from './queue-state.js';
import { begin } from './submit.js';

const ATTEMPTS = 3;

function afterQueue(queue: QueueState, done: (drained: boolean) => void, attemptsLeft: number = ATTEMPTS): void {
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

/**
 * Calls `done` once everything now in `queues` has ended: at once if they are idle. It never waits or throws.
 * `drained` is false if the driver would not say, in which case nothing that the work uses may be freed.
 */
export function afterWork(queues: readonly QueueState[], done: (drained: boolean) => void): void {
  let remaining = queues.length + 1;
  let allDrained = true;
  const oneDone = (drained: boolean): void => {
    allDrained &&= drained;
    if (--remaining === 0) done(allDrained);
  };
  for (const queue of queues) afterQueue(queue, oneDone);
  oneDone(true);
}
