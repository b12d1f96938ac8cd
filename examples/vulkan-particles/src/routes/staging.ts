// A buffer for each API, and a copy through mapped host memory. It works on any pair of devices.
import { DeviceBuffer } from 'cl4ts';
import { VK } from '../vulkan/api.js';
import { createBuffer, createMappedBuffer } from '../vulkan/memory.js';
import { bufferBarrier } from '../vulkan/submitter.js';
import { FLOAT4_BYTES, type OpenRoute, USAGE } from './route.js';

export const staging: OpenRoute = (scope, { ctx, gpu, submitter }, capacity) => {
  const data = scope.use(DeviceBuffer.create(ctx, 'float4', capacity));
  const stage = createMappedBuffer(scope, gpu, data.byteLength, VK.BUFFER_USAGE_TRANSFER_SRC_BIT);
  const { buffer } = createBuffer(scope, gpu, data.byteLength, USAGE | VK.BUFFER_USAGE_TRANSFER_DST_BIT);
  let size = 0;
  return {
    reason: 'Copying through the host needs no extension.',
    data,
    buffer,
    bracket: {
      before(commands) {
        gpu.vk.cmdCopyBuffer(commands, stage.buffer, buffer, [{ size }]);
        bufferBarrier(gpu, commands, buffer);
      },
    },
    compute(length, work) {
      work();
      submitter.finish();
      data.read({ into: new Float32Array(stage.bytes, 0, 4 * length) });
      size = length * FLOAT4_BYTES;
    },
  };
};
