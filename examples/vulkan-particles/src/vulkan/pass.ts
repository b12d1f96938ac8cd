import type { Scope } from '../scope.js';
import { type Handle, VK } from './api.js';
import type { VkExtent2D } from './generated/types.js';
import { create, type Gpu } from './gpu.js';

/** An image, as a pass draws into it. */
export interface Canvas {
  readonly view: Handle;
  /** Clears the image and records `draw` into it. */
  paint(commands: Handle, draw: () => void): void;
}

/** A render pass with one colour attachment. */
export interface Pass {
  readonly handle: Handle;
  canvas(scope: Scope, image: Handle, extent: VkExtent2D): Canvas;
}

export function createPass(owner: Scope, gpu: Gpu, format: number, finalLayout: number): Pass {
  const { vk } = gpu;
  const output = VK.PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT;
  const readers = VK.PIPELINE_STAGE_FRAGMENT_SHADER_BIT | VK.PIPELINE_STAGE_TRANSFER_BIT;
  const write = VK.ACCESS_COLOR_ATTACHMENT_WRITE_BIT;
  const renderPass = create(owner, gpu, 'RenderPass', {
    pAttachments: [
      {
        format,
        samples: VK.SAMPLE_COUNT_1_BIT,
        loadOp: VK.ATTACHMENT_LOAD_OP_CLEAR,
        stencilLoadOp: VK.ATTACHMENT_LOAD_OP_DONT_CARE,
        finalLayout,
      },
    ],
    pSubpasses: [{ pColorAttachments: [{ layout: VK.IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL }] }],
    pDependencies: [
      { srcSubpass: VK.SUBPASS_EXTERNAL, srcStageMask: output | readers, dstStageMask: output, dstAccessMask: write },
      {
        dstSubpass: VK.SUBPASS_EXTERNAL,
        srcStageMask: output,
        srcAccessMask: write,
        dstStageMask: readers,
        dstAccessMask: VK.ACCESS_SHADER_READ_BIT | VK.ACCESS_TRANSFER_READ_BIT,
      },
    ],
  });

  function canvas(scope: Scope, image: Handle, extent: VkExtent2D): Canvas {
    const subresourceRange = { aspectMask: VK.IMAGE_ASPECT_COLOR_BIT, levelCount: 1, layerCount: 1 };
    const view = create(scope, gpu, 'ImageView', { image, viewType: VK.IMAGE_VIEW_TYPE_2D, format, subresourceRange });
    const framebuffer = create(scope, gpu, 'Framebuffer', { renderPass, pAttachments: [view], ...extent, layers: 1 });
    return {
      view,
      paint(commands, draw) {
        const begin = { renderPass, framebuffer, renderArea: { extent }, pClearValues: [{}] };
        vk.cmdBeginRenderPass(commands, begin, VK.SUBPASS_CONTENTS_INLINE);
        vk.cmdSetViewport(commands, 0, [{ ...extent, maxDepth: 1 }]);
        vk.cmdSetScissor(commands, 0, [{ extent }]);
        draw();
        vk.cmdEndRenderPass(commands);
      },
    };
  }
  return { handle: renderPass, canvas };
}
