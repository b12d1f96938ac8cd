// The terms in which `kinds.ts` describes a class.
import type { CommandOptions, Context, Device, Owner, Program } from 'cl4ts';

/** All memory in these tests is this many `uint`s, so that any fits any command. */
export const LENGTH = 256;
export const BYTES = LENGTH * 4;

export const SOURCE: string = `
  kernel void bump(global uint* out, global const uint* in, uint by) {
    out[get_global_id(0)] = in[get_global_id(0)] + by;
  }
  #ifdef __IMAGE_SUPPORT__
  kernel void sample(global uint* out, read_only image2d_t image, sampler_t sampler) {
    *out = read_imageui(image, sampler, (int2)(1, 1)).x;
  }
  #endif
  #ifdef __opencl_c_pipes
  kernel void feed(write_only pipe uint line) { uint one = 1; write_pipe(line, &one); }
  #endif`;

/** Where an action gets what it works on. All of it is borrowed, and belongs to one context. */
export interface Supplier {
  readonly root: Device;
  readonly ctx: Context;
  /** The options to give a command. */
  readonly route: CommandOptions;
  /** Whether the device has this class. */
  has(kind: string): boolean;
  /** An object of this class. Within one action, a slot always gives the same one. */
  // oxlint-disable-next-line no-unnecessary-type-parameters
  get<T extends Owner>(kind: string, slot?: number): T;
  /** A new owner of a program built from `SOURCE`. */
  program(): Program;
  /** Contents for new memory. */
  data(): Uint32Array;
  /** An array for a command to fill. */
  output(): Uint32Array;
  /** Says that the action's result retains `owner`, in place of whatever it had at `index`. */
  retained<T extends Owner>(owner: T, index: number): T;
}

/** Returns, or promises, any value; new owners in it are the caller's. `false` means that the device cannot do it. */
export type Action = (supplier: Supplier) => unknown;
export type Actions = Record<string, Action>;

export type Claim = 'fromHandle' | 'adopt';

export interface Kind<T = any> {
  available?: (device: Device) => boolean;
  /** What follows `clRetain`, if the driver counts it. */
  noun?: string;
  /** The least and the most that one adds to `allocatedBytes`. */
  bytes?: readonly [number, number];
  wrap?: (claim: Claim, ctx: Context, handle: bigint) => Owner;
  /** Whether `get` may give this one to an action. */
  fits?: (owner: T) => boolean;
  /** Ways to make one. The first of `make`, or else of `views`, must be synchronous and give a single owner. */
  make?: Actions;
  /** Ways to make one that has no memory of its own, and keeps that of its input alive. */
  views?: Actions;
  /** Ways to make one that run the compiler, and so are tried sparingly. */
  compile?: Actions;
  /** Its properties that are borrowed views, besides `context`. */
  lend?: Record<string, (owner: T) => Owner | null | undefined>;
  use?: Actions;
}

/** Types the callbacks of an entry. */
export const kind = <T>(entry: Kind<T>): Kind => entry;

/** The plain, promise and event forms of a command. `describe` gives the receiver, then the arguments. */
export function forms(
  method: string,
  describe: (supplier: Supplier) => [any, ...unknown[]],
  eventForm = `enqueue${method[0]!.toUpperCase()}${method.slice(1)}`,
): Actions {
  const action = (name: string) => (supplier: Supplier) => {
    const [receiver, ...args] = describe(supplier);
    return receiver[name](...args);
  };
  return Object.fromEntries([method, `${method}Async`, eventForm].map((name) => [name, action(name)]));
}

/** The simple ways to make one of a kind. */
export const makersOf = ({ make, views }: Kind): Action[] => Object.values(make ?? views!);

/** The borrowed properties of an owner, by name. */
export function lendersOf(entry: Kind, owner: Owner): NonNullable<Kind['lend']> {
  return { ...('context' in owner && { context: (one) => one.context }), ...entry.lend };
}
