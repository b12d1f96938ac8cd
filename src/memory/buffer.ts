import { type ElementOfArray, type ElementType, type HostArray, layoutOf } from '../elements/index.js';
import { checkOptions, flag } from '../errors/options.js';
import { triple, volume } from '../errors/ranges.js';
import type { Command } from '../execution/command.js';
import { contextOf } from '../execution/context-member.js';
import type { Context } from '../execution/context.js';
import type { DeviceEvent } from '../execution/event.js';
import { enqueue, perform, performAsync } from '../execution/forms.js';
import { type Async, commandKeys, routeOf } from '../execution/route.js';
import type { Claim } from '../ownership/foreign.js';
import type { Owner } from '../ownership/owner.js';
import { defineQueries, type MemInfo, memQueries } from '../queries/index.js';
import { CL } from '../raw/generated/constants.js';
import { accessFlags, type AccessOptions } from './access.js';
import { BufferState, createBuffer, createZeroedBuffer } from './buffer-state.js';
import { bytesFor, checkFit } from './element.js';
import { claimMemory, FOREIGN_BUFFER } from './foreign-memory.js';
import { elementsIn, type HostData, layoutFor } from './host-array.js';
import { LinearBuffer } from './linear-buffer.js';
import { type CopyRectOptions, type HostRectOptions, PLACEMENTS, placeRect } from './rect.js';
import { createSubBuffer, subBufferAlignment } from './sub-buffer.js';
import { type Direction, fromArray, type HostEnd, intoArray } from './transfer.js';

/** The options of `DeviceBuffer.from`. */
export interface BufferOptions extends AccessOptions {
  /** Put it in pinned host memory, which maps quickly and which a discrete GPU reaches over the bus. */
  readonly pinned?: boolean;
}

/** The options of `DeviceBuffer.create`. */
export interface NewBufferOptions extends BufferOptions {
  /** Skip the zeroing, for a buffer that will be written before it is read. */
  readonly uninitialized?: boolean;
}

/** The options of `readRect`. */
export interface ReadRectOptions<
  T extends ElementType,
  B extends ArrayBufferLike = ArrayBufferLike,
> extends HostRectOptions {
  /** The array to fill and return; by default a new one that holds just the box. */
  readonly into?: HostArray<T, B>;
}

const CREATE_KEYS = ['access', 'hostAccess', 'pinned', 'uninitialized'];
const FROM_KEYS = ['access', 'hostAccess', 'pinned', 'type'];
const HOST_RECT_KEYS = commandKeys('size', ...PLACEMENTS.buffer, ...PLACEMENTS.host);
const READ_RECT_KEYS = [...HOST_RECT_KEYS, 'into'];
const COPY_RECT_KEYS = commandKeys('size', ...PLACEMENTS.buffer, ...PLACEMENTS.target);

function flagsOf(options: BufferOptions): number {
  return accessFlags(options) | (flag(options.pinned, 'pinned') ? CL.MEM_ALLOC_HOST_PTR : 0);
}

function claimBuffer<T extends ElementType>(ctx: Context, handle: bigint, type: T, claim: Claim): DeviceBuffer<T> {
  const layout = layoutOf(type);
  const vet = (byteLength: number): void => checkFit(layout, byteLength, 'clRetainMemObject');
  return new DeviceBuffer(claimMemory(ctx, handle, claim, { ...FOREIGN_BUFFER, vet }), undefined, layout);
}

// oxlint-disable-next-line no-unused-vars -- a merged declaration must repeat the type parameter
export interface DeviceBuffer<T extends ElementType = ElementType> extends MemInfo {}

/** An array of elements of one type in device memory. */
export class DeviceBuffer<T extends ElementType = ElementType> extends LinearBuffer<T, BufferState> {
  /** The name of the class. */
  declare readonly kind: 'DeviceBuffer';

