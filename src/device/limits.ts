import type { DeviceState } from './device-state.js';

/** What a set of devices allows of the memory that they share, in bytes. */
export interface MemoryLimits {
  readonly maxAllocation: number;
  readonly memoryBytes: number;
  /** The most that may be allocated in all; infinite where the driver is left to judge. */
  readonly capacity: number;
  readonly subBufferAlignment: number;
  readonly fillLimit: number;
  /** Above this size a buffer needs `largeBufferFlags`. */
  readonly largeBuffer: number;
  readonly largeBufferFlags: number;
  /** Whether device memory is the host's own. */
  readonly onHost: boolean;
  readonly zeroCopy: boolean;
  readonly wantsHugePages: boolean;
}

/** The strictest of each limit. */
export function memoryLimitsOf(devices: readonly DeviceState[]): MemoryLimits {
  const least = (of: (device: DeviceState) => number): number => Math.min(...devices.map(of));
  const onHost = devices.every(({ facts }) => facts.type === 'cpu');
  // A CPU driver grants any request, and the system then kills the process that uses it.
  const bounded = onHost || (devices.length > 1 && devices.some(({ traits }) => traits.replicatesMemory));
  const memoryBytes = least(({ traits }) => traits.memoryBytes);
  return {
    memoryBytes,
    maxAllocation: least(({ traits }) => Math.min(traits.maxAllocation, traits.memoryBytes)),
    capacity: bounded ? memoryBytes : Infinity,
    subBufferAlignment: Math.max(...devices.map(({ info }) => info.memBaseAddrAlign / 8)),
    fillLimit: least(({ traits }) => traits.fillLimit),
    largeBuffer: least(({ facts }) => facts.maxMemAllocSize),
    largeBufferFlags: devices[0]!.traits.largeBufferFlags,
    onHost,
    zeroCopy: devices.every(({ traits }) => traits.zeroCopy),
    wantsHugePages: devices.every(({ traits }) => traits.wantsHugePages),
  };
}
