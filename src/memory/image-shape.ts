import { InvalidImageDescriptor, InvalidImageSize } from '../errors/generated/codes.js';
import { type Triple, whole } from '../errors/ranges.js';
import type { ContextState } from '../execution/context-state.js';
import type { DeviceInfo } from '../queries/index.js';

/** The types of image. */
export type ImageType = 'image1d' | 'image1d_buffer' | 'image1d_array' | 'image2d' | 'image2d_array' | 'image3d';

/** The size of an image, which also gives its type: each axis that is left out is one that it lacks. */
export interface ImageSize {
  /** In pixels. */
  readonly width: number;
  /** For a 2D or 3D image. */
  readonly height?: number;
  /** For a 3D image. */
  readonly depth?: number;
  /** For an array of 1D or 2D images, their number. In origins and sizes it is the last axis. */
  readonly arraySize?: number;
}

type Axis = keyof ImageSize;

/** The axes of each type, with the device's limit for each. */
export const AXES = {
  image1d: { width: 'image2dMaxWidth' },
  image1d_buffer: { width: 'imageMaxBufferSize' },
  image1d_array: { width: 'image2dMaxWidth', arraySize: 'imageMaxArraySize' },
  image2d: { width: 'image2dMaxWidth', height: 'image2dMaxHeight' },
  image2d_array: { width: 'image2dMaxWidth', height: 'image2dMaxHeight', arraySize: 'imageMaxArraySize' },
  image3d: { width: 'image3dMaxWidth', height: 'image3dMaxHeight', depth: 'image3dMaxDepth' },
} as const satisfies Record<ImageType, Partial<Record<Axis, keyof DeviceInfo>>>;

/** An image's type, and its size in the coordinates that commands use. */
export interface Shape {
  readonly type: ImageType;
  readonly axes: number;
  readonly bounds: Triple;
}

/** The shape of an image of a known type. */
export function shapeOf(type: ImageType, sizeAlong: (axis: Axis) => number): Shape {
  const sizes = (Object.keys(AXES[type]) as Axis[]).map(sizeAlong);
  return { type, axes: sizes.length, bounds: [sizes[0]!, sizes[1] ?? 1, sizes[2] ?? 1] };
}

/** The shape that `size` asks for, which must be within every device's limits. */
export function newShape(context: ContextState, size: ImageSize, overBuffer: boolean, call: string): Shape {
  const given = (['width', 'height', 'depth', 'arraySize'] as const).filter(
    (axis) => axis === 'width' || size[axis] !== undefined,
  );
  const candidates: readonly ImageType[] = overBuffer
    ? ['image1d_buffer', 'image2d']
    : (Object.keys(AXES) as ImageType[]);
  const type = candidates.find((candidate) => Object.keys(AXES[candidate]).join() === given.join());
  if (!type)
    throw new InvalidImageDescriptor(
      `No image${overBuffer ? ' over a buffer' : ''} has just ${given.join(', ')}.`,
      call,
    );
  const limits: Partial<Record<Axis, keyof DeviceInfo>> = AXES[type];
  return shapeOf(type, (axis) => {
    const value = whole(size[axis], axis, call, InvalidImageSize, 1);
    const most = Math.min(...context.devices.map(({ info }) => info[limits[axis]!] as number));
    if (value > most)
      throw new InvalidImageSize(`${axis} is ${value}, above the device's ${limits[axis]} of ${most}.`, call);
    return value;
  });
}
