import { layoutOf } from '../elements/index.js';
import { status, type Subject } from '../errors/check.js';
import { ImageFormatMismatch, InvalidValue } from '../errors/generated/codes.js';
import { Unsupported } from '../errors/misuse.js';
import { type Box, box, type Extent, span, volume } from '../errors/ranges.js';
import type { Command, Route } from '../execution/command.js';
import type { ContextState } from '../execution/context-state.js';
import type { CommandOptions } from '../execution/route.js';
import { overlap } from '../execution/span.js';
import { cl } from '../raw/commands.js';
import { BufferState } from './buffer-state.js';
import { encodeElement } from './element.js';
import { elementsIn } from './host-array.js';
import type { Pixels } from './image-format.js';
import type { Shape } from './image-shape.js';
import { checkNormalized, encodePixel } from './pixel.js';
import type { MappedRegion } from './mapping.js';
import { type Call, memCounter, type MemoryParts, MemoryState } from './memory-state.js';
import { sizes } from './rect.js';
import type { Direction, HostEnd } from './transfer.js';

/** A region of an image, in pixels. The layers of an array are its last axis. */
export interface RegionOptions extends CommandOptions {
  /** Where it starts; by default at 0. */
  readonly origin?: Extent;
  /** How far it reaches; along any axis left out, to the edge. */
  readonly size?: Extent;
}

const pitches = [new BigUint64Array(1), new BigUint64Array(1)] as const;

/** The state of an image. */
export class ImageState extends MemoryState {
  readonly pixels: Pixels;
  readonly shape: Shape;

  constructor(parts: MemoryParts, pixels: Pixels, shape: Shape) {
    super('DeviceImage', parts, memCounter);
    this.pixels = pixels;
    this.shape = shape;
  }

  /** The buffer under a 1D image. Fills and copies go to it: they mean the same, and some drivers crash on the image. */
  private get line(): BufferState | undefined {
    return this.shape.type === 'image1d_buffer' && this.parent instanceof BufferState ? this.parent : undefined;
  }

  override useUnguarded(route: Route): Route {
    const { device } = route.queue;
    if (device.permanent || device.traits.imagesOnSubDevices) return super.useUnguarded(route);
    throw new Unsupported(
      'This driver cannot use images on a sub-device. Use a queue of the whole device.',
      'clCreateImage',
    );
  }

  /** The checked region that `options` name. */
  region(options: RegionOptions | undefined, call: string): Box {
    return box(options?.origin, options?.size, this.shape.bounds, this.shape.axes, this, call);
  }

  /** The bytes in a region, without padding. */
  bytesIn({ size }: Box): number {
    return volume(size) * this.pixels.byteLength;
  }

  transfer<A, T>(
    direction: Direction,
    route: Route,
    region: Box,
    array: A,
    hostEnd: (context: ContextState, array: A) => HostEnd<T>,
  ): Command<T> {
    const name = direction === 'upload' ? 'clEnqueueWriteImage' : 'clEnqueueReadImage';
    checkPixelArray(array, this.pixels, volume(region.size), this, name);
    const host = hostEnd(this.context, array);
    const call: Call = [
      name,
      (q, n, list, event, blocking) =>
        cl[name](
          q,
          this.handle,
          blocking,
          sizes(0, region.origin),
          sizes(1, region.size),
          0,
          0,
          host.pointer,
          n,
          list,
          event,
        ),
    ];
    return this.hostCommand(direction, route, this.bytesIn(region), call, host);
  }

  fill(route: Route, region: Box, color: unknown): Command {
    const name = 'clEnqueueFillImage';
    const { channelType } = this.pixels;
    const type = channelType.startsWith('signed') ? 'int4' : channelType.startsWith('unsigned') ? 'uint4' : 'float4';
    // Of an integer that does not fit its channel, some drivers keep the low bits and others the nearest value.
    if (type !== 'float4') encodeElement(layoutOf(`${this.pixels.layout.name}4`), color, name);
    const bytes = encodeElement(layoutOf(type), color, name);
    if (channelType.includes('norm')) checkNormalized(bytes, channelType, name);
    const { line } = this;
    const pixel = line && encodePixel(this.pixels, bytes, type);
    if (pixel) return line.fill(route, pixel, region.origin[0] * pixel.length, this.bytesIn(region));
    return this.command(name, 'device', route, this.bytesIn(region), (q, n, list, event) =>
      cl.clEnqueueFillImage(q, this.handle, bytes, sizes(0, region.origin), sizes(1, region.size), n, list, event),
    );
  }

