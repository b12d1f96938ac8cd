import { checkOptions, list, wrongKind } from '../errors/options.js';
import {
  type Async,
  CommandQueue,
  type Context,
  type DeviceBuffer,
  DeviceEvent,
  type HostArray,
  InvalidContext,
  InvalidOperation,
} from '../index.js';
import type { AlgorithmOptions, Memory, Shape } from './arguments.js';
import type { Kernels } from './build.js';
import { isOutOfOrder, type Purpose, type Scratch } from './scratch.js';
import { ITEMS, type Recipe } from './source.js';
import { type Key, Workshop } from './workshop.js';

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

/** How a call ends: with its work queued, with an event or a promise for it too, or with it done. */
export type Form = 'queued' | 'event' | 'promise' | 'blocking';

/** The names of an algorithm's options. Only a promise can be aborted. */
export interface OptionNames {
  readonly plain: readonly string[];
  readonly promise: readonly string[];
}

/** The common options, and these. */
export function optionNames(...own: string[]): OptionNames {
  const plain = [...own, 'queue', 'after', 'shape'];
  return { plain, promise: [...plain, 'signal'] };
}

/** Fewer elements than this are not worth waking another core for. */
const CPU_GRAIN = 32 * 1024;
const MOST_GROUPS = 512;

const isGated = (event: unknown): boolean => event instanceof DeviceEvent && event.gated;

/** One call: a chain of commands, each of which waits for the one before it, so none runs on what a failed one left. */
export class Job {
  readonly call: string;
  readonly ctx: Context;
  readonly queue: CommandQueue;
  readonly workshop: Workshop;
  readonly shape: Shape;
  readonly signal: AbortSignal | undefined;
  readonly #form: Form;
  #after: readonly DeviceEvent[];
  /** Whether commands get events. Where the queue's own order is enough, they are spared the cost. */
  #linked: boolean;
  #last: DeviceEvent | undefined = undefined;
  #scratch: Scratch | undefined = undefined;

  constructor(call: string, form: Form, subject: Memory, options: Async<AlgorithmOptions>, names: OptionNames) {
    checkOptions(options, form === 'promise' ? names.promise : names.plain, call);
    const ctx = subject.context;
    const { queue = ctx.queue, after = [], shape, signal } = options;
    if (!(queue instanceof CommandQueue)) throw wrongKind('queue', 'a CommandQueue', queue);
    if (options.queue && !queue.context.equals(ctx))
      throw new InvalidContext(`${queue.toString()} belongs to another context.`, call);
    // Refused here: the read at the end would refuse too, but only after the kernels had gated the queue.
    if (list(after, 'after').length > 0 && form === 'blocking' && after.some(isGated)) {
      const fix = `Call complete() on it first, or use ${call}Async.`;
      throw new InvalidOperation(`This call would wait for ever, behind a UserEvent that is not set. ${fix}`, call);
    }
    if (shape !== undefined && shape !== 'cpu' && shape !== 'gpu') throw wrongKind('shape', "'cpu' or 'gpu'", shape);
    if (signal !== undefined) {
      if (!(signal instanceof AbortSignal)) throw wrongKind('signal', 'an AbortSignal', signal);
      signal.throwIfAborted();
    }
    this.call = call;
    this.ctx = ctx;
    this.queue = queue;
    this.workshop = Workshop.of(ctx, queue);
    this.shape = shape ?? this.workshop.shape;
    this.signal = signal;
    this.#after = after;
    this.#form = form;
    this.#linked = form === 'event' || form === 'promise' || after.length > 0 || isOutOfOrder(queue);
  }

  /** The event of the latest command, borrowed. */
  get last(): DeviceEvent {
    return this.#last!;
  }

  /** The program that `recipe` makes. `key` is the algorithm's name, then all that the recipe depends on but the shape. */
  kernels(key: Key, recipe: () => Recipe): Kernels {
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
      this.#linked ||= lastUse !== undefined || this.#form === 'queued';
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
  perform<T>(steps: (job: this) => T): T {
    try {
      const result = steps(this);
      this.#scratch?.usedUntil(this.ctx, this.#form === 'blocking' ? undefined : this.#last);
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
