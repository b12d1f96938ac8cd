import type { Scope } from '../scope.js';
import { type Handle, VK } from './api.js';
import { create, type Gpu } from './gpu.js';

/** What one party adds to a submission. */
export interface Bracket {
  readonly wait?: Handle;
  readonly signal?: Handle;
  before?(commands: Handle): void;
  after?(commands: Handle): void;
}

/** One command buffer, so one frame in flight. */
export interface Submitter {
  /** Blocks until the last submission has run. */
  finish(): void;
  /** Records and submits, inside `brackets`, the first of which is outermost. */
  submit(brackets: readonly Bracket[], record?: (commands: Handle) => void): void;
}

export const FOREVER = 2n ** 64n - 1n;

export function createSubmitter(scope: Scope, gpu: Gpu): Submitter {
  const { vk, device, queue, family } = gpu;
  const commandPool = create(scope, gpu, 'CommandPool', { queueFamilyIndex: family });
  const commands = vk.allocateCommandBuffers(device, { commandPool, commandBufferCount: 1 });
  const fence = create(scope, gpu, 'Fence', { flags: VK.FENCE_CREATE_SIGNALED_BIT });
  const finish = (): void => vk.waitForFences(device, [fence], 1, FOREVER);

  function submit(brackets: readonly Bracket[], record?: (commands: Handle) => void): void {
    finish();
    vk.resetCommandPool(device, commandPool, 0);
    vk.beginCommandBuffer(commands, { flags: VK.COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT });
    for (const bracket of brackets) bracket.before?.(commands);
    record?.(commands);
    for (const bracket of brackets.toReversed()) bracket.after?.(commands);
    vk.endCommandBuffer(commands);

    const waits = brackets.flatMap(({ wait }) => wait ?? []);
    const batch = {
      pWaitSemaphores: waits,
      pWaitDstStageMask: waits.map(() => VK.PIPELINE_STAGE_ALL_COMMANDS_BIT),
      pCommandBuffers: [commands],
      pSignalSemaphores: brackets.flatMap(({ signal }) => signal ?? []),
    };
    vk.resetFences(device, [fence]);
    vk.queueSubmit(queue, [batch], fence);
  }
  return { finish, submit };
}

/** Orders every earlier use of `buffer` before every later one, and may pass it between queue families. */
export function bufferBarrier(
  { vk }: Gpu,
  commands: Handle,
  buffer: Handle,
  srcQueueFamilyIndex: number = VK.QUEUE_FAMILY_IGNORED,
  dstQueueFamilyIndex: number = VK.QUEUE_FAMILY_IGNORED,
): void {
  const all = VK.PIPELINE_STAGE_ALL_COMMANDS_BIT;
  const access = { srcAccessMask: VK.ACCESS_MEMORY_WRITE_BIT, dstAccessMask: VK.ACCESS_MEMORY_READ_BIT };
  const barrier = { ...access, srcQueueFamilyIndex, dstQueueFamilyIndex, buffer, size: VK.WHOLE_SIZE };
  vk.cmdPipelineBarrier(commands, all, all, 0, [], [barrier], []);
}