  /** A new buffer of `length` zeroed elements. You own it. */
  static create<T extends ElementType>(
    ctx: Context,
    type: T,
    length: number,
    options: NewBufferOptions = {},
  ): DeviceBuffer<T> {
    const context = contextOf(ctx);
    const layout = layoutOf(type);
    checkOptions(options, CREATE_KEYS, 'DeviceBuffer.create');
    const create = flag(options.uninitialized, 'uninitialized') ? createBuffer : createZeroedBuffer;
    return new DeviceBuffer(
      create(context, bytesFor(layout, length, 'clCreateBuffer'), flagsOf(options)),
      undefined,
      layout,
    );
  }

  /** A new buffer holding a copy of `data`, as elements of `type`. You own it. */
  static from<T extends ElementType>(
    ctx: Context,
    data: HostData<T>,
    options: BufferOptions & { readonly type: T },
  ): DeviceBuffer<T>;
  /** A new buffer holding a copy of `data`, whose class gives the element type. You own it. */
  static from<A extends HostArray | Uint8ClampedArray>(
    ctx: Context,
    data: A,
    options?: BufferOptions,
  ): DeviceBuffer<ElementOfArray<A>>;
  static from(ctx: Context, data: ArrayBufferView, options: BufferOptions & { type?: ElementType } = {}): DeviceBuffer {
    const context = contextOf(ctx);
    checkOptions(options, FROM_KEYS, 'DeviceBuffer.from');
    const layout = layoutFor(data, options.type);
    const bytes = elementsIn(data, layout, 'The new DeviceBuffer', 'clCreateBuffer') * layout.byteLength;
    return new DeviceBuffer(createBuffer(context, bytes, flagsOf(options), data), undefined, layout);
  }

  /** Wraps a foreign `cl_mem` as elements of `type`, adding a reference. You own the result. */
  static fromHandle<T extends ElementType>(ctx: Context, handle: bigint, type: T): DeviceBuffer<T> {
    return claimBuffer(ctx, handle, type, 'retain');
  }

  /** Wraps a foreign `cl_mem` as elements of `type`, taking over your reference unless it throws. You own the result. */
  static adopt<T extends ElementType>(ctx: Context, handle: bigint, type: T): DeviceBuffer<T> {
    return claimBuffer(ctx, handle, type, 'adopt');
  }

  /** The offset of a sub-buffer must be a multiple of this many elements. */
  get subBufferAlignment(): number {
    return subBufferAlignment(this.resource, this.layout);
  }

  /** The whole buffer that this sub-buffer is part of, as bytes, borrowed; null if it is none. */
  get associatedMemObject(): DeviceBuffer<'uchar'> | null {
    return parentBuffer(this);
  }

  /** A new buffer over `length` of this one's elements, by default all from `offset` on. You own it. */
  subBuffer(offset: number, length?: number): DeviceBuffer<T> {
    return new DeviceBuffer(createSubBuffer(this.resource, this.layout, offset, length), undefined, this.layout);
  }

  /** Another owner of the same bytes, which sees them as elements of `type`. You own it. */
  reinterpret<U extends ElementType>(type: U): DeviceBuffer<U> {
    const layout = layoutOf(type);
    checkFit(layout, this.byteLength, 'clRetainMemObject');
    return new DeviceBuffer(this.resource.retain(), undefined, layout);
  }

