import { check } from '../errors/check.js';
import type { Operand } from '../execution/operand.js';
import type { Resource } from '../ownership/resource.js';
import { integerAddress, launchCalls } from '../raw/launch-calls.js';

/** Checks a value against one parameter and puts it in the slot. Returns false, or throws, if it will not do. */
export type Accept = (slot: Slot, value: unknown) => boolean;

/** Equal to no argument. */
const NOTHING = {};

/**
 * One argument of a kernel on its way to the driver. Every argument of a launch is checked before any is sent, and one
 * that the driver already has is not sent again. Memory is recognised by its state, as a handle's address is reused.
 */
export class Slot {
  readonly index: number;
  accept: Accept;
  /** What the parameter takes, for messages. */
  takes = '';
  /** What the slot holds: a number, a resource, or anything else whose identity shows that nothing has changed. */
  value: unknown = NOTHING;
  /** The memory or sampler that the launch uses. */
  operand: Operand | undefined = undefined;
  /** The bytes of local memory that it asks for. */
  localBytes = 0;
  /** Whether the driver has yet to be told. */
  unsent = true;
  /** The element type, or the like, that was last found to fit. */
  approved: unknown = undefined;
  view: DataView = new DataView(new ArrayBuffer(0));
  private size = 0;
  private address: number | bigint = 0;

  constructor(index: number, accept: Accept) {
    this.index = index;
    this.accept = accept;
  }

  /** Makes `view` hold exactly `size` bytes, which are the argument. Call it before writing to `view`. */
  reserve(size: number): DataView {
    if (this.view.byteLength !== size) {
      this.view = new DataView(new ArrayBuffer(size));
      this.address = integerAddress(this.view);
    }
    this.hold(NOTHING, undefined, 0);
    this.size = size;
    return this.view;
  }

  holdOperand(operand: Operand): void {
    if (operand !== this.value) this.hold(operand, operand, 0);
  }

  /** Holds a handle that needs no tracking, or null. */
  holdHandle(resource: Resource | null): void {
    if (resource === this.value) return;
    this.reserve(8).setBigUint64(0, resource?.handle ?? 0n, true);
    this.value = resource;
  }

  holdLocal(bytes: number): void {
    if (bytes !== this.localBytes) this.hold(NOTHING, undefined, bytes);
  }

  /** Tells the driver. `address` is that of the kernel, as an integer. */
  send(kernel: Resource, address: number | bigint): void {
    const { operand, localBytes, index } = this;
    const code = operand
      ? operand.setAsArgument(address, index)
      : launchCalls.clSetKernelArg(address, index, localBytes || this.size, localBytes ? 0 : this.address);
    if (code !== 0) check(code, 'clSetKernelArg', `argument ${index} of ${kernel.toString()}`);
    this.unsent = false;
  }

  private hold(value: unknown, operand: Operand | undefined, localBytes: number): void {
    this.value = value;
    this.operand = operand;
    this.localBytes = localBytes;
    this.unsent = true;
  }
}
