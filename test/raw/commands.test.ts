import { addressOf, bindCommand, callAsync, cl, CL, extension, sizeArray, structs } from 'cl4ts/raw';
import { expect, test } from 'vitest';
import { has, needs } from '../support/capabilities.js';
import { childJson, runChild } from '../support/child.js';
import { create, firstDevice, rig } from './rig.js';

const SOURCE = ['// größer\n', 'kernel void scale(global int* x, int by) { x[get_global_id(0)] *= by; }'];

test('a kernel runs through the C API alone', async () => {
  using gear = rig(...SOURCE);
  const { context, queue, program } = gear;
  expect(await callAsync('clBuildProgram', program, 0, null, '-cl-mad-enable', null, null)).toBe(CL.SUCCESS);
  const kernel = create((status) => cl.clCreateKernel(program, 'scale', status));
  const data = Int32Array.of(1, -2, 3);
  const buffer = create((status) => cl.clCreateBuffer(context, CL.MEM_COPY_HOST_PTR, data.byteLength, data, status));
  const argument = sizeArray([buffer]);
  const codes = [
    cl.clSetKernelArg(kernel, 0, argument.byteLength, argument),
    cl.clSetKernelArg(kernel, 1, 4n, Int32Array.of(7)),
    cl.clEnqueueNDRangeKernel(queue, kernel, 1, null, sizeArray([3]), null, 0, null, 0n),
    cl.clEnqueueReadBuffer(queue, buffer, CL.TRUE, 0, data.byteLength, data, 0, null, null),
    cl.clReleaseMemObject(buffer),
    cl.clReleaseKernel(kernel),
  ];
  expect(codes).toEqual([0, 0, 0, 0, 0, 0]);
  expect(data).toEqual(Int32Array.of(7, -14, 21));
});

test('errors come back as codes', async () => {
  using gear = rig('not a program');
  const status = new Int32Array(1);
  expect(cl.clCreateBuffer(gear.context, 0, 0, null, status)).toBeNull();
  expect(status[0]).toBe(CL.INVALID_BUFFER_SIZE);
  expect(await callAsync('clBuildProgram', gear.program, 0, null, null, null, null)).toBe(CL.BUILD_PROGRAM_FAILURE);
  await expect(callAsync('clFinish', Symbol() as never)).rejects.toThrow(TypeError);
});

test('structs reach the driver', (t) => {
  needs(t, 'images');
  using gear = rig(...SOURCE);
  const format = { image_channel_order: CL.RGBA, image_channel_data_type: CL.UNORM_INT8 };
  const description = structs.cl_image_desc.encode({
    image_type: CL.MEM_OBJECT_IMAGE2D,
    image_width: 5,
    image_height: 3,
  });
  const image = create((status) =>
    cl.clCreateImage(gear.context, 0, structs.cl_image_format.encode(format), description, null, status),
  );
  const [answer, height] = [new Uint8Array(8), sizeArray(1)];
  cl.clGetImageInfo(image, CL.IMAGE_FORMAT, answer.byteLength, answer, null);
  cl.clGetImageInfo(image, CL.IMAGE_HEIGHT, height.byteLength, height, null);
  cl.clReleaseMemObject(image);
  expect(structs.cl_image_format.decode(answer)).toEqual(format);
  expect(Number(height[0])).toBe(3);
});

test('a command bound with integer pointers takes plain numbers', () => {
  const found = sizeArray(1);
  expect(bindCommand('clGetPlatformIDs', 'uintptr_t')(1, Number(addressOf(found)), 0)).toBe(CL.SUCCESS);
  expect(BigInt(found[0]!)).toBe(firstDevice().platform);
});

test('all 115 commands are there, and a bound one is the native function on a fast object', async () => {
  const script = `
    import { cl } from 'cl4ts/raw';
    const { clGetPlatformIDs: early } = cl;
    const codes = [1, 2].map(() => early(0, null, new Uint32Array(1)));
    const fast = new Function('object', 'return %HasFastProperties(object)')(cl);
    const count = Object.values(cl).filter((command) => typeof command === 'function').length;
    console.log(JSON.stringify({ codes, fast, count, native: String(cl.clGetPlatformIDs).includes('[native code]') }));`;
  expect(await childJson(script, { nodeFlags: ['--allow-natives-syntax'], env: { CL4TS_DEBUG: undefined } })).toEqual({
    codes: [0, 0],
    fast: true,
    count: 115,
    native: true,
  });
});

