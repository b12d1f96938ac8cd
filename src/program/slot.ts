import type { Operand } from '../execution/operand.js';
import type { Resource } from '../ownership/resource.js';
import { type Address, integerAddress } from '../raw/launch-calls.js';

/** Checks a value against one parameter and puts it in the slot. Returns false, or throws, if it will not do. */
export type Accept = (slot: Slot, value: unknown) => boolean;

const HANDLE_BYTES = 8;

/**
 * One argument of a kernel on its way to the driver. Every argument of a launch is checked before any is sent, and one
 * that the driver already has is not sent again. An object is recognised by its state, as a handle's address is reused.
 */
export class Slot {
  readonly index: number;
  accept: Accept;
  /** What the parameter takes, for messages. It is set when a value is refused. */
  takes = '';
  /** The element type that was last found to fit. */
  approved: unknown = undefined;
  /** Whether the driver has yet to be told. */
  unsent = true;
  /** The object that it holds, or null for a null pointer. */
  object: Resource | null | undefined = undefined;
  /** That object, if the launch counts as a use of it. */
  operand: Operand | undefined = undefined;
  /** The scalar that it holds. NaN, which equals nothing, if it holds none. */
  scalar = Number.NaN;
  /** The bytes of local memory that it asks for. */
  localBytes = 0;
  /** The argument is the `size` bytes at `address`; for SVM, the operand's own address. */
  size = 0;
  isSvm = false;
  /** It starts as a bigint so that V8 stores it boxed, and need not box it anew for each call. */
  address: Address = 0n;
  private view!: DataView;
  private handles!: BigUint64Array;
  private capacity = 0;

  constructor(index: number, accept: Accept) {
    this.index = index;
    this.accept = accept;
  }

  /** Makes the argument `size` plain bytes, and returns the view to write them to. */
  bytes(size: number): DataView {
    if (size > this.capacity) this.grow(size);
    this.unsent = true;
    this.size = size;
    this.scalar = Number.NaN;
    this.localBytes = 0;
    this.isSvm = false;
    this.object = this.operand = undefined;
    return this.view;
  }

  /** Holds memory or a sampler. */
  holdOperand(operand: Operand): void {
    if (operand === this.object) return;
    this.holdHandle(operand);
    this.operand = operand;
    this.isSvm = operand.kind === 'SvmBuffer';
  }

  /** Holds a handle whose use needs no tracking, or null. */
  holdHandle(object: Resource | null): void {
    if (object === this.object) return;
    this.bytes(HANDLE_BYTES);
    this.handles[0] = object === null ? 0n : object.handle;
    this.object = object;
  }

  holdLocal(size: number): void {
    if (size === this.localBytes) return;
    this.bytes(0);
    this.size = this.localBytes = size;
  }

  private grow(size: number): void {
    this.capacity = Math.ceil(size / HANDLE_BYTES) * HANDLE_BYTES;
    this.handles = new BigUint64Array(new ArrayBuffer(this.capacity));
    this.view = new DataView(this.handles.buffer);
    this.address = integerAddress(this.view);
  }
}
