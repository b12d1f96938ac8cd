// Each scenario runs under the layer in a process of its own, named by the first argument.
import {
  assert,
  base,
  buffer,
  cl,
  CL,
  code,
  context,
  device,
  firstInt,
  handles,
  kernel,
  launch,
  layer,
  marker,
  ok,
  out,
  queue,
  setBuffer,
  sizeArray,
  source,
} from './rig.js';

/** Asserts that the last call raised exactly this violation. */
function flagged(pattern: RegExp): void {
  assert.equal(layer.violations().length, 1, layer.violations().join('\n'));
  assert.match(layer.violations()[0]!, pattern);
  layer.clearViolations();
}

const scenarios = {
  counts() {
    const mem = buffer();
    const part = cl.clCreateSubBuffer(mem, 0, CL.BUFFER_CREATE_TYPE_REGION, sizeArray([0, 16]), code)!;
    const image = cl.clCreateImage2D(context, 0, Uint32Array.of(CL.RGBA, CL.FLOAT), 4, 4, 0, null, code)!;
    const sampler = cl.clCreateSampler(context, CL.FALSE, CL.ADDRESS_NONE, CL.FILTER_NEAREST, code)!;
    const compiled = source();
    ok(cl.clCompileProgram(compiled, 0, null, '', 0, null, null, null, null));
    const linked = cl.clLinkProgram(context, 0, null, '', 1, handles(compiled), null, null, code)!;
    const set = out((into) => cl.clCreateKernelsInProgram(linked, 1, into, null));
    const event = marker();
    const view = cl.clEnqueueMapBuffer(queue, mem, CL.TRUE, CL.MAP_READ, 0, 16, 0, null, null, code);
    assert.deepEqual(layer.live(), { ...base, mem: 3, sampler: 1, program: 2, kernel: 1, event: 1, mapping: 1 });

    ok(cl.clRetainMemObject(mem));
    assert.equal(layer.count(mem), 2);
    ok(cl.clEnqueueUnmapMemObject(queue, mem, view, 0, null, null));
    ok(cl.clFinish(queue));
    for (const each of [mem, mem, part, image]) ok(cl.clReleaseMemObject(each));
    ok(cl.clReleaseSampler(sampler));
    ok(cl.clReleaseKernel(set));
    for (const each of [compiled, linked]) ok(cl.clReleaseProgram(each));
    ok(cl.clReleaseEvent(event));
    assert.deepEqual(layer.live(), base);
  },

  subDevices() {
    const properties = sizeArray([CL.DEVICE_PARTITION_EQUALLY, 1, 0]);
    const count = new Uint32Array(1);
    ok(cl.clCreateSubDevices(device, properties, 0, null, count));
    const parts = sizeArray(count[0]!);
    ok(cl.clCreateSubDevices(device, properties, parts.length, parts, null));
    assert.deepEqual(layer.live(), { ...base, device: parts.length });
    for (const part of [...parts, device]) ok(cl.clReleaseDevice(BigInt(part)));
    assert.deepEqual(layer.live(), base);
  },

  pipes() {
    const pipe = cl.clCreatePipe(context, 0, 4, 16, null, code)!;
    assert.deepEqual(layer.live(), { ...base, mem: 1 });
    ok(cl.clReleaseMemObject(pipe));
    assert.deepEqual(layer.live(), base);
  },

  misuse() {
    const [set, mem, event] = [kernel(), buffer(), marker()];
    ok(setBuffer(set, mem));
    ok(cl.clFinish(queue));
    ok(cl.clReleaseEvent(event));
    assert.equal(launch(set, event), CL.INVALID_EVENT);
    flagged(/^clEnqueueNDRangeKernel: event \w+ used after its last release/);
    assert.equal(cl.clEnqueueUnmapMemObject(queue, mem, 4096n, 0, null, null), CL.INVALID_VALUE);
    flagged(/is not mapped/);
    assert.equal(cl.clRetainKernel(mem), CL.INVALID_KERNEL);
    flagged(/mem \w+ used as kernel/);

    ok(cl.clReleaseMemObject(mem));
    assert.equal(cl.clReleaseMemObject(mem), CL.INVALID_MEM_OBJECT);
    flagged(/released once too often/);
    assert.equal(cl.clRetainMemObject(mem), CL.INVALID_MEM_OBJECT);
    flagged(/^clRetainMemObject: mem \w+ used after/);
    assert.equal(setBuffer(set, mem), CL.INVALID_MEM_OBJECT);
    flagged(/^clSetKernelArg: mem \w+ used after/);
    assert.equal(launch(set), CL.INVALID_KERNEL_ARGS);
    flagged(/argument 0 .* used after/);
  },

  addressReuse() {
    const set = kernel();
    for (let attempt = 0; ; attempt++) {
      assert(attempt < 10_000, 'the driver never reused an address');
      const first = buffer();
      ok(setBuffer(set, first));
      ok(cl.clReleaseMemObject(first));
      const second = buffer();
      if (second !== first) {
        ok(cl.clReleaseMemObject(second));
        continue;
      }
      assert.equal(layer.count(second), 1);
      assert.equal(launch(set), CL.INVALID_KERNEL_ARGS);
      flagged(/argument 0/);
      ok(setBuffer(set, second));
      ok(launch(set));
      return assert.equal(firstInt(second), 7);
    }
  },

  svm() {
    const set = kernel();
    const pointer = cl.clSVMAlloc(context, CL.MEM_READ_WRITE, 4096, 0)!;
    ok(cl.clEnqueueSVMMap(queue, CL.TRUE, CL.MAP_WRITE, pointer, 16, 0, null, null));
    assert.deepEqual(layer.live(), { ...base, kernel: 1, svm: 1, mapping: 1 });
    ok(cl.clEnqueueSVMUnmap(queue, pointer, 0, null, null));
    ok(cl.clSetKernelArgSVMPointer(set, 0, pointer + 128n));
    const fill = (gate: bigint) =>
      cl.clEnqueueSVMMemFill(queue, pointer, Int32Array.of(1), 4, 16, 1, handles(gate), null);
    for (const command of [fill, (gate: bigint) => launch(set, gate)]) {
      const gate = cl.clCreateUserEvent(context, code)!;
      ok(command(gate));
      cl.clSVMFree(context, pointer);
      flagged(/freed while a command that uses it is unfinished/);
      ok(cl.clSetUserEventStatus(gate, CL.COMPLETE));
      ok(cl.clFinish(queue));
      ok(cl.clReleaseEvent(gate));
    }
    cl.clSVMFree(context, pointer);
    assert.deepEqual(layer.report(), { live: { ...base, kernel: 1 }, violations: [] });
    cl.clSVMFree(context, pointer);
    flagged(/^clSVMFree: svm \w+ used after/);
    assert.equal(launch(set), CL.INVALID_KERNEL_ARGS);
    flagged(/argument 0/);
    assert.equal(cl.clEnqueueSVMMemcpy(queue, CL.TRUE, new Int32Array(1), pointer, 4, 0, null, null), CL.INVALID_VALUE);
    flagged(/^clEnqueueSVMMemcpy: svm \w+ used after/);
  },

  failures() {
    layer.failNth(2, CL.OUT_OF_HOST_MEMORY);
    const mem = buffer();
    assert(!buffer());
    assert.equal(code[0], CL.OUT_OF_HOST_MEMORY);
    ok(cl.clFlush(queue));
    assert.equal(layer.stopFailing(), 'clCreateBuffer');

    layer.failNth(1);
    assert.equal(cl.clReleaseMemObject(mem), CL.OUT_OF_RESOURCES);
    assert.equal(layer.stopFailing(), 'clReleaseMemObject');
    assert.deepEqual(layer.live(), base);

    layer.failNth(2);
    ok(cl.clFlush(queue));
    assert.equal(layer.stopFailing(), undefined);
    assert.deepEqual(
      layer.calls(() => [cl.clFinish(queue), marker()]),
      ['clFinish', 'clEnqueueMarkerWithWaitList'],
    );
    assert.deepEqual(
      layer.calls(() => {}),
      [],
    );
  },

  leak: () => void buffer(),

  noop() {
    const [set, mem] = [kernel(), buffer()];
    ok(cl.clEnqueueWriteBuffer(queue, mem, CL.TRUE, 0, 4, Int32Array.of(3), 0, null, null));
    ok(setBuffer(set, mem));
    const event = out((into) => launch(set, undefined, into));
    code[0] = CL.QUEUED;
    ok(cl.clGetEventInfo(event, CL.EVENT_COMMAND_EXECUTION_STATUS, 4, code, null));
    assert.equal(code[0], CL.COMPLETE);
    ok(cl.clWaitForEvents(1, handles(event)));
    assert.equal(firstInt(mem, event), 3);
    ok(cl.clReleaseEvent(event));
    assert.equal(layer.callCount(), 0);
    assert.throws(layer.live, /No OpenCL call has passed/);
  },
};

export type Scenario = keyof typeof scenarios;

scenarios[process.argv[2] as Scenario]();
console.log('done');
