import type { Size } from '../src/render/camera.js';
import type { Scope } from '../src/scope.js';
import { type Handle, VK } from '../src/vulkan/api.js';
import type { Gpu } from '../src/vulkan/gpu.js';
import { createImage, createMappedBuffer } from '../src/vulkan/memory.js';
import type { Target } from '../src/vulkan/swapchain.js';

/** A target with no window, which copies each picture, and the start of a buffer, to the host. */
export interface Offscreen extends Target {
  watch(buffer: Handle): void;
  /** Waits for the last frame, and gives copies of its RGBA pixels and of the watched buffer as it was drawn. */
  read(): { pixels: Uint8Array; floats: Float32Array };
}

export function offscreenTarget(scope: Scope, gpu: Gpu, extent: Size, watchedBytes: number): Offscreen {
  const { vk, device } = gpu;
  const format = VK.FORMAT_R8G8B8A8_UNORM;
  const layout = VK.IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL;
  const image = createImage(scope, gpu, format, extent, VK.IMAGE_USAGE_TRANSFER_SRC_BIT);
  const pixels = createMappedBuffer(scope, gpu, 4 * extent.width * extent.height, VK.BUFFER_USAGE_TRANSFER_DST_BIT);
  const floats = createMappedBuffer(scope, gpu, watchedBytes, VK.BUFFER_USAGE_TRANSFER_DST_BIT);
  const images = { scope, extent, handles: [image] };
  let watched = 0n;

  function after(commands: Handle): void {
    const imageSubresource = { aspectMask: VK.IMAGE_ASPECT_COLOR_BIT, layerCount: 1 };
    vk.cmdCopyImageToBuffer(commands, image, layout, pixels.buffer, [
      { imageSubresource, imageExtent: { ...extent, depth: 1 } },
    ]);
    vk.cmdCopyBuffer(commands, watched, floats.buffer, [{ size: watchedBytes }]);
    const barrier = { srcAccessMask: VK.ACCESS_TRANSFER_WRITE_BIT, dstAccessMask: VK.ACCESS_HOST_READ_BIT };
    vk.cmdPipelineBarrier(commands, VK.PIPELINE_STAGE_TRANSFER_BIT, VK.PIPELINE_STAGE_HOST_BIT, 0, [barrier], [], []);
  }

  return {
    format,
    layout,
    nextFrame: () => ({ images, index: 0, after }),
    watch: (buffer) => (watched = buffer),
    read() {
      vk.deviceWaitIdle(device);
      return { pixels: new Uint8Array(pixels.bytes).slice(), floats: new Float32Array(floats.bytes).slice() };
    },
  };
}
