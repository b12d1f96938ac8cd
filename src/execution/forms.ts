// The three forms of every command: `read`, `readAsync` and `enqueueRead` are `perform`, `performAsync` and `enqueue`.
import { type Command, type HostSide, marker } from './command.js';
import { DeviceEvent } from './event.js';
import { outcomeOf } from './outcome.js';
import { begin, submit, throwEarlierFailure } from './submit.js';

function refuseSignal({ route, call }: Command<unknown>): void {
  if (route.signal !== undefined) throw new TypeError(`Only the Async form of a command takes a signal (${call}).`);
}

function submitAndWait(command: Command<unknown>): void {
  const event = submit(command, true, 1)!;
  // A blocking write may not have landed for other queues, and a blocking read may hide a failure; the event knows.
  const error = event.wait();
  event.release();
  if (error) throw event.reported(error);
}

function performBlocking<T>(command: Command<T>): T {
  const { route, host, role } = command;
  const { queue } = route;
  try {
    if (role === 'download') throwEarlierFailure(command);
    if (command.issue || route.after.length > 0) {
      // An earlier read may be bound for the same array, and must get there first.
      if (queue.context.deliveries > 0) {
        if (queue.inOrder) submitAndWait(marker(route));
        else for (const event of route.after) event.wait();
      }
      submitAndWait(command);
    }
    if (role === 'download') queue.throwFailure(role);
  } catch (error) {
    host?.end?.('failed');
    throw error;
  }
  host?.end?.('done');
  return host?.result?.() as T;
}

/** The plain form. It returns when a command with host memory is done, and when any other is queued. */
export function perform<T>(command: Command<T>): T {
  refuseSignal(command);
  if (command.role !== 'device') return performBlocking(command);
  const { queue, after } = command.route;
  if (command.issue !== undefined || after.length > 0) {
    queue.throttle();
    submit(command, false);
    queue.start(undefined);
  }
  return undefined as T;
}

/** The event form. It returns at once, with an event that the caller owns. */
export function enqueue(command: Command<unknown>): DeviceEvent {
  refuseSignal(command);
  return new DeviceEvent(begin(command, { wanted: true }, true));
}

// A command may conclude inside any other call, where an owner made for its result could pass for that call's.
async function resultAfter<T>(outcome: Promise<void>, host: HostSide<T>): Promise<T> {
  await outcome;
  return host.result!();
}

/** The promise form. It takes a function, so that a mistake in the arguments rejects too. */
export function performAsync<T>(describe: () => Command<T>): Promise<T> {
  try {
    const command = describe();
    const { route, host, role } = command;
    const interest = { wanted: true };
    const event = begin(command, interest, false);
    const verify = (): void => (role === 'finish' ? route.queue.throwFailure(role) : undefined);
    const outcome = outcomeOf(event, route.signal, verify, () => (interest.wanted = false));
    event.release();
    return host?.result ? resultAfter(outcome, host) : (outcome as Promise<T>);
  } catch (error) {
    return Promise.reject(error);
  }
}
