import type { ElementType, HostArray } from '../elements/index.js';
import { InvalidValue } from '../errors/generated/codes.js';
import { span, whole } from '../errors/ranges.js';
import type { Command } from '../execution/command.js';
import { memberOf } from '../execution/context-member.js';
import type { DeviceEvent } from '../execution/event.js';
import { enqueue, perform, performAsync } from '../execution/forms.js';
import type { Operand } from '../execution/operand.js';
import { type Async, commandKeys, type CommandOptions, routeOf } from '../execution/route.js';
import { encodeElement, type FillValue } from './element.js';
import { elementsIn, type HostData } from './host-array.js';
import type { LinearState } from './linear-state.js';
import { type MapAccess, mapCommand, type Mapping, type MapRequest } from './mapping.js';
import type { MigrateOptions } from './memory-state.js';
import { fromArray, intoArray } from './transfer.js';
import { TypedMemory } from './typed-memory.js';

/** The options of a transfer whose host array gives its length. */
export interface TransferOptions extends CommandOptions {
  /** The first element of the buffer; by default 0. */
  readonly offset?: number;
}

/** A range of a buffer's elements. */
export interface RangeOptions extends TransferOptions {
  /** How many elements; by default all from `offset` on. */
  readonly length?: number;
}

/** The options of `read`. */
export interface ReadOptions<T extends ElementType, B extends ArrayBufferLike = ArrayBufferLike> extends RangeOptions {
  /** The array to fill and return, whose length is that of the read; by default a new one. */
  readonly into?: HostArray<T, B>;
}

/** The options of `copyTo`. */
export interface CopyOptions extends RangeOptions {
  /** The first element of the target; by default 0. */
  readonly targetOffset?: number;
}

/** The options of `map`. */
export interface MapOptions extends RangeOptions {
  /** What the host will do; by default `'read_write'`. */
  readonly access?: MapAccess;
}

const TRANSFER_KEYS = commandKeys('offset');
const RANGE_KEYS = commandKeys('offset', 'length');
const READ_KEYS = commandKeys('offset', 'length', 'into');
const COPY_KEYS = commandKeys('offset', 'length', 'targetOffset');
const MAP_KEYS = commandKeys('offset', 'length', 'access');

/** The commands that `DeviceBuffer` and `SvmBuffer` share. Offsets and lengths count elements. */
export abstract class LinearBuffer<T extends ElementType, R extends LinearState> extends TypedMemory<T, R> {
  /** @internal */
  get operand(): Operand {
    return this.lease.live === true && this.held.counts.alive === true ? this.held : this.resource;
  }

