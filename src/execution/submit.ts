// The one path by which every command reaches a queue.
import { driverError } from '../errors/check.js';
import { ExecStatusErrorForEventsInWaitList } from '../errors/generated/codes.js';
import { releasingOnError } from '../ownership/resource.js';
import { addressOf } from '../raw/pointers.js';
import { alsoAfter, type Command, issueMarker, marker, type Route } from './command.js';
import { EventState, wouldHang } from './event-state.js';
import { block } from './gates.js';

const eventOut = new BigUint64Array(1);
const eventOutAddress = addressOf(eventOut);
let waitList = new BigUint64Array(16);
let waitListAddress = addressOf(waitList);

function packWaitList(after: readonly EventState[]): bigint {
  if (after.length > waitList.length) {
    waitList = new BigUint64Array(after.length * 2);
    waitListAddress = addressOf(waitList);
  }
  for (let i = 0; i < after.length; i++) waitList[i] = after[i]!.handle;
  return waitListAddress;
}

/** Refuses a failed dependency, on which drivers hang or run the command anyway, and gets the others moving. */
function prepareDependencies({ call, route }: Command<unknown>): void {
  for (const event of route.after) {
    if (!event.queue) event.refresh();
    else if (event.queue !== route.queue && event.queue.unflushed) event.queue.flush();
    if (!event.error) continue;
    const detail = `The command was to wait for ${event.toString()}, which failed, so it was not enqueued.`;
    throw Object.assign(new ExecStatusErrorForEventsInWaitList(detail, call), { cause: event.error });
  }
}

/** Makes the call. An event that comes back holds one reference. */
function issue(command: Command<unknown>, route: Route, wantEvent: boolean, blocking: number): EventState | undefined {
  const { queue, after } = route;
  const list = after.length === 0 ? 0n : packWaitList(after);
  const code = (command.issue ?? issueMarker)(queue.target, after.length, list, wantEvent ? eventOutAddress : 0n, blocking);
  if (code !== 0) throw driverError(code, command.call, command.subject);
  const { context } = queue;
  queue.submitted = ++context.sequence;
  if (!wantEvent) return undefined;
  const event = new EventState('DeviceEvent', eventOut[0]!, context, queue, command.role);
  if (command.waitsForAll) queue.lastMarker = event.sequence;
  return event;
}

/** As `issue`, in a context that has a gate, a failure or a trace. Every command keeps an event until it concludes. */
function issueCautiously(command: Command<unknown>, blocking: number): EventState {
  let { route } = command;
  const { queue } = route;
  const waitsForAll = command.waitsForAll || (!command.issue && route.after.length === 0);
  const findBlockers = (): EventState[] => queue.blockersOf(route.after, waitsForAll);
  if (blocking && findBlockers().length > 0) {
    queue.context.reap();
    prepareDependencies(command);
    if (findBlockers().length > 0) throw wouldHang(command.call);
  }
  // A driver may fail a command early, and then forget what was ahead of it in the queue. So the library keeps an event
  // for the work ahead of a gate, and makes the commands that follow a failure wait for it.
  if (queue.busy && !queue.gated && findBlockers().length > 0) issueCautiously(marker(queue.route), 0).release();
  const ahead = queue.inOrder ? queue.watchlist.lastHealthy() : undefined;
  if (ahead && ahead.sequence < queue.submitted) route = alsoAfter(route, ahead);

  const blockers = findBlockers();
  const event = issue(command, route, true, blocking)!;
  event.watch();
  if (blockers.length > 0) {
    block(event, blockers);
    queue.block(event, waitsForAll, command.holdsBack);
    // If it fails early, a driver may still notify it when these end.
    for (const dependency of route.after) dependency.whenConcluded(event.pin().unpin.bind(event));
  }
  for (const observe of queue.context.observers) observe(command, event);
  return event;
}

/**
 * Enqueues a command. If `wantEvent`, returns its event with one reference, which the caller must release or hand on.
 * The caller must then call `start`, once it has arranged whatever has to happen when the command ends.
 */
export function submit(command: Command<unknown>, wantEvent: boolean, blocking: number = 0): EventState | undefined {
  if (command.before) return submitSequence(command, wantEvent, blocking);
  if (command.route.after.length > 0) prepareDependencies(command);
  if (command.route.queue.context.caution === 0) return issue(command, command.route, wantEvent, blocking);
  const event = issueCautiously(command, blocking);
  if (wantEvent) return event;
  event.release();
  return undefined;
}

function submitSequence(command: Command<unknown>, wantEvent: boolean, blocking: number): EventState | undefined {
  const { route } = command;
  if (blocking) {
    route.queue.context.reap();
    if (route.queue.blockersOf(route.after, false).length > 0) throw wouldHang(command.call);
  }
  const first = submit(command.before!, true)!;
  try {
    return submit(Object.assign(command, { before: undefined, route: alsoAfter(route, first) }), wantEvent, blocking);
  } finally {
    first.release();
  }
}

/** Enqueues and starts a command of the library's own. The caller must release the event. */
export function submitAndStart(command: Command<unknown>): EventState {
  const event = submit(command, true)!;
  releasingOnError(event, () => command.route.queue.start(event));
  return event;
}
