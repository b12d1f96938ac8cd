// What the layer's own tests start from, in a child process: a context, a queue and a kernel, through cl4ts/raw.
import assert from 'node:assert/strict';
import { cl, CL, sizeArray, stringArray } from 'cl4ts/raw';

export { assert, cl, CL, sizeArray, stringArray };
export { layer } from '../support/layer-control.js';

export const code = new Int32Array(1);
export const handles = (...values: (bigint | null)[]) => sizeArray(values.map((value) => value ?? 0n));
export const ok = (result: number) => assert.equal(result, CL.SUCCESS);

/** Runs a command that writes one handle, and returns the handle. */
export function out(command: (into: ArrayBufferView) => number): bigint {
  const into = sizeArray(1);
  ok(command(into));
  return BigInt(into[0]!);
}

const platform = out((into) => cl.clGetPlatformIDs(1, into, null));
export const device = out((into) => cl.clGetDeviceIDs(platform, CL.DEVICE_TYPE_ALL, 1, into, null));
export const context = cl.clCreateContext(null, 1, handles(device), null, null, code)!;
export const queue = cl.clCreateCommandQueue(context, device, 0, code)!;
export const base = { context: 1, queue: 1 };

export const buffer = () => cl.clCreateBuffer(context, CL.MEM_READ_WRITE, 4096, null, code)!;
export const marker = () => out((event) => cl.clEnqueueMarkerWithWaitList(queue, 0, null, event));
export const source = (text = 'kernel void set(global int* x) { x[0] = 7; }') =>
  cl.clCreateProgramWithSource(context, 1, stringArray([text]), null, code)!;

export function kernel(): bigint {
  const program = source();
  ok(cl.clBuildProgram(program, 0, null, '', null, null));
  const made = cl.clCreateKernel(program, 'set', code)!;
  ok(cl.clReleaseProgram(program));
  return made;
}

export const setBuffer = (target: bigint, mem: bigint) =>
  cl.clSetKernelArg(target, 0, handles(mem).byteLength, handles(mem));
export const launch = (target: bigint, after?: bigint, event: ArrayBufferView | null = null) =>
  cl.clEnqueueNDRangeKernel(
    queue,
    target,
    1,
    null,
    sizeArray([1]),
    null,
    after ? 1 : 0,
    after ? handles(after) : null,
    event,
  );

export function firstInt(mem: bigint, after?: bigint): number {
  const into = new Int32Array(1);
  ok(cl.clEnqueueReadBuffer(queue, mem, CL.TRUE, 0, 4, into, after ? 1 : 0, after ? handles(after) : null, null));
  return into[0]!;
}
