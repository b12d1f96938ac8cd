import { logged } from './debug.js';
import { CL } from './generated/constants.js';
import type { CoreCommands } from './generated/core.js';
import { extensionSignatures, type ExtensionCommands } from './generated/extensions.js';
import { structs } from './generated/structs.js';
import { koffi } from './koffi.js';
import { exported } from './loader.js';
import { sizeArray } from './pointers.js';
import { functionType } from './signature.js';
import type { NativeFunction } from './types.js';
import { makeVersion } from './version.js';

const COMMAND_BUFFERS = 'cl_khr_command_buffer';

function infoBytes(getInfo: CoreCommands['clGetDeviceInfo'], handle: bigint, name: number): Buffer {
  const size = sizeArray(1);
  if (getInfo(handle, name, 0, null, size) !== CL.SUCCESS) return Buffer.alloc(0);
  const bytes = Buffer.alloc(Number(size[0]));
  getInfo(handle, name, bytes.length, bytes, null);
  return bytes;
}

const namesIn = (text: Buffer): string[] => text.toString().replaceAll('\0', ' ').split(' ');

/** Revision 0.9.5 added a parameter to every recording command, so an older driver would read garbage. */
function hasCurrentCommandBuffers(cl: CoreCommands, device: bigint): boolean {
  const bytes = infoBytes(cl.clGetDeviceInfo, device, CL.DEVICE_EXTENSIONS_WITH_VERSION);
  const layout = structs.cl_name_version;
  return Array.from({ length: bytes.length / layout.byteLength }, (_, index) => layout.decode(bytes, index)).some(
    ({ name, version }) => name === COMMAND_BUFFERS && version >= makeVersion(0, 9, 5),
  );
}

/** The extensions that a platform, or any of its devices, lists and that we can call. */
function advertised(cl: CoreCommands, platform: bigint): Set<string> {
  const count = new Uint32Array(1);
  cl.clGetDeviceIDs(platform, CL.DEVICE_TYPE_ALL, 0, null, count);
  const handles = sizeArray(count[0]!);
  if (handles.length > 0) cl.clGetDeviceIDs(platform, CL.DEVICE_TYPE_ALL, handles.length, handles, null);
  const devices = [...handles].map(BigInt);
  const names = new Set([
    ...namesIn(infoBytes(cl.clGetPlatformInfo, platform, CL.PLATFORM_EXTENSIONS)),
    ...devices.flatMap((device) => namesIn(infoBytes(cl.clGetDeviceInfo, device, CL.DEVICE_EXTENSIONS))),
  ]);
  if (names.has('cl_APPLE_gl_sharing')) names.add('cl_khr_gl_sharing');
  if (names.has(COMMAND_BUFFERS) && !devices.some((device) => hasCurrentCommandBuffers(cl, device))) {
    for (const name of names) if (name.startsWith(COMMAND_BUFFERS)) names.delete(name);
  }
  return names;
}

function locate(cl: CoreCommands, platform: bigint, name: string, providers: readonly string[]): bigint | null {
  // The loader's own extension, which no platform lists or serves.
  if (providers.includes('cl_loader_info')) return cl.clGetExtensionFunctionAddress(name);
  // An address proves nothing: loaders hand out their own for commands that then crash in the driver.
  const listed = advertised(cl, platform);
  if (!providers.some((provider) => listed.has(provider))) return null;
  // Drivers may leave the OpenGL commands to the loader's exports.
  return cl.clGetExtensionFunctionAddressForPlatform(platform, name) ?? exported(name);
}

function resolve(cl: CoreCommands, platform: bigint, name: string, entry: string): NativeFunction | undefined {
  const [signature, ...providers] = entry.split(' ');
  const address = locate(cl, platform, name, providers);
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
