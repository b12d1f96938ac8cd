// Scratch memory. It belongs to the context's cache, and passes from one call to the next without a wait on the host.
import { type CommandQueue, type Context, DeviceBuffer, type DeviceEvent } from '../index.js';

/** Small tables and partial results, or the second copy of a sort's keys or values. */
export type Purpose = 'table' | 'keys' | 'values';

const SMALLEST = 64 * 1024;
const LARGEST_STEP = 1024 * 1024;

/** The buffers of one call at a time, and the event after which the next may have them. */
export class Scratch {
  /** Undefined if nothing that was queued uses the buffers. */
  lastUse: DeviceEvent | undefined = undefined;
  readonly #buffers = new Map<Purpose, { readonly buffer: DeviceBuffer<'uchar'>; readonly key: object }>();

  /** At least `bytes` of undefined content, borrowed. */
  take(ctx: Context, purpose: Purpose, bytes: number): DeviceBuffer<'uchar'> {
    const held = this.#buffers.get(purpose);
    if (held && held.buffer.length >= bytes) return held.buffer;
    if (held) ctx.evict(held.key);
    this.#buffers.delete(purpose);
    const step = bytes > LARGEST_STEP ? LARGEST_STEP : SMALLEST;
    const length = Math.max(bytes, Math.min(Math.ceil(bytes / step) * step || step, ctx.device.maxMemAllocSize));
    const key = {};
    // Wrapped, because a bare owner would come back borrowed from `ctx`, which may be disposed before the next call.
    const entry = ctx.cached(key, () => ({
      key,
      buffer: DeviceBuffer.create(ctx, 'uchar', length, { uninitialized: true }),
    }));
    entry.buffer.label = `scratch ${purpose}`;
    this.#buffers.set(purpose, entry);
    return entry.buffer;
  }

  /** Notes the last command that uses the buffers. The caller keeps its own reference. */
  usedUntil(ctx: Context, event: DeviceEvent | undefined): void {
    if (this.lastUse) ctx.evict(this);
    this.lastUse = event && ctx.cached(this, () => [event.retain()])[0];
  }

  /** Gives up the buffers. The driver keeps them for any work that is queued. */
  drop(ctx: Context): void {
    this.usedUntil(ctx, undefined);
    for (const { key } of this.#buffers.values()) ctx.evict(key);
  }
}

/** One device's scratch: a set for each queue that has work in flight. */
export class ScratchShelf {
  readonly #sets = new Set<Scratch>();

  /**
   * A set for a call on `queue`, which must wait for the set's `lastUse`. That never makes it wait for another queue,
   * or behind a gate that it would have passed.
   */
  claim(ctx: Context, queue: CommandQueue, after: readonly DeviceEvent[]): Scratch {
    let shared: Scratch | undefined;
    const idle: Scratch[] = [];
    for (const set of this.#sets) {
      const status = set.lastUse?.status ?? 'complete';
      // A command that is known to fail may not have left the driver yet.
      if (status === 'failed') this.drop(ctx, set);
      else if (status === 'complete') idle.push(set);
      else if (mayFollow(set.lastUse!, queue, after)) shared = set;
    }
    const chosen = shared ?? idle.shift() ?? new Scratch();
    for (const set of idle) this.drop(ctx, set);
    if (!shared) chosen.usedUntil(ctx, undefined);
    this.#sets.add(chosen);
    return chosen;
  }

  clear(ctx: Context): void {
    for (const set of this.#sets) this.drop(ctx, set);
  }

  drop(ctx: Context, set: Scratch): void {
    set.drop(ctx);
    this.#sets.delete(set);
  }
}

function mayFollow(event: DeviceEvent, queue: CommandQueue, after: readonly DeviceEvent[]): boolean {
  if (after.some((awaited) => event.equals(awaited))) return true;
  return queue.equals(event.queue) && (!event.gated || !isOutOfOrder(queue));
}

/** Whether only events order the queue's commands. */
export function isOutOfOrder(queue: CommandQueue): boolean {
  return queue.properties.has('out_of_order_exec_mode_enable');
}
