import { type Layout, SCALARS } from '../elements/index.js';
import type { Touch } from '../execution/command.js';
import { type Member, otherContext } from '../execution/context-member.js';
import type { ContextState } from '../execution/context-state.js';
import type { Operand } from '../execution/operand.js';
import type { TypedMemory } from '../memory/typed-memory.js';
import { Owner } from '../ownership/owner.js';
import { Address, NULL } from '../raw/launch-calls.js';
import { addressOf } from '../raw/pointers.js';

/** Checks a value against one parameter and puts it in the slot. Returns false, or throws, if it will not do. */
export type Accept = (slot: Slot, value: unknown) => boolean;

const HANDLE_BYTES = 8;
const [writeFloat, writeUint, writeInt] = [SCALARS.float.write, SCALARS.uint.write, SCALARS.int.write];

/**
 * One argument of a kernel on its way to the driver. Every argument of a launch is checked before any is sent, and one
 * that the driver already has is not sent again. An object is recognised by its state, as a handle's address is reused.
 */
export class Slot implements Touch {
  readonly index: number;
  /** Whether the kernel may write what it points to. */
  readonly writes: boolean;
  /** What the parameter takes, for messages. It is set when a value is refused. */
  takes = '';
  /** The element type that was last found to fit, and that of the last buffer. */
  approved: Layout | undefined = undefined;
  pointee: Layout | undefined = undefined;
  /** 1 if the driver has yet to be told, and else 0: V8 tests a number faster than a boolean. */
  unsent = 1;
  /** The memory or sampler that it holds, which the launch counts as a use of. */
  operand: Operand | undefined = undefined;
  /** The bytes of local memory that it asks for. */
  localBytes = 0;
  /** The argument is the `size` bytes at `address`, which is null for local memory; for SVM, the operand's own address. */
  size = 0;
  isSvm = false;
  address = NULL;
  private readonly context: ContextState;
  private readonly accept: Accept;
  /** The parameter's type, once that is known to be a scalar or a vector. */
  private builtin: Layout | undefined = undefined;
  /** The number that it holds. NaN, which equals nothing, if it holds none. */
  private number = Number.NaN;
  /** The value that it was filled from, if that cannot change. */
  private constant: unknown = undefined;
  /** The address of `view` and `handles`. */
  private storage = NULL;
  private view!: DataView;
  private handles!: BigUint64Array;

  constructor(context: ContextState, index: number, writes: boolean, accept: Accept) {
    this.context = context;
    this.index = index;
    this.writes = writes;
    this.accept = accept;
    this.grow(HANDLE_BYTES);
  }

  /** As `Accept`. A value that is `fixed` never changes. */
  take(value: unknown, fixed: boolean): boolean {
    if (value === this.constant && value !== undefined) return true;
    if (!(this.builtin ? this.holdBuiltin(this.builtin, value) : this.accept(this, value))) return false;
    if (fixed ? !(value instanceof Owner) : value === null || typeof value === 'bigint') this.constant = value;
    return true;
  }

  /** A shortcut to `take` for a number, or a buffer of the same type as the last. If it says no, ask `take`. */
  takeCommon(value: unknown): boolean {
    if (typeof value === 'number') return this.builtin !== undefined && this.holdNumber(this.builtin, value);
    if (this.pointee === undefined || (value as Partial<TypedMemory> | null)?.pointee !== this.pointee) return false;
    return this.holdOperand((value as TypedMemory).operand);
  }

  /** Holds a scalar or a vector, for a parameter of that type. */
  holdBuiltin(layout: Layout, value: unknown): boolean {
    if (this.builtin === undefined) this.settleOn(layout);
    if (typeof value === 'number') return this.holdNumber(layout, value);
    this.unsent = 1;
    this.constant = undefined;
    this.number = Number.NaN;
    return layout.write(this.view, 0, value);
  }

  /** Holds memory or a sampler. */
  holdOperand(operand: Operand): true {
    if (operand === this.operand) return true;
    if (this.operand === undefined) this.empty(HANDLE_BYTES);
    this.writeHandle(operand);
    this.operand = operand;
    this.isSvm = operand.kind === 'SvmBuffer';
    return true;
  }

  /** Holds a handle whose use needs no tracking, or null. */
  holdHandle(object: Member | null): true {
    this.empty(HANDLE_BYTES);
    if (object === null) this.handles[0] = 0n;
    else this.writeHandle(object);
    return true;
  }

  holdLocal(size: number): true {
    if (size === this.localBytes) return true;
    this.empty(size);
    this.localBytes = size;
    this.address = NULL;
    return true;
  }

  /** Makes the argument `size` plain bytes, and returns the view to write them to. */
  bytes(size: number): DataView {
    if (size > this.view.byteLength) this.grow(size);
    this.empty(size);
    return this.view;
  }

  private holdNumber({ write }: Layout, value: number): boolean {
    // Zero has two signs, which `===` confuses.
    if (value === this.number && (value !== 0 || 1 / value === 1 / this.number)) return true;
    const { view } = this;
    // A number that is refused leaves the bytes as they were. V8 inlines only the writers that are named.
    const fits =
      write === writeFloat
        ? writeFloat(view, 0, value)
        : write === writeUint
          ? writeUint(view, 0, value)
          : write === writeInt
            ? writeInt(view, 0, value)
            : write(view, 0, value);
    if (fits !== true) return false;
    this.unsent = 1;
    this.constant = undefined;
    this.number = value;
    return true;
  }

  private writeHandle(object: Member): void {
    if (object.context !== this.context) throw this.stranger(object);
    this.handles[0] = object.handle;
    this.unsent = 1;
  }

  private settleOn(layout: Layout): void {
    this.builtin = layout;
    this.takes = layout.takes;
    this.bytes(layout.byteLength);
  }

  private empty(size: number): void {
    this.unsent = 1;
    this.size = size;
    this.address = this.storage;
    this.localBytes = 0;
    this.isSvm = false;
    this.operand = undefined;
    this.constant = undefined;
  }

  private stranger(object: Member): Error {
    return otherContext(object, `Argument ${this.index}`, 'clSetKernelArg');
  }

  private grow(size: number): void {
    this.handles = new BigUint64Array(new ArrayBuffer(Math.ceil(size / HANDLE_BYTES) * HANDLE_BYTES));
    this.view = new DataView(this.handles.buffer);
    this.storage = new Address(addressOf(this.handles));
  }
}
