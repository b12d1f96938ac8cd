import { Scope } from '../scope.js';
import { type Handle, VK, VulkanError } from './api.js';
import type { VkExtent2D } from './generated/types.js';
import { create, type Gpu } from './gpu.js';
import { type Bracket, FOREVER } from './submitter.js';

/** Images of one size. They, and whatever is added to `scope`, go when the size changes. */
export interface Images {
  readonly scope: Scope;
  readonly extent: VkExtent2D;
  readonly handles: readonly Handle[];
}

/** One image, ready to be drawn into by a submission that includes this bracket. */
export interface Frame extends Bracket {
  readonly images: Images;
  readonly index: number;
  present?(): void;
}

/** Where pictures go. */
export interface Target {
  readonly format: number;
  /** The layout that a finished image must be in. */
  readonly layout: number;
  /** The next image, if there is one now. The last frame must have finished. */
  nextFrame(): Frame | undefined;
}

interface Swapchain extends Images {
  readonly handle: Handle;
  /** The size of the window when it was made. */
  readonly wanted: VkExtent2D;
  /** One for each image: a semaphore is free again only when its image comes back. */
  readonly rendered: readonly Handle[];
}

// The shaders do their own gamma.
const FORMATS: number[] = [VK.FORMAT_B8G8R8A8_UNORM, VK.FORMAT_R8G8B8A8_UNORM];

/** The window's surface, with a swapchain that is made again whenever it stops fitting. */
export function windowTarget(owner: Scope, gpu: Gpu, windowSize: () => VkExtent2D): Target {
  const { vk, device, physical, queue } = gpu;
  const surface = gpu.surface!;
  const formats = vk.getPhysicalDeviceSurfaceFormatsKHR(physical, surface);
  const { format, colorSpace } = formats.find((each) => FORMATS.includes(each.format)) ?? formats[0]!;
  const acquired = create(owner, gpu, 'Semaphore', {});
  let current: Swapchain | undefined;
  owner.defer(discard);

  function discard(): void {
    vk.deviceWaitIdle(device);
    current?.scope[Symbol.dispose]();
    current = undefined;
  }

  function build(wanted: VkExtent2D): Swapchain | undefined {
    const limits = vk.getPhysicalDeviceSurfaceCapabilitiesKHR(physical, surface);
    const fit = (side: keyof VkExtent2D): number =>
      Math.min(Math.max(wanted[side], limits.minImageExtent[side]), limits.maxImageExtent[side]);
    const extent = { width: fit('width'), height: fit('height') };
    if (extent.width === 0 || extent.height === 0) return undefined;
    using scope = new Scope();
    const handle = create(scope, gpu, 'SwapchainKHR', {
      surface,
      minImageCount: limits.minImageCount,
      imageFormat: format,
      imageColorSpace: colorSpace,
      imageExtent: extent,
      imageArrayLayers: 1,
      imageUsage: VK.IMAGE_USAGE_COLOR_ATTACHMENT_BIT,
      preTransform: limits.currentTransform,
      // The lowest bit, which is opaque wherever that is offered.
      compositeAlpha: limits.supportedCompositeAlpha & -limits.supportedCompositeAlpha,
      presentMode: VK.PRESENT_MODE_FIFO_KHR,
      clipped: 1,
    });
    const handles = vk.getSwapchainImagesKHR(device, handle);
    const rendered = handles.map(() => create(scope, gpu, 'Semaphore', {}));
    return { scope: scope.move(), handle, wanted, extent, handles, rendered };
  }

  function unlessOutOfDate<T>(use: () => T): T | undefined {
    try {
      return use();
    } catch (error) {
      if (!(error instanceof VulkanError && error.code === VK.ERROR_OUT_OF_DATE_KHR)) throw error;
      discard();
      return undefined;
    }
  }

  function nextFrame(): Frame | undefined {
    // Not every platform reports a resize as out of date.
    const size = windowSize();
    if (size.width !== current?.wanted.width || size.height !== current.wanted.height) discard();
    const images = (current ??= build(size));
    if (!images) return undefined;
    const index = unlessOutOfDate(() => vk.acquireNextImageKHR(device, images.handle, FOREVER, acquired, 0n));
    if (index === undefined) return undefined;
    const signal = images.rendered[index]!;
    const info = { pWaitSemaphores: [signal], pSwapchains: [images.handle], pImageIndices: [index] };
    return {
      images,
      index,
      wait: acquired,
      signal,
      present: () => unlessOutOfDate(() => vk.queuePresentKHR(queue, info)),
    };
  }

  return { format, layout: VK.IMAGE_LAYOUT_PRESENT_SRC_KHR, nextFrame };
}
