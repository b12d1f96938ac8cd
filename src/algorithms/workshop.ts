// What the algorithms keep for one device of a context: its facts, its programs and its scratch.
import { CommandQueue, Context, type Device, type Kernel, Program, Unsupported } from '../index.js';
import { mistyped, type Shape } from './arguments.js';
import { ScratchShelf } from './scratch.js';
import { assemble, type Recipe } from './source.js';

/** The kernels of one program, borrowed, and the size of the work-groups that they were written for. */
export interface Kernels {
  readonly group: number;
  readonly byName: Readonly<Record<string, Kernel>>;
}

/** One of the things that a program depends on. */
export type Key = string | number | undefined;

/** Programs by a list of keys, a level for each: joining the keys would mean hashing a new string at every call. */
interface Branch {
  readonly next: Map<Key, Branch>;
  kernels?: Kernels;
}

function follow({ next }: Branch, key: Key): Branch {
  let branch = next.get(key);
  if (!branch) next.set(key, (branch = { next: new Map() }));
  return branch;
}

const WORKSHOPS = Symbol('cl4ts/algorithms');
const GPU_GROUP = 256;

const powerOfTwoUpTo = (limit: number): number => 2 ** Math.floor(Math.log2(Math.max(1, limit)));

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
  kernels(ctx: Context, shape: Shape, key: readonly Key[], call: string, recipe: () => Recipe): Kernels {
    const branch = key.reduce(follow, follow(this.#programs, shape));
    return (branch.kernels ??= ctx.cached({}, () => this.#build(ctx, shape, recipe(), call)));
  }

  /** A queue with none of the caller's work in it, borrowed. */
  ownQueue(ctx: Context): CommandQueue {
    return ctx.cached(this, () => CommandQueue.create(ctx, { device: ctx.devices[this.#index]! }));
  }

  #build(ctx: Context, shape: Shape, recipe: Recipe, call: string): Kernels {
    const device = ctx.devices[this.#index]!;
    if (!this.hasDouble && recipe.elements?.some(({ scalar }) => scalar === 'double'))
      throw new Unsupported(`${device.name} lacks cl_khr_fp64, which elements of type double need.`, call);
    const wanted = shape === 'gpu' ? GPU_GROUP : (recipe.cpuGroup ?? 1);
    // A little local memory is left for the driver and for what does not grow with the group.
    const fitting = (Math.min(device.localMemSize, 32 * 1024) - 1024) / (recipe.localBytesPerItem ?? 1);
    let group = powerOfTwoUpTo(Math.min(wanted, device.maxWorkGroupSize, device.maxWorkItemSizes[0]!, fitting));
    for (;;) {
      const { source, headers } = assemble(recipe, group);
      const program = Program.build(ctx, source, { headers, devices: [device], options: ['-w'] });
      const kernels = program.kernels();
      // A kernel that needs many registers may not fit the device's largest group.
      const allowed = Math.min(...kernels.map((kernel) => kernel.workGroupInfo(device).workGroupSize));
      if (allowed >= group) return { group, byName: Object.fromEntries(kernels.map((one) => [one.name, one])) };
      kernels.dispose();
      program.dispose();
      group = powerOfTwoUpTo(allowed);
    }
  }
}

function workshopsOf(ctx: Context): readonly Workshop[] {
  return ctx.cached(WORKSHOPS, () => ctx.devices.map((device, index) => new Workshop(device, index)));
}

/** Frees the scratch memory that the algorithms keep in `ctx`. Queued work is not disturbed. */
export function trimScratch(ctx: Context): void {
  if (!(ctx instanceof Context)) throw mistyped('The argument of trimScratch', 'a Context', ctx);
  for (const { shelf } of workshopsOf(ctx)) shelf.clear(ctx);
}
