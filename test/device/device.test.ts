import { inspect } from 'node:util';
import * as cl4ts from 'cl4ts';
import { Context, Device, DeviceNotFound, Platform, Program, Unsupported } from 'cl4ts';
import { cl } from 'cl4ts/raw';
import { expect, test, vi } from 'vitest';
import { output, writing } from '../program/rig.js';
import { has, needs } from '../support/capabilities.js';
import { outputOf, runChild } from '../support/child.js';
import { version12Env } from '../support/layer.js';

const first = () => Device.all()[0]!;

test('platforms and root devices are found again, and outlive disposal', () => {
  const device = first();
  device.dispose();
  expect(
    Platform.fromHandle(device.platform.handle)
      .devices(device.type as 'cpu')[0]!
      .equals(device),
  ).toBe(true);
  expect(device.platform.devices('custom')).toEqual([]);
  expect(Device.fromHandle(device.handle).equals(device)).toBe(true);
  expect(device.parentDevice).toBeNull();
});

test('a device shows its memory, cache and precisions at a glance, and has a speed', () => {
  const device = first();
  expect(inspect(device)).toMatch(/^Device ".+" \{[^]*memory: '[\d.]+ .iB',\s+cache:[^]*fp64: \w+,\s+fp16: \w+/);
  expect([device.fp64, device.fp16]).toEqual([has('fp64'), has('fp16')]);
  expect(device.estimatedTflops).toBeGreaterThan(0);
  expect(inspect(device.platform)).toContain(device.platform.name);
});

test.each([
  [{ index: 99 }, /0: .*its index is not 99/],
  [{ type: 'custom' }, /its type is \w+, not custom/],
  [{ name: /^$/ }, /its name does not match/],
  [{ uuid: 'f'.repeat(32) }, /it has no UUID|its UUID is/],
  [{ extensions: ['cl_khr'] }, /it lacks cl_khr/],
  [{ minMemory: 2 ** 52 }, /of memory, less than/],
] as const)('selecting %o says why each device was rejected', (criteria, reason) => {
  expect(() => Device.select(criteria)).toThrow(DeviceNotFound);
  expect(() => Context.create({ device: criteria })).toThrow(reason);
});

test('criteria of the wrong kind are refused', () => {
  for (const criteria of [
    { typ: 'gpu' },
    { type: 'GPU' },
    { prefer: 'big' },
    { uuid: 'xy' },
    { name: 5 },
    { extensions: 'cl_khr_fp64' },
    { index: '0' },
    'gpu',
  ])
    expect(() => Device.select(criteria as never)).toThrow(TypeError);
  expect(() => Device.select({ index: -1 })).toThrow(cl4ts.InvalidValue);
});

test('CL4TS_DEVICE overrides the default choice, but not an explicit one', () => {
  vi.stubEnv('CL4TS_DEVICE', ` ${Device.all().length - 1} `);
  using byIndex = Context.create();
  expect(byIndex.device.equals(Device.all().at(-1))).toBe(true);
  vi.stubEnv('CL4TS_DEVICE', first().type.toUpperCase());
  using byType = Context.create();
  expect(byType.device.type).toBe(first().type);
  vi.stubEnv('CL4TS_DEVICE', 'no such');
  expect(() => Context.create()).toThrow(/No device meets CL4TS_DEVICE=no such/);
  using explicit = Context.create({ device: { index: 0 } });
  expect(explicit.device.equals(first())).toBe(true);
});

test('sub-devices are counted, and run a kernel after their list is disposed', (t) => {
  needs(t, 'sub-devices');
  using parts = first().partition({ equally: 1 });
  expect(parts.map((part) => part.maxComputeUnits)).toEqual(Array(first().maxComputeUnits).fill(1));
  const part = parts.at(-1)!;
  expect(part.parentDevice!.equals(first())).toBe(true);
  expect(part.partitionType).toEqual({ property: 'equally', values: [1] });
  const count = part.referenceCount;
  using wrapped = Device.fromHandle(part.handle);
  cl.clRetainDevice(part.handle);
  using adopted = Device.adopt(part.handle);
  expect(adopted.referenceCount).toBe(count + 2);
  using ctx = Context.create({ device: wrapped });
  for (const owner of [parts, wrapped, adopted]) owner.dispose();
  expect(() => part.name).toThrow(cl4ts.UseAfterDispose);
  using program = Program.build(ctx, writing('3'));
  using loaded = Program.fromBinaries(ctx, program.binaries);
  expect([...output(program), ...output(loaded)]).toEqual([3, 3]);
});

test('one program runs on each sub-device of a context', (t) => {
  needs(t, 'sub-devices');
  using parts = first().partition({ counts: [1, 1] });
  using ctx = Context.create({ devices: parts });
  using program = Program.build(ctx, 'kernel void k(global int* out) { *out += 1; }');
  using kernel = program.kernel('k');
  using out = cl4ts.DeviceBuffer.create(ctx, 'int', 1);
  for (const queue of ctx.queues) {
    kernel.run({ global: 1, queue }, out);
    queue.finish();
  }
  expect([out.read()[0], program.binaries.length, program.buildStatus(parts[1])]).toEqual([2, 2, 'success']);
});

test('a partition that cannot be made is refused', () => {
  const device = first();
  expect(() => device.partition({} as never)).toThrow(TypeError);
  if (!device.partitionProperties.has('equally'))
    return expect(() => device.partition({ equally: 1 })).toThrow(Unsupported);
  for (const equally of [0, 1.5, 1e6]) expect(() => device.partition({ equally })).toThrow(cl4ts.InvalidValue);
  for (const counts of [[], [0], [1, 1e6]])
    expect(() => device.partition({ counts })).toThrow(cl4ts.InvalidDevicePartitionCount);
  if (!device.partitionAffinityDomain.has('l4_cache'))
    expect(() => device.partition({ affinity: 'l4_cache' })).toThrow(Unsupported);
});

test('the timers advance, or are unsupported', () => {
  const device = first();
  if (!has('opencl-2.1') || !device.platform.hostTimerResolution)
    return expect(() => device.hostTimer()).toThrow(Unsupported);
  const [before, both, after] = [device.hostTimer(), device.deviceAndHostTimer(), device.hostTimer()];
  expect([0n < before, before <= both.host, both.host <= after, both.device > 0n]).toEqual([true, true, true, true]);
});

test('a device in the place of the options is shown where it goes', () => {
  for (const given of [first(), [first()]])
    expect(() => Context.create(given as never)).toThrow('Context.create({ device })');
});

test('before OpenCL 2.0 a queue gets its properties through cl_khr_create_command_queue', async (t) => {
  needs(t, 'layer', 'opencl-2.0', 'default-lane');
  const script = `
    import { CommandQueue, Context, DeviceBuffer } from 'cl4ts';
    using ctx = Context.create();
    using queue = CommandQueue.create(ctx, { profiling: true });
    using buffer = DeviceBuffer.create(ctx, 'int', 1);
    using filled = buffer.enqueueFill(5, { queue });
    console.log(JSON.stringify([buffer.read({ queue })[0], filled.profile().ended > 0n]));`;
  const child = await runChild(script, { env: version12Env() });
  expect(JSON.parse(outputOf(child))).toEqual([5, true]);
  expect(new Set(child.stderr.match(/clCreateCommandQueue\w*/g))).toEqual(
    new Set(['clCreateCommandQueueWithPropertiesKHR']),
  );
});
