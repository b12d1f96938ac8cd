import { layerEnv } from './layer.js';

export interface InteropOptions {
  /** The device and driver UUIDs to report, as 32 hexadecimal digits, so that they can match Vulkan's. */
  uuid?: string;
  driverUuid?: string;
  /** One extension to leave out, or 'export' for a device that imports semaphores but exports none. */
  without?: string;
  /** Print the live objects and violations at exit, for `exitReport`. */
  report?: boolean;
}

/** The variables that put a new process under the test layer, with the sharing extensions of test/layer/interop.h. */
export function interopEnv({ uuid, driverUuid, without, report }: InteropOptions = {}): Record<string, string> {
  return {
    ...layerEnv({ report }),
    CL4TS_LAYER_INTEROP: '1',
    ...(uuid && { CL4TS_LAYER_UUID: uuid }),
    ...(driverUuid && { CL4TS_LAYER_DRIVER_UUID: driverUuid }),
    ...(without && { CL4TS_LAYER_WITHOUT: without }),
  };
}
