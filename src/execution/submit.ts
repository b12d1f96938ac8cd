// The one path by which every command reaches a queue.
import { driverError } from '../errors/check.js';
import { ExecStatusErrorForEventsInWaitList } from '../errors/generated/codes.js';
import { alsoAfter, type Command, issueMarker, marker, onlyOrders, type Route } from './command.js';
import { eventOut, waitList } from './event-arguments.js';
import { EventState, wouldHang } from './event-state.js';
import { block } from './gates.js';
import { holdersFor, Latch } from './latch.js';

/** Refuses a failed dependency, on which drivers hang or run the command anyway, and gets the others moving. */
function prepareDependencies({ call, route }: Command<unknown>): void {
  for (const event of route.after) {
    if (!event.queue) event.refresh();
    else if (event.queue !== route.queue && event.queue.unflushed && !event.concluded) event.queue.flush();
    if (!event.error) continue;
    const detail = `The command was to wait for ${event.toString()}, which failed, so it was not enqueued.`;
    throw Object.assign(new ExecStatusErrorForEventsInWaitList(detail, call), { cause: event.error });
  }
}

function noteUse({ touches, role }: Command<unknown>, sequence: number): void {
  for (const { operand, writes } of touches) {
    if (!operand) continue;
    operand.usage.lastUse = sequence;
    if (writes || role === 'download') operand.usage.gatedWrite = undefined;
  }
}

/** Before a read: throws, once, the failure of the command that was to write its memory, or else that of its queue. */
export function throwEarlierFailure({ touches, route: { queue } }: Command<unknown>): void {
  const usage = touches[0]?.operand?.usage;
  const write = usage?.gatedWrite;
  if (!write?.error || write.sequence <= write.queue!.toldUntil) return queue.throwFailure('download');
  usage!.gatedWrite = undefined;
  for (const told of [queue, write.queue!]) if (told.failure === write.error) told.failure = undefined;
  throw write.error;
}

/** Makes the call. An event that comes back holds one reference. */
function issue(command: Command<unknown>, route: Route, wantEvent: boolean, blocking: number): EventState | undefined {
  const { queue, after } = route;
  const count = after.length === 0 ? 0 : waitList.pack(after);
  const list = count === 0 ? 0n : waitList.address;
  const code = (command.issue ?? issueMarker)(queue.target, count, list, wantEvent ? eventOut.address : 0n, blocking);
  if (code !== 0) throw driverError(code, command.call, command.subject);
  const { context } = queue;
  queue.submitted = ++context.sequence;
  if (context.tracksUse) noteUse(command, context.sequence);
  if (!wantEvent) return undefined;
  const event = new EventState('DeviceEvent', eventOut.values[0]!, context, queue, command.role);
  if (command.waitsForAll) queue.lastMarker = event.sequence;
  return event;
}

/** As `issue`, for a command that stands behind a gate. */
function issueBlocked(
  command: Command<unknown>,
  route: Route,
  blockers: EventState[],
  waitsForAll: boolean,
): EventState {
  const { queue } = route;
  // A marker that waits for a whole out-of-order queue must keep its empty list.
  const holders =
    waitsForAll && !queue.inOrder && route.after.length === 0 ? [] : holdersFor(queue, blockers, waitsForAll);
  const [first] = holders;
  const latch = first instanceof Latch ? first : undefined;
  const after = [...new Set(route.after.filter((event) => event.blockers === 0)), ...holders];
  let event: EventState;
  try {
    event = issue(command, { ...route, after }, true, 0)!;
  } catch (error) {
    latch?.set(true);
    throw error;
  }
  queue.context.tracksUse = true;
  for (const { operand, writes } of command.touches) if (operand && writes) operand.usage.gatedWrite = event;
  event.latch = latch;
  if (holders.length === 1 && !latch && !first!.queue) event.soleGate = first;
  block(event, blockers);
  queue.block(event, waitsForAll, command.holdsBack);
  // If it fails early, a driver may still notify it when these end.
  for (const dependency of new Set([...after, ...blockers]))
    if (dependency !== latch) dependency.whenConcluded(event.pin().unpin.bind(event));
  return event;
}

/** As `issue`, in a context that has a gate, a failure or a trace. Every command keeps an event until it concludes. */
function issueCautiously(command: Command<unknown>, blocking: number): EventState {
  let { route } = command;
  const { queue } = route;
  // In an out-of-order queue, some drivers make a marker or barrier wait for all before it even if it has a list.
  const waitsForAll = onlyOrders(command);
  const findBlockers = (): EventState[] => queue.blockersOf(route.after, waitsForAll);
  // Foreign code may have set a gate since the last look.
  if (findBlockers().length > 0) {
    if (blocking) queue.context.reap();
    else queue.context.tidy();
    prepareDependencies(command);
    if (blocking && findBlockers().length > 0) throw wouldHang(command.call);
  }
  // A driver may fail a command early, and then forget what was ahead of it in the queue. So the library keeps an event
  // for the work ahead of a gate, and makes the commands that follow a failure wait for it.
  if (queue.busy && !queue.gated && findBlockers().length > 0) begin(marker(queue.route)).release();
  const ahead = queue.inOrder ? queue.watchlist.lastHealthy() : undefined;
  if (ahead && ahead.sequence < queue.submitted) route = alsoAfter(route, ahead);

  const blockers = findBlockers();
  // Some drivers block by finishing the whole queue. The caller waits for the event in any case.
  const mayBlock = queue.gated || queue.context.armedLatches.size > 0 ? 0 : blocking;
  const event =
    blockers.length > 0 ? issueBlocked(command, route, blockers, waitsForAll) : issue(command, route, true, mayBlock)!;
  event.watch();
  // It overtakes a gate in an out-of-order queue, which such a driver cannot flush.
  if (blockers.length === 0 && queue.gated && queue.device.traits.flushWaits) queue.resume(event);
  for (const observer of queue.context.observers) observer.enqueued(command, event);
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
  for (const observer of command.route.queue.context.observers) observer.prepare?.(command);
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
