import { check } from '../errors/check.js';
import { CLError } from '../errors/cl-error.js';
import { PlatformNotFoundKhr } from '../errors/generated/codes.js';
import { installAdvice } from '../errors/install-advice.js';
import { findResource } from '../ownership/resource.js';
import { cl } from '../raw/commands.js';
import { CL } from '../raw/generated/constants.js';
import { LoaderNotFound } from '../raw/loader.js';
import { POINTER_BYTES } from '../raw/pointers.js';
import { keepingSignalHandlers } from '../raw/signals.js';
import type { Pointer } from '../raw/types.js';
import { DeviceState, PlatformState } from './device-state.js';
import { prepareEnvironment } from './quirks.js';

/** Asks for a count, then for that many handles. The code `none` means an empty list. */
export function listHandles(
  call: string,
  list: (capacity: number, handles: Pointer, count: Pointer) => number,
  none?: number,
): bigint[] {
  const count = new Uint32Array(1);
  const code = list(0, null, count);
  if (code === none) return [];
  check(code, call);
  const handles = new BigUint64Array(count[0]!);
  if (handles.length > 0) check(list(handles.length, handles, null), call);
  return [...handles];
}

let platforms: readonly PlatformState[] | undefined;
let whyNoPlatform = 'The OpenCL loader is installed, but it lists no driver.';

/** Every platform; none if there is no loader or no driver. */
export function allPlatforms(): readonly PlatformState[] {
  if (platforms) return platforms;
  if (POINTER_BYTES !== 8) throw new Error('The classes of cl4ts need a 64-bit process; cl4ts/raw does not.');
  prepareEnvironment(process.env);
  try {
    const list = (): bigint[] => listHandles('clGetPlatformIDs', cl.clGetPlatformIDs, CL.PLATFORM_NOT_FOUND_KHR);
    return (platforms = keepingSignalHandlers(list).map((handle) => PlatformState.of(handle)));
  } catch (error) {
    if (!(error instanceof LoaderNotFound)) throw error;
    whyNoPlatform = error.message;
    return [];
  }
}

/** The root devices of one platform. */
export function devicesOf(platform: PlatformState): readonly DeviceState[] {
  const ask = (capacity: number, handles: Pointer, count: Pointer): number =>
    cl.clGetDeviceIDs(platform.handle, CL.DEVICE_TYPE_ALL, capacity, handles, count);
  return (platform.devices ??= keepingSignalHandlers(() => listHandles('clGetDeviceIDs', ask, CL.DEVICE_NOT_FOUND)).map(
    (handle) => (findResource(handle) as DeviceState | undefined) ?? new DeviceState(handle, platform),
  ));
}

/** The root devices that answer. What a broken platform or device threw goes into `failures`, and hides no other. */
export function allDevices(failures: CLError[] = []): DeviceState[] {
  const attempt = (list: () => readonly DeviceState[]): readonly DeviceState[] => {
    try {
      return list();
    } catch (error) {
      if (!(error instanceof CLError)) throw error;
      failures.push(error);
      return [];
    }
  };
  const answering = (device: DeviceState): readonly DeviceState[] => attempt(() => [device.study()]);
  return allPlatforms().flatMap((platform) => attempt(() => devicesOf(platform)).flatMap(answering));
}

/** Every root device, or an error that says why there is none. */
export function someDevices(failures: CLError[] = []): DeviceState[] {
  const devices = allDevices(failures);
  if (devices.length > 0) return devices;
  if (failures[0]) throw failures[0];
  const cause = allPlatforms().length > 0 ? 'An OpenCL driver is installed, but it lists no device.' : whyNoPlatform;
  throw new PlatformNotFoundKhr(`No OpenCL device was found.\n${cause}\n${installAdvice()}`, 'clGetPlatformIDs');
}
