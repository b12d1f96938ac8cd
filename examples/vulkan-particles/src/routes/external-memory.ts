// One Vulkan allocation, imported by OpenCL. Two semaphores pass it back and forth, and the host copies nothing.
import { closeSync } from 'node:fs';
import type { Device } from 'cl4ts';
import { acquire, importBuffer, Semaphore } from 'cl4ts/interop';
import { type Handle, VK } from '../vulkan/api.js';
import type { Gpu } from '../vulkan/gpu.js';
import { createExportableBuffer, createExportableSemaphore, type Exportable } from '../vulkan/sharing.js';
import { bufferBarrier } from '../vulkan/submitter.js';
import { FLOAT4_BYTES, type OpenRoute, USAGE } from './route.js';

const OPENCL_NEEDS = ['cl_khr_external_memory_opaque_fd', 'cl_khr_external_semaphore_opaque_fd'];
const VULKAN_NEEDS = ['VK_KHR_external_memory_fd', 'VK_KHR_external_semaphore_fd'];

export function isSameDevice(device: Device, gpu: Gpu): boolean {
  return device.uuid?.replaceAll('-', '') === gpu.uuid;
}

function requireSupport(device: Device, gpu: Gpu): void {
  const missing = [
    ...OPENCL_NEEDS.filter((name) => !device.extensions.has(name)),
    ...VULKAN_NEEDS.filter((name) => !gpu.extensions.includes(name)),
  ];
  const objections = [
    !isSameDevice(device, gpu) && `The OpenCL device has ${device.uuid ? 'another' : 'no'} UUID.`,
    missing.length > 0 && `The drivers lack ${missing.join(', ')}.`,
  ].filter(Boolean);
  if (objections.length > 0) throw new Error(objections.join(' '));
}

/** OpenCL takes the descriptor over only if the import succeeds. */
function importing<T>(source: Exportable, from: (handle: { opaqueFd: number }) => T): T {
  const opaqueFd = source.exportFd();
  try {
    return from({ opaqueFd });
  } catch (error) {
    closeSync(opaqueFd);
    throw error;
  }
}

export const externalMemory: OpenRoute = (scope, { ctx, gpu, submitter }, capacity) => {
  requireSupport(ctx.device, gpu);
  const vkBuffer = createExportableBuffer(scope, gpu, capacity * FLOAT4_BYTES, USAGE);
  const vkDrawn = createExportableSemaphore(scope, gpu);
  const vkComputed = createExportableSemaphore(scope, gpu);

  const data = scope.use(importing(vkBuffer, (fd) => importBuffer(ctx, 'float4', capacity, fd)));
  const drawn = scope.use(importing(vkDrawn, (fd) => Semaphore.import(ctx, fd)));
  const computed = scope.use(importing(vkComputed, (fd) => Semaphore.import(ctx, fd)));

  // Nothing here blocks: it is the queue that waits.
  function compute(_length: number, work: () => void): void {
    drawn.wait();
    {
      using _held = acquire([data]);
      work();
    }
    computed.signal();
  }

  const buffer = vkBuffer.handle;
  const take = (commands: Handle): void => bufferBarrier(gpu, commands, buffer, VK.QUEUE_FAMILY_EXTERNAL, gpu.family);
  const give = (commands: Handle): void => bufferBarrier(gpu, commands, buffer, gpu.family, VK.QUEUE_FAMILY_EXTERNAL);
  // Vulkan starts out with the buffer, and OpenCL goes first.
  submitter.submit([{ after: give, signal: vkDrawn.handle }]);
  return {
    reason: `Both APIs drive device ${ctx.device.uuid}, and share memory and semaphores as opaque fds.`,
    data,
    buffer,
    bracket: { wait: vkComputed.handle, before: take, after: give, signal: vkDrawn.handle },
    compute,
  };
};
