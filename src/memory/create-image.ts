import { status } from '../errors/check.js';
import { ImageFormatNotSupported, InvalidImageDescriptor, InvalidValue } from '../errors/generated/codes.js';
import { Unsupported } from '../errors/misuse.js';
import { volume, whole } from '../errors/ranges.js';
import { memberOf } from '../execution/context-member.js';
import type { ContextState } from '../execution/context-state.js';
import { imageQueries, memQueries } from '../queries/index.js';
import { ask } from '../queries/query.js';
import { cl } from '../raw/commands.js';
import { CL } from '../raw/generated/constants.js';
import {
  type ChannelOrder,
  channelOrders,
  type ChannelType,
  channelTypes,
  memObjectTypes,
} from '../raw/generated/enums.js';
import { structs } from '../raw/generated/structs.js';
import type { Pointer } from '../raw/types.js';
import { accessFlags, type AccessOptions, KERNEL_ACCESS, viewFlags } from './access.js';
import { allocated, makeRoom } from './budget.js';
import type { DeviceBuffer } from './buffer.js';
import { BufferState } from './buffer-state.js';
import type { ForeignMemory } from './foreign-memory.js';
import { type Pixels, pixelsOf, requireImages, storedAs, supportedFormats } from './image-format.js';
import { type ImageSize, type ImageType, newShape, type Shape, shapeOf } from './image-shape.js';
import { ImageState } from './image-state.js';
import { memCounter, MemoryState } from './memory-state.js';

/** The format, size and access of a new image. */
export interface ImageOptions<C extends ChannelType = ChannelType> extends ImageSize, AccessOptions {
  /** Which channels a pixel has, in memory order. */
  readonly channelOrder: ChannelOrder;
  /** How each channel is stored. */
  readonly channelType: C;
}

/** The options of `DeviceImage.create`. */
export interface NewImageOptions<C extends ChannelType = ChannelType> extends ImageOptions<C> {
  /** Skip the zeroing. */
  readonly uninitialized?: boolean;
  /** Make a 1D or 2D image a view of this buffer, which it keeps alive. */
  readonly buffer?: DeviceBuffer;
  /** For a 2D image over a buffer, the pixels from one row to the next; by default `width`. */
  readonly rowPitch?: number;
}

/** The keys of `ImageOptions`. */
export const IMAGE_KEYS = [
  'channelOrder',
  'channelType',
  'width',
  'height',
  'depth',
  'arraySize',
  'access',
  'hostAccess',
];

const CALL = 'clCreateImage';

/** A checked request for an image, with the structs that the driver takes. */
export interface ImagePlan {
  readonly pixels: Pixels;
  readonly shape: Shape;
  readonly flags: number;
  readonly byteLength: number;
  readonly buffer: BufferState | undefined;
  readonly format: Uint32Array;
  readonly descriptor: Uint8Array;
}

/** The pitch, in pixels, of a 2D image over a buffer. */
function pitchOverBuffer(context: ContextState, { width, rowPitch = width }: NewImageOptions): number {
  context.require({ version: 200, extension: 'cl_khr_image2d_from_buffer' }, CALL);
  const alignments = context.devices.map(({ info }) => info.imagePitchAlignment);
  if (alignments.includes(0))
    throw new Unsupported('The device cannot make a 2D image from a buffer (cl_khr_image2d_from_buffer).', CALL);
  const alignment = Math.max(...alignments);
  if (whole(rowPitch, 'rowPitch', CALL) >= width && rowPitch % alignment === 0) return rowPitch;
  throw new InvalidImageDescriptor(
    `rowPitch is ${rowPitch}, but must be at least the width, and a multiple of ${alignment} pixels.`,
    CALL,
  );
}

