import koffi from 'koffi';
import type { Scope } from '../scope.js';
import { chain, type Handle, VK } from './api.js';
import type { Pointer } from './field.js';
import type { VkExtent2D, VkMemoryRequirements } from './generated/types.js';
import { create, type Gpu } from './gpu.js';

export const HOST_MEMORY = VK.MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK.MEMORY_PROPERTY_HOST_COHERENT_BIT;

export interface Placement {
  /** By default, device-local. */
  readonly properties?: number;
  /** Narrows the memory types to choose from. */
  readonly typeBits?: number;
  /** How the memory is shared with another API, and the struct that exports or imports it. */
  readonly external?: { readonly handleTypes: number; allocation(buffer: Handle): Pointer };
}

function allocate(scope: Scope, gpu: Gpu, needs: VkMemoryRequirements, placement: Placement, pNext?: Pointer): Handle {
  const { vk, device, physical } = gpu;
  const { properties = VK.MEMORY_PROPERTY_DEVICE_LOCAL_BIT, typeBits = ~0 } = placement;
  const memoryTypeIndex = Array.from(vk.getPhysicalDeviceMemoryProperties(physical).memoryTypes).findIndex(
    ({ propertyFlags }, index) =>
      needs.memoryTypeBits & typeBits & (1 << index) && (propertyFlags & properties) === properties,
  );
  if (memoryTypeIndex < 0) throw new Error('Vulkan has no suitable memory type.');
  const memory = vk.allocateMemory(device, { pNext, allocationSize: needs.size, memoryTypeIndex });
  scope.defer(() => vk.freeMemory(device, memory));
  return memory;
}

/** A buffer with an allocation of its own. */
export function createBuffer(
  scope: Scope,
  gpu: Gpu,
  size: number,
  usage: number,
  placement: Placement = {},
): { buffer: Handle; memory: Handle } {
  const { vk, device } = gpu;
  const { external } = placement;
  const pNext = external && chain('VkExternalMemoryBufferCreateInfo', { handleTypes: external.handleTypes });
  const buffer = create(scope, gpu, 'Buffer', { pNext, size, usage });
  const needs = vk.getBufferMemoryRequirements(device, buffer);
  const memory = allocate(scope, gpu, needs, placement, external?.allocation(buffer));
  vk.bindBufferMemory(device, buffer, memory, 0);
  return { buffer, memory };
}

/** A buffer in host memory. `bytes` must not be touched once `scope` is disposed. */
export function createMappedBuffer(
  scope: Scope,
  gpu: Gpu,
  size: number,
  usage: number,
): { buffer: Handle; bytes: ArrayBuffer } {
  const { buffer, memory } = createBuffer(scope, gpu, size, usage, { properties: HOST_MEMORY });
  return { buffer, bytes: koffi.view(gpu.vk.mapMemory(gpu.device, memory, 0, size, 0), size) };
}

/** An image to draw into. */
export function createImage(scope: Scope, gpu: Gpu, format: number, extent: VkExtent2D, usage: number): Handle {
  const { vk, device } = gpu;
  const image = create(scope, gpu, 'Image', {
    imageType: VK.IMAGE_TYPE_2D,
    format,
    extent: { ...extent, depth: 1 },
    mipLevels: 1,
    arrayLayers: 1,
    samples: VK.SAMPLE_COUNT_1_BIT,
    usage: usage | VK.IMAGE_USAGE_COLOR_ATTACHMENT_BIT,
  });
  vk.bindImageMemory(device, image, allocate(scope, gpu, vk.getImageMemoryRequirements(device, image), {}), 0);
  return image;
}
