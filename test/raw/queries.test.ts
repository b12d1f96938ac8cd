import { cl } from 'cl4ts/raw';
import { beforeAll, expect, test, vi } from 'vitest';
import * as formats from '../../src/queries/formats.js';
import { defineQueries, deviceQueries, query, type Queryable } from '../../src/queries/index.js';
import { needs } from '../support/capabilities.js';
import { childJson, outputOf, runProcess } from '../support/child.js';
import { firstDevice } from './rig.js';

let answers: Record<string, Record<string, any>>;
beforeAll(async () => {
  answers = await childJson(new URL('query-sweep.ts', import.meta.url));
});

/** A real device, which is said to meet every requirement or none. */
function target(meets: boolean): Queryable {
  const require = (_: unknown, what: string) => {
    throw new Error(`${what} is unsupported`);
  };
  return { handle: firstDevice().device, answers: undefined, meets: () => meets, require };
}

test('every query is answered, or refused by its gate', () => {
  const failures = Object.entries(answers).flatMap(([table, byKey]) =>
    Object.entries(byKey).flatMap(([key, value]) =>
      value?.failed && value.failed !== 'unsupported' ? `${table}.${key}: ${value.failed}` : [],
    ),
  );
  // Only a built-in kernel has a global work size.
  expect(failures.filter((failure) => !failure.startsWith('kernelWorkGroupQueries.globalWorkSize'))).toEqual([]);
  expect(JSON.stringify(answers).match(/"0x[\da-f]+"/g), 'enum values without a name').toBeNull();
});

test('objects report what they were made with', () => {
  expect(answers).toMatchObject({
    contextQueries: { numDevices: 1, devices: [answers.queueQueries!.device] },
    queueQueries: { properties: ['profiling_enable'] },
    memQueries: { objectType: 'buffer', size: 48, flags: ['read_only'], hostPtr: null, offset: 0 },
    programQueries: { kernelNames: ['twice'], source: expect.stringMatching(/^kernel .*\{\}$/) },
    programBuildQueries: { status: 'success', binaryType: 'executable' },
    kernelQueries: { functionName: 'twice', numArgs: 1 },
    kernelWorkGroupQueries: { compileWorkGroupSize: [2, 1, 1] },
    kernelArgQueries: {
      name: 'x',
      typeName: 'float4*',
      addressQualifier: 'global',
      typeQualifier: ['const', 'restrict'],
    },
    eventQueries: { commandType: 'write_buffer', commandExecutionStatus: 0 },
    profilingQueries: { end: expect.stringMatching(/^\d+n$/) },
  });
  expect(answers.deviceQueries).not.toHaveProperty('partitionType');
  const { major, minor } = answers.deviceQueries!.numericVersion;
  expect(answers.deviceQueries!.version).toContain(`OpenCL ${major}.${minor}`);
});

test('images and samplers report what they were made with', (t) => {
  needs(t, 'images');
  expect(answers).toMatchObject({
    imageQueries: { format: { channelOrder: 'rgba', channelType: 'float' }, width: 5, height: 3, elementSize: 16 },
    samplerQueries: { normalizedCoords: false, addressingMode: 'clamp_to_edge', filterMode: 'linear' },
  });
});

test('device answers agree with clinfo', async (t) => {
  needs(t, 'tool:clinfo');
  const report = outputOf(await runProcess('clinfo', ['--raw', '-d', '0:0']));
  // Drivers derive these from the free memory and the clock at the moment.
  const unsteady = new Set(['globalMemSize', 'maxMemAllocSize', 'imageMaxBufferSize', 'maxClockFrequency']);
  let compared = 0;
  for (const [key, { name }] of Object.entries(deviceQueries)) {
    const theirs = new RegExp(`\\bCL_${name} +(.*)`).exec(report)?.[1]?.trim();
    const ours = answers.deviceQueries![key];
    if (theirs === undefined || unsteady.has(key)) continue;
    if (typeof ours === 'number') expect(ours, key).toBe(Number(theirs));
    else if (typeof ours === 'boolean') expect(ours, key).toBe(theirs === 'CL_TRUE');
    else if (typeof ours === 'string' && !ours.endsWith('n'))
      expect(theirs.toLowerCase(), key).toContain(ours.trim().toLowerCase());
    else continue;
    compared++;
  }
  expect(compared).toBeGreaterThan(50);
});

test('a fixed answer takes one call, once; one that varies is asked again', () => {
  const device = target(true);
  const spy = vi.spyOn(cl, 'clGetDeviceInfo');
  expect(query(device, deviceQueries.maxComputeUnits)).toBe(query(device, deviceQueries.maxComputeUnits));
  expect(spy).toHaveBeenCalledTimes(1);
  expect([query(device, deviceQueries.available), query(device, deviceQueries.available)]).toEqual([true, true]);
  expect(spy).toHaveBeenCalledTimes(3);
});

test('an unmet requirement reaches no driver', () => {
  const device = target(false);
  const spy = vi.spyOn(cl, 'clGetDeviceInfo');
  expect(() => query(device, deviceQueries.svmCapabilities)).toThrow('CL_DEVICE_SVM_CAPABILITIES is unsupported');
  expect(query(device, deviceQueries.uuid)).toBeUndefined();
  expect(spy).not.toHaveBeenCalled();
});

test('a driver error names the call and the query', () => {
  const device = target(true);
  vi.spyOn(cl, 'clGetDeviceInfo').mockReturnValue(-30);
  expect(() => query(device, deviceQueries.name)).toThrow(/CL_DEVICE_NAME.*clGetDeviceInfo/);
});

test('cached answers cannot be changed', () => {
  const device = target(true);
  expect(() => (query(device, deviceQueries.extensions) as Set<string>).clear()).toThrow(TypeError);
  expect(() => (query(device, deviceQueries.maxWorkItemSizes) as number[]).fill(0)).toThrow(TypeError);
  expect(() => Object.assign(query(device, deviceQueries.numericVersion), { major: 9 })).toThrow(TypeError);
});

test('getters leave out handles and reference counts', () => {
  const prototype = {};
  defineQueries(prototype, deviceQueries);
  expect(Object.keys(deviceQueries).filter((key) => !(key in prototype))).toEqual([
    'platform',
    'parentDevice',
    'referenceCount',
  ]);
  expect(Object.create(prototype, { resource: { value: target(true) } }).name).toBe(answers.deviceQueries!.name);
});

test('answers that few drivers give are decoded', () => {
  const words = (...values: number[]) => Buffer.from(BigUint64Array.from(values, BigInt).buffer);
  expect(formats.uuid.decode(Buffer.from('000102030405060708090a0b0c0d0e0fff', 'hex'))).toBe(
    '00010203-0405-0607-0809-0a0b0c0d0e0f',
  );
  expect(formats.ulong.decode(words(2 ** 40 + 2 ** 31))).toBe(2 ** 40 + 2 ** 31);
  expect(formats.partition.decode(words(0x1087, 3, 1, 0, 0))).toEqual({ property: 'by_counts', values: [3, 1] });
  expect(formats.partitionSchemes.decode(words(0))).toEqual(new Set());
  expect(formats.oneOf({ known: 1 }).decode(words(0x4999))).toBe('0x4999');
});
