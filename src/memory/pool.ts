import { type ElementType, layoutOf } from '../elements/index.js';
import { checkOptions, flag } from '../errors/options.js';
import { whole } from '../errors/ranges.js';
import { ContextMember, contextOf } from '../execution/context-member.js';
import type { Context } from '../execution/context.js';
import { releasingOnError } from '../ownership/resource.js';
import { DeviceBuffer, type NewBufferOptions } from './buffer.js';
import { bytesFor } from './element.js';
import { PoolState } from './pool-state.js';

/** The options of `BufferPool.create`. */
export interface PoolOptions {
  /** The most idle memory to keep; by default a quarter of the device's. */
  readonly maxBytes?: number;
}

const CALL = 'clCreateBuffer';

/** Reuses the memory of disposed buffers. Buffers that were taken outlive the pool; its `handle` is 0. */
export class BufferPool extends ContextMember<PoolState> {
  /** The name of the class. */
  declare readonly kind: 'BufferPool';

  /** A new, empty pool. You own it. */
  static create(ctx: Context, options: PoolOptions = {}): BufferPool {
    const context = contextOf(ctx);
    checkOptions(options, ['maxBytes'], 'BufferPool.create');
    const { maxBytes = Math.floor(context.devices[0]!.traits.memoryBytes / 4) } = options;
    return new BufferPool(new PoolState(context, maxBytes === Infinity ? maxBytes : whole(maxBytes, 'maxBytes', CALL)));
  }

  /** The bytes that wait to be reused. */
  get idleBytes(): number {
    this.resource.context.reap();
    return this.held.idleBytes;
  }

  /** As `DeviceBuffer.create`. You own the buffer; its memory is reused after its last owner and its last command. */
  take<T extends ElementType>(
    type: T,
    length: number,
    options: Pick<NewBufferOptions, 'uninitialized'> = {},
  ): DeviceBuffer<T> {
    const pool = this.resource;
    const layout = layoutOf(type);
    checkOptions(options, ['uninitialized'], 'pool.take');
    const zeroed = !flag(options.uninitialized, 'uninitialized');
    const buffer = pool.take(bytesFor(layout, length, CALL));
    if (zeroed) releasingOnError(buffer, () => buffer.zero());
    return new DeviceBuffer(buffer, undefined, layout);
  }

  /** Gives all idle memory back to the driver. It waits for any zeroing by `take`, which you have no event for. */
  trim(): void {
    const { context } = this.resource;
    context.awaitService();
    context.reap();
    this.held.trim(0);
  }

  /** @internal */
  protected summary(): object {
    return { idleBytes: this.idleBytes, maxBytes: this.held.maxBytes };
  }
}
