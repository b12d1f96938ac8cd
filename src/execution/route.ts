import { InvalidCommandQueue } from '../errors/generated/codes.js';
import { checkOptions } from '../errors/options.js';
import { liveSignal, type WaitOptions } from './abort.js';
import type { Route } from './command.js';
import { memberOf, membersOf } from './context-member.js';
import type { ContextState } from './context-state.js';
import type { DeviceEvent } from './event.js';
import type { QueueState } from './queue-state.js';
import type { CommandQueue } from './queue.js';

/** The options that every command takes. */
export interface CommandOptions {
  /** The queue to use; by default `ctx.queue`. */
  readonly queue?: CommandQueue;
  /** Events that must complete before the command starts. */
  readonly after?: readonly DeviceEvent[];
}

/** The options of a command's promise form. */
export type Async<Options> = Options & WaitOptions;

/** The keys of a command's options: its own and the common ones. */
export function commandKeys(...own: string[]): readonly string[] {
  return [...own, 'queue', 'after', 'signal'];
}

/** `queue`, which must be one that the host can enqueue to. */
export function hostQueue(queue: QueueState, call: string): QueueState {
  if (!queue.onDevice) return queue;
  throw new InvalidCommandQueue(`${queue.toString()} is on the device: only kernels can enqueue to it.`, call);
}

/** The route that `options` ask for, after checking that they have only the `known` keys. */
export function routeOf(
  context: ContextState,
  options: Async<CommandOptions> | undefined,
  known: readonly string[],
  method: string,
  fallback: Route = context.route,
): Route {
  if (options === undefined) return fallback;
  checkOptions(options, known, method);
  const { queue, after, signal } = options;
  if (queue === undefined && after === undefined && signal === undefined) return fallback;
  return {
    queue:
      queue === undefined
        ? fallback.queue
        : hostQueue(memberOf(context, queue, 'CommandQueue', 'queue', method), method),
    after: after === undefined ? fallback.after : membersOf(context, after, 'DeviceEvent', 'after', method),
    signal: liveSignal(signal),
  };
}
