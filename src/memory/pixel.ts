import { layoutOf, roundToEven } from '../elements/index.js';
import type { Pixels } from './image-format.js';

const clamp = (value: number, least: number, most: number): number => Math.min(most, Math.max(least, value));

/** Brings a `float4` into the range of a normalized channel, which not every driver's fill does. */
export function saturate(color: Uint8Array, least: number): void {
  const rgba = new Float32Array(color.buffer, color.byteOffset, 4);
  rgba.set(rgba.map((value) => clamp(value, least, 1)));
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
