import { Device } from '../device/device.js';
import { Platform } from '../device/platform.js';
import { DeviceNotFound, InvalidGlSharegroupReferenceKhr, InvalidOperation } from '../errors/generated/codes.js';
import { Unsupported } from '../errors/misuse.js';
import { checkOptions, chosenKind, wrongKind } from '../errors/options.js';
import { propertyEntries, type PropertyList } from '../execution/property-list.js';
import { listOf, word } from '../queries/formats.js';
import { extension } from '../raw/commands.js';
import { CL } from '../raw/generated/constants.js';
import { POINTER_BYTES, sizeArray } from '../raw/pointers.js';
import { askExtension } from './extension-calls.js';

/** A native pointer or handle, as an integer. */
export type GLHandle = bigint | number;

/** An OpenGL context, as its window system names it. */
export type GLContext =
  | { readonly context: GLHandle; readonly eglDisplay: GLHandle }
  | { readonly context: GLHandle; readonly glxDisplay: GLHandle }
  | { readonly context: GLHandle; readonly wglHdc: GLHandle }
  | { readonly cglShareGroup: GLHandle };

/** Apple's driver has `cl_APPLE_gl_sharing`, with a property of its own. */
const USE_CGL_SHAREGROUP_APPLE = 0x10000000;

const WINDOW_SYSTEMS = {
  eglDisplay: CL.EGL_DISPLAY_KHR,
  glxDisplay: CL.GLX_DISPLAY_KHR,
  wglHdc: CL.WGL_HDC_KHR,
  cglShareGroup: process.platform === 'darwin' ? USE_CGL_SHAREGROUP_APPLE : CL.CGL_SHAREGROUP_KHR,
};

const CALL = 'clGetGLContextInfoKHR';

function handleOf(value: unknown, name: string): bigint {
  const handle = typeof value === 'bigint' || Number.isSafeInteger(value) ? BigInt(value as GLHandle) : 0n;
  // Windows sign-extends its handles, which may therefore come as negative numbers.
  const bits = BigInt.asUintN(8 * POINTER_BYTES, handle);
  if (bits !== 0n && (bits === handle || BigInt.asIntN(8 * POINTER_BYTES, bits) === handle)) return bits;
  throw wrongKind(name, 'a handle that is not null, as a bigint or a number', value);
}

/** The `properties` of `Context.create` that share objects with an OpenGL context. */
export function glSharing(gl: GLContext): PropertyList {
  checkOptions(gl, ['context', ...Object.keys(WINDOW_SYSTEMS)], 'glSharing');
  const given: Partial<Record<keyof typeof WINDOW_SYSTEMS | 'context', unknown>> = gl;
  const system = chosenKind(given, WINDOW_SYSTEMS, 'glSharing');
  const property = [WINDOW_SYSTEMS[system], handleOf(given[system], system)];
  if (system !== 'cglShareGroup') return [CL.GL_CONTEXT_KHR, handleOf(given.context, 'context'), ...property];
  if (given.context !== undefined) throw new TypeError('glSharing takes no context with a cglShareGroup.');
  return property;
}

/** Whether a context's property list names an OpenGL context. */
export function namesGLContext(entries: readonly bigint[]): boolean {
  const names: readonly number[] = [CL.GL_CONTEXT_KHR, CL.CGL_SHAREGROUP_KHR, USE_CGL_SHAREGROUP_APPLE];
  return entries.some((entry, index) => index % 2 === 0 && names.includes(Number(entry)) && entries[index + 1] !== 0n);
}

function askPlatforms(properties: PropertyList, param: number): Device[] {
  const entries = propertyEntries(properties, CALL);
  if (!namesGLContext(entries)) throw wrongKind('properties', 'the result of glSharing', properties);
  const platforms = Platform.all().filter((platform) =>
    platform.devices().some(({ extensions }) => extensions.has('cl_khr_gl_sharing')),
  );
  if (platforms.length === 0)
    throw new Unsupported("Finding an OpenGL context's device needs cl_khr_gl_sharing, which no device has.", CALL);
  return platforms.flatMap(({ handle }) => {
    const getInfo = extension(handle)[CALL];
    const list = sizeArray([CL.CONTEXT_PLATFORM, handle, ...entries, 0]);
    try {
      const found = getInfo ? askExtension(CALL, listOf(word), (...answer) => getInfo(list, param, ...answer)) : [];
      return found.filter(Boolean).map((device) => Device.fromHandle(device));
    } catch (error) {
      // The context is another vendor's, or of a window system that this driver does not know.
      if (error instanceof InvalidGlSharegroupReferenceKhr || error instanceof InvalidOperation) return [];
      throw error;
    }
  });
}

/** Every device, on any platform, that can share with the OpenGL context of `glSharing`. They need no disposal. */
export function glDevices(properties: PropertyList): Device[] {
  return askPlatforms(properties, CL.DEVICES_FOR_GL_CONTEXT_KHR);
}

/** The device that runs the OpenGL context of `glSharing`, or else one that can share with it. It needs no disposal. */
export function glDevice(properties: PropertyList): Device {
  const device = askPlatforms(properties, CL.CURRENT_DEVICE_FOR_GL_CONTEXT_KHR)[0] ?? glDevices(properties)[0];
  if (device) return device;
  const fix = 'Check its handles, and that OpenGL and OpenCL use the same GPU';
  throw new DeviceNotFound(`No device can share with this OpenGL context. ${fix}.`, CALL);
}
