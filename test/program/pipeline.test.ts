import { readFile } from 'node:fs/promises';
import { inspect } from 'node:util';
import * as cl4ts from 'cl4ts';
import { Context, Device, DeviceBuffer, Kernel, Program, Unsupported } from 'cl4ts';
import { cl, stringArray } from 'cl4ts/raw';
import { expect, test } from 'vitest';
import { has, needs } from '../support/capabilities.js';
import { create } from '../raw/rig.js';
import { output, shared, sharedContext, thrown, writing } from './rig.js';

const ctx = sharedContext();
const helper = shared(() => Program.compile(ctx(), 'int twice(int x) { return 2 * x; }'));
const caller = shared(() =>
  Program.compile(ctx(), `#include "twice.h"\n${writing('twice(21)')}`, { headers: { 'twice.h': 'int twice(int);' } }),
);
const SOURCE: string = `${writing('7')}
  kernel __attribute__((reqd_work_group_size(4, 1, 1))) void tile(global float* restrict x, constant uint4* c, local int* l) {
    local float own[64];
    own[get_local_id(0)] = x[0];
    barrier(CLK_LOCAL_MEM_FENCE);
    x[1] = own[c->x];
  }`;
const program = shared(() => Program.build(ctx(), SOURCE));

test('objects link into a library, and that into an executable that knows its parameters', async () => {
  using library = Program.link(ctx(), [helper()], { library: true });
  using linked = await Program.linkAsync(ctx(), [caller(), library]);
  expect([helper(), library, linked].map((one) => one.binaryType())).toEqual([
    'compiled_object',
    'library',
    'executable',
  ]);
  expect(output(linked)).toEqual([42]);
  using kernel = linked.kernel('k');
  expect(kernel.params).toEqual([{ name: 'out', type: 'int*', addressSpace: 'global' }]);
  expect(inspect(library)).toContain('library');
  expect(() => caller().kernel('k')).toThrow(/Program.link/);
  expect(() => Program.link(ctx(), [linked])).toThrow(/is an executable/);
  expect(() => Program.link(ctx(), [])).toThrow(cl4ts.InvalidValue);
});

test('objects link after a round trip through binaries', () => {
  using loaded = Program.fromBinaries(ctx(), helper().binaries);
  using linked = Program.link(ctx(), [caller(), loaded]);
  expect(output(linked, 1, 'k', ['global int*'])).toEqual([42]);
});

test('a failure to compile has its own class', async () => {
  const compiling = Program.compileAsync(ctx(), '\nint f(void) { return undeclared_name; }');
  await expect(compiling).rejects.toThrow(cl4ts.CompileProgramFailure);
  await expect(compiling).rejects.toThrow('2 | int f(void)');
});

test('a failure to link has its own class, and logs', (t) => {
  expect(() => Program.link(ctx(), [helper(), helper()])).toThrow(/listed twice/);
  t.skip(has('oclgrind'), 'needs a linker that reports failures');
  const error = thrown<cl4ts.LinkProgramFailure>(() => Program.link(ctx(), [caller()]));
  expect(error).toBeInstanceOf(cl4ts.LinkProgramFailure);
  expect(error.logs).toHaveLength(1);
});

test('the inputs of a link, and the context, may be disposed while it runs', async () => {
  const own = Context.create();
  const object = await Program.compileAsync(own, writing('7'));
  const linking = Program.linkAsync(own, [object]);
  object.dispose();
  own.dispose();
  using linked = await linking;
  expect(output(linked)).toEqual([7]);
});

test('hundreds of builds may be pending, leave threads for fs, and all settle', async () => {
  const { binaries } = helper();
  const controller = new AbortController();
  const aborted = Array.from({ length: 300 }, (_, n) =>
    Program.buildAsync(ctx(), writing(`${n}`), { signal: controller.signal }),
  );
  const kept = [
    ...Array.from({ length: 4 }, () => Program.buildAsync(ctx(), SOURCE)),
    ...Array.from({ length: 200 }, () => Program.fromBinariesAsync(ctx(), binaries)),
  ];
  const outcomes = Promise.allSettled(aborted);
  await readFile(import.meta.filename);
  controller.abort('enough');
  const reasons = (await outcomes).flatMap((one) =>
    one.status === 'rejected' ? one.reason : (one.value.dispose(), []),
  );
  expect(new Set(reasons)).toEqual(new Set(['enough']));
  expect(reasons.length).toBeGreaterThan(200);
  const programs = await Promise.all(kept);
  expect(output(programs[3]!)).toEqual([7]);
  for (const one of programs) one.dispose();
});

