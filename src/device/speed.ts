import type { DeviceFacts } from './facts.js';

/** PCI and Khronos vendor ids. */
export const VENDORS = { amd: 0x1002, intel: 0x8086, nvidia: 0x10de, apple: 0x1027f00 } as const;
/** Ids that only CPUs report: AMD's, and two of PoCL's. */
const CPU_VENDORS = [0x1022, 0x10006, 0x6c636f70];

/** Stands in for a clock of 0, which Intel's runtime reports on many CPUs. */
const ASSUMED_MHZ = 2000;

/** Whether the device is Arm's, whose vendor id varies with the model. */
export function isArm({ vendor }: DeviceFacts): boolean {
  return /^arm\b/i.test(vendor);
}

function intelGpuCores(ipVersion: number = 0): number {
  const [major, minor] = [ipVersion >>> 22, (ipVersion >>> 14) & 0xff];
  return major >= 20 || (major === 12 && minor >= 60 && minor <= 69) ? 16 : 8;
}

function nvidiaCores(capability: number = 0): number {
  if (capability < 30) return 32;
  if (capability < 50) return 192;
  return capability === 60 || (capability >= 70 && capability <= 80) ? 64 : 128;
}

function coresPerUnit(facts: DeviceFacts): number {
  const { vendorId, name, profile } = facts;
  const gpu = facts.type === 'gpu';
  if (vendorId === VENDORS.amd) {
    // These count pairs of compute units as one.
    const paired = /gfx1[0-2]\w\w/.test(name) && profile === 'FULL_PROFILE';
    return gpu ? (paired ? 128 : 64) : 0.5;
  }
  if (vendorId === VENDORS.intel) return gpu ? intelGpuCores(facts.ipVersion) : 0.5;
  if (vendorId === VENDORS.nvidia && gpu) return nvidiaCores(facts.computeCapability);
  if (vendorId === VENDORS.apple) return 128;
  if (CPU_VENDORS.includes(vendorId)) return 0.5;
  return isArm(facts) && gpu ? 8 : 1;
}

function operationsPerCycle({ type, vendorId, name }: DeviceFacts): number {
  if (type !== 'gpu') return 32;
  return vendorId === VENDORS.amd && /gfx(1[12]\w\w|942|950)/.test(name) ? 4 : 2;
}

/** Peak single-precision TFLOPs, estimated from the compute units, the clock and the architecture. */
export function estimateTflops(facts: DeviceFacts): number {
  return (facts.computeUnits * coresPerUnit(facts) * operationsPerCycle(facts) * (facts.clockMhz || ASSUMED_MHZ)) / 1e6;
}
