import { Device, deviceAmong } from '../device/device.js';
import { check } from '../errors/check.js';
import { InvalidCommandQueue, InvalidDevice, InvalidValue } from '../errors/generated/codes.js';
import { Unsupported } from '../errors/misuse.js';
import { checkOptions, flag } from '../errors/options.js';
import { whole } from '../errors/ranges.js';
import type { Claim } from '../ownership/foreign.js';
import { registerOwners } from '../ownership/owner.js';
import { findResource } from '../ownership/resource.js';
import { defineQueries, type QueueInfo, queueQueries } from '../queries/index.js';
import { ask, query } from '../queries/query.js';
import { cl } from '../raw/commands.js';
import { CL } from '../raw/generated/constants.js';
import { queueProperties } from '../raw/generated/enums.js';
import type { WaitOptions } from './abort.js';
import { barrier, marker, type Route } from './command.js';
import { claimMember, ContextMember, contextOf } from './context-member.js';
import type { ContextState } from './context-state.js';
import type { Context } from './context.js';
import { createQueue } from './create-queue.js';
import type { DeviceEvent } from './event.js';
import { enqueue, performAsync } from './forms.js';
import { propertyEntries, type PropertyList } from './property-list.js';
import { queueCounter, QueueState } from './queue-state.js';
import { type CommandOptions, hostQueue, routeOf } from './route.js';

/** The options of `CommandQueue.create`. */
export interface QueueOptions {
  /** One of the context's devices; by default the first. */
  readonly device?: Device;
  /** Keep the times of each command, for `event.profile()`. */
  readonly profiling?: boolean;
  /** Order commands only by their `after` lists and by barriers. */
  readonly outOfOrder?: boolean;
  /** Make a queue for kernels to enqueue to. `'default'` also makes it the one that `get_default_queue()` gives. */
  readonly onDevice?: boolean | 'default';
  /** The size of an on-device queue, in bytes. */
  readonly size?: number;
  /** Further `cl_queue_properties`, such as a vendor's priority hints. */
  readonly properties?: PropertyList;
}

const CALL = 'clCreateCommandQueueWithProperties';

function flagsOf({ profiling, outOfOrder, onDevice }: QueueOptions): number {
  const isDefault = onDevice === 'default';
  return (
    (flag(profiling, 'profiling') ? CL.QUEUE_PROFILING_ENABLE : 0) |
    (flag(outOfOrder, 'outOfOrder') ? CL.QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE : 0) |
    (isDefault || flag(onDevice, 'onDevice') ? CL.QUEUE_ON_DEVICE | CL.QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE : 0) |
    (isDefault ? CL.QUEUE_ON_DEVICE_DEFAULT : 0)
  );
}

function claimQueue(context: ContextState, handle: bigint, claim: Claim): CommandQueue {
  const queue = claimMember<QueueState>(context, handle, claim, queueQueries.context, {
    kind: 'CommandQueue',
    counter: queueCounter,
    study() {
      const deviceHandle = ask(handle, queueQueries.device);
      const device = context.devices.find((candidate) => candidate.handle === deviceHandle);
      if (!device) throw new InvalidDevice("The queue's device is not one of the context's.", 'clGetCommandQueueInfo');
      const flags = [...ask(handle, queueQueries.properties)].reduce((all, name) => all | queueProperties[name], 0);
      device.study();
      return () => new QueueState(handle, context, device, flags);
    },
  });
  queue.ours = false;
  return new CommandQueue(queue);
}

export interface CommandQueue extends QueueInfo {}

/** A line of commands for one device. Disposing it does not stop or wait for the work in it. */
export class CommandQueue extends ContextMember<QueueState> {
  /** The name of the class. */
  declare readonly kind: 'CommandQueue';

