// Vulkan's half of sharing: memory and semaphores exported as file descriptors, and host memory imported.
import type { Scope } from '../scope.js';
import { chain, chained, type Handle, VK } from './api.js';
import { create, type Gpu } from './gpu.js';
import { createBuffer, HOST_MEMORY } from './memory.js';

/** An object, and the way to get a descriptor of it, which the caller then owns. */
export interface Exportable {
  readonly handle: Handle;
  exportFd(): number;
}

export function createExportableBuffer(scope: Scope, gpu: Gpu, size: number, usage: number): Exportable {
  const { vk, device, physical } = gpu;
  const handleType = VK.EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT;
  const { externalMemoryProperties } = vk.getPhysicalDeviceExternalBufferProperties(physical, { usage, handleType });
  const features = externalMemoryProperties.externalMemoryFeatures;
  if (!(features & VK.EXTERNAL_MEMORY_FEATURE_EXPORTABLE_BIT))
    throw new Error('Vulkan cannot export a buffer as an opaque fd.');
  const dedicated = features & VK.EXTERNAL_MEMORY_FEATURE_DEDICATED_ONLY_BIT;
  const { buffer, memory } = createBuffer(scope, gpu, size, usage, {
    external: {
      handleTypes: handleType,
      allocation: (buffer) =>
        chain('VkExportMemoryAllocateInfo', {
          pNext: dedicated ? chain('VkMemoryDedicatedAllocateInfo', { buffer }) : null,
          handleTypes: handleType,
        }),
    },
  });
  return { handle: buffer, exportFd: () => vk.getMemoryFdKHR(device, { memory, handleType }) };
}

export function createExportableSemaphore(scope: Scope, gpu: Gpu): Exportable {
  const { vk, device, physical } = gpu;
  const handleType = VK.EXTERNAL_SEMAPHORE_HANDLE_TYPE_OPAQUE_FD_BIT;
  const features = vk.getPhysicalDeviceExternalSemaphoreProperties(physical, { handleType }).externalSemaphoreFeatures;
  if (!(features & VK.EXTERNAL_SEMAPHORE_FEATURE_EXPORTABLE_BIT))
    throw new Error('Vulkan cannot export a semaphore as an opaque fd.');
  const pNext = chain('VkExportSemaphoreCreateInfo', { handleTypes: handleType });
  const semaphore = create(scope, gpu, 'Semaphore', { pNext });
  return { handle: semaphore, exportFd: () => vk.getSemaphoreFdKHR(device, { semaphore, handleType }) };
}

/** A buffer over `size` bytes at `address`, which must outlive `scope`. */
export function importHostMemory(scope: Scope, gpu: Gpu, address: bigint, size: number, usage: number): Handle {
  const { vk, device, physical } = gpu;
  const { minImportedHostPointerAlignment: alignment } = chained(
    'VkPhysicalDeviceExternalMemoryHostPropertiesEXT',
    (next) => vk.getPhysicalDeviceProperties2(physical, next),
  );
  if ((address | BigInt(size)) % BigInt(alignment))
    throw new Error(`Vulkan imports only memory aligned to ${alignment} bytes.`);
  const handleType = VK.EXTERNAL_MEMORY_HANDLE_TYPE_HOST_ALLOCATION_BIT_EXT;
  return createBuffer(scope, gpu, size, usage, {
    properties: HOST_MEMORY,
    typeBits: vk.getMemoryHostPointerPropertiesEXT(device, handleType, address).memoryTypeBits,
    external: {
      handleTypes: handleType,
      allocation: () => chain('VkImportMemoryHostPointerInfoEXT', { handleType, pHostPointer: address }),
    },
  }).buffer;
}
