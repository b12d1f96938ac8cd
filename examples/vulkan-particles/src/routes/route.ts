import type { Context, DeviceBuffer } from 'cl4ts';
import type { Scope } from '../scope.js';
import { type Handle, VK } from '../vulkan/api.js';
import type { Gpu } from '../vulkan/gpu.js';
import type { Bracket, Submitter } from '../vulkan/submitter.js';

/** How float4s get from OpenCL to Vulkan. Each `compute` must be followed by one submission with `bracket`. */
export interface Route {
  /** Why it can be taken. */
  readonly reason: string;
  /** The data as OpenCL sees it. Use it only inside `compute`. */
  readonly data: DeviceBuffer<'float4'>;
  /** The data as Vulkan sees it. */
  readonly buffer: Handle;
  readonly bracket: Bracket;
  /** Runs `work`, which queues OpenCL commands, and passes the first `length` elements on to Vulkan. */
  compute(length: number, work: () => void): void;
}

export interface Devices {
  readonly ctx: Context;
  readonly gpu: Gpu;
  readonly submitter: Submitter;
}

/** Sets a route up for `capacity` float4s, or throws the reason why it cannot be taken. */
export type OpenRoute = (scope: Scope, devices: Devices, capacity: number) => Route;

export const FLOAT4_BYTES = 16;

/** Shaders read the buffer, and the smoke test copies from it. */
export const USAGE = VK.BUFFER_USAGE_STORAGE_BUFFER_BIT | VK.BUFFER_USAGE_TRANSFER_SRC_BIT;