  /** A new queue. You own it. */
  static create(ctx: Context, options: QueueOptions = {}): CommandQueue {
    const context = contextOf(ctx);
    checkOptions(
      options,
      ['device', 'profiling', 'outOfOrder', 'onDevice', 'size', 'properties'],
      'CommandQueue.create',
    );
    const device = deviceAmong(context.devices, options.device, CALL);
    const flags = flagsOf(options);
    const size = options.size === undefined ? undefined : whole(options.size, 'size', CALL, InvalidValue, 1);
    if (size !== undefined && !options.onDevice) throw new InvalidValue('Only an on-device queue has a size.', CALL);
    const extra = propertyEntries(options.properties, CALL);
    const handle = createQueue(context, device, flags, size, extra);
    // A device has one default on-device queue, and asking again gives a new reference to it.
    const existing = findResource(handle) as QueueState | undefined;
    const queue = existing?.adoptReference() ?? new QueueState(handle, context, device, flags);
    if (extra.length > 0) queue.ours = false;
    if (options.onDevice === 'default') context.keepAsDefault(queue);
    return new CommandQueue(queue);
  }

  /** Wraps a foreign `cl_command_queue`, adding a reference. You own the result. */
  static fromHandle(ctx: Context, handle: bigint): CommandQueue {
    return claimQueue(contextOf(ctx), handle, 'retain');
  }

  /** Wraps a foreign `cl_command_queue`, taking over your reference unless it throws. You own the result. */
  static adopt(ctx: Context, handle: bigint): CommandQueue {
    return claimQueue(contextOf(ctx), handle, 'adopt');
  }

  /** The device that runs its commands, borrowed. */
  get device(): Device {
    return new Device(this.resource.device, this);
  }

  /** The device's default on-device queue, borrowed; null if it has none that the library knows. */
  get deviceDefault(): CommandQueue | null {
    const queue = findResource(query(this.resource, queueQueries.deviceDefault) ?? 0n) as QueueState | undefined;
    return queue ? new CommandQueue(queue, this) : null;
  }

  /** Makes this on-device queue the one that `get_default_queue()` gives. The context keeps it alive meanwhile. */
  makeDefault(): void {
    const call = 'clSetDefaultDeviceCommandQueue';
    const queue = this.resource;
    const { device } = queue;
    queue.require({ version: 210 }, call);
    if (device.version >= 300 && !device.info.deviceEnqueueCapabilities.has('replaceable_default')) {
      throw new Unsupported(`${device.toString()} cannot replace its default on-device queue.`, call);
    }
    if (!queue.onDevice)
      throw new InvalidCommandQueue(`${queue.toString()} was not made with { onDevice: true }.`, call);
    check(cl.clSetDefaultDeviceCommandQueue(queue.context.handle, device.handle, queue.handle), call, queue);
    queue.context.keepAsDefault(queue);
  }

  /** Starts the commands that were enqueued through `handle`. The library's own start by themselves. */
  flush(): void {
    hostQueue(this.resource, 'clFlush').flush();
  }

  /** Blocks until every command in the queue has ended, and throws if one failed. */
  finish(): void {
    hostQueue(this.resource, 'clFinish').finish();
  }

  /** Resolves when every command now in the queue has ended, and rejects if one failed. */
  finishAsync(options?: WaitOptions): Promise<void> {
    return performAsync(() => marker(this.#route(options, 'signal', 'queue.finishAsync'), 'finish'));
  }

  /** An event that completes after those in `after`, or else after all that is now in the queue. You own it. */
  enqueueMarker(options?: Pick<CommandOptions, 'after'>): DeviceEvent {
    return enqueue(marker(this.#route(options, 'after', 'queue.enqueueMarker')));
  }

  /** A marker that every later command of the queue also waits for. You own the event. */
  enqueueBarrier(options?: Pick<CommandOptions, 'after'>): DeviceEvent {
    return enqueue(barrier(this.#route(options, 'after', 'queue.enqueueBarrier')));
  }

  /** @internal */
  protected summary(): object {
    return { device: this.resource.device.facts.name, properties: [...this.properties] };
  }

  #route(options: (CommandOptions & WaitOptions) | undefined, key: string, method: string): Route {
    const queue = hostQueue(this.resource, method);
    return routeOf(queue.context, options, [key], method, queue.route);
  }
}

defineQueries(CommandQueue.prototype, queueQueries);
registerOwners({ CommandQueue });
