// From the arguments of an image's methods to commands.
import type { HostArray } from '../elements/index.js';
import { InvalidValue } from '../errors/generated/codes.js';
import { type Extent, volume } from '../errors/ranges.js';
import type { Command } from '../execution/command.js';
import { memberOf } from '../execution/context-member.js';
import { commandKeys, routeOf } from '../execution/route.js';
import type { ChannelType } from '../raw/generated/enums.js';
import type { DeviceBuffer } from './buffer.js';
import type { PixelScalar } from './image-format.js';
import type { ImageState, RegionOptions } from './image-state.js';
import type { DeviceImage } from './image.js';
import { type MapAccess, mapCommand, type Mapping, type MapRequest } from './mapping.js';
import { fromArray, intoArray } from './transfer.js';

/** The typed array that holds pixels of a channel type. */
export type PixelArray<C extends ChannelType, B extends ArrayBufferLike = ArrayBufferLike> = HostArray<
  PixelScalar<C>,
  B
>;

/** Red, green, blue and alpha, or one number for all: integers for integer formats, and otherwise floats, up to 1 if normalized. */
export type Color = number | readonly number[];

/** The options of an image's `read`. */
export interface ImageReadOptions<
  C extends ChannelType,
  B extends ArrayBufferLike = ArrayBufferLike,
> extends RegionOptions {
  /** The array to fill and return, which must hold just the region; by default a new one. */
  readonly into?: PixelArray<C, B>;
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

export function writeImage(image: ImageState, pixels: ArrayBufferView, options: RegionOptions | undefined): Command {
  const route = routeOf(image.context, options, REGION_KEYS, 'write');
  return image.transfer('upload', route, image.region(options, 'clEnqueueWriteImage'), pixels, fromArray);
}

export function readImage<C extends ChannelType, B extends ArrayBufferLike>(
  image: ImageState,
  options: ImageReadOptions<C, B> | undefined,
): Command<PixelArray<C, B>> {
  const route = routeOf(image.context, options, READ_KEYS, 'read');
  const region = image.region(options, 'clEnqueueReadImage');
  const { layout, lanes } = image.pixels;
  const array = options?.into === undefined ? new layout.Array(volume(region.size) * lanes) : options.into;
  return image.transfer('download', route, region, array as PixelArray<C, B>, intoArray);
}

export function readImageInto(
  image: ImageState,
  into: ArrayBufferView,
  options: RegionOptions | undefined,
): Command<unknown> {
  const route = routeOf(image.context, options, REGION_KEYS, 'enqueueRead');
  return image.transfer('download', route, image.region(options, 'clEnqueueReadImage'), into, intoArray);
}

export function fillImage(image: ImageState, color: Color, options: RegionOptions | undefined): Command {
  const route = routeOf(image.context, options, REGION_KEYS, 'fill');
  return image.fill(route, image.region(options, 'clEnqueueFillImage'), color);
}

export function copyImage(
  image: ImageState,
  target: DeviceImage | DeviceBuffer,
  options: ImageCopyOptions | undefined,
): Command {
  if (target?.kind === 'DeviceBuffer') return copyWithBuffer(image, true, target, options);
  const call = 'clEnqueueCopyImage';
  const targetImage = memberOf(image.context, target, 'DeviceImage', 'The target', call);
  const route = routeOf(image.context, options, regionKeys('targetOrigin'), 'copyTo');
  return image.copy(targetImage, route, image.region(options, call), options?.targetOrigin);
}

export function copyWithBuffer(
  image: ImageState,
  toBuffer: boolean,
  buffer: DeviceBuffer,
  options: (ImageCopyOptions & ImageFromBufferOptions) | undefined,
): Command {
  const call = toBuffer ? 'clEnqueueCopyImageToBuffer' : 'clEnqueueCopyBufferToImage';
  const state = memberOf(image.context, buffer, 'DeviceBuffer', 'The buffer', call);
  const key = toBuffer ? 'targetOffset' : 'offset';
  const route = routeOf(image.context, options, regionKeys(key), toBuffer ? 'copyTo' : 'copyFrom');
  const [ours, theirs] = [image.pixels.layout, buffer.layout];
  if (ours.key !== theirs.key)
    throw new InvalidValue(
      `The pixels are of ${ours.name}, but the buffer holds ${theirs.name}. reinterpret() it.`,
      call,
    );
  return image.copyWithBuffer(toBuffer, state, theirs.byteLength, options?.[key], route, image.region(options, call));
}

export function mapImage<A extends HostArray>(
  memory: ImageState,
  options: ImageMapOptions | undefined,
): Command<Mapping<A>> {
  const route = routeOf(memory.context, options, regionKeys('access'), 'map');
  const region = memory.region(options, 'clEnqueueMapImage');
  const call: MapRequest['call'] = (flags, result) => memory.map(flags, region, result);
  const size = volume(region.size) && memory.byteLength;
  return mapCommand(route, { memory, layout: memory.pixels.layout, access: options?.access, offset: 0, size, call });
}
