import type { HostArray } from '../elements/index.js';
import { InvalidValue } from '../errors/generated/codes.js';
import { checkOptions, flag, oneOf } from '../errors/options.js';
import { type Extent, volume } from '../errors/ranges.js';
import type { Command } from '../execution/command.js';
import { ContextMember, contextOf, memberOf } from '../execution/context-member.js';
import type { Context } from '../execution/context.js';
import type { DeviceEvent } from '../execution/event.js';
import { enqueue, perform, performAsync } from '../execution/forms.js';
import { type Async, commandKeys, routeOf } from '../execution/route.js';
import {
  defineQueries,
  type ImageFormat,
  type ImageInfo,
  imageQueries,
  type MemInfo,
  memQueries,
} from '../queries/index.js';
import type { ChannelOrder, ChannelType } from '../raw/generated/enums.js';
import { type Access, accessFlags } from './access.js';
import { withZeros } from './budget.js';
import { type DeviceBuffer, parentBuffer } from './buffer.js';
import {
  createImage,
  FOREIGN_IMAGE,
  IMAGE_KEYS,
  type ImageOptions,
  type NewImageOptions,
  planImage,
} from './create-image.js';
import { claimMemory } from './foreign-memory.js';
import type { HostData } from './host-array.js';
import { type PixelScalar, supportedFormats } from './image-format.js';
import { AXES, type ImageType } from './image-shape.js';
import { checkPixelArray, type ImageState, type RegionOptions } from './image-state.js';
import { type MapAccess, mapCommand, type Mapping, type MapRequest } from './mapping.js';
import type { MigrateOptions } from './memory-state.js';
import { fromArray, intoArray } from './transfer.js';

/** The typed array that holds pixels of a channel type. */
export type PixelArray<C extends ChannelType> = HostArray<PixelScalar<C>>;

/** Red, green, blue and alpha, or one number for all: integers for integer formats, and otherwise floats. */
export type Color = number | readonly number[];

/** The options of an image's `read`. */
export interface ImageReadOptions<C extends ChannelType> extends RegionOptions {
  /** The array to fill and return, which must hold just the region; by default a new one. */
  readonly into?: PixelArray<C>;
}

/** The options of an image's `copyTo`. */
export interface ImageCopyOptions extends RegionOptions {
  /** Where the region goes in a target image; by default at 0. */
  readonly targetOrigin?: Extent;
  /** The first element of a target buffer; by default 0. */
  readonly targetOffset?: number;
}

/** The options of an image's `copyFrom`. */
export interface ImageFromBufferOptions extends RegionOptions {
  /** The first element of the buffer; by default 0. */
  readonly offset?: number;
}

/** The options of an image's `map`. */
export interface ImageMapOptions extends RegionOptions {
  /** What the host will do; by default `'read_write'`. */
  readonly access?: MapAccess;
}

const regionKeys = (...more: string[]): readonly string[] => commandKeys('origin', 'size', ...more);
const REGION_KEYS = regionKeys();
const READ_KEYS = regionKeys('into');

// oxlint-disable-next-line no-unused-vars -- a merged declaration must repeat the type parameter
export interface DeviceImage<C extends ChannelType = ChannelType> extends MemInfo, ImageInfo {}

/** A 1D, 2D or 3D image, or an array of them. Host arrays hold its pixels row by row, with no padding. */
export class DeviceImage<C extends ChannelType = ChannelType> extends ContextMember<ImageState> {
  /** The name of the class. */
  declare readonly kind: 'DeviceImage';

  /** A new, zeroed image, or a view of a buffer. You own it. */
  static create<C extends ChannelType>(ctx: Context, options: NewImageOptions<C>): DeviceImage<C> {
    const context = contextOf(ctx);
    checkOptions(options, [...IMAGE_KEYS, 'uninitialized', 'buffer', 'rowPitch'], 'DeviceImage.create');
    const plan = planImage(context, options);
    if (flag(options.uninitialized, 'uninitialized') || plan.buffer)
      return new DeviceImage(createImage(context, plan, null));
    return new DeviceImage(withZeros(plan.byteLength, (zeros) => createImage(context, plan, zeros)));
  }

  /** A new image holding a copy of `pixels`. You own it. */
  static from<C extends ChannelType>(
    ctx: Context,
    pixels: HostData<PixelScalar<C>>,
    options: ImageOptions<C>,
  ): DeviceImage<C> {
    const context = contextOf(ctx);
    checkOptions(options, IMAGE_KEYS, 'DeviceImage.from');
    const plan = planImage(context, options);
    checkPixelArray(pixels, plan.pixels, volume(plan.shape.bounds), 'The new DeviceImage', 'clCreateImage');
    return new DeviceImage(createImage(context, plan, pixels));
  }

