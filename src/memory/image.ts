import { checkOptions, flag, oneOf } from '../errors/options.js';
import { volume } from '../errors/ranges.js';
import { ContextMember, contextOf } from '../execution/context-member.js';
import type { Context } from '../execution/context.js';
import type { DeviceEvent } from '../execution/event.js';
import { enqueue, perform, performAsync } from '../execution/forms.js';
import type { Async } from '../execution/route.js';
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
import {
  type Color,
  copyImage,
  copyWithBuffer,
  fillImage,
  type ImageCopyOptions,
  type ImageFromBufferOptions,
  type ImageMapOptions,
  type ImageReadOptions,
  mapImage,
  type PixelArray,
  readImage,
  readImageInto,
  writeImage,
} from './image-commands.js';
import { type PixelScalar, supportedFormats } from './image-format.js';
import { AXES, type ImageType } from './image-shape.js';
import { checkPixelArray, type ImageState, type RegionOptions } from './image-state.js';
import type { Mapping } from './mapping.js';
import type { MigrateOptions } from './memory-state.js';

export type { Color, ImageCopyOptions, ImageFromBufferOptions, ImageMapOptions, ImageReadOptions, PixelArray };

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
    perform(writeImage(this.resource, pixels, options));
  }

  /** As `write`, without blocking. `pixels` is copied at the call. */
  writeAsync(pixels: HostData<PixelScalar<C>>, options?: Async<RegionOptions>): Promise<void> {
    return performAsync(() => writeImage(this.resource, pixels, options));
  }

  /** As `write`, without waiting. `pixels` is copied at the call. You own the event. */
  enqueueWrite(pixels: HostData<PixelScalar<C>>, options?: RegionOptions): DeviceEvent {
    return enqueue(writeImage(this.resource, pixels, options));
  }

  /** The pixels of the image or of a region. The array is yours. */
  read<B extends ArrayBufferLike = ArrayBuffer>(options?: ImageReadOptions<C, B>): PixelArray<C, B> {
    return perform(readImage<C, B>(this.resource, options));
  }

  /** As `read`, without blocking. If it rejects, `into` is untouched. */
  readAsync<B extends ArrayBufferLike = ArrayBuffer>(
    options?: Async<ImageReadOptions<C, B>>,
  ): Promise<PixelArray<C, B>> {
    return performAsync(() => readImage<C, B>(this.resource, options));
  }

  /** As `read`, without waiting. `into` is filled by the time a wait that covers the read returns. You own the event. */
  enqueueRead(into: HostData<PixelScalar<C>>, options?: RegionOptions): DeviceEvent {
    return enqueue(readImageInto(this.resource, into, options));
  }

  /** Queues setting every pixel, or those of a region, to `color`. */
  fill(color: Color, options?: RegionOptions): void {
    perform(fillImage(this.resource, color, options));
  }

  /** As `fill`; resolves when it is done. */
  fillAsync(color: Color, options?: Async<RegionOptions>): Promise<void> {
    return performAsync(() => fillImage(this.resource, color, options));
  }

  /** As `fill`. You own the event. */
  enqueueFill(color: Color, options?: RegionOptions): DeviceEvent {
    return enqueue(fillImage(this.resource, color, options));
  }

  /** Queues a copy of the image or a region: to an image of the same format, or to a buffer of the pixels' scalar. */
  copyTo(target: DeviceImage | DeviceBuffer, options?: ImageCopyOptions): void {
    perform(copyImage(this.resource, target, options));
  }

  /** As `copyTo`; resolves when it is done. */
  copyToAsync(target: DeviceImage | DeviceBuffer, options?: Async<ImageCopyOptions>): Promise<void> {
    return performAsync(() => copyImage(this.resource, target, options));
  }

  /** As `copyTo`. You own the event. */
  enqueueCopyTo(target: DeviceImage | DeviceBuffer, options?: ImageCopyOptions): DeviceEvent {
    return enqueue(copyImage(this.resource, target, options));
  }

  /** Queues a copy from a buffer of the pixels' scalar into the image or a region. */
  copyFrom(source: DeviceBuffer, options?: ImageFromBufferOptions): void {
    perform(copyWithBuffer(this.resource, false, source, options));
  }

  /** As `copyFrom`; resolves when it is done. */
  copyFromAsync(source: DeviceBuffer, options?: Async<ImageFromBufferOptions>): Promise<void> {
    return performAsync(() => copyWithBuffer(this.resource, false, source, options));
  }

  /** As `copyFrom`. You own the event. */
  enqueueCopyFrom(source: DeviceBuffer, options?: ImageFromBufferOptions): DeviceEvent {
    return enqueue(copyWithBuffer(this.resource, false, source, options));
  }

  /** Gives the host the image's own memory, with rows `rowPitch` apart. You own the mapping; until it goes, commands throw. */
  map(options?: ImageMapOptions): Mapping<PixelArray<C>> {
    return perform(mapImage<PixelArray<C>>(this.resource, options));
  }

  /** As `map`, without blocking. You own the mapping. */
  mapAsync(options?: Async<ImageMapOptions>): Promise<Mapping<PixelArray<C>>> {
    return performAsync(() => mapImage<PixelArray<C>>(this.resource, options));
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
    const { channelOrder, channelType, flags } = this;
    const access = (['read_only', 'write_only'] as const).find((limit) => flags.has(limit));
    return { type, size: bounds.slice(0, axes), channelOrder, channelType, ...(access && { access }) };
  }
}

defineQueries(DeviceImage.prototype, memQueries);
defineQueries(DeviceImage.prototype, imageQueries);
