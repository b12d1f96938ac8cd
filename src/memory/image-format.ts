import { type Layout, layoutOf, type ScalarName } from '../elements/index.js';
import { check } from '../errors/check.js';
import { ImageFormatNotSupported, InvalidImageFormatDescriptor } from '../errors/generated/codes.js';
import { Unsupported } from '../errors/misuse.js';
import { oneOf } from '../errors/options.js';
import type { ContextState } from '../execution/context-state.js';
import type { ImageFormat } from '../queries/index.js';
import { cl } from '../raw/commands.js';
import {
  type ChannelOrder,
  channelOrders,
  type ChannelType,
  channelTypes,
  memObjectTypes,
} from '../raw/generated/enums.js';
import type { ImageType } from './image-shape.js';

/** The scalar of the host array for each channel type. */
const SCALARS = {
  snorm_int8: 'char',
  signed_int8: 'char',
  unorm_int8: 'uchar',
  unsigned_int8: 'uchar',
  snorm_int16: 'short',
  signed_int16: 'short',
  unorm_int16: 'ushort',
  unsigned_int16: 'ushort',
  signed_int32: 'int',
  unsigned_int32: 'uint',
  half_float: 'half',
  float: 'float',
  unorm_short_565: 'ushort',
  unorm_short_555: 'ushort',
  unorm_int24: 'uint',
  unorm_int_101010: 'uint',
  unorm_int_101010_2: 'uint',
  unorm_int_2_101010_ext: 'uint',
  unorm_int10x6_ext: 'ushort',
  unorm_int12x4_ext: 'ushort',
  unorm_int14x2_ext: 'ushort',
  unsigned_int10x6_ext: 'ushort',
  unsigned_int12x4_ext: 'ushort',
  unsigned_int14x2_ext: 'ushort',
} as const satisfies Partial<Record<ChannelType, ScalarName>>;

/** The scalar that the host sees for a channel type: one for each channel, or one for a whole packed pixel. */
export type PixelScalar<C extends ChannelType> = C extends keyof typeof SCALARS ? (typeof SCALARS)[C] : never;

/** The orders that go with each packed type. */
const PACKED: Partial<Record<ChannelType, readonly ChannelOrder[]>> = {
  unorm_short_565: ['rgb', 'rgbx'],
  unorm_short_555: ['rgb', 'rgbx'],
  unorm_int_101010: ['rgb', 'rgbx'],
  unorm_int_101010_2: ['rgba'],
  unorm_int_2_101010_ext: ['rgba'],
  unorm_int24: ['depth', 'depth_stencil'],
};

const ORDERS_BY_CHANNELS: readonly (readonly ChannelOrder[])[] = [
  ['r', 'a', 'intensity', 'luminance', 'depth'],
  ['rg', 'ra', 'rx', 'depth_stencil'],
  ['rgb', 'rgx', 'srgb'],
  ['rgba', 'bgra', 'argb', 'abgr', 'rgbx', 'srgba', 'sbgra', 'srgbx'],
];

/** How the pixels of a format lie in a host array. */
export interface Pixels extends ImageFormat {
  /** Of one entry of the array. */
  readonly layout: Layout;
  /** The entries in one pixel. */
  readonly lanes: number;
  readonly byteLength: number;
}

function pixelsIfKnown({ channelOrder, channelType }: ImageFormat): Pixels | undefined {
  const scalar = (SCALARS as Partial<Record<ChannelType, ScalarName>>)[channelType];
  const lanes = PACKED[channelType] ? 1 : ORDERS_BY_CHANNELS.findIndex((orders) => orders.includes(channelOrder)) + 1;
  if (!scalar || lanes === 0) return undefined;
  const layout = layoutOf(scalar);
  return { channelOrder, channelType, layout, lanes, byteLength: lanes * layout.byteLength };
}

/** The host layout of a format. Vendors' planar and raw formats have none, and are refused. */
export function pixelsOf(format: ImageFormat, call: string): Pixels {
  const { channelOrder, channelType } = format;
  oneOf(channelOrders, channelOrder, 'channelOrder');
  oneOf(channelTypes, channelType, 'channelType');
  const orders = PACKED[channelType];
  if (orders && !orders.includes(channelOrder)) {
    throw new InvalidImageFormatDescriptor(
      `The packed type '${channelType}' needs the channelOrder '${orders.join("' or '")}'.`,
      call,
    );
  }
  const pixels = pixelsIfKnown(format);
  if (!pixels) throw new ImageFormatNotSupported(`'${channelOrder}' with '${channelType}' needs cl4ts/raw.`, call);
  return pixels;
}

/** Throws `Unsupported` unless every device has images. */
export function requireImages(context: ContextState, call: string): void {
  const lacking = context.devices.find(({ info }) => !info.imageSupport);
  if (lacking) throw new Unsupported(`${lacking.toString()} has no image support.`, call);
}

function nameOf<Name extends string>(table: Record<Name, number>, value: number): Name {
  return (Object.keys(table) as Name[]).find((name) => table[name] === value)!;
}

/** The formats that the context's devices share for this type of image and these `cl_mem_flags`. */
export function supportedFormats(context: ContextState, type: ImageType, flags: number): readonly ImageFormat[] {
  const call = 'clGetSupportedImageFormats';
  requireImages(context, call);
  return context.cache.get(`${call} ${type} ${flags}`, () => {
    const count = new Uint32Array(1);
    const list = (into: Uint32Array | null): void =>
      check(cl.clGetSupportedImageFormats(context.handle, flags, memObjectTypes[type], count[0]!, into, count), call);
    list(null);
    const pairs = new Uint32Array(count[0]! * 2);
    if (pairs.length > 0) list(pairs);
    const formats = Array.from({ length: pairs.length / 2 }, (_, index) =>
      Object.freeze({
        channelOrder: nameOf(channelOrders, pairs[2 * index]!),
        channelType: nameOf(channelTypes, pairs[2 * index + 1]!),
      }),
    );
    return Object.freeze(formats.filter(pixelsIfKnown));
  });
}

/** `pixels` as a driver stores them, given its size for one: some keep no room for the `x` of `'rx'` and its like. */
export function storedAs(pixels: Pixels, byteLength: number): Pixels {
  return { ...pixels, lanes: byteLength / pixels.layout.byteLength, byteLength };
}
