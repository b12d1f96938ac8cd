import type { DeviceState } from '../device/device-state.js';
import { claimDevice } from '../device/device.js';
import { created, status } from '../errors/check.js';
import { InvalidDevice, InvalidProperty, InvalidValue } from '../errors/generated/codes.js';
import { type Claim, claimHandle } from '../ownership/foreign.js';
import { releasingOnError } from '../ownership/resource.js';
import { contextQueries } from '../queries/index.js';
import { ask } from '../queries/query.js';
import { cl } from '../raw/commands.js';
import { CL } from '../raw/generated/constants.js';
import { keepingSignalHandlers } from '../raw/signals.js';
import { contextCounter, ContextState } from './context-state.js';
import { propertyNames } from './property-list.js';

const CALL = 'clCreateContext';

/** Context properties that a driver without their extension may crash on, or ignore. */
const EXTENSIONS_BY_PROPERTY = new Map<bigint, string>([
  [BigInt(CL.GL_CONTEXT_KHR), 'cl_khr_gl_sharing'],
  [BigInt(CL.CGL_SHAREGROUP_KHR), 'cl_khr_gl_sharing'],
  [0x10000000n, 'cl_APPLE_gl_sharing'],
]);

/** A new context with its default queues, holding one reference. */
export function createContext(
  devices: readonly DeviceState[],
  extra: readonly bigint[],
  profiling: boolean,
): ContextState {
  const [first] = devices;
  if (!first) throw new InvalidValue('devices is empty.', CALL);
  const names = propertyNames(extra);
  for (const [index, device] of devices.entries()) {
    if (devices.indexOf(device) < index) throw new InvalidDevice(`devices lists ${device.toString()} twice.`, CALL);
    if (device.platform !== first.platform) {
      throw new InvalidDevice(
        `${first.toString()} and ${device.toString()} are of different platforms. Make a context for each.`,
        CALL,
      );
    }
    device.study().require({ version: 120 }, CALL);
    for (const name of names) {
      const extension = EXTENSIONS_BY_PROPERTY.get(name);
      if (extension) device.require({ extension }, CALL);
    }
  }
  const platformAt = 2 * names.indexOf(BigInt(CL.CONTEXT_PLATFORM)) + 1;
  if (platformAt > 0 && extra[platformAt] !== first.platform.handle)
    throw new InvalidProperty(`CL_CONTEXT_PLATFORM is not the platform of ${first.toString()}. Leave it out.`, CALL);
  const platform = platformAt > 0 ? [] : [CL.CONTEXT_PLATFORM, first.platform.handle];
  const properties = BigUint64Array.from([...platform, ...extra, 0], BigInt);
  const handles = BigUint64Array.from(devices, (device) => device.handle);
  const handle = keepingSignalHandlers(() =>
    cl.clCreateContext(properties, handles.length, handles, null, null, status),
  );
  const context = new ContextState(created(handle, CALL, first), devices, profiling);
  releasingOnError(context, () => {
    try {
      return context.route;
    } catch (error) {
      context.dropBelongings();
      throw error;
    }
  });
  return context;
}

/** The state for a foreign context, with one reference for the caller. */
export function claimContext(handle: bigint, claim: Claim): ContextState {
  const devices: DeviceState[] = [];
  try {
    return claimHandle(handle, claim, {
      kind: 'Context',
      counter: contextCounter,
      study() {
        for (const device of ask(handle, contextQueries.devices)) devices.push(claimDevice(device, 'retain'));
        return () => new ContextState(handle, devices, false);
      },
    });
  } finally {
    for (const device of devices) if (!device.permanent) device.release();
  }
}
