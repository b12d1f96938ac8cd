import type { HostArray, Layout } from '../elements/index.js';
import { InvalidOperation } from '../errors/generated/codes.js';
import { volume } from '../errors/ranges.js';
import { type Command, inSequence, type Issue, type Route } from '../execution/command.js';
import type { ContextState } from '../execution/context-state.js';
import { perform } from '../execution/forms.js';
import type { Owner } from '../ownership/owner.js';
import { Resource } from '../ownership/resource.js';
import { CL } from '../raw/generated/constants.js';
import { libc } from '../raw/libc.js';
import { addressOf } from '../raw/pointers.js';
import { makeRoom } from './budget.js';
import { allocateBuffer, BufferState, createBuffer } from './buffer-state.js';
import { type HostMemory, PinnedMemory, SharedMemory } from './host-memory.js';
import { checkViewSize, HostView, viewsAllowed } from './host-view.js';
import { unmapSoon } from './mapping.js';
import { rowsOf } from './rect.js';
import { type Direction, fromArray, type HostEnd, intoOwnArray, type Rows } from './transfer.js';

const CALL = 'clCreateBuffer';

/** The state of a mirrored buffer. Either side can be replaced, so ours is the only count it has. */
export class MirrorState extends Resource {
  readonly context: ContextState;
  readonly byteLength: number;
  readonly zeroCopy: boolean;
  device: BufferState | undefined = undefined;
  /** The memory of the host side; when it is zero-copy, of both. */
  private memory: HostMemory | undefined = undefined;
  /** The host side: a view of `memory`, or a plain buffer where views are forbidden. */
  private host: HostView | ArrayBuffer | undefined = undefined;

  /** It has neither side yet. */
  constructor(context: ContextState, byteLength: number, zeroCopy: boolean) {
    makeRoom(context, byteLength, CALL);
    checkViewSize(byteLength, CALL);
    super('MirroredBuffer', 0n, undefined, context);
    this.context = context;
    this.byteLength = byteLength;
    this.zeroCopy = zeroCopy && viewsAllowed();
    context.tracksUse ||= this.zeroCopy;
  }

  override get footprint(): number {
    return this.byteLength;
  }

  get hasHost(): boolean {
    return this.host !== undefined;
  }

  override expose(): bigint {
    this.exposed = true;
    return this.deviceSide().expose();
  }

  deviceSide(): BufferState {
    const device = this.device ?? this.refuse('has no device side. Call addDevice() first');
    if (this.label !== undefined) device.label = this.label;
    return device;
  }

  /** Before the host touches memory that it shares: waits for the commands that use it, as a copy would not need to. */
  awaitDevice(): void {
    const usage = this.memory?.usage;
    if (this.zeroCopy && usage?.lastUse) usage.awaitLastUse();
  }

  hostArray(layout: Layout, owner: Owner): HostArray {
    const host = this.hostSide();
    return host instanceof HostView ? host.array(layout, owner) : new layout.Array(host);
  }

  keep(owner: Owner): void {
    if (this.host instanceof HostView) this.host.keep(owner);
  }

  /** Makes the host side: a copy of the device side if there is one, and otherwise copies of `contents`, or zeros. */
  addHost(contents?: ArrayBufferView): void {
    if (this.host) return;
    const { context, byteLength } = this;
    // Pinning gains a CPU nothing, and its map would wait for the threads that run the caller's kernels.
    const pinned = !this.zeroCopy && !context.memoryLimits.onHost;
    if (viewsAllowed())
      this.memory ??= pinned ? PinnedMemory.create(context, byteLength) : new SharedMemory(context, byteLength);
    this.host = this.memory ? new HostView(this.memory.address, byteLength) : new ArrayBuffer(byteLength);
    try {
      if (this.device)
        perform(this.transfer('download', context.route, [rowsOf([0, 0, 0], [byteLength, 1, 1], 0, 0, 1)]));
      else if (contents) tile(this.hostPointer(), contents, byteLength);
      else if (pinned) libc.memset(this.hostPointer(), 0, byteLength);
    } catch (error) {
      this.closeHost();
      throw error;
    }
  }

