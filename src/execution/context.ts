import type { DeviceState } from '../device/device-state.js';
import { Device } from '../device/device.js';
import { devicesOf } from '../device/discovery.js';
import { Platform } from '../device/platform.js';
import { defaultDevice, type DeviceCriteria, type DeviceKind, selectDevice } from '../device/select.js';
import { checkOptions, flag, list, wrongKind } from '../errors/options.js';
import { Owner, registerOwners, resourceOf } from '../ownership/owner.js';
import { type ContextInfo, contextQueries, defineQueries } from '../queries/index.js';
import type { ContextState } from './context-state.js';
import { claimContext, createContext } from './create-context.js';
import { propertyEntries, type PropertyList } from './property-list.js';
import { CommandQueue } from './queue.js';

/** The options of `Context.create`. At most one of `device`, `devices` and `type` may be given. */
export interface ContextOptions {
  /** The device, or how to choose it. By default the one that `CL4TS_DEVICE` names, or else the fastest. */
  readonly device?: Device | DeviceCriteria;
  /** Several devices of one platform. */
  readonly devices?: readonly Device[];
  /** Every device of this type, on the platform that has the fastest of them. */
  readonly type?: DeviceKind;
  /** Make the default queues keep times, for `event.profile()`. */
  readonly profiling?: boolean;
  /** Further `cl_context_properties`, such as those from `glSharing`. */
  readonly properties?: PropertyList;
}

function chooseDevices({ device, devices, type }: ContextOptions): readonly DeviceState[] {
  if ([device, devices, type].filter((option) => option !== undefined).length > 1) {
    throw new TypeError('Context.create takes only one of device, devices and type.');
  }
  if (devices !== undefined)
    return Array.from(list(devices, 'devices'), (one) => resourceOf(one, 'Device', 'An entry of devices'));
  if (type !== undefined) return devicesOf(selectDevice({ type }).platform).filter(({ facts }) => facts.type === type);
  if (device === undefined) return [defaultDevice()];
  return [device instanceof Owner ? resourceOf(device, 'Device', 'device') : selectDevice(device)];
}

export interface Context extends ContextInfo {}

/** Devices of one platform that share memory objects and programs, each with a default in-order queue. */
export class Context extends Owner<ContextState> {
  #queue: CommandQueue | undefined = undefined;
  #queues: readonly CommandQueue[] | undefined;

  /** A new context. You own it. With no driver it throws `PlatformNotFoundKhr`, which says how to install one. */
  static create(options: ContextOptions = {}): Context {
    if (options instanceof Device || Array.isArray(options))
      throw new TypeError(
        'Context.create takes options: write Context.create({ device }), or { devices } for several.',
      );
    checkOptions(options, ['device', 'devices', 'type', 'profiling', 'properties'], 'Context.create');
    const properties = propertyEntries(options.properties, 'clCreateContext');
    const profiling = flag(options.profiling, 'profiling');
    return new Context(createContext(chooseDevices(options), properties, profiling));
  }

  /** Wraps a foreign `cl_context`, adding a reference. You own the result. */
  static fromHandle(handle: bigint): Context {
    return new Context(claimContext(handle, 'retain'));
  }

  /** Wraps a foreign `cl_context`, taking over your reference unless it throws. You own the result. */
  static adopt(handle: bigint): Context {
    return new Context(claimContext(handle, 'adopt'));
  }

  /** The platform of its devices, borrowed. */
  get platform(): Platform {
    return new Platform(this.resource.devices[0]!.platform, this);
  }

  /** Its devices, borrowed. */
  get devices(): readonly Device[] {
    return this.resource.devices.map((device) => new Device(device, this));
  }

  /** Its first device, borrowed. */
  get device(): Device {
    return new Device(this.resource.devices[0]!, this);
  }

  /** The default queue of each device, borrowed. */
  get queues(): readonly CommandQueue[] {
    const context = this.resource;
    return (this.#queues ??= Object.freeze(
      context.defaultQueues.map((queue, index) => (index === 0 ? this.queue : new CommandQueue(queue, this))),
    ));
  }

  /** The default queue of the first device, borrowed. Commands go there unless they are given another. */
  get queue(): CommandQueue {
    const context = this.resource;
    return (this.#queue ??= new CommandQueue(context.route.queue, this));
  }

  /** The bytes of device memory that the library holds here, for owners, pools, caches and queued work. */
  get allocatedBytes(): number {
    this.resource.reap();
    return this.held.allocatedBytes;
  }

  /**
   * The value kept under `key` for this context, borrowed; `create` makes it the first time. The owners that `create`
   * makes belong to the context: they are no leaks, and go, with the value, when you own nothing in it any more.
   */
  cached<T>(key: unknown, create: () => T): T {
    if (typeof create !== 'function') throw wrongKind('create', 'a function', create);
    const value = this.resource.cache.get(key, create);
    return value instanceof Owner ? value.borrowFor(this) : value;
  }

  /** Disposes what `cached` keeps under `key`, if anything. Work already queued with it is not disturbed. */
  evict(key: unknown): void {
    this.resource.cache.delete(key);
  }

  /** @internal */
  protected summary(): object {
    return { devices: this.resource.devices.map(({ facts }) => facts.name), allocatedBytes: this.allocatedBytes };
  }
}

defineQueries(Context.prototype, contextQueries);
registerOwners({ Context });
