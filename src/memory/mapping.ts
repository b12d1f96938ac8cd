import type { HostArray, Layout } from '../elements/index.js';
import { warnOfFailedCleanup } from '../errors/check.js';
import { InvalidOperation } from '../errors/generated/codes.js';
import { oneOf } from '../errors/options.js';
import { Command, type Ending, type HostSide, type Route } from '../execution/command.js';
import { ContextMember } from '../execution/context-member.js';
import type { ContextState } from '../execution/context-state.js';
import type { QueueState } from '../execution/queue-state.js';
import { begin } from '../execution/submit.js';
import type { Guard } from '../execution/usage.js';
import { overlap } from '../execution/span.js';
import type { Tenure } from '../ownership/owner.js';
import { Resource } from '../ownership/resource.js';
import { CL } from '../raw/generated/constants.js';
import { libc } from '../raw/libc.js';
import { requireHostAccess } from './access.js';
import { checkViewSize, HostView, viewsAllowed } from './host-view.js';
import type { Call, MemoryState } from './memory-state.js';

/**
 * What the host will do with a mapping. With `'write'` it still sees the old contents; `'write_invalidate_region'`
 * skips fetching them, and the host must then write all of it.
 */
export type MapAccess = 'read' | 'write' | 'read_write' | 'write_invalidate_region';

const MAP_FLAGS: Record<MapAccess, number> = {
  read: CL.MAP_READ,
  write: CL.MAP_WRITE,
  read_write: CL.MAP_READ | CL.MAP_WRITE,
  write_invalidate_region: CL.MAP_WRITE_INVALIDATE_REGION,
};

/** What a map call fills in. The sizes are in bytes. */
export interface MappedRegion {
  address: bigint;
  byteLength: number;
  rowPitch: number;
  slicePitch: number;
}

/** Enqueues the unmapping of `address` ahead of every later command on `memory`. Never throws or waits. */
export function unmapSoon(memory: MemoryState, queue: QueueState, address: bigint): void {
  const [name, issue] = memory.unmap(() => address);
  const { submitted } = queue;
  // Memory that stays mapped is of no more use, so a driver that refuses is asked again.
  for (let attempt = 0; attempt < 3 && queue.submitted === submitted; attempt++) {
    try {
      const event = begin(new Command(name, memory, 'device', memory.useUnguarded(queue.route), issue));
      memory.usage.orderAfter(event);
      event.release();
    } catch (error) {
      warnOfFailedCleanup(error);
    }
  }
}

/** One mapped region, from the map command until the unmap. */
export class MappingState extends Resource implements Guard {
  readonly context: ContextState;
  readonly region: MappedRegion = { address: 0n, byteLength: 0, rowPitch: 0, slicePitch: 0 };
  /** Pinned until the unmap is queued. */
  readonly dependents: Resource[] = [];
  private view: HostView | undefined = undefined;
  private copy: HostArray | undefined = undefined;

  constructor(
    readonly memory: MemoryState,
    readonly queue: QueueState,
    readonly layout: Layout,
    readonly writes: boolean,
    readonly start: number,
    readonly end: number,
  ) {
    super('Mapping', 0n, undefined, memory);
    this.context = memory.context;
    this.label = memory.label;
    queue.pin();
    if (start < end) memory.usage.guard(this);
  }

  get reason(): string {
    return this.region.address
      ? 'is mapped. Dispose the mapping first'
      : 'is being mapped by mapAsync, which an abort does not stop. Wait for its queue first';
  }

  override expose(): bigint {
    this.exposed = true;
    return this.region.address;
  }

  array(owner: Mapping): HostArray {
    const { address, byteLength } = this.region;
    if (viewsAllowed()) return (this.view ??= new HostView(address, byteLength)).array(this.layout, owner);
    if (!this.copy) {
      this.copy = new this.layout.Array(new ArrayBuffer(byteLength));
      libc.memcpy(this.copy, address, byteLength);
    }
    return this.copy;
  }

  keep(owner: Mapping): void {
    this.view?.keep(owner);
  }

  protected override linger(): void {
    if (this.view?.close() !== false) return;
    warnOfFailedCleanup(`the array of a mapping was transferred, so ${this.memory.toString()} stays mapped.`);
    this.pin();
  }

