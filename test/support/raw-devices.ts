// Devices through the C API alone, so that a fault in the owning classes cannot make a test skip itself.
import { cl, CL, sizeArray, type Pointer } from 'cl4ts/raw';

/** Calls a `clGet*IDs` command twice: for the count, then for the handles. A failure means that there are none. */
function listHandles(get: (capacity: number, into: Pointer, count: Pointer) => number): bigint[] {
  const count = new Uint32Array(1);
  if (get(0, null, count) !== CL.SUCCESS) return [];
  const handles = sizeArray(count[0]!);
  return get(handles.length, handles, null) === CL.SUCCESS ? [...handles].map(BigInt) : [];
}

/** The answer to a platform or device query, or no bytes where the driver does not know it. */
export function infoBytes(command: 'clGetPlatformInfo' | 'clGetDeviceInfo', handle: bigint, query: number): Buffer {
  const size = sizeArray(1);
  if (cl[command](handle, query, 0, null, size) !== CL.SUCCESS) return Buffer.alloc(0);
  const bytes = Buffer.alloc(Number(size[0]));
  cl[command](handle, query, bytes.length, bytes, null);
  return bytes;
}

/** The answer to a query for a string. */
export function infoText(...query: Parameters<typeof infoBytes>): string {
  return infoBytes(...query)
    .toString()
    .split('\0')[0]!
    .trim();
}

/** Every root device with its platform. This loads the drivers into the calling process. */
export function deviceHandles(): { platform: bigint; device: bigint }[] {
  return listHandles(cl.clGetPlatformIDs).flatMap((platform) =>
    listHandles((...rest) => cl.clGetDeviceIDs(platform, CL.DEVICE_TYPE_ALL, ...rest)).map((device) => ({
      platform,
      device,
    })),
  );
}