/** The bytes in one pixel, which only an image can tell. */
function pixelSize(context: ContextState, format: Uint32Array, flags: number): number {
  return context.cache.get(`pixel size ${format.join()}`, () => {
    const descriptor = structs.cl_image_desc.encode({
      image_type: memObjectTypes.image2d,
      image_width: 1,
      image_height: 1,
    });
    const handle = allocated(
      context,
      cl.clCreateImage(context.handle, flags, format, descriptor, null, status),
      1,
      CALL,
    );
    const probe = new MemoryState('DeviceImage', { handle, parent: context, byteLength: 0, flags }, memCounter);
    try {
      return ask(handle, imageQueries.elementSize);
    } finally {
      probe.release();
    }
  });
}

/** Checks everything about a new image that can be checked before the driver is asked for it. */
export function planImage(context: ContextState, options: NewImageOptions): ImagePlan {
  requireImages(context, CALL);
  const asked = pixelsOf(options, CALL);
  const buffer =
    options.buffer === undefined ? undefined : memberOf(context, options.buffer, 'DeviceBuffer', 'buffer', CALL);
  const shape = newShape(context, options, buffer !== undefined, CALL);
  const pitched = buffer && shape.axes === 2;
  if (options.rowPitch !== undefined && !pitched)
    throw new InvalidValue('Only a 2D image over a buffer has a rowPitch.', CALL);
  const flags = buffer ? viewFlags(buffer, options, CALL) : accessFlags(options);
  const { channelOrder, channelType } = asked;
  const formats = supportedFormats(context, shape.type, flags & KERNEL_ACCESS);
  if (!formats.some((format) => format.channelOrder === channelOrder && format.channelType === channelType)) {
    const detail = `The device has no ${shape.type} of '${channelOrder}' and '${channelType}'.`;
    throw new ImageFormatNotSupported(`${detail} DeviceImage.supportedFormats lists those it has.`, CALL);
  }
  const format = Uint32Array.of(channelOrders[channelOrder], channelTypes[channelType]);
  const pixels = channelOrder.endsWith('x') ? storedAs(asked, pixelSize(context, format, flags)) : asked;
  const rowBytes = pitched ? pitchOverBuffer(context, options) * pixels.byteLength : 0;
  const byteLength = rowBytes * shape.bounds[1] || volume(shape.bounds) * pixels.byteLength;
  if (buffer && byteLength > buffer.byteLength) {
    throw new InvalidImageDescriptor(
      `The image takes ${byteLength} bytes, but ${buffer.toString()} has ${buffer.byteLength}.`,
      CALL,
    );
  }
  const descriptor = structs.cl_image_desc.encode({
    image_type: memObjectTypes[shape.type],
    image_width: options.width,
    image_height: options.height,
    image_depth: options.depth,
    image_array_size: options.arraySize,
    image_row_pitch: rowBytes,
    mem_object: buffer?.handle,
  });
  if (!buffer) makeRoom(context, byteLength, CALL);
  return { pixels, shape, flags, byteLength, buffer, format, descriptor };
}

/** A new image, a copy of `source` if there is one. */
export function createImage(context: ContextState, plan: ImagePlan, source: Pointer): ImageState {
  const { flags, byteLength, buffer, format, descriptor } = plan;
  const handle = cl.clCreateImage(
    context.handle,
    source ? flags | CL.MEM_COPY_HOST_PTR : flags,
    format,
    descriptor,
    source,
    status,
  );
  if (status[0] === CL.INVALID_MEM_OBJECT && buffer?.parent instanceof BufferState)
    throw new Unsupported('This driver cannot make an image over a sub-buffer. Use a whole buffer.', CALL);
  return new ImageState(
    { handle: allocated(context, handle, byteLength, CALL), parent: buffer ?? context, byteLength, flags },
    plan.pixels,
    plan.shape,
  );
}

/** How to wrap a foreign image. */
export const FOREIGN_IMAGE: ForeignMemory<ImageState> = {
  kind: 'DeviceImage',
  objectType: 'image',
  study(handle) {
    const format = pixelsOf(ask(handle, imageQueries.format), 'clGetImageInfo');
    const pixels = storedAs(format, ask(handle, imageQueries.elementSize));
    const shape = shapeOf(ask(handle, memQueries.objectType) as ImageType, (axis) => ask(handle, imageQueries[axis]));
    return (parts) => new ImageState(parts, pixels, shape);
  },
};