  protected override destroy(): void {
    const { copy, region } = this;
    if (copy && copy.byteLength > 0) {
      if (this.writes) libc.memcpy(region.address, copy, region.byteLength);
      structuredClone(copy.buffer, { transfer: [copy.buffer as ArrayBuffer] });
    }
    this.memory.usage.lift(this);
    if (region.address) this.unmap();
    for (const dependent of this.dependents) dependent.unpin();
    this.queue.unpin();
  }

  // Behind a user event the unmap would hold up every queue's use of the memory, and be lost if the event failed.
  private unmap(): void {
    let detour: QueueState | undefined;
    try {
      if (this.queue.gated) detour = this.context.newQueue(this.queue.device);
    } catch (error) {
      warnOfFailedCleanup(error);
    }
    unmapSoon(this.memory, detour ?? this.queue, this.region.address);
    detour?.release();
  }
}

/** Device memory that the host can use in place. Disposing its last owner unmaps it and empties `data`. */
export class Mapping<A extends HostArray = HostArray> extends ContextMember<MappingState> {
  /** The name of the class. */
  declare readonly kind: 'Mapping';
  #data: A | undefined;

  /** @internal */
  constructor(resource: MappingState, tenure?: Tenure) {
    super(resource, tenure);
    resource.keep(this);
  }

  /** The mapped elements, borrowed: the array is empty once the mapping is disposed. */
  get data(): A {
    const mapping = this.resource;
    return (this.#data ??= mapping.array(this) as A);
  }

  /** For an image, the entries of `data` from one row, or one layer of a 1D array, to the next; otherwise 0. */
  get rowPitch(): number {
    return this.resource.region.rowPitch / this.held.layout.Array.BYTES_PER_ELEMENT;
  }

  /** For a 3D image or a 2D array, the entries of `data` from one slice to the next; otherwise 0. */
  get slicePitch(): number {
    return this.resource.region.slicePitch / this.held.layout.Array.BYTES_PER_ELEMENT;
  }

  /** @internal */
  protected summary(): object {
    const { memory, region, writes } = this.resource;
    return { of: memory.kind, byteLength: region.byteLength, writable: writes };
  }
}

/** What to map. `offset` and `size` are the bytes of `memory` that it covers, or that enclose it. */
export interface MapRequest {
  readonly memory: MemoryState;
  readonly layout: Layout;
  readonly access: MapAccess | undefined;
  readonly offset: number;
  readonly size: number;
  call(flags: number, region: MappedRegion): Call;
}

/** The command that maps part of some memory and gives a `Mapping`. */
export function mapCommand<A extends HostArray>(route: Route, request: MapRequest): Command<Mapping<A>> {
  const { memory, layout, access = 'read_write', offset, size } = request;
  const flags = oneOf(MAP_FLAGS, access, 'access');
  const region: MappedRegion = { address: 0n, byteLength: size, rowPitch: 0, slicePitch: 0 };
  const [name, issue] = request.call(flags, region);
  const writes = access !== 'read';
  if (writes) requireHostAccess(memory, 'upload', name);
  if (flags & CL.MAP_READ) requireHostAccess(memory, 'download', name);
  checkViewSize(size, name);
  const [start, end] = [memory.start + offset, memory.start + offset + size];
  for (const guard of memory.usage.guards) {
    const bothRead = !writes && guard instanceof MappingState && !guard.writes;
    if (size > 0 && overlap(guard, { start, end }) && !bothRead)
      throw new InvalidOperation(`${memory.toString()} ${guard.reason}.`, name);
  }
  let mapping: MappingState | undefined;
  const open = (): MappingState => (mapping ??= new MappingState(memory, route.queue, layout, writes, start, end));
  const host: HostSide<Mapping<A>> = {
    // A map that is still queued must already keep other commands off.
    stage: open,
    end(ending: Ending) {
      // A call can fail, as when it reports an earlier command's failure, after the driver has made the mapping.
      if (ending !== 'failed' || region.address) Object.assign(open().region, region);
      if (ending !== 'done') mapping?.release();
    },
    result: () => new Mapping<A>(open()),
  };
  return new Command(name, memory, 'download', memory.useUnguarded(route), issue, host).sized(size).touching(memory);
}
