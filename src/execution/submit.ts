// The one path by which every command reaches a queue.
import { alsoAfter, type Command } from './command.js';
import { type EventState, wouldHang } from './event-state.js';
import { issueCautiously } from './issue-cautiously.js';
import { issue, prepareDependencies } from './issue.js';

/** Before a read: throws, once, the failure of the command that was to write its memory, or else that of its queue. */
export function throwEarlierFailure(command: Command<unknown>): void {
  const { queue } = command.route;
  const [touch] = command.touches;
  const write = touch?.operand?.usage.stale?.take(command.spanOf(touch));
  if (!write) return queue.throwFailure('download');
  for (const told of [queue, write.queue!]) if (told.failure === write.error) told.failure = undefined;
  throw write.error;
}

/**
 * Enqueues a command. If `wantEvent`, returns its event with one reference, which the caller must release or hand on.
 * The caller must then call `start`, once it has arranged whatever has to happen when the command ends.
 */
export function submit(command: Command<unknown>, wantEvent: boolean, blocking: number = 0): EventState | undefined {
  if (command.before !== undefined) return submitSequence(command, wantEvent, blocking);
  if (command.route.after.length > 0) prepareDependencies(command);
  if (command.route.queue.context.caution === 0) return issue(command, command.route, wantEvent, blocking);
  const event = issueCautiously(command, blocking);
  if (wantEvent) return event;
  event.release();
  return undefined;
}

function submitSequence(last: Command<unknown>, wantEvent: boolean, blocking: number): EventState | undefined {
  const { queue, after } = last.route;
  if (blocking) {
    queue.context.reap();
    if (queue.blockersOf(after, false).length > 0) throw wouldHang(last.call);
  }
  let previous: EventState | undefined;
  const following = (command: Command<unknown>): Command<unknown> =>
    Object.assign(command, { before: undefined, route: previous ? alsoAfter(command.route, previous) : command.route });
  try {
    for (const command of last.before!) {
      const event = submitStaged(following(command), ALWAYS_WANTED, false);
      previous?.release();
      previous = event;
    }
    return submit(following(last), wantEvent, blocking);
  } finally {
    previous?.release();
  }
}

/** Whether anyone still wants a command's data. */
interface Interest {
  readonly wanted: boolean;
}

const ALWAYS_WANTED: Interest = { wanted: true };

/** Enqueues a command that will outlive the call, and sees to its host side. The caller must release the event. */
function submitStaged(command: Command<unknown>, interest: Interest, mayBlock: boolean): EventState {
  const { route, host } = command;
  let event: EventState;
  try {
    if (mayBlock) route.queue.throttle();
    if (command.role === 'download') throwEarlierFailure(command);
    if (command.issue) host?.stage?.(mayBlock);
    event = submit(command, true)!;
  } catch (error) {
    host?.end?.('failed');
    throw error;
  }
  if (host?.end) event.whenConcluded((error) => host.end!(error ? 'failed' : interest.wanted ? 'done' : 'unwanted'));
  host?.queued?.(event);
  return event;
}

/** Enqueues and starts a command. The caller must release the event or hand it on. */
export function begin(command: Command<unknown>, interest = { wanted: true }, mayBlock: boolean = false): EventState {
  const event = submitStaged(command, interest, mayBlock);
  try {
    command.route.queue.start(event);
  } catch (error) {
    interest.wanted = false;
    event.release();
    throw error;
  }
  return event;
}
