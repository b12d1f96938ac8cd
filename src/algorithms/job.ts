import {
  type Async,
  CommandQueue,
  type Context,
  type DeviceBuffer,
  type DeviceEvent,
  type HostArray,
  InvalidContext,
} from '../index.js';
import { type AlgorithmOptions, type Memory, mistyped, requireRecord, type Shape } from './arguments.js';
import { isOutOfOrder, type Purpose, type Scratch } from './scratch.js';
import { ITEMS, type Recipe } from './source.js';
import { type Kernels, type Key, Workshop } from './workshop.js';

/** A division of `n` elements among `groups` work-groups, which take `chunk` each. */
export interface Split {
  readonly n: number;
  readonly chunk: number;
  readonly groups: number;
}

/** Where the device leaves an answer, and how the host finishes it. */
export interface Answer<T> {
  readonly table: DeviceBuffer<'uchar'>;
  readonly into: HostArray;
  finish(): T;
}

/** How a call ends: with its work queued, with an event for it too, or with it done. */
type Ending = 'queued' | 'event' | 'blocking';

const COMMON_KEYS = ['queue', 'after', 'shape', 'signal'];
/** Fewer elements than this are not worth waking another core for. */
const CPU_GRAIN = 32 * 1024;
const MOST_GROUPS = 512;

/** One call: a chain of commands, each of which waits for the one before it, so none runs on what a failed one left. */
export class Job {
  readonly call: string;
  readonly ctx: Context;
  readonly queue: CommandQueue;
  readonly workshop: Workshop;
  readonly shape: Shape;
  readonly signal: AbortSignal | undefined;
  #after: readonly DeviceEvent[];
  #ending: Ending = 'queued';
  /** Whether commands get events. Where the queue's own order is enough, they are spared the cost. */
  #linked: boolean;
  #last: DeviceEvent | undefined = undefined;
  #scratch: Scratch | undefined = undefined;

  /** Checks that `options` has only the common keys and `ownKeys`. */
  constructor(call: string, subject: Memory, options: Async<AlgorithmOptions>, ownKeys: readonly string[] = []) {
    requireRecord(options, 'options', call);
    for (const key in options) {
      if (COMMON_KEYS.includes(key) || ownKeys.includes(key)) continue;
      throw new TypeError(`${call} has no option "${key}". It takes ${[...ownKeys, ...COMMON_KEYS].join(', ')}.`);
    }
    const ctx = subject.context;
    const { queue = ctx.queue, after = [], shape, signal } = options;
    if (!(queue instanceof CommandQueue)) throw mistyped('queue', 'a CommandQueue', queue);
    if (!queue.context.equals(ctx)) throw new InvalidContext(`${queue.toString()} belongs to another context.`, call);
    if (!Array.isArray(after)) throw mistyped('after', 'an array', after);
    if (shape !== undefined && shape !== 'cpu' && shape !== 'gpu') throw mistyped('shape', "'cpu' or 'gpu'", shape);
    if (signal !== undefined) {
      if (!call.endsWith('Async')) throw new TypeError(`Only the Async form takes a signal (${call}).`);
      if (!(signal instanceof AbortSignal)) throw mistyped('signal', 'an AbortSignal', signal);
      signal.throwIfAborted();
    }
    this.call = call;
    this.ctx = ctx;
    this.queue = queue;
    this.workshop = Workshop.of(ctx, queue);
    this.shape = shape ?? this.workshop.shape;
    this.signal = signal;
    this.#after = after;
    this.#linked = after.length > 0 || isOutOfOrder(queue);
  }

  /** The event of the latest command, borrowed. */
  get last(): DeviceEvent {
    return this.#last!;
  }

  /** The program that `recipe` makes. `key` must hold all that the recipe depends on, but for the shape. */
  kernels(key: readonly Key[], recipe: () => Recipe): Kernels {
    return this.workshop.kernels(this.ctx, this.shape, key, this.call, recipe);
  }

  /** Divides `n` elements among at least one group, and about `perUnit` for each compute unit. */
  split(n: number, { group }: Kernels, perUnit: number = 8, longest: number = Infinity): Split {
    const [grain, multiple] = this.shape === 'cpu' ? [CPU_GRAIN, 1024] : [group * ITEMS, group * ITEMS];
    const share = Math.min(longest, n / Math.min(this.workshop.computeUnits * perUnit, MOST_GROUPS));
    const chunk = Math.ceil(Math.max(grain, share) / multiple) * multiple;
    return { n, chunk, groups: Math.max(1, Math.ceil(n / chunk)) };
  }

  /** At least `bytes` that are this job's until it ends, borrowed. */
  scratch(purpose: Purpose, bytes: number): DeviceBuffer<'uchar'> {
    if (!this.#scratch) {
      const { lastUse } = (this.#scratch = this.workshop.shelf.claim(this.ctx, this.queue, this.#after));
      if (lastUse) this.#after = [...this.#after, lastUse];
      this.#linked ||= lastUse !== undefined || this.#ending === 'queued';
    }
    return this.#scratch.take(this.ctx, purpose, bytes);
  }

  launch({ byName, group }: Kernels, name: string, groups: number, ...args: unknown[]): void {
    const range = { global: groups * group, local: group, queue: this.queue, after: this.#after };
    if (this.#linked) this.#follow(byName[name]!.enqueue(range, ...(args as never[])));
    else byName[name]!.run(range, ...(args as never[]));
  }

  /** Blocks until the answer is on the host. */
  read<T>(answer: Answer<T>): T {
    answer.table.read({ into: new Uint8Array(answer.into.buffer), queue: this.queue, after: this.#after });
    return answer.finish();
  }

  /** Resolves to the answer. The job may end meanwhile. */
  readAsync<T>(answer: Answer<T>): Promise<T> {
    const bytes = new Uint8Array(answer.into.buffer);
    this.#follow(answer.table.enqueueRead(bytes, { queue: this.queue, after: this.#after }));
    return this.last.waitAsync({ signal: this.signal }).then(() => answer.finish());
  }

  /** Blocks until the job's commands are done. */
  wait(): void {
    if (this.#last) this.#last.wait();
    else this.queue.finish();
  }

  /** Runs `steps`, which queue the job's commands, and then hands the scratch on. */
  perform<T>(ending: Ending, steps: (job: this) => T): T {
    this.#ending = ending;
    this.#linked ||= ending === 'event';
    try {
      const result = steps(this);
      this.#scratch?.usedUntil(this.ctx, ending === 'blocking' ? undefined : this.#last);
      return result;
    } catch (error) {
      // Nothing may tell when the commands that did get queued are done with it.
      if (this.#scratch) this.workshop.shelf.drop(this.ctx, this.#scratch);
      throw error;
    } finally {
      this.#last?.dispose();
    }
  }

  #follow(event: DeviceEvent): void {
    this.#last?.dispose();
    this.#last = event;
    this.#after = [event];
  }
}