test('every Async form rejects, and never throws', async () => {
  const signal = AbortSignal.abort('early');
  const forms = [
    Program.buildAsync(ctx(), SOURCE, { signal }),
    Program.buildFileAsync(ctx(), import.meta.filename, { signal }),
    Program.compileAsync(ctx(), SOURCE, { signal }),
    Program.linkAsync(ctx(), [helper()], { signal }),
    Program.fromBinariesAsync(ctx(), program().binaries, { signal }),
    Program.fromILAsync(ctx(), new Uint8Array(), { signal }),
  ];
  expect(await Promise.allSettled(forms)).toEqual(forms.map(() => ({ status: 'rejected', reason: 'early' })));
  await expect(Program.buildAsync(ctx(), 5 as never)).rejects.toThrow(TypeError);
});

test.for([0, 1])('a program for device %i of two runs there alone', (index, t) => {
  needs(t, 'several-devices');
  using both = Context.create({ devices: Device.all() });
  const [devices, other] = [[both.devices[index]!], both.devices[1 - index]!];
  const outputThere = (program: Program) => output(program, 1, 'k', undefined, both.queues[index]);
  using built = Program.build(both, SOURCE, { devices });
  expect([built.buildStatus(), built.buildStatus(other), built.binaryType(other), built.buildLog(other)]).toEqual([
    'success',
    'none',
    'none',
    '',
  ]);
  expect(outputThere(built)).toEqual([7]);
  using loaded = Program.fromBinaries(both, built.binaries, { devices });
  expect(outputThere(loaded)).toEqual([7]);
  using object = Program.compile(both, SOURCE, { devices });
  using linked = Program.link(both, [object]);
  expect(outputThere(linked)).toEqual([7]);
  expect(() => Program.link(both, [object], { devices: [other] })).toThrow(/not compiled for/);
  using kernel = built.kernel('k');
  expect(() => kernel.run({ global: 1, queue: both.queues[1 - index] }, null)).toThrow(cl4ts.InvalidProgramExecutable);
  if (index === 0) return;
  // The default queue is the first device's, and another would not be ordered with the reads on it.
  for (const range of [1, { global: 1 }]) expect(() => kernel.run(range, null)).toThrow(cl4ts.InvalidProgramExecutable);
  expect(() => {
    using bound = kernel.bind(1, null);
    bound.run();
  }).toThrow(cl4ts.InvalidProgramExecutable);
});

test('a program for two devices has two binaries and two logs', (t) => {
  needs(t, 'several-devices');
  using both = Context.create({ devices: Device.all() });
  using built = Program.build(both, SOURCE);
  using loaded = Program.fromBinaries(both, built.binaries);
  expect([loaded.numDevices, ...output(loaded)]).toEqual([2, 7]);
  expect(thrown<cl4ts.BuildProgramFailure>(() => Program.build(both, 'nonsense')).logs).toHaveLength(2);
});

test('kernels are listed, cloned and described', () => {
  using all = program().kernels();
  expect(all.map(({ name }) => name).sort()).toEqual(['k', 'tile']);
  using tile = all.find(({ name }) => name === 'tile')!.clone();
  expect(all.some((kernel) => kernel.equals(tile))).toBe(false);
  expect([0, 1, 2].map((index) => tile.paramInfo(index).declaration)).toEqual([
    'global float* x',
    'constant uint4* c',
    'local int* l',
  ]);
  expect(tile.paramInfo(0).qualifiers).toEqual(new Set(['restrict']));
  expect(() => tile.paramInfo(3)).toThrow(cl4ts.InvalidArgIndex);
  expect(tile.workGroupInfo()).toMatchObject({ compileWorkGroupSize: [4, 1, 1], globalWorkSize: undefined });
  expect(tile.workGroupInfo().localMemSize).toBeGreaterThanOrEqual(256);
  expect(tile.program.equals(program())).toBe(true);
});