  /** Copies a box from `data` into the buffer's grid, and returns when every queue can see it. */
  writeRect(data: HostData<T>, options: HostRectOptions): void {
    perform(this.#rect('upload', data, options, HOST_RECT_KEYS));
  }

  /** As `writeRect`, without blocking. `data` is copied at the call. */
  writeRectAsync(data: HostData<T>, options: Async<HostRectOptions>): Promise<void> {
    return performAsync(() => this.#rect<void>('upload', data, options, HOST_RECT_KEYS));
  }

  /** As `writeRect`, without waiting. `data` is copied at the call. You own the event. */
  enqueueWriteRect(data: HostData<T>, options: HostRectOptions): DeviceEvent {
    return enqueue(this.#rect('upload', data, options, HOST_RECT_KEYS));
  }

  /** A box of the buffer's grid. The array is yours. */
  readRect<B extends ArrayBufferLike = ArrayBuffer>(options: ReadRectOptions<T, B>): HostArray<T, B> {
    return perform(this.#readRect(options));
  }

  /** As `readRect`, without blocking. If it rejects, `into` is untouched. */
  readRectAsync<B extends ArrayBufferLike = ArrayBuffer>(
    options: Async<ReadRectOptions<T, B>>,
  ): Promise<HostArray<T, B>> {
    return performAsync(() => this.#readRect(options));
  }

  /** As `readRect`, without waiting. `into` is filled by the time a wait that covers it returns. You own the event. */
  enqueueReadRect(into: HostData<T>, options: HostRectOptions): DeviceEvent {
    return enqueue(this.#rect('download', into, options, HOST_RECT_KEYS));
  }

  /** Queues a copy of a box to another buffer's grid, or to a part of this one that does not overlap. */
  copyRectTo(target: DeviceBuffer, options: CopyRectOptions): void {
    perform(this.#copyRect(target, options));
  }

  /** As `copyRectTo`; resolves when it is done. */
  copyRectToAsync(target: DeviceBuffer, options: Async<CopyRectOptions>): Promise<void> {
    return performAsync(() => this.#copyRect(target, options));
  }

  /** As `copyRectTo`. You own the event. */
  enqueueCopyRectTo(target: DeviceBuffer, options: CopyRectOptions): DeviceEvent {
    return enqueue(this.#copyRect(target, options));
  }

  #readRect<B extends ArrayBufferLike>(options: ReadRectOptions<T, B>): Command<HostArray<T, B>> {
    checkOptions(options, READ_RECT_KEYS, 'readRect');
    const call = 'clEnqueueReadBufferRect';
    const { layout } = this;
    // Placed first, so that an absurd size is refused before an array is made for it.
    placeRect(options, 'buffer', this.length, layout.byteLength, this, call);
    const into = options.into ?? new layout.Array(volume(triple(options.size, 'size', call, 1)) * layout.lanes);
    return this.#rect('download', into, options, READ_RECT_KEYS);
  }

  #rect<Result>(
    direction: Direction,
    array: ArrayBufferView,
    options: HostRectOptions,
    keys: readonly string[],
  ): Command<Result> {
    const upload = direction === 'upload';
    const call = upload ? 'clEnqueueWriteBufferRect' : 'clEnqueueReadBufferRect';
    const { resource: buffer, layout } = this;
    const route = routeOf(buffer.context, options ?? {}, keys, upload ? 'writeRect' : 'readRect');
    const here = placeRect(options, 'buffer', this.length, layout.byteLength, this, call);
    const there = placeRect(
      options,
      'host',
      elementsIn(array, layout, this, call),
      layout.byteLength,
      'the array',
      call,
    );
    const host = (upload ? fromArray : intoArray)(buffer.context, array, there) as HostEnd<Result>;
    return buffer.transferRect(direction, route, here, there, host);
  }

  #copyRect(target: DeviceBuffer, options: CopyRectOptions): Command {
    const call = 'clEnqueueCopyBufferRect';
    const { resource: buffer, layout } = this;
    const targetBuffer = this.copyTarget(target, call);
    const route = routeOf(buffer.context, options ?? {}, COPY_RECT_KEYS, 'copyRectTo');
    const here = placeRect(options, 'buffer', this.length, layout.byteLength, this, call);
    const there = placeRect(options, 'target', target.length, layout.byteLength, target, call);
    return buffer.copyRect(targetBuffer, route, here, there);
  }
}

/** The buffer that `view` is a view of, borrowed from it. */
export function parentBuffer(view: Owner): DeviceBuffer<'uchar'> | null {
  const { parent } = view.resource;
  return parent instanceof BufferState ? new DeviceBuffer(parent, view, layoutOf('uchar')) : null;
}

defineQueries(DeviceBuffer.prototype, memQueries);