  copy(target: ImageState, route: Route, { origin, size }: Box, targetOrigin: unknown): Command {
    const name = 'clEnqueueCopyImage';
    const [ours, theirs] = [this, target].map(({ pixels }) => `'${pixels.channelOrder}' '${pixels.channelType}'`);
    if (ours !== theirs) throw new ImageFormatMismatch(`A copy cannot turn ${ours} into ${theirs}.`, name);
    const to = box(targetOrigin, size, target.shape.bounds, 3, target, name).origin;
    const { byteLength } = this.pixels;
    if (target.line) return this.copyWithBuffer(true, target.line, 1, to[0] * byteLength, route, { origin, size });
    if (this.line)
      return target.copyWithBuffer(false, this.line, 1, origin[0] * byteLength, route, { origin: to, size });
    const call: Call = [
      name,
      (q, n, list, event) =>
        cl.clEnqueueCopyImage(
          q,
          this.handle,
          target.handle,
          sizes(0, origin),
          sizes(1, to),
          sizes(2, size),
          n,
          list,
          event,
        ),
    ];
    const overlaps = (): boolean =>
      target === this
        ? size.every((extent, axis) => Math.abs(origin[axis]! - to[axis]!) < extent)
        : this.sharesBytes(target.start, target.end);
    return this.copyCommand(target, route, this.bytesIn({ origin, size }), call, overlaps);
  }

  /** A copy between a region and the packed pixels at `offset` in a buffer of `elementBytes` elements. */
  copyWithBuffer(
    toBuffer: boolean,
    buffer: BufferState,
    elementBytes: number,
    offset: unknown,
    route: Route,
    region: Box,
  ): Command {
    const name = toBuffer ? 'clEnqueueCopyImageToBuffer' : 'clEnqueueCopyBufferToImage';
    const bytes = this.bytesIn(region);
    if (bytes % elementBytes !== 0)
      throw new InvalidValue(`The region's ${bytes} bytes are not a whole number of the buffer's elements.`, name);
    const at = span(offset, bytes / elementBytes, buffer.byteLength / elementBytes, buffer, name).offset * elementBytes;
    const { line } = this;
    if (line) {
      const here = region.origin[0] * this.pixels.byteLength;
      return toBuffer ? line.copy(buffer, route, here, at, bytes) : buffer.copy(line, route, at, here, bytes);
    }
    const { handle, start } = buffer.addressed;
    const there = buffer.start - start + at;
    const call: Call = [
      name,
      (q, n, list, event) => {
        const [origin, size] = [sizes(0, region.origin), sizes(1, region.size)];
        return toBuffer
          ? cl.clEnqueueCopyImageToBuffer(q, this.handle, handle, origin, size, there, n, list, event)
          : cl.clEnqueueCopyBufferToImage(q, handle, this.handle, there, origin, size, n, list, event);
      },
    ];
    return this.copyCommand(buffer, route, bytes, call, () =>
      this.sharesBytes(buffer.start + at, buffer.start + at + bytes),
    );
  }

  map(flags: number, { origin, size }: Box, result: MappedRegion): Call {
    return [
      'clEnqueueMapImage',
      (q, n, list, event, blocking) => {
        const where = [sizes(0, origin), sizes(1, size)] as const;
        result.address =
          cl.clEnqueueMapImage(q, this.handle, blocking, flags, ...where, ...pitches, n, list, event, status) ?? 0n;
        const [row, slice] = [Number(pitches[0][0]), Number(pitches[1][0])];
        const { type, axes } = this.shape;
        result.rowPitch = type === 'image1d_array' ? slice : row;
        result.slicePitch = axes === 3 ? slice : 0;
        result.byteLength =
          size[0] * this.pixels.byteLength + (size[1] - 1) * result.rowPitch + (size[2] - 1) * result.slicePitch;
        return status[0]!;
      },
    ];
  }

  private sharesBytes(start: number, end: number): boolean {
    return overlap(this, { start, end });
  }
}

/** Throws unless `array` is the typed array for these pixels, and holds exactly `count` of them. */
export function checkPixelArray(array: unknown, pixels: Pixels, count: number, subject: Subject, call: string): void {
  const entries = elementsIn(array, pixels.layout, subject, call);
  if (entries === count * pixels.lanes) return;
  const format = `'${pixels.channelOrder}' '${pixels.channelType}'`;
  throw new InvalidValue(
    `${count} pixels of ${format} take ${count * pixels.lanes} entries, but the array has ${entries}.`,
    call,
  );
}
