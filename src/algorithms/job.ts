// One call of an algorithm, and the forms that derive from it.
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
import type { Purpose, Scratch } from './scratch.js';
import { ITEMS, type Recipe } from './source.js';
import { type Kernels, Workshop } from './workshop.js';

/** A division of `n` elements among `groups` work-groups, which take `chunk` each. */
export interface Split {
  readonly n: number;
  readonly chunk: number;
  readonly groups: number;
}

const COMMON_KEYS = ['queue', 'after', 'shape', 'signal'];
/** Fewer elements than this are not worth waking another core for. */
const CPU_GRAIN = 32 * 1024;
const MOST_GROUPS = 512;

/** A chain of commands, each of which waits for the one before it. So none runs on what a failed one left. */
export class Job implements Disposable {
  readonly call: string;
  readonly ctx: Context;
  readonly queue: CommandQueue;
  readonly workshop: Workshop;
  readonly shape: Shape;
  readonly signal: AbortSignal | undefined;
  #after: readonly DeviceEvent[];
  #last: DeviceEvent | undefined = undefined;
  #scratch: Scratch | undefined = undefined;

  /** Checks that `options` has only the common keys and `ownKeys`. */
  constructor(call: string, subject: Memory, options: Async<AlgorithmOptions>, ownKeys: readonly string[] = []) {
    requireRecord(options, `The options of ${call}`);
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
  }

  /** The event of the latest command, borrowed. */
  get last(): DeviceEvent {
    return this.#last!;
  }

  /** The program that `recipe` makes. `key` must hold all that the recipe depends on, but for the shape. */
  kernels(key: readonly unknown[], recipe: () => Recipe): Kernels {
    return this.workshop.kernels(this.ctx, this.shape, this.shape + JSON.stringify(key), this.call, recipe);
  }

  /** Divides `n` elements among at least one group, and about `perUnit` for each compute unit. */
  split(n: number, { group }: Kernels, perUnit: number = 8, longest: number = Infinity): Split {
    const [grain, multiple] = this.shape === 'cpu' ? [CPU_GRAIN, 1024] : [group * ITEMS, group * ITEMS];
    const share = Math.min(longest, n / Math.min(this.workshop.computeUnits * perUnit, MOST_GROUPS));
    const chunk = Math.ceil(Math.max(grain, share) / multiple) * multiple;
    return { n, chunk, groups: Math.max(1, Math.ceil(n / chunk)) };
  }

  /** At least `bytes` that are this job's until it is disposed, borrowed. */
  scratch(purpose: Purpose, bytes: number): DeviceBuffer<'uchar'> {
    if (!this.#scratch) {
      const { lastUse } = (this.#scratch = this.workshop.shelf.claim(this.ctx, this.queue, this.#after));
      if (lastUse) this.#after = [...this.#after, lastUse];
    }
    return this.#scratch.take(this.ctx, purpose, bytes);
  }

  launch({ byName, group }: Kernels, name: string, groups: number, ...args: unknown[]): void {
    const range = { global: groups * group, local: group, queue: this.queue, after: this.#after };
    this.#follow(byName[name]!.enqueue(range, ...(args as never[])));
  }

  /** Blocks until `into` holds the start of `table`. */
  read(table: DeviceBuffer<'uchar'>, into: HostArray): void {
    table.read({ into: new Uint8Array(into.buffer), queue: this.queue, after: this.#after });
  }

  /** Resolves when `into` holds the start of `table`. The job may be disposed meanwhile. */
  readAsync(table: DeviceBuffer<'uchar'>, into: HostArray): Promise<void> {
    this.#follow(table.enqueueRead(new Uint8Array(into.buffer), { queue: this.queue, after: this.#after }));
    return this.last.waitAsync({ signal: this.signal });
  }

  [Symbol.dispose](): void {
    if (!this.#last) return;
    try {
      this.#scratch?.usedUntil(this.ctx, this.#last);
    } finally {
      this.#last.dispose();
    }
  }

  #follow(event: DeviceEvent): void {
    this.#last?.dispose();
    this.#last = event;
    this.#after = [event];
  }
}
