import type { DeviceState } from '../device/device-state.js';
import { checkCleanup, created, status } from '../errors/check.js';
import { InvalidValue } from '../errors/generated/codes.js';
import { Unsupported } from '../errors/misuse.js';
import type { Resource } from '../ownership/resource.js';
import { cl, extension } from '../raw/commands.js';
import { CL } from '../raw/generated/constants.js';
import type { ContextState } from './context-state.js';
import { propertyNames } from './property-list.js';

const CALL = 'clCreateCommandQueueWithProperties';

function requireAbilities(device: DeviceState, flags: number, size: number | undefined): void {
  if (flags & CL.QUEUE_ON_DEVICE) {
    // Drivers without these exit or abort when asked for one.
    if (device.version < 200 || device.info.maxOnDeviceQueues === 0) {
      throw new Unsupported(`${device.toString()} has no on-device queues (device-side enqueue).`, CALL);
    }
    const most = device.info.queueOnDeviceMaxSize;
    if (size !== undefined && size > most)
      throw new InvalidValue(`size is ${size}, above the device's ${most} bytes.`, CALL);
  } else if (flags & CL.QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) {
    if (device.info.queueProperties.has('out_of_order_exec_mode_enable')) return;
    throw new Unsupported(`${device.toString()} has no out-of-order queues.`, CALL);
  }
}

/** Queue properties that a driver without their extension may ignore. */
const EXTENSIONS_BY_PROPERTY = new Map<number, string>([
  [CL.QUEUE_PRIORITY_KHR, 'cl_khr_priority_hints'],
  [CL.QUEUE_THROTTLE_KHR, 'cl_khr_throttle_hints'],
]);

function checkProperty(device: DeviceState, name: number): void {
  if (name === CL.QUEUE_PROPERTIES || name === CL.QUEUE_SIZE) {
    const detail = 'Give CL_QUEUE_PROPERTIES and CL_QUEUE_SIZE through profiling, outOfOrder, onDevice and size.';
    throw new InvalidValue(detail, CALL);
  }
  const needed = EXTENSIONS_BY_PROPERTY.get(name);
  if (needed) device.require({ extension: needed }, CALL);
}

/** A new native queue. `extra` holds further names and values of `cl_queue_properties`. */
export function createQueue(
  context: ContextState,
  device: DeviceState,
  flags: number,
  size?: number,
  extra: readonly bigint[] = [],
): bigint {
  requireAbilities(device, flags, size);
  for (const name of propertyNames(extra)) checkProperty(device, Number(name));
  const listed = { version: 200, extension: 'cl_khr_create_command_queue' };
  if (extra.length > 0) device.require(listed, CALL);
  if (!device.meets(listed)) {
    return created(
      cl.clCreateCommandQueue(context.handle, device.handle, flags, status),
      'clCreateCommandQueue',
      device,
    );
  }
  const ours = [...(flags ? [CL.QUEUE_PROPERTIES, flags] : []), ...(size === undefined ? [] : [CL.QUEUE_SIZE, size])];
  const properties = BigUint64Array.from([...ours, ...extra, 0], BigInt);
  const create =
    device.version >= 200
      ? cl.clCreateCommandQueueWithProperties
      : extension(device.platform.handle).clCreateCommandQueueWithPropertiesKHR!;
  return created(create(context.handle, device.handle, properties, status), CALL, device);
}

/** Releases a native queue that has no work left, and no state of its own but serves `user`. Never throws. */
export function releaseNativeQueue(user: Resource, queue: bigint): void {
  user.whenReleasable(() => checkCleanup(cl.clReleaseCommandQueue(queue), 'clReleaseCommandQueue', user));
}
