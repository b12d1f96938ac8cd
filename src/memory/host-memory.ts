// Host memory that the library owns, so that a driver can use it for as long as it likes with no staging copy.
import type { ContextState } from '../execution/context-state.js';
import { perform } from '../execution/forms.js';
import { Operand } from '../execution/operand.js';
import type { QueueState } from '../execution/queue-state.js';
import { releasingOnError } from '../ownership/resource.js';
import { CL } from '../raw/generated/constants.js';
import { libc } from '../raw/libc.js';
import { allocateHost } from './budget.js';
import { allocateBuffer, BufferState } from './buffer-state.js';
import { unmapSoon } from './mapping.js';

/** An allocation that the host reaches at `address`. It is freed only after the commands that use it. */
export interface HostMemory extends Operand {
  readonly address: bigint;
}

const PAGE = 4096;
const CACHE_LINE = 64;

/** Zeroed memory that a device can share: drivers copy unless it starts on a page and fills whole cache lines. */
export class SharedMemory extends Operand implements HostMemory {
  readonly address: bigint;

  constructor(context: ContextState, byteLength: number) {
    const padded = Math.ceil(byteLength / CACHE_LINE) * CACHE_LINE;
    super('SharedMemory', allocateHost(padded + PAGE, true), undefined, context, padded);
    this.address = (this.handle + BigInt(PAGE - 1)) & -BigInt(PAGE);
  }

  protected override linger(): void {
    this.suspectEveryQueue();
    this.outlastCommands();
  }

  protected override destroy(): void {
    this.whenReleasable(() => libc.free(this.handle));
  }
}

/** Memory that a discrete GPU reaches by DMA: a buffer in pinned host memory, mapped for as long as it lives. */
export class PinnedMemory extends BufferState implements HostMemory {
  address = 0n;
  private readonly queue: QueueState;

  private constructor(context: ContextState, queue: QueueState, byteLength: number) {
    const flags = CL.MEM_READ_WRITE | CL.MEM_ALLOC_HOST_PTR;
    super({ handle: allocateBuffer(context, byteLength, flags), parent: context, byteLength, flags, charge: 0 });
    this.queue = queue.pin();
  }

  /** New memory with undefined contents. */
  static create(context: ContextState, byteLength: number): PinnedMemory {
    const memory = new PinnedMemory(context, context.serviceQueue, byteLength);
    const [name, issue] = memory.map(CL.MAP_READ | CL.MAP_WRITE, 0, byteLength, memory);
    releasingOnError(memory, () => perform(memory.command(name, 'upload', memory.queue.route, byteLength, issue)));
    return memory;
  }

  protected override linger(): void {
    this.outlastCommands();
  }

  protected override free(): void {
    if (this.address) unmapSoon(this, this.queue, this.address);
    super.free();
    this.queue.unpin();
  }
}
