import { check } from '../errors/check.js';
import { describeBytes } from '../errors/describe.js';
import { DeviceNotAvailable, InvalidDevice } from '../errors/generated/codes.js';
import { Unsupported } from '../errors/misuse.js';
import { type Claim, claimHandle } from '../ownership/foreign.js';
import { type OwnedList, ownedList } from '../ownership/owned-list.js';
import { Owner, registerOwners, resourceOf } from '../ownership/owner.js';
import { findResource } from '../ownership/resource.js';
import { defineQueries, type DeviceInfo, deviceQueries } from '../queries/index.js';
import { ask, query } from '../queries/query.js';
import { cl } from '../raw/commands.js';
import { deviceCounter, DeviceState } from './device-state.js';
import { allDevices } from './discovery.js';
import { type Partition, partitionDevice } from './partition.js';
import { Platform } from './platform.js';
import { QUIRKS } from './quirks.js';
import { type DeviceCriteria, selectDevice } from './select.js';
import { estimateTflops } from './speed.js';

/** The state for a device's handle, with one reference for the caller if it is a sub-device. */
export function claimDevice(handle: bigint, claim: Claim): DeviceState {
  const root = allDevices().find((device) => device.handle === handle);
  if (root) return root;
  return claimHandle<DeviceState>(handle, claim, {
    kind: 'Device',
    counter: deviceCounter,
    study() {
      // The parent may be gone, so a foreign sub-device hangs from one we know, or else from any root of its platform.
      const parent = findResource(ask(handle, deviceQueries.parentDevice) ?? 0n) as DeviceState | undefined;
      const platform = ask(handle, deviceQueries.platform);
      const anchor = parent ?? allDevices().find((device) => device.platform.handle === platform)!;
      return () => new DeviceState(handle, anchor);
    },
  });
}

/** The state of `device`, which must be one of `among`; by default the first of them. */
export function deviceAmong(among: readonly DeviceState[], device: Device | undefined, call: string): DeviceState {
  const state = device === undefined ? among[0]! : resourceOf(device, 'Device', 'device');
  if (among.includes(state)) return state;
  throw new InvalidDevice(`${state.toString()} is not among the devices in use here: ${among.join(', ')}.`, call);
}

function ownerOf(device: DeviceState): Device {
  return new Device(device, device.permanent ? 'uncounted' : undefined);
}

export interface Device extends Omit<DeviceInfo, 'available'> {}

/** A GPU, CPU or accelerator. Root devices are not counted, so disposing one does nothing; sub-devices are. */
export class Device extends Owner<DeviceState> {
  /** The root devices of every platform that works; none if there is no driver. They need no disposal. */
  static all(): Device[] {
    return allDevices().map(ownerOf);
  }

  /** The best root device that meets the criteria. It needs no disposal. `DeviceNotFound` says why each was rejected. */
  static select(criteria: DeviceCriteria = {}): Device {
    return ownerOf(selectDevice(criteria));
  }

  /** Wraps a foreign `cl_device_id`, adding a reference. You own the result. */
  static fromHandle(handle: bigint): Device {
    return ownerOf(claimDevice(handle, 'retain'));
  }

  /** Wraps a foreign `cl_device_id`, taking over your reference unless it throws. You own the result. */
  static adopt(handle: bigint): Device {
    return ownerOf(claimDevice(handle, 'adopt'));
  }

  /** The platform, borrowed. */
  get platform(): Platform {
    return new Platform(this.resource.platform, this);
  }

  /** The device that this one was partitioned from, borrowed; null for a root device. */
  get parentDevice(): Device | null {
    const { parent } = this.resource;
    return parent instanceof DeviceState ? new Device(parent, this) : null;
  }

  /** Whether the device can run commands now. */
  get available(): boolean {
    try {
      return query(this.resource, deviceQueries.available);
    } catch (error) {
      // A device that is lost answers every query so.
      if (error instanceof DeviceNotAvailable) return false;
      throw error;
    }
  }

  /** The name that the device is sold under, where the driver's `name` is a code name. */
  get displayName(): string {
    return this.resource.traits.displayName;
  }

  /** Peak single-precision TFLOPs, estimated from the architecture. It ranks devices; it predicts no run time. */
  get estimatedTflops(): number {
    return estimateTflops(this.resource.facts);
  }

  /** The device's memory in bytes: `globalMemSize`, corrected where a driver under-reports it. */
  get memoryBytes(): number {
    return this.resource.traits.memoryBytes;
  }

  /** Whether kernels can use `double`. */
  get fp64(): boolean {
    return this.resource.offers('cl_khr_fp64');
  }

  /** Whether kernels can compute with `half`. Every device can load and store it. */
  get fp16(): boolean {
    return this.resource.offers('cl_khr_fp16');
  }

  /** What the library does differently for this device, and why. */
  get workarounds(): readonly string[] {
    const { facts } = this.resource;
    return QUIRKS.filter((quirk) => quirk.when(facts)).map((quirk) => quirk.reason);
  }

  /** Splits the device into sub-devices. You own the list. */
  partition(how: Partition): OwnedList<Device> {
    return ownedList(partitionDevice(this.resource, how), ownerOf);
  }

  /** The host's clock as the device sees it, in nanoseconds. */
  hostTimer(): bigint {
    return this.#readClocks('clGetHostTimer', (device, _, host) => cl.clGetHostTimer(device, host)).host;
  }

  /** The device's and the host's clocks at one moment, in nanoseconds. Profiles use the device's. */
  deviceAndHostTimer(): { device: bigint; host: bigint } {
    return this.#readClocks('clGetDeviceAndHostTimer', cl.clGetDeviceAndHostTimer);
  }

  /** @internal */
  protected summary(): object {
    return {
      platform: this.resource.facts.platformName,
      type: this.type,
      version: this.version,
      computeUnits: this.maxComputeUnits,
      estimatedTflops: Number(this.estimatedTflops.toPrecision(3)),
      memory: describeBytes(this.memoryBytes),
      cache: describeBytes(this.globalMemCacheSize),
      localMemory: describeBytes(this.localMemSize),
      fp64: this.fp64,
      fp16: this.fp16,
    };
  }

  #readClocks(
    call: string,
    read: (handle: bigint, device: BigUint64Array, host: BigUint64Array) => number,
  ): { device: bigint; host: bigint } {
    const state = this.resource;
    state.require({ version: 210 }, call);
    if (!this.platform.hostTimerResolution)
      throw new Unsupported(`The driver of ${state.toString()} has no timers.`, call);
    const [device, host] = [new BigUint64Array(1), new BigUint64Array(1)];
    check(read(state.handle, device, host), call, state);
    return { device: device[0]!, host: host[0]! };
  }
}

defineQueries(Device.prototype, deviceQueries);
registerOwners({ Device });
