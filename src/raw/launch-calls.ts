import { bindCommand, type WithIntegerPointers } from './commands.js';
import type { CoreCommands } from './generated/core.js';
import { addressOf } from './pointers.js';

/** A pointer as koffi takes it fastest: a number, unless it is too large for one, as tagged pointers are. */
export function asInteger(pointer: bigint): number | bigint {
  return pointer <= Number.MAX_SAFE_INTEGER ? Number(pointer) : pointer;
}

/** The address of `view`, for `launchCalls`. */
export function integerAddress(view: ArrayBufferView): number | bigint {
  return asInteger(addressOf(view));
}

type LaunchCalls = { [Name in 'clSetKernelArg' | 'clEnqueueNDRangeKernel']: WithIntegerPointers<CoreCommands[Name]> };

/** The two calls of a launch, bound on first use to take their pointers as integers. */
export const launchCalls: LaunchCalls = {
  clSetKernelArg: (...args) => (launchCalls.clSetKernelArg = bindCommand('clSetKernelArg', 'uintptr_t'))(...args),
  clEnqueueNDRangeKernel: (...args) =>
    (launchCalls.clEnqueueNDRangeKernel = bindCommand('clEnqueueNDRangeKernel', 'uintptr_t'))(...args),
};
