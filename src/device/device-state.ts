import { wrap } from '../ownership/owner.js';
import { type Counter, findResource, Resource } from '../ownership/resource.js';
import { deviceQueries, platformQueries } from '../queries/index.js';
import { ask, query, type Requirement } from '../queries/query.js';
import { cl } from '../raw/commands.js';
import { CL } from '../raw/generated/constants.js';
import type { Device } from './device.js';
import { type DeviceFacts, factsOf, versionNumber } from './facts.js';
import { type Traits, traitsOf } from './quirks.js';

/** The state of a platform, which lives as long as the process. */
export class PlatformState extends Resource {
  /** Its root devices, once they have been listed. */
  devices: readonly DeviceState[] | undefined;

  private constructor(handle: bigint) {
    super('Platform', handle, undefined, undefined);
  }

  /** The one state for this handle. */
  static of(handle: bigint): PlatformState {
    return (findResource(handle) as PlatformState | undefined) ?? new PlatformState(handle).register();
  }

  override get permanent(): boolean {
    return true;
  }

  override meets({ version = Infinity, extension = '' }: Requirement): boolean {
    const ours = versionNumber(query(this, platformQueries.version));
    return ours >= version || query(this, platformQueries.extensions).has(extension);
  }
}

/** How the driver counts sub-devices. */
export const deviceCounter: Counter = {
  noun: 'Device',
  retain: (handle) => cl.clRetainDevice(handle),
  release: (handle) => cl.clReleaseDevice(handle),
  count: (handle) => ask(handle, deviceQueries.referenceCount),
};

/** The state of a root device, which lives as long as the process, or of a sub-device, which is counted. */
export class DeviceState extends Resource {
  readonly platform: PlatformState;
  /** The device's queries, for the library's own use. */
  readonly info: Device;
  private knownFacts: DeviceFacts | undefined;
  private knownTraits: Traits | undefined;
  private knownVersion: number | undefined;

  /** A sub-device takes over one reference. */
  constructor(handle: bigint, parent: PlatformState | DeviceState) {
    const root = parent instanceof PlatformState;
    super('Device', handle, root ? undefined : deviceCounter, parent);
    this.platform = root ? parent : parent.platform;
    this.info = wrap(this, 'uncounted');
    this.register();
  }

  override get permanent(): boolean {
    return this.parent === this.platform;
  }

  /** The OpenCL version, as 120 for 1.2. */
  get version(): number {
    return (this.knownVersion ??= versionNumber(this.info.version));
  }

  get facts(): DeviceFacts {
    return (this.knownFacts ??= factsOf(this.info, query(this.platform, platformQueries.name)));
  }

  get traits(): Traits {
    return (this.knownTraits ??= traitsOf(this.facts));
  }

  /** Whether a release would now wait for ever. */
  get lost(): boolean {
    const gone = ({ handle }: DeviceState): boolean =>
      cl.clGetDeviceInfo(handle, CL.DEVICE_AVAILABLE, 0, null, null) === CL.DEVICE_NOT_AVAILABLE;
    return this.traits.hangsWhenLost && this.platform.devices!.some(gone);
  }

  /** Asks the driver now for all that `traits` needs, so that no later step can fail on it. */
  study(): this {
    this.knownTraits = this.traits;
    return this;
  }

  /** Whether kernels can use an extension, advertised or not. */
  offers(extension: string): boolean {
    return this.info.extensions.has(extension) || this.traits.hiddenExtensions.includes(extension);
  }

  override meets({ version = Infinity, extension }: Requirement): boolean {
    return this.version >= version || (extension !== undefined && this.info.extensions.has(extension));
  }

  override toString(): string {
    return `Device ${JSON.stringify(this.label ?? this.knownFacts?.name ?? '')}`.replace(' ""', '');
  }
}
