import type { DeviceInfo } from '../queries/index.js';

/** What the speed estimate and the workarounds know of a device: plain data, so that any GPU can be described. */
export interface DeviceFacts {
  readonly name: string;
  readonly vendor: string;
  readonly vendorId: number;
  readonly type: string;
  readonly platformName: string;
  readonly profile: string;
  readonly version: string;
  readonly driverVersion: string;
  readonly computeUnits: number;
  readonly clockMhz: number;
  readonly globalMemSize: number;
  readonly maxMemAllocSize: number;
  readonly unifiedMemory: boolean;
  /** The OpenCL C version that the version string names, such as 120. */
  readonly languageVersion: number;
  /** The OpenCL C versions that an OpenCL 3.0 device lists. */
  readonly languageVersions: readonly number[];
  /** Major version times 10 plus minor, with `cl_nv_device_attribute_query`. */
  readonly computeCapability?: number;
  /** With `cl_intel_device_attribute_query`. */
  readonly ipVersion?: number;
  /** With `cl_amd_device_attribute_query`. */
  readonly boardName?: string;
  readonly os: string;
}

/** The first `major.minor` in a version string, as 120 for 1.2. */
export function versionNumber(text: string): number {
  const [, major = 0, minor = 0] = /(\d+)\.(\d)/.exec(text) ?? [];
  return Number(major) * 100 + Number(minor) * 10;
}

/** Asks a device for its facts. */
export function factsOf(device: DeviceInfo, platformName: string): DeviceFacts {
  const has = (extension: string): boolean => device.extensions.has(extension);
  const listsVersions = versionNumber(device.version) >= 300;
  return {
    name: device.name,
    vendor: device.vendor,
    vendorId: device.vendorId,
    type: device.type,
    platformName,
    profile: device.profile,
    version: device.version,
    driverVersion: device.driverVersion,
    computeUnits: device.maxComputeUnits,
    clockMhz: device.maxClockFrequency,
    globalMemSize: device.globalMemSize,
    maxMemAllocSize: device.maxMemAllocSize,
    unifiedMemory: device.hostUnifiedMemory,
    languageVersion: versionNumber(device.openclCVersion),
    languageVersions: listsVersions
      ? device.openclCAllVersions.map(({ version: v }) => v.major * 100 + v.minor * 10)
      : [],
    computeCapability: has('cl_nv_device_attribute_query')
      ? device.computeCapabilityMajorNv * 10 + device.computeCapabilityMinorNv
      : undefined,
    ipVersion: has('cl_intel_device_attribute_query') && device.type === 'gpu' ? device.ipVersionIntel : undefined,
    boardName: has('cl_amd_device_attribute_query') && device.type === 'gpu' ? device.boardNameAmd : undefined,
    os: process.platform,
  };
}
