import assert from 'node:assert/strict';
import { cl, CL, sizeArray, stringArray } from 'cl4ts/raw';

/** Calls a command that creates an object, and asserts that it did. */
export function create(call: (status: Int32Array) => bigint | null): bigint {
  const status = Int32Array.of(1);
  const handle = call(status);
  assert.equal(status[0], CL.SUCCESS);
  assert.ok(handle);
  return handle;
}

/** The first device of the first platform. */
export function firstDevice() {
  const found = sizeArray(1);
  assert.equal(cl.clGetPlatformIDs(1, found, null), CL.SUCCESS);
  const platform = BigInt(found[0]!);
  assert.equal(cl.clGetDeviceIDs(platform, CL.DEVICE_TYPE_ALL, 1, found, null), CL.SUCCESS);
  return { platform, device: BigInt(found[0]!) };
}

/** A context, a profiling queue and an unbuilt program, made through the C API alone. */
export function rig(...sources: string[]) {
  const { platform, device } = firstDevice();
  const context = create((status) => cl.clCreateContext(null, 1, sizeArray([device]), null, null, status));
  const queue = create((status) => cl.clCreateCommandQueue(context, device, CL.QUEUE_PROFILING_ENABLE, status));
  const program = create((status) =>
    cl.clCreateProgramWithSource(context, sources.length, stringArray(sources), null, status),
  );
  const release = () =>
    assert.deepEqual(
      [cl.clReleaseProgram(program), cl.clReleaseCommandQueue(queue), cl.clReleaseContext(context)],
      [0, 0, 0],
    );
  return { platform, device, context, queue, program, [Symbol.dispose]: release };
}
