/// <reference lib="esnext.disposable" preserve="true" />
export * from './errors/index.js';

export { LeakCheck, LeakError, liveResources } from './ownership/leak-check.js';
export type { LiveResource } from './ownership/lease.js';
export type { OwnedList } from './ownership/owned-list.js';
export { Owner } from './ownership/owner.js';

export { checkIdentifier, elementInfo, elementTypeOf, struct } from './elements/index.js';
export type {
  ElementCheck,
  ElementInfo,
  ElementName,
  ElementOfArray,
  ElementType,
  ElementValue,
  FieldType,
  HostArray,
  ScalarName,
  ScalarOf,
  StructFields,
  StructInput,
  StructType,
  StructValue,
} from './elements/index.js';

export { Device } from './device/device.js';
export type { Partition } from './device/partition.js';
export { Platform } from './device/platform.js';
export type { DeviceCriteria, DeviceKind } from './device/select.js';

export type { WaitOptions } from './execution/abort.js';
export { Context, type ContextOptions } from './execution/context.js';
export { DeviceEvent, type EventStatus, type Profile } from './execution/event.js';
export type { PropertyList } from './execution/property-list.js';
export { CommandQueue, type QueueOptions } from './execution/queue.js';
export type { Async, CommandOptions } from './execution/route.js';
export { UserEvent } from './execution/user-event.js';

export type { Access, AccessOptions } from './memory/access.js';
export { type BufferOptions, DeviceBuffer, type NewBufferOptions, type ReadRectOptions } from './memory/buffer.js';
export type { ImageOptions, NewImageOptions } from './memory/create-image.js';
export type { FillValue } from './memory/element.js';
export type { HostData } from './memory/host-array.js';
export type { ImageSize, ImageType } from './memory/image-shape.js';
export type { RegionOptions } from './memory/image-state.js';
export { DeviceImage } from './memory/image.js';
export type {
  Color,
  ImageCopyOptions,
  ImageFromBufferOptions,
  ImageMapOptions,
  ImageReadOptions,
  PixelArray,
} from './memory/image.js';
export type { CopyOptions, MapOptions, RangeOptions, ReadOptions, TransferOptions } from './memory/linear-buffer.js';
export { LocalMemory, localMemory } from './memory/local-memory.js';
export { type MapAccess, Mapping } from './memory/mapping.js';
export type { MigrateOptions } from './memory/memory-state.js';
export {
  MirroredBuffer,
  type MirrorOptions,
  type MirrorTransferOptions,
  type NewMirrorOptions,
} from './memory/mirrored.js';
export { Pipe } from './memory/pipe.js';
export { BufferPool, type PoolOptions } from './memory/pool.js';
export type { CopyRectOptions, HostRectOptions, RectOptions } from './memory/rect.js';
export { Sampler, type SamplerOptions } from './memory/sampler.js';
export { type ForeignSvmOptions, type Grain, type NewSvmOptions, SvmBuffer, type SvmOptions } from './memory/svm.js';

export { BoundKernel } from './program/bound-kernel.js';
export type { BindOptions } from './program/bound-state.js';
export type { SubGroupInfo, WorkGroupInfo } from './program/kernel-queries.js';
export { Kernel } from './program/kernel.js';
export type { ILOptions, LinkOptions, Source } from './program/origins.js';
export type { KernelParam, ParamInfo } from './program/params.js';
export { type KernelOptions, Program } from './program/program.js';
export type { LaunchOptions, LaunchRange, WorkSize } from './program/range.js';
export type { BuildOptions, ProgramOptions } from './program/recipe.js';
export type * from './program/signature/index.js';
export type { SpecConstants } from './program/spirv.js';

export { type ChromeTrace, Trace, type TracedCommand, type TraceOptions } from './trace/trace.js';

export type { Extent } from './errors/ranges.js';
export type { ImageFormat, NamedVersion } from './queries/index.js';
export type { AddressingMode, ChannelOrder, ChannelType, DeviceType, FilterMode } from './raw/generated/enums.js';
export type { Version } from './raw/version.js';
