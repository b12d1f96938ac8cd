import { Unsupported } from '../errors/misuse.js';
import type { ContextState } from '../execution/context-state.js';
import { perform } from '../execution/forms.js';
import { cl } from '../raw/commands.js';
import { CL } from '../raw/generated/constants.js';
import type { SvmCapability } from '../raw/generated/enums.js';
import { libc } from '../raw/libc.js';
import { releasingOnError } from '../ownership/resource.js';
import { allocationError, makeRoom } from './budget.js';
import { HostView } from './host-view.js';
import { LinearState, type MapResult } from './linear-state.js';
import type { Call } from './memory-state.js';
import { type Direction, fromArray, type HostEnd } from './transfer.js';

/** The state of an SVM allocation, whose handle is its address. The driver counts nothing, and frees without waiting. */
export class SvmState extends LinearState {
  /** Of fine-grained memory, which the host may use at any time. */
  readonly view: HostView | undefined;
  private frees: boolean;

  /** Unless it `frees`, the memory stays foreign code's. */
  constructor(context: ContextState, handle: bigint, byteLength: number, flags: number, frees: boolean) {
    super('SvmBuffer', { handle, parent: context, byteLength, flags }, undefined);
    this.view = flags & CL.MEM_SVM_FINE_GRAIN_BUFFER ? new HostView(handle, byteLength) : undefined;
    this.frees = frees;
  }

  override abandon(): void {
    if (this.view?.close() === false) this.frees = false;
  }

  map(flags: number, offset: number, size: number, result: MapResult): Call {
    return [
      'clEnqueueSVMMap',
      (q, n, list, event, blocking) => {
        const code = cl.clEnqueueSVMMap(q, blocking, flags, this.at(offset), size, n, list, event);
        if (code === CL.SUCCESS) result.address = this.at(offset);
        return code;
      },
    ];
  }

  override unmap(address: () => bigint): Call {
    return ['clEnqueueSVMUnmap', (q, n, list, event) => cl.clEnqueueSVMUnmap(q, address(), n, list, event)];
  }

  protected move(direction: Direction, offset: number, size: number, host: HostEnd<unknown>): Call {
    return [
      'clEnqueueSVMMemcpy',
      (q, n, list, event, blocking) =>
        direction === 'upload'
          ? cl.clEnqueueSVMMemcpy(q, blocking, this.at(offset), host.pointer, size, n, list, event)
          : cl.clEnqueueSVMMemcpy(q, blocking, host.pointer, this.at(offset), size, n, list, event),
    ];
  }

  protected repeat(pattern: Uint8Array, offset: number, size: number): Call {
    return [
      'clEnqueueSVMMemFill',
      (q, n, list, event) => cl.clEnqueueSVMMemFill(q, this.at(offset), pattern, pattern.length, size, n, list, event),
    ];
  }

  protected duplicate(target: this, offset: number, targetOffset: number, size: number): Call {
    return target.move('upload', targetOffset, size, { pointer: this.at(offset) });
  }

  protected override migrate(flags: number): Call {
    const call = 'clEnqueueSVMMigrateMem';
    this.require({ version: 210 }, call);
    const [pointers, sizes] = [BigUint64Array.of(this.handle), BigUint64Array.of(BigInt(this.byteLength))];
    return [call, (q, n, list, event) => cl.clEnqueueSVMMigrateMem(q, 1, pointers, sizes, flags, n, list, event)];
  }

  protected override linger(): void {
    this.abandon();
    this.suspectEveryQueue();
    this.outlastCommands();
  }

  protected override free(): void {
    if (this.frees) this.whenReleasable(() => cl.clSVMFree(this.context.handle, this.handle));
  }

  private at(offset: number): bigint {
    return this.handle + BigInt(offset);
  }
}

const CALL = 'clSVMAlloc';

/** Throws `Unsupported` unless every device can share memory that has these flags. */
export function requireSvm(context: ContextState, flags: number): void {
  context.require({ version: 200 }, CALL);
  const needs: SvmCapability[] = ['coarse_grain_buffer'];
  if (flags & CL.MEM_SVM_FINE_GRAIN_BUFFER) needs.push('fine_grain_buffer');
  if (flags & CL.MEM_SVM_ATOMICS) needs.push('atomics');
  for (const device of context.devices) {
    const missing = needs.find((need) => !device.info.svmCapabilities.has(need));
    if (missing) throw new Unsupported(`${device.toString()} lacks the SVM capability '${missing}'.`, CALL);
  }
}

/** Whether the host may write it directly. On a CPU, a command would wait for the threads that run the caller's kernels. */
function isPlain({ view, context }: SvmState): boolean {
  if (view) return true;
  return (
    context.memoryLimits.onHost && context.devices.every(({ info }) => info.svmCapabilities.has('fine_grain_buffer'))
  );
}

/** A new allocation. */
export function createSvm(context: ContextState, bytes: number, flags: number, zeroed: boolean): SvmState {
  requireSvm(context, flags);
  makeRoom(context, bytes, CALL);
  const address = cl.clSVMAlloc(context.handle, flags, Math.max(1, bytes), 0);
  if (!address) throw allocationError(context, bytes, CL.MEM_OBJECT_ALLOCATION_FAILURE, CALL);
  const svm = new SvmState(context, address, bytes, flags, true);
  if (!zeroed) return svm;
  if (isPlain(svm)) libc.memset(address, 0, bytes);
  else releasingOnError(svm, () => svm.zeroNow());
  return svm;
}

/** A new allocation that holds a copy of `data`. */
export function createSvmFrom(context: ContextState, data: ArrayBufferView, flags: number): SvmState {
  const { byteLength } = data;
  const svm = createSvm(context, byteLength, flags, false);
  releasingOnError(svm, () => {
    if (isPlain(svm)) libc.memcpy(svm.handle, data, byteLength);
    else perform(svm.transfer('upload', context.serviceQueue.route, 0, byteLength, fromArray(context, data)));
  });
  return svm;
}
