import { InvalidMemObject, InvalidOperation, InvalidValue } from '../errors/generated/codes.js';
import { list } from '../errors/options.js';
import type { Command, Route } from '../execution/command.js';
import { ContextMember, otherContext } from '../execution/context-member.js';
import { DeviceEvent } from '../execution/event.js';
import { enqueue, performAsync } from '../execution/forms.js';
import { type Async, commandKeys, type CommandOptions, routeOf } from '../execution/route.js';
import { AcquisitionState } from './acquisition-state.js';
import { type Share, type SharedMemory, shareOf } from './sharing.js';

const KEYS = commandKeys();
const ENTRY = 'An entry of the list';

/**
 * OpenCL's turn with some shared memory, which it keeps alive. Disposing its last owner enqueues the release, unless
 * one of the `release` methods has. A release waits for every command on the memory, whatever its queue.
 */
export class Acquisition extends ContextMember<AcquisitionState> {
  /** The name of the class. */
  declare readonly kind: 'Acquisition';

  /** The event of the acquire, borrowed. Commands on the memory wait for it without being told to. */
  get event(): DeviceEvent {
    return new DeviceEvent(this.resource.event, this);
  }

  /** Whether the release has been enqueued. */
  get released(): boolean {
    return this.resource.released;
  }

  /** Gives the memory back, by default on the queue that acquired it. It returns once the release is queued. */
  release(options?: CommandOptions): void {
    this.enqueueRelease(options).dispose();
  }

  /** As `release`; when it resolves, the other API may use the memory. */
  async releaseAsync(options?: Async<CommandOptions>): Promise<void> {
    return this.releasing(options, 'releaseAsync', (command) => performAsync(() => command));
  }

  /** As `release`, with an event that you own. */
  enqueueRelease(options?: CommandOptions): DeviceEvent {
    return this.releasing(options, 'release', enqueue);
  }

  /** @internal */
  protected summary(): object {
    const { shares, released } = this.resource;
    return { of: shares.map(({ memory }) => memory.toString()), released };
  }

  private releasing<T>(options: Async<CommandOptions> | undefined, method: string, submit: (command: Command) => T): T {
    const state = this.resource;
    const route = routeOf(state.context, options, KEYS, method, state.queue.route);
    state.requireUnmapped();
    return state.releasing(route, submit);
  }
}

function plan(objects: readonly SharedMemory[], options: Async<CommandOptions> | undefined): [Share[], Route] {
  const call = 'acquire';
  const named = Array.from(list(objects, 'The first argument of acquire'), (one) => shareOf(one, ENTRY, call));
  const [first] = named;
  if (!first) throw new InvalidValue('The list of memory to acquire is empty.', call);
  for (const { memory, handover, acquired } of named) {
    if (memory.context !== first.memory.context) throw otherContext(memory, ENTRY, call);
    if (handover.api !== first.handover.api)
      throw new InvalidMemObject('OpenGL objects and external memory need an acquire each.', call);
    if (acquired)
      throw new InvalidOperation(`${memory.toString()} is already acquired. Dispose that Acquisition first.`, call);
  }
  return [[...new Set(named)], routeOf(first.memory.context, options, KEYS, call)];
}

/**
 * Takes shared memory over from the other API, and returns once that is queued. A view, such as a sub-buffer, stands
 * for all of its allocation. You own the result, and disposing it gives the memory back.
 */
export function acquire(objects: readonly SharedMemory[], options?: CommandOptions): Acquisition {
  const [shares, route] = plan(objects, options);
  if (route.signal) throw new TypeError('Only acquireAsync takes a signal.');
  return new Acquisition(AcquisitionState.begin(shares, route));
}

/** As `acquire`, but resolves when the memory has been taken over. If it rejects, the memory is given back. */
export async function acquireAsync(
  objects: readonly SharedMemory[],
  options?: Async<CommandOptions>,
): Promise<Acquisition> {
  const [shares, route] = plan(objects, options);
  const held = new Acquisition(AcquisitionState.begin(shares, route));
  try {
    await held.event.waitAsync({ signal: route.signal });
    return held;
  } catch (error) {
    held.dispose();
    throw error;
  }
}
