// Hands one command to the driver.
import { driverError } from '../errors/check.js';
import { ExecStatusErrorForEventsInWaitList } from '../errors/generated/codes.js';
import { inWorker } from '../raw/thread.js';
import { type Command, issueMarker, type Route } from './command.js';
import { eventOut, waitList } from './event-arguments.js';
import { EventState } from './event-state.js';

/** Refuses a failed dependency, on which drivers hang or run the command anyway, and gets the others moving. */
export function prepareDependencies({ call, route }: Command<unknown>): void {
  for (const event of route.after) {
    if (!event.queue) event.refresh();
    else if (event.queue !== route.queue && event.queue.unflushed && !event.concluded) event.queue.flush();
    if (!event.error) continue;
    const detail = `The command was to wait for ${event.toString()}, which failed, so it was not enqueued.`;
    throw Object.assign(new ExecStatusErrorForEventsInWaitList(detail, call), { cause: event.error });
  }
}

function noteUse(command: Command<unknown>, sequence: number): void {
  for (const touch of command.touches) {
    const usage = touch.operand?.usage;
    if (!usage) continue;
    usage.lastUse = sequence;
    if (usage.stale && touch.writes && (!touch.partly || command.offset !== undefined))
      usage.stale.overwrite(command.spanOf(touch));
  }
}

/** A transfer that a CPU driver splits among its threads. */
const LARGE_BYTES = 256 * 1024;

/**
 * Whether a blocking command is left to the wait that follows it, in which this thread can share the work. A Worker may
 * be terminated between the two, and its arrays freed.
 */
function sharesTheWork(size: number, { queue, after }: Route): boolean {
  return queue.device.traits.waitsOnHighStack && (size >= LARGE_BYTES || queue.busy || after.length > 0) && !inWorker();
}

/** Makes the call. An event that comes back holds one reference. */
export function issue(
  command: Command<unknown>,
  route: Route,
  wantEvent: boolean,
  blocking: number,
): EventState | undefined {
  const { queue, after } = route;
  const count = after.length === 0 ? 0 : waitList.pack(after);
  const list = count === 0 ? 0n : waitList.address;
  const blocks = blocking !== 0 && sharesTheWork(command.size, route) ? 0 : blocking;
  const code = (command.issue ?? issueMarker)(queue.target, count, list, wantEvent ? eventOut.address : 0n, blocks);
  if (code !== 0) throw driverError(code, command.call, command.subject);
  const { context } = queue;
  queue.submitted = ++context.sequence;
  if (context.tracksUse === true) noteUse(command, context.sequence);
  if (!wantEvent) return undefined;
  const event = new EventState('DeviceEvent', eventOut.values[0]!, context, queue, command.role);
  if (command.waitsForAll) queue.lastMarker = event.sequence;
  return event;
}
