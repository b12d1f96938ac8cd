// From process start to a first result, with koffi alone and no checks.
import koffi from 'koffi';

const library = koffi.load('libOpenCL.so.1');
function call(name: string, ...args: unknown[]): unknown {
  const types = args.map((arg) => (typeof arg === 'string' ? 'str' : 'void *'));
  return library.func(name, 'void *', types)(...args);
}

const [platform, device] = [new BigUint64Array(1), new BigUint64Array(1)];
call('clGetPlatformIDs', 1, platform, null);
call('clGetDeviceIDs', platform[0], 0xffffffff, 1, device, null);
const context = call('clCreateContext', null, 1, device, null, null, null);
const queue = call('clCreateCommandQueueWithProperties', context, device[0], null, null);
const source = Buffer.from('kernel void one(global float* a) { a[get_global_id(0)] = 1; }\0');
const program = call('clCreateProgramWithSource', context, 1, BigUint64Array.of(koffi.address(source)), null, null);
call('clBuildProgram', program, 0, null, '', null, null);
const kernel = call('clCreateKernel', program, 'one', null);
const a = call('clCreateBuffer', context, 1, 256, null, null) as bigint;
const result = new Float32Array(64);
call('clSetKernelArg', kernel, 0, 8, BigUint64Array.of(a));
call('clEnqueueNDRangeKernel', queue, kernel, 1, null, BigUint64Array.of(64n), null, 0, null, null);
call('clEnqueueReadBuffer', queue, a, 1, 0, 256, result, 0, null, null);
console.log(result[0]);
