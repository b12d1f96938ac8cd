import type { DeviceState } from '../device/device-state.js';
import {
  InvalidGlobalOffset,
  InvalidGlobalWorkSize,
  InvalidWorkDimension,
  InvalidWorkGroupSize,
} from '../errors/generated/codes.js';
import { flag, isRecord, wrongKind } from '../errors/options.js';
import { type Extent, whole } from '../errors/ranges.js';
import { membersOf } from '../execution/context-member.js';
import type { ContextState } from '../execution/context-state.js';
import type { CommandOptions } from '../execution/route.js';
import type { SvmState } from '../memory/svm-state.js';
import type { SvmBuffer } from '../memory/svm.js';
import { Address } from '../raw/launch-calls.js';
import { addressOf } from '../raw/pointers.js';

/** The work-items of a launch. */
export interface WorkSize {
  /** How many there are, along one to three axes. */
  readonly global: Extent;
  /** How many make a work-group; by default the kernel's `reqd_work_group_size`, or else the driver's choice. */
  readonly local?: Extent;
  /** Added to every `get_global_id`. */
  readonly globalOffset?: Extent;
  /** Round `global` up to a multiple of `local`. The kernel must then skip the extra work-items itself. */
  readonly roundUp?: boolean;
}

/** The work-items of a launch, and where it goes. */
export interface LaunchOptions extends WorkSize, CommandOptions {
  /** SVM that the kernel reaches through pointers, and not as arguments. */
  readonly svm?: readonly SvmBuffer[];
}

/** A global size, or the options of a launch. */
export type LaunchRange<Options = LaunchOptions> = Extent | Options;

/** The keys of `WorkSize`. */
export const SIZE_KEYS = ['global', 'local', 'globalOffset', 'roundUp'];

const CALL = 'clEnqueueNDRangeKernel';
const GLOBAL = 0;
const LOCAL = 3;
const OFFSET = 6;
const NAMES = ['global', 'local', 'globalOffset'];
const REFUSALS = [InvalidGlobalWorkSize, InvalidWorkGroupSize, InvalidGlobalOffset];

/** Whether a range is the options of a launch, and not just a size. */
export function isOptions<Options>(range: LaunchRange<Options>): range is Options {
  return typeof range === 'object' && isRecord(range);
}

/** The SVM that a launch reaches through pointers, if it names any. */
export function svmOf(context: ContextState, { svm }: LaunchOptions): SvmState[] | undefined {
  return svm === undefined ? undefined : membersOf(context, svm, 'SvmBuffer', 'svm', CALL);
}

function notAnExtent(name: string, value: unknown): Error {
  return Array.isArray(value)
    ? new InvalidWorkDimension(`${name} must have 1 to 3 dimensions, but has ${value.length}.`, CALL)
    : wrongKind(`The ${name} size of a launch`, 'a number or an array of one to three', value);
}

/** A checked range, in the memory from which the driver reads it. Setting it allocates nothing. */
export class NDRange {
  dimensions = 1;
  /** The number of work-items. */
  items = 0;
  hasLocal = false;
  hasOffset = false;
  /** The device on which its kernel is known to allow it. */
  checkedFor: DeviceState | undefined = undefined;
  /** Its size, if that is all there is to it, and else NaN. */
  private plain = Number.NaN;
  /** The global size, local size and offset, as numbers and as `size_t`. */
  private readonly values = new Float64Array(9);
  private readonly words = new Uint32Array(new ArrayBuffer(72));
  readonly globalAddress: Address;
  readonly localPointer: bigint;
  readonly offsetPointer: bigint;

  constructor() {
    const start = addressOf(this.words);
    const at = (part: number): bigint => start + BigInt(8 * part);
    [this.globalAddress, this.localPointer, this.offsetPointer] = [new Address(at(GLOBAL)), at(LOCAL), at(OFFSET)];
  }

  get global(): number[] {
    return [...this.values.subarray(GLOBAL, GLOBAL + this.dimensions)];
  }

  get local(): number[] {
    return [...this.values.subarray(LOCAL, LOCAL + this.dimensions)];
  }

  globalAt(axis: number): number {
    return this.values[GLOBAL + axis]!;
  }

  localAt(axis: number): number {
    return this.values[LOCAL + axis]!;
  }

  /** Whether it is just this size, and has been checked for `device`. */
  repeats(global: unknown, device: DeviceState): boolean {
    return global === this.plain && device === this.checkedFor;
  }

  /** Sets it from a size and any options. `required` is the kernel's `reqd_work_group_size`, if it has one. */
  set(global: unknown, options: WorkSize | undefined, required: readonly number[] | undefined): void {
    this.checkedFor = undefined;
    this.plain = Number.NaN;
    this.dimensions = this.read(GLOBAL, global);
    const local = options?.local ?? required?.slice(0, this.dimensions);
    this.hasLocal = local !== undefined && this.readAlong(LOCAL, local);
    this.hasOffset = options?.globalOffset !== undefined && this.readAlong(OFFSET, options.globalOffset);
    if (options?.roundUp !== undefined && flag(options.roundUp, 'roundUp')) this.roundUp();
    let items = this.values[GLOBAL]!;
    for (let axis = 1; axis < this.dimensions; axis++) items *= this.globalAt(axis);
    if (items > Number.MAX_SAFE_INTEGER)
      throw new InvalidGlobalWorkSize(`global makes ${items} work-items, above 2^53.`, CALL);
    this.items = items;
    if (typeof global === 'number' && !this.hasLocal && !this.hasOffset) this.plain = global;
  }

  private roundUp(): void {
    if (!this.hasLocal) throw new InvalidWorkGroupSize('roundUp needs a local size to round to.', CALL);
    for (let axis = 0; axis < this.dimensions; axis++) {
      this.store(GLOBAL, axis, Math.ceil(this.globalAt(axis) / this.localAt(axis)) * this.localAt(axis));
    }
  }

  private readAlong(part: number, extent: unknown): true {
    const axes = this.read(part, extent);
    if (axes === this.dimensions) return true;
    throw new REFUSALS[part / 3]!(
      `global has ${this.dimensions} dimensions, but ${NAMES[part / 3]} has ${axes}.`,
      CALL,
    );
  }

  /** Returns the number of axes. */
  private read(part: number, extent: unknown): number {
    if (typeof extent === 'number') {
      this.store(part, 0, extent);
      return 1;
    }
    if (!Array.isArray(extent) || extent.length < 1 || extent.length > 3) throw notAnExtent(NAMES[part / 3]!, extent);
    const { length } = extent;
    for (let axis = 0; axis < length; axis++) this.store(part, axis, extent[axis]);
    return length;
  }

  private store(part: number, axis: number, given: unknown): void {
    const small = typeof given === 'number' && given >>> 0 === given && given > 0;
    const value = small ? given : whole(given, NAMES[part / 3]!, CALL, REFUSALS[part / 3], part === LOCAL ? 1 : 0);
    const at = part + axis;
    this.values[at] = value;
    this.words[2 * at] = value;
    this.words[2 * at + 1] = small ? 0 : Math.floor(value / 2 ** 32);
  }
}
