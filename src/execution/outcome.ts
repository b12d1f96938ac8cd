import { onAbort } from './abort.js';
import type { EventState, Listener } from './event-state.js';
import { promiseMade, promiseSettled } from './poller.js';

/**
 * A promise for `result()`, once `event` has succeeded. It keeps the event and the process alive while it is pending.
 * `giveUp` is called just before it rejects.
 */
export function outcomeOf<T>(
  event: EventState,
  signal: AbortSignal | undefined,
  result: () => T,
  giveUp?: () => void,
): Promise<T> {
  return new Promise((resolve, reject) => {
    const settle = (outcome: () => T): void => {
      stopListening?.();
      promiseSettled();
      try {
        resolve(outcome());
      } catch (error) {
        giveUp?.();
        reject(error);
      }
    };
    const waiter: Listener = (error) =>
      settle(() => {
        if (error) throw event.reported(error);
        return result();
      });
    const stopListening =
      signal &&
      onAbort(signal, () => {
        event.removeWaiter(waiter);
        settle(() => signal.throwIfAborted() as never);
      });
    promiseMade();
    event.addWaiter(waiter);
  });
}
