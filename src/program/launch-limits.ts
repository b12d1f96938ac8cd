import type { DeviceState } from '../device/device-state.js';
import {
  InvalidGlobalWorkSize,
  InvalidWorkGroupSize,
  InvalidWorkItemSize,
  OutOfResources,
} from '../errors/generated/codes.js';
import type { Resource } from '../ownership/resource.js';
import { kernelWorkGroupQueries } from '../queries/index.js';
import { query } from '../queries/query.js';
import type { NDRange } from './range.js';

const CALL = 'clEnqueueNDRangeKernel';

/** What one kernel can be launched with on one device. Drivers abort on some of what is checked here. */
export class LaunchLimits {
  readonly device: DeviceState;
  /** The kernel's `reqd_work_group_size`, if it has one. */
  readonly required: readonly number[] | undefined;
  /** The local memory that the kernel declares itself. */
  readonly ownLocalBytes: number;
  private readonly kernel: Resource;
  private readonly groupSize: number;
  private readonly axisSizes: readonly number[];
  private readonly unevenGroups: boolean;
  private readonly localBytes: number;
  private readonly mostItems: number;

  /** Make it before any argument is set, as the driver counts local arguments with the kernel's own memory. */
  constructor(kernel: Resource, device: DeviceState) {
    const { info, version, handle } = device;
    const required = query(kernel, kernelWorkGroupQueries.compileWorkGroupSize, handle);
    this.device = device;
    this.required = required[0] ? required : undefined;
    this.ownLocalBytes = query(kernel, kernelWorkGroupQueries.localMemSize, handle);
    this.kernel = kernel;
    this.groupSize = query(kernel, kernelWorkGroupQueries.workGroupSize, handle);
    this.axisSizes = info.maxWorkItemSizes;
    this.unevenGroups = version >= 300 ? info.nonUniformWorkGroupSupport : version >= 200;
    this.localBytes = info.localMemSize;
    this.mostItems = 2 ** info.addressBits - 1;
  }

  check(range: NDRange, argumentLocalBytes: number): void {
    if (range.hasLocal === true) this.checkGroups(range);
    if (range.items > this.mostItems)
      throw new InvalidGlobalWorkSize(`The device cannot count ${range.items} work-items.`, CALL);
    const needed = this.ownLocalBytes + argumentLocalBytes;
    if (needed > this.localBytes) {
      throw new OutOfResources(
        `${this.kernel.toString()} needs ${needed} bytes of local memory, but the device has ${this.localBytes}.`,
        CALL,
      );
    }
  }

  private checkGroups(range: NDRange): void {
    let items = 1;
    for (let axis = 0; axis < 3; axis++) {
      const used = axis < range.dimensions;
      const local = used ? range.localAt(axis) : 1;
      items *= local;
      if (this.required && local !== this.required[axis])
        this.refuse(range, `it requires [${this.required.join(', ')}]`);
      if (used && !this.unevenGroups && range.globalAt(axis) % local !== 0) {
        this.refuse(
          range,
          `global, [${range.global.join(', ')}], is no multiple of that. Add { roundUp: true }, and a bounds check to the kernel`,
        );
      }
    }
    if (items > this.groupSize) this.refuse(range, `it allows ${this.groupSize} work-items in a group on this device`);
    for (let axis = 0; axis < range.dimensions; axis++) {
      if (range.localAt(axis) <= this.axisSizes[axis]!) continue;
      throw new InvalidWorkItemSize(
        `local is [${range.local.join(', ')}], above the device's [${this.axisSizes.join(', ')}].`,
        CALL,
      );
    }
  }

  private refuse(range: NDRange, reason: string): never {
    throw new InvalidWorkGroupSize(
      `${this.kernel.toString()} cannot run with local [${range.local.join(', ')}]: ${reason}.`,
      CALL,
    );
  }
}
