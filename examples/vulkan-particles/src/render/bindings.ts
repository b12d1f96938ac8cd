// What every shader can reach: the stars, the two images of light, and the push constants. See shaders/common.glsl.
import type { Scope } from '../scope.js';
import { type Handle, VK } from '../vulkan/api.js';
import { create, type Gpu } from '../vulkan/gpu.js';

export interface Bindings {
  readonly layout: Handle;
  /** No frame may be in flight. */
  setImages(views: readonly Handle[]): void;
  bind(commands: Handle): void;
  push(commands: Handle, constants: readonly number[]): void;
}

const CONSTANT_BYTES = 128;
const STAGES = VK.SHADER_STAGE_VERTEX_BIT | VK.SHADER_STAGE_FRAGMENT_BIT;
const STARS = VK.DESCRIPTOR_TYPE_STORAGE_BUFFER;
const IMAGE = VK.DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;

export function createBindings(scope: Scope, gpu: Gpu, stars: Handle): Bindings {
  const { vk, device } = gpu;
  const types = [STARS, IMAGE, IMAGE];
  const setLayout = create(scope, gpu, 'DescriptorSetLayout', {
    pBindings: types.map((descriptorType, binding) => ({
      binding,
      descriptorType,
      descriptorCount: 1,
      stageFlags: STAGES,
    })),
  });
  const layout = create(scope, gpu, 'PipelineLayout', {
    pSetLayouts: [setLayout],
    pPushConstantRanges: [{ stageFlags: STAGES, size: CONSTANT_BYTES }],
  });
  const pPoolSizes = types.map((type) => ({ type, descriptorCount: 1 }));
  const descriptorPool = create(scope, gpu, 'DescriptorPool', { maxSets: 1, pPoolSizes });
  const dstSet = vk.allocateDescriptorSets(device, { descriptorPool, pSetLayouts: [setLayout] });
  const sampler = create(scope, gpu, 'Sampler', {
    magFilter: VK.FILTER_LINEAR,
    minFilter: VK.FILTER_LINEAR,
    addressModeU: VK.SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE,
    addressModeV: VK.SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE,
  });
  const pBufferInfo = [{ buffer: stars, range: VK.WHOLE_SIZE }];
  vk.updateDescriptorSets(device, [{ dstSet, descriptorType: STARS, pBufferInfo }], []);

  return {
    layout,
    setImages(views) {
      const writes = views.map((imageView, index) => ({
        dstSet,
        dstBinding: 1 + index,
        descriptorType: IMAGE,
        pImageInfo: [{ sampler, imageView, imageLayout: VK.IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL }],
      }));
      vk.updateDescriptorSets(device, writes, []);
    },
    bind: (commands) => vk.cmdBindDescriptorSets(commands, VK.PIPELINE_BIND_POINT_GRAPHICS, layout, 0, [dstSet], []),
    push: (commands, constants) => vk.cmdPushConstants(commands, layout, STAGES, 0, Float32Array.from(constants)),
  };
}
