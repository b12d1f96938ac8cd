import { type ElementType, layoutOf } from '../elements/index.js';
import { created, status } from '../errors/check.js';
import { InvalidBufferSize, InvalidImageDescriptor } from '../errors/generated/codes.js';
import { Unsupported } from '../errors/misuse.js';
import { checkOptions, chosenKind } from '../errors/options.js';
import { whole } from '../errors/ranges.js';
import { contextOf } from '../execution/context-member.js';
import type { ContextState } from '../execution/context-state.js';
import type { Context } from '../execution/context.js';
import { accessFlags, type AccessOptions } from '../memory/access.js';
import { makeRoom } from '../memory/budget.js';
import { BufferState } from '../memory/buffer-state.js';
import { DeviceBuffer } from '../memory/buffer.js';
import { IMAGE_KEYS, type ImageOptions, type ImagePlan, planImage } from '../memory/create-image.js';
import { ImageState } from '../memory/image-state.js';
import { DeviceImage } from '../memory/image.js';
import { cl } from '../raw/commands.js';
import { type ChannelType, externalMemoryHandleTypes } from '../raw/generated/enums.js';
import { structs } from '../raw/generated/structs.js';
import { openDescriptor } from './descriptor.js';
import { Handover, share } from './sharing.js';

/** A file descriptor for another API's memory. It is the driver's once the import returns, and still yours if that throws. */
export type ExternalMemory =
  | {
      /** From `vkGetMemoryFdKHR`, on a device with the same UUID. */
      readonly opaqueFd: number;
      readonly dmaBuf?: undefined;
    }
  | {
      /** A Linux DMA-BUF. */
      readonly dmaBuf: number;
      readonly opaqueFd?: undefined;
    };

/** The options of `importBuffer`. */
export type ImportBufferOptions = ExternalMemory & AccessOptions;

/** The options of `importImage`. The format and size must be those that the memory was made with. */
export type ImportImageOptions<C extends ChannelType = ChannelType> = ExternalMemory & ImageOptions<C> & Pitches;

interface Pitches {
  /** For a linear image, the pixels from one row to the next. By default the driver works out the layout. */
  readonly rowPitch?: number;
  /** For a linear 3D image or array, the pixels from one slice or layer to the next; a multiple of `rowPitch`. */
  readonly slicePitch?: number;
}

const KINDS = {
  opaqueFd: { type: 'opaque_fd_khr', extension: 'cl_khr_external_memory_opaque_fd' },
  dmaBuf: { type: 'dma_buf_khr', extension: 'cl_khr_external_memory_dma_buf' },
} as const;

const BUFFER_KEYS = [...Object.keys(KINDS), 'access', 'hostAccess'];
const IMPORT_IMAGE_KEYS = [...Object.keys(KINDS), ...IMAGE_KEYS, 'rowPitch', 'slicePitch'];

interface Source {
  readonly handover: Handover;
  /** The property list that imports `bytes` of it. */
  readonly properties: (bytes: number) => BigUint64Array;
}

/** Throws unless every device imports this kind of memory: some drivers ignore the property, and share nothing. */
function sourceOf(context: ContextState, options: ExternalMemory, method: string, call: string): Source {
  const kind = chosenKind(options, KINDS, method);
  const { type, extension } = KINDS[kind];
  for (const device of context.devices) {
    device.require({ extension }, method);
    device.require({ version: 300 }, method);
    if (!device.info.externalMemoryImportHandleTypesKhr.has(type))
      throw new Unsupported(`${device.toString()} cannot import memory from ${kind}.`, method);
  }
  return {
    handover: new Handover(context, 'external'),
    properties: (bytes) =>
      BigUint64Array.from(
        [externalMemoryHandleTypes[type], openDescriptor(options[kind], kind, call, bytes), 0],
        BigInt,
      ),
  };
}

/** A buffer over the first `length` elements of another API's memory, usable while acquired. You own it. */
export function importBuffer<T extends ElementType>(
  ctx: Context,
  type: T,
  length: number,
  options: ImportBufferOptions,
): DeviceBuffer<T> {
  const call = 'clCreateBufferWithProperties';
  const context = contextOf(ctx);
  const layout = layoutOf(type);
  checkOptions(options, BUFFER_KEYS, 'importBuffer');
  const { handover, properties } = sourceOf(context, options, 'importBuffer', call);
  const byteLength = whole(length, 'length', call, InvalidBufferSize, 1) * layout.byteLength;
  const flags = accessFlags(options);
  makeRoom(context, byteLength, call);
  const made = cl.clCreateBufferWithProperties(context.handle, properties(byteLength), flags, byteLength, null, status);
  const buffer = new BufferState({ handle: created(made, call, context), parent: context, byteLength, flags });
  return new DeviceBuffer(share(buffer, handover), undefined, layout);
}

/** The plan's descriptor with the pitches put in, and the least memory that holds such an image. */
function layOut(plan: ImagePlan, { rowPitch, slicePitch }: Pitches, call: string): [Uint8Array, bytes: number] {
  const { type, bounds, axes } = plan.shape;
  const [width, rows, slices] = type === 'image1d_array' ? [bounds[0], 1, bounds[1]] : bounds;
  if (slicePitch !== undefined && (rowPitch === undefined || (axes < 3 && type !== 'image1d_array')))
    throw new InvalidImageDescriptor('slicePitch needs a rowPitch, and a 3D image or an array.', call);
  if (rowPitch === undefined) return [plan.descriptor, plan.byteLength];
  const row = whole(rowPitch, 'rowPitch', call, InvalidImageDescriptor, width);
  const slice = whole(slicePitch ?? row * rows, 'slicePitch', call, InvalidImageDescriptor, row * rows);
  if (slice % row !== 0)
    throw new InvalidImageDescriptor(`slicePitch is ${slice}, but must be a multiple of rowPitch, ${row}.`, call);
  const pixel = plan.pixels.byteLength;
  const descriptor = structs.cl_image_desc.encode({
    ...structs.cl_image_desc.decode(plan.descriptor),
    image_row_pitch: row * pixel,
    image_slice_pitch: axes === 3 || type === 'image1d_array' ? slice * pixel : 0,
  });
  return [descriptor, ((slices - 1) * slice + (rows - 1) * row + width) * pixel];
}

/** An image over another API's memory, usable while acquired. You own it. */
export function importImage<C extends ChannelType>(ctx: Context, options: ImportImageOptions<C>): DeviceImage<C> {
  const call = 'clCreateImageWithProperties';
  const context = contextOf(ctx);
  checkOptions(options, IMPORT_IMAGE_KEYS, 'importImage');
  const { handover, properties } = sourceOf(context, options, 'importImage', call);
  const plan = planImage(context, { ...options, rowPitch: undefined });
  const { flags, format, byteLength } = plan;
  const [descriptor, bytes] = layOut(plan, options, call);
  const made = cl.clCreateImageWithProperties(
    context.handle,
    properties(bytes),
    flags,
    format,
    descriptor,
    null,
    status,
  );
  const parts = { handle: created(made, call, context), parent: context, byteLength, flags };
  return new DeviceImage(share(new ImageState(parts, plan.pixels, plan.shape), handover));
}
