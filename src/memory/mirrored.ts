import { type ElementOfArray, type ElementType, type HostArray, type Layout, layoutOf } from '../elements/index.js';
import { checkOptions, flag } from '../errors/options.js';
import type { Extent } from '../errors/ranges.js';
import type { Command } from '../execution/command.js';
import { contextOf } from '../execution/context-member.js';
import type { Context } from '../execution/context.js';
import type { DeviceEvent } from '../execution/event.js';
import { enqueue, perform, performAsync } from '../execution/forms.js';
import type { Operand } from '../execution/operand.js';
import { type Async, commandKeys, routeOf } from '../execution/route.js';
import type { Tenure } from '../ownership/owner.js';
import { releasingOnError } from '../ownership/resource.js';
import { DeviceBuffer } from './buffer.js';
import { encodeElement, type FillValue } from './element.js';
import { elementsIn, type HostData, layoutFor } from './host-array.js';
import { Grid, type MirrorTransferOptions } from './mirror-grid.js';
import { MirrorState } from './mirror-state.js';
import type { Direction } from './transfer.js';
import { TypedMemory } from './typed-memory.js';

export type { MirrorTransferOptions };

/** The options of `MirroredBuffer.from`. */
export interface MirrorOptions {
  /** For a vector field, the number of components of each cell. They are stored one whole grid after another. */
  readonly planes?: number;
  /** False makes it copy, as on a discrete GPU, so that tests catch a forgotten `upload`. So does `CL4TS_ZERO_COPY=0`. */
  readonly zeroCopy?: boolean;
}

/** The options of `MirroredBuffer.create`. */
export interface NewMirrorOptions<T extends ElementType> extends MirrorOptions {
  /** What every element starts as, on both sides; by default zero. */
  readonly initial?: FillValue<T>;
}

const CALL = 'clCreateBuffer';
const TRANSFER_KEYS = commandKeys('offset', 'length', 'origin', 'size', 'plane');

/** One array with a side on the host and a side on the device, which share their memory where the hardware can. */
export class MirroredBuffer<T extends ElementType = ElementType> extends TypedMemory<T, MirrorState> {
  /** The name of the class. */
  declare readonly kind: 'MirroredBuffer';
  readonly #grid: Grid;
  #host: HostArray<T> | undefined;
  #planes: HostArray<T>[] = [];

  /** @internal */
  constructor(resource: MirrorState, tenure: Tenure, layout: Layout, grid: Grid) {
    super(resource, tenure, layout);
    this.#grid = grid;
    resource.keep(this);
  }

  /** A new buffer of `size` cells: a length, or the width, height and depth of a grid. You own it. */
  static create<T extends ElementType>(
    ctx: Context,
    type: T,
    size: Extent,
    options: NewMirrorOptions<T> = {},
  ): MirroredBuffer<T> {
    const layout = layoutOf(type);
    checkOptions(options, ['planes', 'zeroCopy', 'initial'], 'MirroredBuffer.create');
    const grid = new Grid(size, options.planes);
    const initial = options.initial === undefined ? undefined : encodeElement(layout, options.initial, CALL);
    return MirroredBuffer.#make(ctx, layout, grid, options, initial);
  }

  /** A new 1D buffer with a copy of `data`, as elements of `type`, on both sides. You own it. */
  static from<T extends ElementType>(
    ctx: Context,
    data: HostData<T>,
    options: MirrorOptions & { readonly type: T },
  ): MirroredBuffer<T>;
  /** A new 1D buffer with a copy of `data`, whose class gives the element type, on both sides. You own it. */
  static from<A extends HostArray | Uint8ClampedArray>(
    ctx: Context,
    data: A,
    options?: MirrorOptions,
  ): MirroredBuffer<ElementOfArray<A>>;
  static from(
    ctx: Context,
    data: ArrayBufferView,
    options: MirrorOptions & { type?: ElementType } = {},
  ): MirroredBuffer {
    checkOptions(options, ['planes', 'zeroCopy', 'type'], 'MirroredBuffer.from');
    const layout = layoutFor(data, options.type);
    const grid = Grid.dividing(elementsIn(data, layout, 'The new MirroredBuffer', CALL), options.planes);
    return MirroredBuffer.#make(ctx, layout, grid, options, data);
  }

