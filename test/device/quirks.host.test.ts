import { expect, test } from 'vitest';
import type { DeviceFacts } from '../../src/device/facts.js';
import { traitsOf } from '../../src/device/quirks.js';
import { estimateTflops } from '../../src/device/speed.js';
import { devices } from './gpus.js';

const { gtx1060, rtx2070, rx7900xtx, arcA770, uhd, mali } = devices;
const operationsPerUnit = (facts: DeviceFacts) =>
  Math.round(estimateTflops({ ...facts, computeUnits: 1, clockMhz: 1e6 }));

test.each([
  ['gtx1060', 1280],
  ['rtx2070', 2304],
  ['rtx4070Super', 7168],
  ['rx7900xtx', 2 * 6144],
  ['mi100', 7680],
  ['arcA770', 4096],
  ['uhd', 768],
  ['m4', 1024],
] as const)('the estimate for %s is a multiply-add a cycle on each of %i lanes', (name, lanes) => {
  expect(estimateTflops(devices[name])).toBeCloseTo((2 * lanes * devices[name].clockMhz) / 1e6);
});

test('each generation has its own cores', () => {
  const nvidia = [21, 35, 50, 60, 61, 70, 80, 86, 90].map((computeCapability) =>
    operationsPerUnit({ ...gtx1060, computeCapability }),
  );
  expect(nvidia).toEqual([32, 192, 128, 64, 128, 64, 64, 128, 128].map((cores) => 2 * cores));
  const amd = ['Ellesmere', 'gfx90a', 'gfx942:sramecc+', 'gfx1030', 'gfx1201'].map((name) =>
    operationsPerUnit({ ...rx7900xtx, name }),
  );
  expect(amd).toEqual([128, 128, 256, 256, 512]);
  expect(operationsPerUnit({ ...rx7900xtx, profile: 'EMBEDDED_PROFILE' })).toBe(256);
  const intel = [
    [12, 60],
    [12, 70],
    [20, 1],
  ].map(([major, minor]) => operationsPerUnit({ ...arcA770, ipVersion: (major! << 22) | (minor! << 14) }));
  expect([...intel, operationsPerUnit(mali)]).toEqual([32, 16, 32, 16]);
});

test('a CPU that reports no clock has a speed, below that of the GPU beside it', () => {
  expect(estimateTflops(devices.i9)).toBeGreaterThan(0.1);
  expect(estimateTflops(devices.i9)).toBeLessThan(estimateTflops(uhd));
});

test('Nvidia: fp16 from driver 520, the highest language, bounded fills and text binaries', () => {
  expect(traitsOf(rtx2070)).toMatchObject({
    hiddenExtensions: ['cl_khr_fp16'],
    languageVersion: 300,
    fillLimit: 2 ** 30,
    binaryIsText: true,
    replicatesMemory: true,
    zeroCopy: false,
  });
  expect(traitsOf(gtx1060)).toMatchObject({ hiddenExtensions: [], languageVersion: 120 });
  expect(traitsOf({ ...rtx2070, computeCapability: 52 }).hiddenExtensions).toEqual([]);
  expect(traitsOf({ ...rtx2070, platformName: 'rusticl' })).toMatchObject({
    hiddenExtensions: [],
    binaryIsText: false,
  });
});

test('Intel: the memory of discrete GPUs is corrected, and large buffers are enabled', () => {
  const memoryBytes = 16_000 * 2 ** 20;
  expect(traitsOf(arcA770)).toMatchObject({
    memoryBytes,
    maxAllocation: memoryBytes,
    largeBufferFlags: 1 << 23,
    buildOptions: ['-cl-intel-greater-than-4GB-buffer-required'],
  });
  expect(traitsOf({ ...arcA770, os: 'win32', globalMemSize: 4900 })).toMatchObject({
    memoryBytes: 5000,
    buildOptions: [],
  });
  expect(traitsOf(uhd)).toMatchObject({ memoryBytes: uhd.globalMemSize, zeroCopy: true });
});

test('AMD goes by its board name, and has its programs cached here', () => {
  expect(traitsOf(rx7900xtx)).toMatchObject({ displayName: 'Radeon RX 7900 XTX', cachesPrograms: false });
});

test('Arm copies, and swaps fma only for fastMath', () => {
  expect(traitsOf(mali)).toMatchObject({
    zeroCopy: false,
    buildOptions: [],
    fastMathPrelude: expect.stringContaining('fma'),
  });
});
