import { logged } from './debug.js';
import { CL } from './generated/constants.js';
import type { CoreCommands } from './generated/core.js';
import { extensionSignatures, type ExtensionCommands } from './generated/extensions.js';
import { koffi } from './koffi.js';
import { exported } from './loader.js';
import { sizeArray } from './pointers.js';
import { functionType } from './signature.js';
import type { NativeFunction } from './types.js';

function extensionNames(getInfo: CoreCommands['clGetDeviceInfo'], handle: bigint, name: number): string[] {
  const size = sizeArray(1);
  if (getInfo(handle, name, 0, null, size) !== CL.SUCCESS) return [];
  const text = Buffer.alloc(Number(size[0]));
  getInfo(handle, name, text.length, text, null);
  return text.toString().replaceAll('\0', ' ').split(' ');
}

/** The extensions that a platform, or any of its devices, lists. */
function advertised(cl: CoreCommands, platform: bigint): Set<string> {
  const count = new Uint32Array(1);
  cl.clGetDeviceIDs(platform, CL.DEVICE_TYPE_ALL, 0, null, count);
  const devices = sizeArray(count[0]!);
  if (devices.length > 0) cl.clGetDeviceIDs(platform, CL.DEVICE_TYPE_ALL, devices.length, devices, null);
  const names = new Set([
    ...extensionNames(cl.clGetPlatformInfo, platform, CL.PLATFORM_EXTENSIONS),
    ...[...devices].flatMap((device) => extensionNames(cl.clGetDeviceInfo, BigInt(device), CL.DEVICE_EXTENSIONS)),
    // The loader's own, which no platform lists.
    'cl_loader_info',
  ]);
  if (names.has('cl_APPLE_gl_sharing')) names.add('cl_khr_gl_sharing');
  return names;
}

function resolve(cl: CoreCommands, platform: bigint, name: string, entry: string): NativeFunction | undefined {
  const [signature, ...providers] = entry.split(' ');
  // An address proves nothing: loaders hand out their own for commands that then crash in the driver.
  const listed = advertised(cl, platform);
  if (!providers.some((provider) => listed.has(provider))) return undefined;
  // Drivers may leave the OpenGL commands to the loader's exports.
  const address = cl.clGetExtensionFunctionAddressForPlatform(platform, name) ?? exported(name);
  return address === null ? undefined : logged(name, koffi.decode(address, functionType(signature!)) as NativeFunction);
}

function lazyCommands(cl: CoreCommands, platform: bigint): ExtensionCommands {
  const commands: ExtensionCommands = {};
  for (const [name, entry] of Object.entries(extensionSignatures)) {
    const get = (): NativeFunction | undefined => {
      const value = resolve(cl, platform, name, entry);
      // Absence is not kept, because it may come from a query that failed once.
      if (value) Object.defineProperty(commands, name, { value });
      return value;
    };
    Object.defineProperty(commands, name, { get, configurable: true, enumerable: true });
  }
  return commands;
}

/** Makes `extension`, which finds a platform's extension commands through the core ones. */
export function extensionsThrough(cl: CoreCommands): (platform: bigint) => ExtensionCommands {
  const byPlatform = new Map<bigint, ExtensionCommands>();
  return (platform) => {
    if (!byPlatform.has(platform)) byPlatform.set(platform, lazyCommands(cl, platform));
    return byPlatform.get(platform)!;
  };
}
