// Hands a command to the driver while its context has a gate, a failure or a trace.
import { alsoAfter, type Command, marker, onlyOrders, type Route } from './command.js';
import { echoOf } from './echo.js';
import { type EventState, wouldHang } from './event-state.js';
import { issue, prepareDependencies } from './issue.js';
import { holdersFor, Latch } from './latch.js';
import type { QueueState } from './queue-state.js';
import { StaleBytes } from './stale-bytes.js';

/** Whether the command is a marker that waits for a whole out-of-order queue, which it does only with no wait list. */
function keepsEmptyList({ queue, after }: Route, waitsForAll: boolean): boolean {
  return waitsForAll && !queue.inOrder && after.length === 0;
}

/** If the command fails, the memory that it was to write is stale. If it is a read, it reports that for what it reads. */
function noteFailureInMemory(command: Command<unknown>, event: EventState): void {
  event.context.tracksUse = true;
  for (const touch of command.touches) {
    const { operand, writes } = touch;
    if (!operand || !(writes || command.role === 'download')) continue;
    const [{ usage }, span] = [operand, command.spanOf(touch)];
    event.addWaiter(() => {
      if (!event.error) return;
      if (writes) (usage.stale ??= new StaleBytes()).add(span, event);
      else usage.stale?.take(span);
    });
  }
}

/** As `issue`, for a command that stands behind a gate. */
function issueBlocked(
  command: Command<unknown>,
  route: Route,
  blockers: EventState[],
  waitsForAll: boolean,
): EventState {
  const { queue } = route;
  const holders = keepsEmptyList(route, waitsForAll) ? [] : holdersFor(queue, blockers, waitsForAll);
  const [first] = holders;
  const latch = first instanceof Latch ? first : undefined;
  const echoes = queue.device.traits.failureRaces ? holders.map((holder) => echoOf(holder, queue)) : [];
  const after = [...new Set(route.after.filter((event) => event.blockers === 0)), ...holders, ...echoes];
  let event: EventState;
  try {
    event = issue(command, { ...route, after }, true, 0)!;
  } catch (error) {
    latch?.set(true);
    throw error;
  }
  noteFailureInMemory(command, event);
  event.latch = latch;
  if (holders.length === 1 && !latch) event.soleCause = first;
  event.standBehind(blockers);
  queue.block(event, waitsForAll, command.holdsBack);
  // If it fails early, a driver may still notify it when these end.
  for (const dependency of new Set([...after, ...blockers]))
    if (dependency !== latch) dependency.whenConcluded(event.pin().unpin.bind(event));
  return event;
}

function mark(queue: QueueState, after: readonly EventState[] = []): void {
  const event = issueCautiously(marker({ ...queue.route, after }), 0);
  event.release();
  queue.start(event);
}

/** As `issue`, but every command keeps an event until it concludes. */
export function issueCautiously(command: Command<unknown>, blocking: number): EventState {
  let { route } = command;
  const { queue } = route;
  for (const observer of queue.context.observers) observer.prepare?.(command);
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
  // Some drivers block by finishing the whole queue. The caller waits for the event in any case.
  const mayBlock = queue.gated || queue.context.armedLatches.size > 0 ? 0 : blocking;
  if (mayBlock !== blocking && command.issue) command.host?.stage?.(true);
  // A driver may fail a command early, and then forget what was ahead of it in the queue. So the library keeps an event
  // for the work ahead of a gate, and makes the commands that follow a failure wait for it.
  if (queue.busy && !queue.gated && findBlockers().length > 0) mark(queue);
  if (queue.device.traits.failureRaces && keepsEmptyList(route, waitsForAll)) {
    // It has no list for an echo to go in, so a marker in the queue does that job, unless an earlier command does.
    const failsAlone = ({ error, soleCause, sequence }: EventState): boolean =>
      !error && soleCause?.queue !== queue && sequence !== queue.lastMarker;
    const causes = findBlockers().filter(failsAlone);
    if (causes.length > 0) mark(queue, causes);
  }
  const ahead = queue.inOrder ? queue.watchlist.lastHealthy() : undefined;
  if (ahead && ahead.sequence < queue.submitted) route = alsoAfter(route, ahead);

  const blockers = findBlockers();
  const event =
    blockers.length > 0 ? issueBlocked(command, route, blockers, waitsForAll) : issue(command, route, true, mayBlock)!;
  event.watch();
  // It overtakes a gate in an out-of-order queue, which such a driver cannot flush.
  if (blockers.length === 0 && queue.gated && queue.device.traits.flushWaits) queue.resume(event);
  for (const observer of queue.context.observers) observer.enqueued(command, event);
  return event;
}
