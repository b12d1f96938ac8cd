import { layoutOf, roundToEven } from '../elements/index.js';
import { InvalidValue } from '../errors/generated/codes.js';
import type { Pixels } from './image-format.js';

/** Throws unless a `float4` is in the range of a normalized channel. Drivers clamp or wrap one that is not. */
export function checkNormalized(color: Uint8Array, channelType: string, call: string): void {
  const least = channelType.startsWith('snorm') ? -1 : 0;
  const stray = new Float32Array(color.buffer, color.byteOffset, 4).find((value) => !(value >= least && value <= 1));
  if (stray === undefined) return;
  throw new InvalidValue(`A color for '${channelType}' has channels from ${least} to 1, but got ${stray}.`, call);
}

/** The pixel that a kernel's `write_image` would store for a color of `type`, which must be in range. Undefined for packed and sRGB formats. */
export function encodePixel(
  pixels: Pixels,
  color: Uint8Array,
  type: 'int4' | 'uint4' | 'float4',
): Uint8Array | undefined {
  const { channelOrder, channelType, layout, lanes } = pixels;
  const channels = /^(intensity|luminance)$/.test(channelOrder) ? 'r' : channelOrder;
  if (!/^[rgbax]+$/.test(channels) || !/(int(8|16|32)|float)$/.test(channelType)) return undefined;
  const rgba = new (layoutOf(type).Array)(color.buffer, color.byteOffset, 4);
  const most = 2 ** (8 * layout.byteLength - Number(channelType.startsWith('snorm'))) - 1;
  const pixel = new DataView(new ArrayBuffer(pixels.byteLength));
  for (let lane = 0; lane < lanes; lane++) {
    const value = Number(rgba['rgba'.indexOf(channels[lane]!)] ?? 0);
    const stored = channelType.includes('norm') ? roundToEven(Math.fround(value * most)) || 0 : value;
    layout.write(pixel, lane * layout.byteLength, stored);
  }
  return new Uint8Array(pixel.buffer);
}