  /** Makes the device side, with the contents of the host side. */
  addDevice(): void {
    if (this.device) return;
    const { context, byteLength, memory } = this;
    const flags = CL.MEM_READ_WRITE;
    if (memory && this.zeroCopy) {
      const handle = allocateBuffer(context, memory.byteLength, flags | CL.MEM_USE_HOST_PTR, memory.address);
      this.device = new BufferState({ handle, parent: memory, byteLength, flags, charge: byteLength });
    } else {
      this.device = createBuffer(context, byteLength, flags, this.hostPointer());
    }
  }

  dropHost(): void {
    if (!this.device) this.refuse('would have no side left. Dispose it instead');
    this.closeHost();
  }

  dropDevice(): void {
    if (!this.host) this.refuse('would have no side left. Dispose it instead');
    this.device?.release();
    this.device = undefined;
  }

  /** Brings one side up to date with the other, in each of `boxes`. */
  transfer(direction: Direction, route: Route, boxes: readonly Rows[]): Command {
    const device = this.deviceSide();
    const host = this.hostSide();
    const [first, last] = [boxes[0]!, boxes.at(-1)!];
    if (this.zeroCopy)
      return synchronize(device, direction, route, first.start, volume(first.size) && last.end - first.start);
    const { memory, context } = this;
    memory?.useUnguarded(route);
    const hostEnd = (start: number, end: number, rows?: Rows): HostEnd<void> =>
      memory
        ? { pointer: memory.address + BigInt(start) }
        : (direction === 'upload' ? fromArray : intoOwnArray)(
            context,
            new Uint8Array(host as ArrayBuffer, start, end - start),
            rows,
          );
    return inSequence(
      boxes.map((rows) => {
        const { start, end } = rows;
        return end - start === volume(rows.size)
          ? device.transfer(direction, route, start, end - start, hostEnd(start, end))
          : device.transferRect(direction, route, rows, rows, hostEnd(0, end, rows));
      }),
    );
  }

  override abandon(): void {
    this.emptyArrays();
  }

  protected override destroy(): void {
    this.device?.release();
    this.device = undefined;
    this.closeHost();
  }

  private hostSide(): HostView | ArrayBuffer {
    return this.host ?? this.refuse('has no host side. Call addHost() first');
  }

  private hostPointer(): bigint | Uint8Array {
    return this.memory?.address ?? new Uint8Array(this.host as ArrayBuffer);
  }

  private emptyArrays(): void {
    const { host } = this;
    if (host instanceof ArrayBuffer)
      this.host = host.byteLength > 0 ? structuredClone(host, { transfer: [host] }) : host;
    else if (host?.close() === false) this.memory!.pin();
  }

  private closeHost(): void {
    this.emptyArrays();
    this.host = undefined;
    if (this.zeroCopy && this.device) return;
    this.memory?.release();
    this.memory = undefined;
  }

  private refuse(reason: string): never {
    throw new InvalidOperation(`${this.toString()} ${reason}.`, CALL);
  }
}

/** A map and an unmap: in shared memory they copy nothing, but they are what makes one side's writes visible to the other. */
function synchronize(device: BufferState, direction: Direction, route: Route, offset: number, size: number): Command {
  const mapped = { address: 0n };
  const [mapName, map] = device.map(
    direction === 'upload' ? CL.MAP_WRITE_INVALIDATE_REGION : CL.MAP_READ,
    offset,
    size,
    mapped,
  );
  const [unmapName, unmap] = device.unmap(() => mapped.address);
  const unmapOnce: Issue = (...args) => {
    const code = unmap(...args);
    if (code === CL.SUCCESS) mapped.address = 0n;
    return code;
  };
  const end = (): void => {
    if (mapped.address) unmapSoon(device, route.queue, mapped.address);
  };
  return inSequence([
    device.command(mapName, 'order', route, size, map),
    device.command(unmapName, direction, route, size, unmapOnce, { end }).at(offset),
  ]);
}

/** Fills `byteLength` bytes with copies of `source`, which divides them. */
function tile(target: bigint | Uint8Array, source: ArrayBufferView, byteLength: number): void {
  if (byteLength === 0) return;
  const address = typeof target === 'bigint' ? target : addressOf(target);
  libc.memcpy(address, source, source.byteLength);
  for (let done = source.byteLength; done < byteLength; done *= 2) {
    libc.memcpy(address + BigInt(done), address, Math.min(done, byteLength - done));
  }
}