test('extension commands are resolved once for each platform', () => {
  const { platform } = firstDevice();
  const commands = extension(platform);
  expect(extension(platform)).toBe(commands);
  expect(commands.clGetICDLoaderInfoOCLICD).toBe(commands.clGetICDLoaderInfoOCLICD);
  expect(Object.keys(commands)).toHaveLength(137);
  expect(commands.clCreateFromD3D10BufferKHR === undefined).toBe(!has('cl_khr_d3d10_sharing'));
  // The loader exports these two whatever the driver has.
  expect(commands.clCreateFromGLBuffer === undefined).toBe(!has('cl_khr_gl_sharing'));
  expect(commands.clGetGLContextInfoKHR === undefined).toBe(!has('cl_khr_gl_sharing'));
});

test('an extension command can be called', (t) => {
  needs(t, 'linux');
  const name = Buffer.alloc(256);
  const command = extension(firstDevice().platform).clGetICDLoaderInfoOCLICD!;
  expect(command(CL.ICDL_NAME, name.length, name, null)).toBe(CL.SUCCESS);
  expect(name.toString()).toMatch(/ICD Loader/);
});

test('command buffers are offered only at a revision with the signatures we have', (t) => {
  needs(t, 'cl_khr_command_buffer');
  const { platform, device } = firstDevice();
  const bytes = Buffer.alloc(1 << 16);
  cl.clGetDeviceInfo(device, CL.DEVICE_EXTENSIONS_WITH_VERSION, bytes.length, bytes, null);
  const revision = bytes.readUInt32LE(bytes.indexOf('cl_khr_command_buffer\0') - 4);
  expect(extension(platform).clCommandFillBufferKHR !== undefined).toBe(revision >= (9 << 12) + 5);
});

test('a callback fires with its arguments', async () => {
  const script = `
    import { cl, CL, registerCallback, unregisterCallback } from 'cl4ts/raw';
    import { rig } from './raw/rig.js';
    using gear = rig('kernel void nothing() {}');
    const alive = setInterval(() => {}, 1000);
    let pointer;
    const seen = await new Promise((resolve) => {
      pointer = registerCallback('ProgramNotify', (program, data) => resolve([program === gear.program, String(data)]));
      cl.clBuildProgram(gear.program, 0, null, null, pointer, 42n);
    });
    clearInterval(alive);
    unregisterCallback(pointer);
    console.log(JSON.stringify(seen));`;
  expect(await childJson(script)).toEqual([true, '42']);
});

test('CL4TS_DEBUG=calls logs core, async, rebound and extension calls', async (t) => {
  needs(t, 'linux');
  const script = `
    import { bindCommand, callAsync, cl, CL, extension, sizeArray } from 'cl4ts/raw';
    const found = sizeArray(1);
    cl.clGetPlatformIDs(1, found, null);
    await callAsync('clFinish', null);
    bindCommand('clFlush', 'uintptr_t')(0);
    extension(found[0]).clGetICDLoaderInfoOCLICD(CL.ICDL_NAME, 64, new Uint8Array(64), null);`;
  const [on, off] = await Promise.all(
    ['other, calls', 'recalls'].map((CL4TS_DEBUG) => runChild(script, { env: { CL4TS_DEBUG } })),
  );
  expect(on!.stderr).toMatch(/^cl4ts: clGetPlatformIDs\(1, BigUint64Array\[0x[\da-f]{4,}\], null\) = 0$/m);
  expect(on!.stderr).toContain('cl4ts: clFinish(null) = -36 CL_INVALID_COMMAND_QUEUE\n');
  expect(on!.stderr).toContain('cl4ts: clFlush(0) = -36 CL_INVALID_COMMAND_QUEUE\n');
  expect(on!.stderr).toMatch(/clGetICDLoaderInfoOCLICD\(3, 64, Uint8Array\[.*, 60 more\], null\) = 0/);
  expect(off!.status).toBe(0);
  expect(off!.stderr).not.toContain('cl4ts:');
});
