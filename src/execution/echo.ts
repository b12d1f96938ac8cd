// PoCL fails a command without a lock, so one whose last other dependency ends in that instant is started as well, which
// aborts. It cannot start while it has a further dependency that is yet to fail, and an echo is that.
import { check } from '../errors/check.js';
import { cl } from '../raw/commands.js';
import { createQueue, releaseNativeQueue } from './create-queue.js';
import { eventOut, waitList } from './event-arguments.js';
import { EventState } from './event-state.js';
import type { QueueState } from './queue-state.js';

/** A marker that waits for `cause` alone, and so ends as it does. It lasts until then, and `cause` keeps it. */
export function echoOf(cause: EventState, { context, device }: QueueState): EventState {
  if (cause.echo) return cause.echo;
  // In any queue with other commands it would wait for those too.
  const queue = createQueue(context, device, 0);
  const code = cl.clEnqueueMarkerWithWaitList(queue, waitList.pack([cause]), waitList.address, eventOut.address);
  if (code !== 0) releaseNativeQueue(context, queue);
  check(code, 'clEnqueueMarkerWithWaitList', cause);
  context.sequence++;
  const echo = new EventState('DeviceEvent', eventOut.values[0]!, context, undefined, 'order');
  echo.standBehind([cause]);
  echo.whenConcluded(() => releaseNativeQueue(context, queue));
  echo.release();
  return (cause.echo = echo);
}
