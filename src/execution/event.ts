import { check } from '../errors/check.js';
import { ProfilingInfoNotAvailable } from '../errors/generated/codes.js';
import type { CLError } from '../errors/cl-error.js';
import { checkOptions, list } from '../errors/options.js';
import type { Claim } from '../ownership/foreign.js';
import { registerOwners, resourceOf, wrap } from '../ownership/owner.js';
import { defineQueries, type EventInfo, eventQueries, profilingQueries } from '../queries/index.js';
import { ask, query } from '../queries/query.js';
import { cl } from '../raw/commands.js';
import { CL } from '../raw/generated/constants.js';
import { liveSignal, onAbort, type WaitOptions } from './abort.js';
import { claimMember, ContextMember, contextOf } from './context-member.js';
import type { Context } from './context.js';
import { eventCounter, EventState } from './event-state.js';
import { GateState } from './gates.js';
import { outcomeOf } from './outcome.js';
import type { CommandQueue } from './queue.js';

/** How far a command has got. */
export type EventStatus = 'queued' | 'submitted' | 'running' | 'complete' | 'failed';

/** When a command reached each stage, in nanoseconds on the device's clock. */
export interface Profile {
  /** The host enqueued it. */
  readonly queued: bigint;
  /** The driver gave it to the device. */
  readonly submitted: bigint;
  /** It began to run. */
  readonly started: bigint;
  /** It stopped running. */
  readonly ended: bigint;
  /** The kernels that it enqueued on the device stopped too. The same as `ended` without on-device queues. */
  readonly completed: bigint;
  /** From `started` to `ended`, in milliseconds. */
  readonly durationMs: number;
}

/** The state for a foreign event, with one reference for the caller. */
export function claimEvent(ctx: Context, handle: bigint, claim: Claim, kind: string): EventState {
  const context = contextOf(ctx);
  const event = claimMember<EventState>(context, handle, claim, eventQueries.context, {
    kind,
    counter: eventCounter,
    study() {
      if (ask(handle, eventQueries.commandType) === 'user') return () => new GateState(handle, context, false);
      if (kind === 'UserEvent') throw new TypeError('The handle is that of a command, not of a user event.');
      // Nothing else would start a command that foreign code left unflushed.
      const queue = ask(handle, eventQueries.commandQueue);
      if (queue && (context.blocked === 0 || !context.devices[0]!.traits.flushWaits))
        check(cl.clFlush(queue), 'clFlush');
      return () => new EventState(kind, handle, context, undefined, 'order');
    },
  });
  if (event instanceof GateState) {
    event.failsWhenAbandoned ||= claim === 'adopt';
    event.expose();
  }
  return event;
}

function statesOf(events: readonly DeviceEvent[]): EventState[] {
  return Array.from(list(events, 'events'), (event) => resourceOf(event, 'DeviceEvent', 'An entry of events'));
}

const nothing = (): void => {};

export interface DeviceEvent extends EventInfo {}

/** One enqueued command, to wait for or to put in another command's `after`. It is not a thenable. */
export class DeviceEvent extends ContextMember<EventState> {
  /** Wraps a foreign `cl_event`, adding a reference. You own the result. */
  static fromHandle(ctx: Context, handle: bigint): DeviceEvent {
    return wrap(claimEvent(ctx, handle, 'retain', 'DeviceEvent'), undefined);
  }

  /** Wraps a foreign `cl_event`, taking over your reference unless it throws. You own the result. */
  static adopt(ctx: Context, handle: bigint): DeviceEvent {
    return wrap(claimEvent(ctx, handle, 'adopt', 'DeviceEvent'), undefined);
  }

  /** Blocks until all have completed, and throws if one failed. They may belong to different contexts. */
  static waitAll(events: readonly DeviceEvent[]): void {
    for (const event of statesOf(events)) {
      const error = event.wait();
      if (error) throw event.reported(error);
    }
  }

  /** Resolves when all have completed, and rejects when one fails. */
  static async waitAllAsync(events: readonly DeviceEvent[], options: WaitOptions = {}): Promise<void> {
    checkOptions(options, ['signal'], 'waitAsync');
    const signal = liveSignal(options.signal);
    const states = statesOf(events);
    if (states.length === 1) return outcomeOf(states[0]!, signal, nothing);
    // After the first failure, the other waits must not keep the process alive.
    const rest = new AbortController();
    const stopListening = signal && onAbort(signal, () => rest.abort(signal.reason));
    try {
      await Promise.all(states.map((event) => outcomeOf(event, rest.signal, nothing)));
    } finally {
      stopListening?.();
      rest.abort(null);
    }
  }

  /** The queue of the command, borrowed; null for a user event or a foreign command. */
  get queue(): CommandQueue | null {
    const { queue } = this.resource;
    return queue ? wrap<CommandQueue>(queue, this) : null;
  }

  /** How far the command has got. Once it says `'complete'`, a read has filled its array. */
  get status(): EventStatus {
    const event = this.resource;
    event.refresh();
    if (event.error) return 'failed';
    if (event.concluded) return 'complete';
    const status = query(event, eventQueries.commandExecutionStatus);
    return status === CL.QUEUED ? 'queued' : status === CL.SUBMITTED ? 'submitted' : 'running';
  }

  /** Whether it is, or waits behind, a `UserEvent` that is not set, so that `wait()` would throw. */
  get gated(): boolean {
    const event = this.resource;
    if (event.blockers > 0) event.context.tidy();
    return event.blockers > 0;
  }

  /** Why the command failed, once `status` is `'failed'`. */
  get error(): CLError | undefined {
    this.resource.refresh();
    return this.held.error;
  }

  /** Blocks until the command has completed, and throws if it failed. */
  wait(): void {
    DeviceEvent.waitAll([this]);
  }

  /** Resolves when the command has completed, and rejects if it failed. The event may be disposed meanwhile. */
  waitAsync(options?: WaitOptions): Promise<void> {
    return DeviceEvent.waitAllAsync([this], options);
  }

  /** The times of a completed command, from a queue made with `{ profiling: true }`. */
  profile(): Profile {
    const event = this.resource;
    const call = 'clGetEventProfilingInfo';
    if (event instanceof GateState) throw new ProfilingInfoNotAvailable('A UserEvent has no times.', call);
    if (event.queue && !(event.queue.flags & CL.QUEUE_PROFILING_ENABLE)) {
      throw new ProfilingInfoNotAvailable(
        'The queue keeps no times. Create it, or the context, with { profiling: true }.',
        call,
      );
    }
    const { status } = this;
    if (status !== 'complete')
      throw new ProfilingInfoNotAvailable(`The command is ${status}. Wait for it to complete.`, call);
    const [started, ended] = [query(event, profilingQueries.start), query(event, profilingQueries.end)];
    const hasChildren = [...event.context.queues].some((queue) => queue.onDevice);
    return {
      queued: query(event, profilingQueries.queued),
      submitted: query(event, profilingQueries.submit),
      started,
      ended,
      completed: hasChildren ? query(event, profilingQueries.complete) : ended,
      durationMs: Number(ended - started) / 1e6,
    };
  }

  /** @internal */
  protected summary(): object {
    return { commandType: this.commandType, status: this.status };
  }
}

defineQueries(DeviceEvent.prototype, eventQueries);
registerOwners({ DeviceEvent });
