// One block of host memory that both APIs use in place. The host makes them take turns, and copies nothing.
import { MirroredBuffer } from 'cl4ts';
import { addressOf } from 'cl4ts/raw';
import { importHostMemory } from '../vulkan/sharing.js';
import { type OpenRoute, USAGE } from './route.js';

export const hostMemory: OpenRoute = (scope, { ctx, gpu, submitter }, capacity) => {
  if (!gpu.extensions.includes('VK_EXT_external_memory_host'))
    throw new Error('Vulkan lacks VK_EXT_external_memory_host.');
  const mirror = scope.use(MirroredBuffer.create(ctx, 'float4', capacity));
  if (!mirror.zeroCopy) throw new Error('The OpenCL device does not work in host memory.');
  return {
    reason: 'The OpenCL device works in host memory, and Vulkan can import that.',
    data: mirror.device,
    buffer: importHostMemory(scope, gpu, addressOf(mirror.host), mirror.byteLength, USAGE),
    bracket: {},
    compute(length, work) {
      submitter.finish();
      work();
      mirror.download({ length });
    },
  };
};
