import type { ContextState } from '../execution/context-state.js';
import { Resource } from '../ownership/resource.js';
import { CL } from '../raw/generated/constants.js';
import { hoards } from './budget.js';
import { allocateBuffer, BufferState } from './buffer-state.js';

const SMALLEST_BLOCK = 256;

/** `bytes`, rounded up by at most an eighth, so that near sizes share blocks. */
function sizeClass(bytes: number): number {
  const step = SMALLEST_BLOCK * (1 << Math.max(0, 28 - Math.clz32(bytes / SMALLEST_BLOCK)));
  return Math.max(step, Math.ceil(bytes / step) * step);
}

/** One use of a pool's block. The next use gets a new state, so nothing that knew this one can mistake it for that. */
class PooledState extends BufferState {
  private readonly pool: PoolState;

  constructor(pool: PoolState, handle: bigint, byteLength: number, charge: number) {
    super({ handle, parent: pool.context, byteLength, charge, flags: CL.MEM_READ_WRITE });
    this.pool = pool.pin();
  }

  /** Foreign code that was given a handle may still hold it, or have work queued on it. Only the driver knows. */
  private get reusable(): boolean {
    return this.pool.wants(this.charge) && !this.usage.escaped;
  }

  protected override linger(): void {
    if (this.reusable) this.outlastCommands();
  }

  protected override free(): void {
    if (this.reusable) this.pool.put(this.handle, this.charge);
    else super.free();
    this.pool.unpin();
  }
}

/** A `cl_mem` that nothing uses. The pool holds its one reference. */
interface Block {
  readonly handle: bigint;
  readonly capacity: number;
}

/** The state of a pool. */
export class PoolState extends Resource {
  readonly context: ContextState;
  readonly maxBytes: number;
  idleBytes = 0;
  /** The idle blocks, oldest first, and the same by capacity. */
  private readonly idle = new Set<Block>();
  private readonly byCapacity = new Map<number, Block[]>();

  constructor(context: ContextState, maxBytes: number) {
    super('BufferPool', 0n, undefined, context);
    this.context = context;
    this.maxBytes = maxBytes;
    hoards.set(this, context);
  }

  override expose(): bigint {
    return 0n;
  }

  /** A buffer of `bytes` with undefined contents. */
  take(bytes: number): BufferState {
    const { context } = this;
    const capacity = Math.max(bytes, Math.min(sizeClass(bytes), context.memoryLimits.maxAllocation));
    context.tidy();
    const block = this.byCapacity.get(capacity)?.pop();
    if (block) this.remove(block);
    return new PooledState(
      this,
      block?.handle ?? allocateBuffer(context, capacity, CL.MEM_READ_WRITE),
      bytes,
      capacity,
    );
  }

  /** Whether a block of this capacity would be kept. Once false, it stays false. */
  wants(capacity: number): boolean {
    return this.counts.references > 0 && capacity <= this.maxBytes;
  }

  put(handle: bigint, capacity: number): void {
    this.trim(this.maxBytes - capacity);
    const block = { handle, capacity };
    if (!this.byCapacity.get(capacity)?.push(block)) this.byCapacity.set(capacity, [block]);
    this.idle.add(block);
    this.idleBytes += capacity;
    this.context.allocatedBytes += capacity;
  }

  /** Releases the oldest blocks until at most `bytes` are idle. */
  trim(bytes: number): void {
    if (this.idleBytes <= bytes) return;
    for (const block of this.idle) {
      this.byCapacity.get(block.capacity)!.shift();
      this.remove(block);
      new BufferState({ handle: block.handle, parent: this.context, byteLength: block.capacity, flags: 0 }).release();
      if (this.idleBytes <= bytes) return;
    }
  }

  // Buffers that were taken pin the pool, but its idle memory goes with its last owner.
  override release(): void {
    if (this.referenceCount === 1) {
      hoards.delete(this);
      this.trim(0);
    }
    super.release();
  }

  private remove(block: Block): void {
    this.idle.delete(block);
    this.idleBytes -= block.capacity;
    this.context.allocatedBytes -= block.capacity;
  }
}
