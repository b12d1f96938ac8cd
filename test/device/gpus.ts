// Descriptions of real devices. No GPU was run for them. The fields in each `reported` are from the public report that
// its comment links; every other field is filled in here, from the product's name or with a plausible value.
import type { DeviceFacts } from '../../src/device/facts.js';

const MIB = 2 ** 20;

function described(reported: Partial<DeviceFacts>, filledIn: Partial<DeviceFacts> = {}): DeviceFacts {
  const plausible = {
    name: '',
    vendor: '',
    vendorId: 0,
    type: 'gpu',
    platformName: '',
    profile: 'FULL_PROFILE',
    version: 'OpenCL 1.2',
    driverVersion: '1',
    computeUnits: 1,
    clockMhz: 1000,
    globalMemSize: 8192 * MIB,
    maxMemAllocSize: 2048 * MIB,
    unifiedMemory: false,
    languageVersion: 120,
    languageVersions: [],
    os: 'linux',
  };
  return { ...plausible, ...filledIn, ...reported };
}

const nvidia = { platformName: 'NVIDIA CUDA', vendorId: 0x10de };
const amd = { platformName: 'AMD Accelerated Parallel Processing', vendorId: 0x1002 };
const intel = { platformName: 'Intel(R) OpenCL Graphics', vendorId: 0x8086 };

export const devices = {
  // https://github.com/CNugteren/CLTune/issues/57
  gtx1060: described({
    ...nvidia,
    name: 'GeForce GTX 1060 6GB',
    driverVersion: '430.64',
    computeUnits: 10,
    clockMhz: 1771,
    computeCapability: 61,
  }),
  // https://github.com/ROCm/legacy-rocm-build/issues/1433
  rtx2070: described(
    {
      ...nvidia,
      name: 'NVIDIA GeForce RTX 2070',
      driverVersion: '525.105.17',
      computeUnits: 36,
      clockMhz: 1455,
      computeCapability: 75,
    },
    { languageVersions: [100, 110, 120, 300] },
  ),
  // https://github.com/GPGPUCourse/GPGPUTasks2025/pull/151
  rtx4070Super: described(
    { platformName: 'NVIDIA CUDA', name: 'NVIDIA GeForce RTX 4070 SUPER', computeUnits: 56, clockMhz: 2505 },
    { ...nvidia, computeCapability: 89, driverVersion: '580' },
  ),
  // https://github.com/ollama/ollama/issues/3158, from rocminfo, which counts 96 units where OpenCL counts their pairs.
  rx7900xtx: described(
    { name: 'gfx1100', boardName: 'Radeon RX 7900 XTX', clockMhz: 2526 },
    { ...amd, computeUnits: 48 },
  ),
  // https://github.com/PhoenixMinerDevTeam/PhoenixMiner/issues/18
  mi100: described({ ...amd, computeUnits: 120, boardName: 'Device 738c' }, { name: 'gfx908', clockMhz: 1502 }),
  // The clock is from https://github.com/intel/compute-runtime/issues/869
  arcA770: described(
    { name: 'Intel(R) Arc(TM) A770 Graphics', clockMhz: 2400 },
    {
      ...intel,
      computeUnits: 512,
      ipVersion: (12 << 22) | (55 << 14),
      globalMemSize: 15_200 * MIB,
      maxMemAllocSize: 4095 * MIB,
    },
  ),
  // https://github.com/GPGPUCourse/GPGPUTasks2026/pull/125, both
  uhd: described(
    {
      platformName: intel.platformName,
      name: 'Intel(R) UHD Graphics',
      computeUnits: 96,
      clockMhz: 1500,
      globalMemSize: 6399 * MIB,
    },
    { ...intel, unifiedMemory: true },
  ),
  i9: described(
    {
      platformName: 'Intel(R) OpenCL',
      name: '13th Gen Intel(R) Core(TM) i9-13900H',
      type: 'cpu',
      computeUnits: 20,
      clockMhz: 0,
    },
    { vendorId: 0x8086, unifiedMemory: true },
  ),
  // https://github.com/hashcat/hashcat/issues/4442
  m4: described(
    { platformName: 'Apple', name: 'Apple M4', vendorId: 0x1027f00, computeUnits: 8, clockMhz: 1000 },
    { unifiedMemory: true, os: 'darwin' },
  ),
  // Made up after a Mali-G610.
  mali: described(
    {},
    { platformName: 'ARM Platform', vendor: 'ARM', vendorId: 0xa8670000, computeUnits: 4, unifiedMemory: true },
  ),
};
