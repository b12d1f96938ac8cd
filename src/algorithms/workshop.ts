// What the algorithms keep for one device of a context: its facts, its programs and its scratch.
import { wrongKind } from '../errors/options.js';
import { CommandQueue, Context, type Device, Unsupported } from '../index.js';
import type { Shape } from './arguments.js';
import { buildKernels, type Kernels } from './build.js';
import { ScratchShelf } from './scratch.js';
import type { Recipe } from './source.js';

/** The name of an algorithm, and the things that its program depends on. */
export type Key = [algorithm: string, ...unknown[]];

/** Programs by a list of keys, a level for each: joining the keys would mean hashing a new string at every call. */
interface Branch {
  readonly next: Map<unknown, Branch>;
  kernels?: Kernels;
}

function follow({ next }: Branch, key: unknown): Branch {
  let branch = next.get(key);
  if (!branch) next.set(key, (branch = { next: new Map() }));
  return branch;
}

const WORKSHOPS = Symbol('cl4ts/algorithms');

/** One device's share of a context's cache. */
export class Workshop {
  readonly shape: Shape;
  readonly computeUnits: number;
  readonly hasDouble: boolean;
  readonly shelf = new ScratchShelf();
  readonly #index: number;
  readonly #programs: Branch = { next: new Map() };

  constructor(device: Device, index: number) {
    this.shape = device.type === 'cpu' ? 'cpu' : 'gpu';
    this.computeUnits = device.maxComputeUnits;
    this.hasDouble = device.extensions.has('cl_khr_fp64');
    this.#index = index;
  }

  /** The workshop of the device that `queue` feeds. */
  static of(ctx: Context, queue: CommandQueue): Workshop {
    const all = workshopsOf(ctx);
    return all[all.length === 1 ? 0 : ctx.devices.findIndex((device) => device.equals(queue.device))]!;
  }

  /** The kernels kept under `key`, which are built from `recipe` the first time. */
  kernels(ctx: Context, shape: Shape, key: Key, call: string, recipe: () => Recipe): Kernels {
    const branch = key.reduce<Branch>(follow, follow(this.#programs, shape));
    return (branch.kernels ??= ctx.cached({}, () => this.#build(ctx, shape, recipe(), key[0], call)));
  }

  /** A queue with none of the caller's work in it, borrowed. */
  ownQueue(ctx: Context): CommandQueue {
    return ctx.cached(this, () => CommandQueue.create(ctx, { device: ctx.devices[this.#index]! }));
  }

  #build(ctx: Context, shape: Shape, recipe: Recipe, label: string, call: string): Kernels {
    const device = ctx.devices[this.#index]!;
    if (!this.hasDouble && recipe.elements?.some(({ scalar }) => scalar === 'double'))
      throw new Unsupported(`${device.name} lacks cl_khr_fp64, which elements of type double need.`, call);
    return buildKernels(ctx, device, shape, recipe, label, call);
  }
}

function workshopsOf(ctx: Context): readonly Workshop[] {
  return ctx.cached(WORKSHOPS, () => ctx.devices.map((device, index) => new Workshop(device, index)));
}

/** Frees the scratch memory that the algorithms keep in `ctx`. Queued work is not disturbed. */
export function trimScratch(ctx: Context): void {
  if (!(ctx instanceof Context)) throw wrongKind('The argument of trimScratch', 'a Context', ctx);
  for (const { shelf } of workshopsOf(ctx)) shelf.clear(ctx);
}