  /** The formats that the context has for a type of image, by default 2D, and for what kernels will do with it. */
  static supportedFormats(
    ctx: Context,
    options: { readonly type?: ImageType; readonly access?: Access } = {},
  ): readonly ImageFormat[] {
    checkOptions(options, ['type', 'access'], 'DeviceImage.supportedFormats');
    const { type = 'image2d' } = options;
    oneOf(AXES, type, 'type');
    return supportedFormats(contextOf(ctx), type, accessFlags(options));
  }

  /** Wraps a foreign image, adding a reference. You own the result. */
  static fromHandle(ctx: Context, handle: bigint): DeviceImage {
    return new DeviceImage(claimMemory(ctx, handle, 'retain', FOREIGN_IMAGE));
  }

  /** Wraps a foreign image, taking over your reference unless it throws. You own the result. */
  static adopt(ctx: Context, handle: bigint): DeviceImage {
    return new DeviceImage(claimMemory(ctx, handle, 'adopt', FOREIGN_IMAGE));
  }

  /** Which channels a pixel has. */
  get channelOrder(): ChannelOrder {
    return this.resource.pixels.channelOrder;
  }

  /** How each channel is stored. */
  get channelType(): C {
    return this.resource.pixels.channelType as C;
  }

  /** Its size in bytes, without the driver's padding. */
  get byteLength(): number {
    return this.resource.byteLength;
  }

  /** The buffer that it is a view of, as bytes, borrowed; null if it is none. */
  get buffer(): DeviceBuffer<'uchar'> | null {
    return parentBuffer(this);
  }