  /** Copies `data` into the buffer, and returns when every queue can see it. */
  write(data: HostData<T>, options?: TransferOptions): void {
    perform(this.#write(data, options));
  }

  /** As `write`, without blocking. `data` is copied at the call. */
  writeAsync(data: HostData<T>, options?: Async<TransferOptions>): Promise<void> {
    return performAsync(() => this.#write(data, options));
  }

  /** As `write`, without waiting. `data` is copied at the call. You own the event. */
  enqueueWrite(data: HostData<T>, options?: TransferOptions): DeviceEvent {
    return enqueue(this.#write(data, options));
  }

  /** The buffer's elements, once the commands before the read have ended. The array is yours. */
  read<B extends ArrayBufferLike = ArrayBuffer>(options?: ReadOptions<T, B>): HostArray<T, B> {
    return perform(this.#read<B>(options?.into, options, READ_KEYS));
  }

  /** As `read`, without blocking. If it rejects, `into` is untouched. */
  readAsync<B extends ArrayBufferLike = ArrayBuffer>(options?: Async<ReadOptions<T, B>>): Promise<HostArray<T, B>> {
    return performAsync(() => this.#read<B>(options?.into, options, READ_KEYS));
  }

  /** As `read`, without waiting. `into` is filled by the time a wait that covers the read returns. You own the event. */
  enqueueRead(into: HostData<T>, options?: TransferOptions): DeviceEvent {
    return enqueue(this.#read(into ?? null, options, TRANSFER_KEYS));
  }

  /** Queues setting every element, or those of a range, to `value`. */
  fill(value: FillValue<T>, options?: RangeOptions): void {
    perform(this.#fill(value, options));
  }

  /** As `fill`; resolves when it is done. */
  fillAsync(value: FillValue<T>, options?: Async<RangeOptions>): Promise<void> {
    return performAsync(() => this.#fill(value, options));
  }

  /** As `fill`. You own the event. */
  enqueueFill(value: FillValue<T>, options?: RangeOptions): DeviceEvent {
    return enqueue(this.#fill(value, options));
  }

  /** Queues a copy to another buffer of the same class and element type, or to a part of this that does not overlap. */
  copyTo(target: LinearBuffer<ElementType, R>, options?: CopyOptions): void {
    perform(this.#copy(target, options));
  }

  /** As `copyTo`; resolves when it is done. */
  copyToAsync(target: LinearBuffer<ElementType, R>, options?: Async<CopyOptions>): Promise<void> {
    return performAsync(() => this.#copy(target, options));
  }

  /** As `copyTo`. You own the event. */
  enqueueCopyTo(target: LinearBuffer<ElementType, R>, options?: CopyOptions): DeviceEvent {
    return enqueue(this.#copy(target, options));
  }

  /** Gives the host the buffer's own memory, or a range of it. You own the mapping; until it goes, commands throw. */
  map(options?: MapOptions): Mapping<HostArray<T>> {
    return perform(this.#map(options));
  }

  /** As `map`, without blocking. You own the mapping. */
  mapAsync(options?: Async<MapOptions>): Promise<Mapping<HostArray<T>>> {
    return performAsync(() => this.#map(options));
  }

  /** Queues moving the buffer to the queue's device, ahead of its use there. */
  migrate(options?: MigrateOptions): void {
    perform(this.resource.migration(options));
  }

  /** As `migrate`; resolves when it is done. */
  migrateAsync(options?: Async<MigrateOptions>): Promise<void> {
    return performAsync(() => this.resource.migration(options));
  }

  /** As `migrate`. You own the event. */
  enqueueMigrate(options?: MigrateOptions): DeviceEvent {
    return enqueue(this.resource.migration(options));
  }

  /** @internal The state of `target`, which a copy from this must be able to go to. */
  protected copyTarget(target: LinearBuffer<ElementType, R>, call: string): R {
    const state = memberOf(this.held.context, target, this.kind, 'The target', call);
    const [ours, theirs] = [this.layout, target.layout];
    if (ours.key === theirs.key && ours.byteLength === theirs.byteLength) return state;
    throw new InvalidValue(
      `A copy cannot turn ${ours.name} into ${theirs.name}. To copy the bytes, reinterpret() one buffer.`,
      call,
    );
  }

  /** The bytes of a range of elements: where they start, and how many they are. */
  #bytes(offset: unknown, length: unknown, call: string): [offset: number, size: number] {
    const { byteLength } = this.layout;
    const range = span(offset, length, this.held.byteLength / byteLength, this, call);
    return [range.offset * byteLength, range.length * byteLength];
  }

  #write(data: HostData<T>, options: TransferOptions | undefined): Command {
    const call = 'clEnqueueWriteBuffer';
    const memory = this.resource;
    const route = routeOf(memory.context, options, TRANSFER_KEYS, 'write');
    const [offset, size] = this.#bytes(options?.offset, elementsIn(data, this.layout, this, call), call);
    return memory.transfer('upload', route, offset, size, fromArray(memory.context, data));
  }

  #read<B extends ArrayBufferLike>(
    into: unknown,
    options: RangeOptions | undefined,
    keys: readonly string[],
  ): Command<HostArray<T, B>> {
    const call = 'clEnqueueReadBuffer';
    const { resource: memory, layout } = this;
    const route = routeOf(memory.context, options, keys, 'read');
    const length = into === undefined ? options?.length : elementsIn(into, layout, this, call);
    if (options?.length !== undefined && !Object.is(options.length, length)) {
      throw new InvalidValue(`length is ${options.length}, but into holds ${length} elements. Pass a subarray.`, call);
    }
    const [offset, size] = this.#bytes(options?.offset, length, call);
    const array = (into ?? new layout.Array(size / layout.Array.BYTES_PER_ELEMENT)) as HostArray<T, B>;
    return memory.transfer('download', route, offset, size, intoArray(memory.context, array));
  }

  #fill(value: FillValue<T>, options: RangeOptions | undefined): Command {
    const call = 'clEnqueueFillBuffer';
    const memory = this.resource;
    const route = routeOf(memory.context, options, RANGE_KEYS, 'fill');
    const [offset, size] = this.#bytes(options?.offset, options?.length, call);
    return memory.fill(route, encodeElement(this.layout, value, call), offset, size);
  }

  #copy(target: LinearBuffer<ElementType, R>, options: CopyOptions | undefined): Command {
    const call = 'clEnqueueCopyBuffer';
    const memory = this.resource;
    const targetMemory = this.copyTarget(target, call);
    const route = routeOf(memory.context, options, COPY_KEYS, 'copyTo');
    const [offset, size] = this.#bytes(options?.offset, options?.length, call);
    const first = options?.targetOffset === undefined ? 0 : whole(options.targetOffset, 'targetOffset', call);
    const [targetOffset] = target.#bytes(first, size / this.layout.byteLength, call);
    return memory.copy(targetMemory, route, offset, targetOffset, size);
  }

  #map(options: MapOptions | undefined): Command<Mapping<HostArray<T>>> {
    const { resource: memory, layout } = this;
    const route = routeOf(memory.context, options, MAP_KEYS, 'map');
    const [offset, size] = this.#bytes(options?.offset, options?.length, 'clEnqueueMapBuffer');
    const call: MapRequest['call'] = (flags, region) => memory.map(flags, offset, size, region);
    return mapCommand(route, { memory, layout, access: options?.access, offset, size, call });
  }
}
