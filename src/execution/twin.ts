// A queue cannot be told to keep times once it is made. So during a trace its commands go to a twin that does.
import { CL } from '../raw/generated/constants.js';
import { alsoAfter, marker } from './command.js';
import { createQueue, releaseNativeQueue } from './create-queue.js';
import type { EventState } from './event-state.js';
import type { QueueState } from './queue-state.js';
import { begin } from './submit.js';

/** Sends later commands to `target`, behind all earlier ones. Returns the end of those, which the caller must release. */
function handOver(queue: QueueState, target: bigint): EventState {
  const former = queue.target;
  const end = begin(marker(queue.route));
  try {
    queue.flush();
    queue.aimAt(target);
    begin(marker(alsoAfter(queue.route, end))).release();
    return end;
  } catch (error) {
    queue.aimAt(former);
    end.release();
    throw error;
  }
}

/** Whether the commands that now go to `queue` get device times. */
export function keepsTimes(queue: QueueState): boolean {
  return (queue.flags & CL.QUEUE_PROFILING_ENABLE) !== 0 || queue.target !== queue.handle;
}

/** Gives `queue` a twin, unless it needs none, or handing over to one would change the order of its commands. */
export function enterTwin(queue: QueueState): void {
  if (keepsTimes(queue) || !queue.inOrder || !queue.ours) return;
  const twin = createQueue(queue.context, queue.device, CL.QUEUE_PROFILING_ENABLE);
  try {
    handOver(queue, twin).release();
  } catch (error) {
    releaseNativeQueue(queue, twin);
    throw error;
  }
}

/** Goes back to the queue itself, without waiting. If this throws, the twin stays until the queue is released. */
export function leaveTwin(queue: QueueState): void {
  const twin = queue.target;
  if (twin === queue.handle) return;
  const end = handOver(queue, queue.handle);
  end.whenConcluded(() => releaseNativeQueue(queue, twin));
  end.release();
}