  /** Copies `pixels` into the image or a region of it, and returns when every queue can see them. */
  write(pixels: HostData<PixelScalar<C>>, options?: RegionOptions): void {
    perform(this.#write(pixels, options));
  }

  /** As `write`, without blocking. `pixels` is copied at the call. */
  writeAsync(pixels: HostData<PixelScalar<C>>, options?: Async<RegionOptions>): Promise<void> {
    return performAsync(() => this.#write(pixels, options));
  }

  /** As `write`, without waiting. `pixels` is copied at the call. You own the event. */
  enqueueWrite(pixels: HostData<PixelScalar<C>>, options?: RegionOptions): DeviceEvent {
    return enqueue(this.#write(pixels, options));
  }

  /** The pixels of the image or of a region. The array is yours. */
  read(options?: ImageReadOptions<C>): PixelArray<C> {
    return perform(this.#read(options?.into, options, READ_KEYS));
  }

  /** As `read`, without blocking. If it rejects, `into` is untouched. */
  readAsync(options?: Async<ImageReadOptions<C>>): Promise<PixelArray<C>> {
    return performAsync(() => this.#read(options?.into, options, READ_KEYS));
  }

  /** As `read`, without waiting. `into` is filled by the time a wait that covers the read returns. You own the event. */
  enqueueRead(into: HostData<PixelScalar<C>>, options?: RegionOptions): DeviceEvent {
    return enqueue(this.#read(into ?? null, options, REGION_KEYS));
  }

  /** Queues setting every pixel, or those of a region, to `color`. */
  fill(color: Color, options?: RegionOptions): void {
    perform(this.#fill(color, options));
  }

  /** As `fill`; resolves when it is done. */
  fillAsync(color: Color, options?: Async<RegionOptions>): Promise<void> {
    return performAsync(() => this.#fill(color, options));
  }

  /** As `fill`. You own the event. */
  enqueueFill(color: Color, options?: RegionOptions): DeviceEvent {
    return enqueue(this.#fill(color, options));
  }

  /** Queues a copy of the image or a region: to an image of the same format, or to a buffer of the pixels' scalar. */
  copyTo(target: DeviceImage | DeviceBuffer, options?: ImageCopyOptions): void {
    perform(this.#copyTo(target, options));
  }

  /** As `copyTo`; resolves when it is done. */
  copyToAsync(target: DeviceImage | DeviceBuffer, options?: Async<ImageCopyOptions>): Promise<void> {
    return performAsync(() => this.#copyTo(target, options));
  }

  /** As `copyTo`. You own the event. */
  enqueueCopyTo(target: DeviceImage | DeviceBuffer, options?: ImageCopyOptions): DeviceEvent {
    return enqueue(this.#copyTo(target, options));
  }

  /** Queues a copy from a buffer of the pixels' scalar into the image or a region. */
  copyFrom(source: DeviceBuffer, options?: ImageFromBufferOptions): void {
    perform(this.#withBuffer(false, source, options));
  }

  /** As `copyFrom`; resolves when it is done. */
  copyFromAsync(source: DeviceBuffer, options?: Async<ImageFromBufferOptions>): Promise<void> {
    return performAsync(() => this.#withBuffer(false, source, options));
  }

  /** As `copyFrom`. You own the event. */
  enqueueCopyFrom(source: DeviceBuffer, options?: ImageFromBufferOptions): DeviceEvent {
    return enqueue(this.#withBuffer(false, source, options));
  }

  /** Gives the host the image's own memory, with rows `rowPitch` apart. You own the mapping; until it goes, commands throw. */
  map(options?: ImageMapOptions): Mapping<PixelArray<C>> {
    return perform(this.#map(options));
  }

  /** As `map`, without blocking. You own the mapping. */
  mapAsync(options?: Async<ImageMapOptions>): Promise<Mapping<PixelArray<C>>> {
    return performAsync(() => this.#map(options));
  }

  /** Queues moving the image to the queue's device, ahead of its use there. */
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

  /** @internal */
  protected summary(): object {
    const { type, bounds, axes } = this.resource.shape;
    return { type, size: bounds.slice(0, axes), channelOrder: this.channelOrder, channelType: this.channelType };
  }

  #write(pixels: ArrayBufferView, options: RegionOptions | undefined): Command {
    const image = this.resource;
    const route = routeOf(image.context, options, REGION_KEYS, 'write');
    return image.transfer('upload', route, image.region(options, 'clEnqueueWriteImage'), pixels, fromArray);
  }

  #read(into: unknown, options: RegionOptions | undefined, keys: readonly string[]): Command<PixelArray<C>> {
    const image = this.resource;
    const route = routeOf(image.context, options, keys, 'read');
    const region = image.region(options, 'clEnqueueReadImage');
    const { layout, lanes } = image.pixels;
    const array = (into === undefined ? new layout.Array(volume(region.size) * lanes) : into) as PixelArray<C>;
    return image.transfer('download', route, region, array, intoArray);
  }

  #fill(color: Color, options: RegionOptions | undefined): Command {
    const image = this.resource;
    return image.fill(
      routeOf(image.context, options, REGION_KEYS, 'fill'),
      image.region(options, 'clEnqueueFillImage'),
      color,
    );
  }

  #copyTo(target: DeviceImage | DeviceBuffer, options: ImageCopyOptions | undefined): Command {
    if (target?.kind === 'DeviceBuffer') return this.#withBuffer(true, target, options);
    const call = 'clEnqueueCopyImage';
    const image = this.resource;
    const targetImage = memberOf(image.context, target, 'DeviceImage', 'The target', call);
    const route = routeOf(image.context, options, regionKeys('targetOrigin'), 'copyTo');
    return image.copy(targetImage, route, image.region(options, call), options?.targetOrigin);
  }

  #withBuffer(
    toBuffer: boolean,
    buffer: DeviceBuffer,
    options: (ImageCopyOptions & ImageFromBufferOptions) | undefined,
  ): Command {
    const call = toBuffer ? 'clEnqueueCopyImageToBuffer' : 'clEnqueueCopyBufferToImage';
    const image = this.resource;
    const state = memberOf(image.context, buffer, 'DeviceBuffer', 'The buffer', call);
    const key = toBuffer ? 'targetOffset' : 'offset';
    const route = routeOf(image.context, options, regionKeys(key), toBuffer ? 'copyTo' : 'copyFrom');
    const [ours, theirs] = [image.pixels.layout, buffer.layout];
    if (ours.key !== theirs.key) {
      throw new InvalidValue(
        `The pixels are of ${ours.name}, but the buffer holds ${theirs.name}. reinterpret() it.`,
        call,
      );
    }
    return image.copyWithBuffer(toBuffer, state, theirs.byteLength, options?.[key], route, image.region(options, call));
  }

  #map(options: ImageMapOptions | undefined): Command<Mapping<PixelArray<C>>> {
    const memory = this.resource;
    const route = routeOf(memory.context, options, regionKeys('access'), 'map');
    const region = memory.region(options, 'clEnqueueMapImage');
    const call: MapRequest['call'] = (flags, result) => memory.map(flags, region, result);
    const size = volume(region.size) && memory.byteLength;
    return mapCommand(route, { memory, layout: memory.pixels.layout, access: options?.access, offset: 0, size, call });
  }
}

defineQueries(DeviceImage.prototype, memQueries);
defineQueries(DeviceImage.prototype, imageQueries);
