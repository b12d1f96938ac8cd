import { check } from '../errors/check.js';
import { InvalidPlatform } from '../errors/generated/codes.js';
import { oneOf, wrongKind } from '../errors/options.js';
import { Owner, registerOwners, wrap } from '../ownership/owner.js';
import { defineQueries, type PlatformInfo, platformQueries } from '../queries/index.js';
import { cl } from '../raw/commands.js';
import type { PlatformState } from './device-state.js';
import type { Device } from './device.js';
import { allPlatforms, devicesOf } from './discovery.js';
import { DEVICE_KINDS, type DeviceKind } from './select.js';

export interface Platform extends PlatformInfo {}

/** One installed OpenCL driver. Platforms are not counted, so disposing one does nothing. */
export class Platform extends Owner<PlatformState> {
  /** Every platform; none if there is no loader or no driver. They need no disposal. */
  static all(): Platform[] {
    return allPlatforms().map((platform) => new Platform(platform, 'uncounted'));
  }

  /** The platform with this handle. It needs no disposal. */
  static fromHandle(handle: bigint): Platform {
    if (typeof handle !== 'bigint') throw wrongKind('handle', 'a bigint', handle);
    const found = Platform.all().find((platform) => platform.held.handle === handle);
    if (!found) throw new InvalidPlatform(`No platform has the handle ${handle}.`, 'clGetPlatformIDs');
    return found;
  }

  /** The platform's root devices, or those of one type. They need no disposal. */
  devices(type?: DeviceKind): Device[] {
    const wanted = type === undefined ? undefined : oneOf(DEVICE_KINDS, type, 'type');
    const devices = devicesOf(this.resource).map((device) => wrap<Device>(device, 'uncounted'));
    return wanted ? devices.filter((device) => device.type === wanted) : devices;
  }

  /** Lets the driver free its compiler's memory. A later build loads it again. */
  unloadCompiler(): void {
    const platform = this.resource;
    platform.require({ version: 120 }, 'clUnloadPlatformCompiler');
    check(cl.clUnloadPlatformCompiler(platform.handle), 'clUnloadPlatformCompiler', platform);
  }

  /** @internal */
  protected summary(): object {
    return { name: this.name, vendor: this.vendor, version: this.version };
  }
}

defineQueries(Platform.prototype, platformQueries);
registerOwners({ Platform });