  static #make<T extends ElementType>(
    ctx: Context,
    layout: Layout,
    grid: Grid,
    options: MirrorOptions,
    contents?: ArrayBufferView,
  ): MirroredBuffer<T> {
    const context = contextOf(ctx);
    const wanted = flag(options.zeroCopy, 'zeroCopy', true) && process.env.CL4TS_ZERO_COPY !== '0';
    const byteLength = grid.cells * grid.planes * layout.byteLength;
    const mirror = new MirrorState(context, byteLength, wanted && context.memoryLimits.zeroCopy);
    releasingOnError(mirror, () => {
      mirror.addHost(contents);
      mirror.addDevice();
    });
    return new MirroredBuffer(mirror, undefined, layout, grid);
  }

  /** @internal */
  get operand(): Operand {
    return this.#state().deviceSide();
  }

  /**
   * The host side, borrowed: the array is empty once the last owner is disposed, or the side is dropped. Where the sides
   * share their memory, reading this property waits for the queued commands that use it.
   */
  get host(): HostArray<T> {
    const mirror = this.#state();
    mirror.awaitDevice();
    if (this.#host?.length) return this.#host;
    this.#planes = [];
    return (this.#host = mirror.hostArray(this.layout, this) as HostArray<T>);
  }

  /** The device side, borrowed, for `fill`, `copyTo` and algorithms. */
  get device(): DeviceBuffer<T> {
    return new DeviceBuffer(this.resource.deviceSide(), this, this.layout);
  }

  /** Plane 0 of `host`, borrowed. */
  get x(): HostArray<T> {
    return this.plane(0);
  }

  /** Plane 1 of `host`, borrowed. */
  get y(): HostArray<T> {
    return this.plane(1);
  }

  /** Plane 2 of `host`, borrowed. */
  get z(): HostArray<T> {
    return this.plane(2);
  }

  /** Plane 3 of `host`, borrowed. */
  get w(): HostArray<T> {
    return this.plane(3);
  }

  /** The size of the grid along each of its axes; the first varies fastest. */
  get shape(): readonly number[] {
    this.assertUsable();
    return this.#grid.size.slice(0, this.#grid.axes);
  }

  /** The number of planes. */
  get planes(): number {
    this.assertUsable();
    return this.#grid.planes;
  }

  /** The number of cells in the grid: `length` divided by `planes`. */
  get cells(): number {
    return this.length / this.planes;
  }

  /** Whether both sides are the same memory. */
  get zeroCopy(): boolean {
    return this.resource.zeroCopy;
  }

  /** Whether it has a host side. */
  get hasHost(): boolean {
    return this.resource.hasHost;
  }

  /** Whether it has a device side. */
  get hasDevice(): boolean {
    return this.resource.device !== undefined;
  }

  /** One plane of `host`, borrowed. */
  plane(index: number): HostArray<T> {
    const { host } = this;
    const entries = host.length / this.#grid.planes;
    const start = this.#grid.checkPlane(index, this) * entries;
    return (this.#planes[index] ??= host.subarray(start, start + entries) as HostArray<T>);
  }

  /** Makes the host side's contents the device side's, and returns when it is done. */
  upload(options?: MirrorTransferOptions): void {
    perform(this.#transfer('upload', options));
  }

  /** As `upload`, without blocking. Nothing is copied at the call, so leave `host` alone until it resolves. */
  uploadAsync(options?: Async<MirrorTransferOptions>): Promise<void> {
    return performAsync(() => this.#transfer('upload', options));
  }

  /** As `upload`, without waiting. Leave `host` alone until the event completes. You own the event. */
  enqueueUpload(options?: MirrorTransferOptions): DeviceEvent {
    return enqueue(this.#transfer('upload', options));
  }

  /** Makes the device side's contents the host side's, once the commands before it have ended. */
  download(options?: MirrorTransferOptions): void {
    perform(this.#transfer('download', options));
  }

  /** As `download`, without blocking. An abort does not stop `host` from changing. */
  downloadAsync(options?: Async<MirrorTransferOptions>): Promise<void> {
    return performAsync(() => this.#transfer('download', options));
  }

  /** As `download`, without waiting. You own the event. */
  enqueueDownload(options?: MirrorTransferOptions): DeviceEvent {
    return enqueue(this.#transfer('download', options));
  }

  /** Frees the host side, if it has one, and empties its arrays. */
  dropHost(): void {
    this.resource.dropHost();
  }

  /** Makes a host side, if it has none, and downloads into it. */
  addHost(): void {
    this.resource.addHost();
  }

  /** Frees the device side, if it has one, without downloading it. */
  dropDevice(): void {
    this.resource.dropDevice();
  }

  /** Makes a device side, if it has none, with the host side's contents. */
  addDevice(): void {
    this.resource.addDevice();
  }

  /** @internal */
  protected override rewrap(tenure: Tenure): this {
    return new MirroredBuffer(this.held, tenure, this.layout, this.#grid) as this;
  }

  /** @internal */
  protected override summary(): object {
    return { type: this.layout.name, shape: this.shape, planes: this.planes, zeroCopy: this.zeroCopy };
  }

  #state(): MirrorState {
    return this.lease.live && this.held.alive ? this.held : this.resource;
  }

  #transfer(direction: Direction, options: MirrorTransferOptions | undefined): Command {
    const mirror = this.resource;
    const call = direction === 'upload' ? 'clEnqueueWriteBuffer' : 'clEnqueueReadBuffer';
    const route = routeOf(mirror.context, options, TRANSFER_KEYS, direction);
    return mirror.transfer(direction, route, this.#grid.boxes(options ?? {}, this.layout.byteLength, this, call));
  }
}