test('sub-groups are described, or unsupported', () => {
  using kernel = program().kernel('k');
  if (!has('sub-groups')) return expect(() => kernel.subGroupInfo(8)).toThrow(Unsupported);
  const { maxSubGroupSize, subGroupCount } = kernel.subGroupInfo([32, 2]);
  expect(subGroupCount * maxSubGroupSize).toBeGreaterThanOrEqual(64);
  expect(kernel.subGroupInfo(kernel.localSizeForSubGroups(1) as [number, number, number]).subGroupCount).toBe(1);
  expect(kernel.localSizeForSubGroups(1e9)).toBeUndefined();
});

test('a suggested local size divides the range, or is unsupported', () => {
  using kernel = program().kernel('k');
  using out = DeviceBuffer.create(ctx(), 'int', 1);
  const suggest = () => kernel.suggestedLocalSize([96, 10], out);
  if (!has('opencl-3.1') && !has('cl_khr_suggested_local_work_size')) return expect(suggest).toThrow(Unsupported);
  expect(suggest().map((size, axis) => [96, 10][axis]! % size)).toEqual([0, 0]);
  expect([...out.read()]).toEqual([0]);
});

test('a binary runs, with params given by hand where the driver has none', async () => {
  using loaded = await Program.fromBinariesAsync(ctx(), program().binaries);
  expect(output(loaded)).toEqual([7]);
  using kernel = loaded.kernel('k', { params: ['__global int *out'] });
  expect(kernel.params).toEqual([{ name: 'out', type: 'int*', addressSpace: 'global' }]);
  using floats = DeviceBuffer.create(ctx(), 'float', 1);
  expect(() => kernel.run(1, floats)).toThrow(cl4ts.InvalidArgValue);
  expect(() => loaded.kernel('k', { params: [] })).toThrow(cl4ts.InvalidKernelArgs);
  expect(() => loaded.kernel('k', { params: ['int*'] })).toThrow(/not a parameter/);
  expect(() => Program.fromBinaries(ctx(), [])).toThrow(/0 binaries for 1/);
});

test('a built-in kernel that the device lacks is unsupported, and those that it lists make a program', () => {
  expect(() => Program.fromBuiltInKernels(ctx(), ['absent'])).toThrow(Unsupported);
  for (const name of ctx().device.builtInKernels.slice(0, 1)) {
    using builtIn = Program.fromBuiltInKernels(ctx(), [name]);
    expect(builtIn.kernelNames).toEqual([name]);
  }
});

test('the longest name that the driver takes runs, and a longer one is refused or runs', () => {
  const [fits, longer] = ['a'.repeat(230), 'b'.repeat(300)];
  using named = Program.build(
    ctx(),
    [fits, longer].map((name) => writing('2').replace(' k(', ` ${name}(`)),
  );
  expect(output(named, 1, fits)).toEqual([2]);
  if (!ctx().device.workarounds.some((reason) => reason.includes('name is too long')))
    return expect(output(named, 1, longer)).toEqual([2]);
  expect(() => named.kernel(longer)).toThrow(cl4ts.InvalidKernelName);
  expect(() => named.binaries).toThrow(cl4ts.InvalidKernelName);
});

test('foreign programs and kernels are wrapped and adopted', () => {
  const handle = create((status) =>
    cl.clCreateProgramWithSource(ctx().handle, 1, stringArray([writing('7')]), null, status),
  );
  expect(cl.clBuildProgram(handle, 0, null, '-cl-kernel-arg-info', null, null)).toBe(0);
  using kernel = Kernel.adopt(
    ctx(),
    create((status) => cl.clCreateKernel(handle, 'k', status)),
  );
  using adopted = Program.adopt(ctx(), handle);
  using wrapped = Program.fromHandle(ctx(), handle);
  using twin = Kernel.fromHandle(ctx(), kernel.handle);
  expect([wrapped.equals(adopted), kernel.program.equals(adopted), twin.referenceCount]).toEqual([true, true, 2]);
  expect([wrapped.source, ...output(wrapped)]).toEqual([writing('7'), 7]);
  using other = Context.create();
  expect(() => Program.fromHandle(other, handle)).toThrow(cl4ts.InvalidContext);
  expect(() => Program.link(other, [helper()])).toThrow(cl4ts.InvalidContext);
});
