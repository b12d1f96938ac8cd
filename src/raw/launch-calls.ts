import { bindCommand, type WithIntegerPointers } from './commands.js';
import type { CoreCommands } from './generated/core.js';
import { addressOf } from './pointers.js';
import type { NativeFunction } from './types.js';

/** A pointer as koffi takes it fastest: a number, unless it is too large for one, as tagged pointers are. */
export type Address = number | bigint;

export function asInteger(pointer: bigint): Address {
  return pointer <= Number.MAX_SAFE_INTEGER ? Number(pointer) : pointer;
}

export function integerAddress(view: ArrayBufferView): Address {
  return asInteger(addressOf(view));
}

type LaunchCall = 'clSetKernelArg' | 'clSetKernelArgSVMPointer' | 'clEnqueueNDRangeKernel';

/** A command of a launch, bound on first use to take its pointers as integers. */
function lazily<Name extends LaunchCall>(name: Name): WithIntegerPointers<CoreCommands[Name]> {
  return ((...args: unknown[]) => {
    const bound = bindCommand(name, 'uintptr_t');
    Reflect.set(launchCalls, name, bound);
    return (bound as NativeFunction)(...args);
  }) as WithIntegerPointers<CoreCommands[Name]>;
}

/** The commands of a launch. */
export const launchCalls: { [Name in LaunchCall]: WithIntegerPointers<CoreCommands[Name]> } = {
  clSetKernelArg: lazily('clSetKernelArg'),
  clSetKernelArgSVMPointer: lazily('clSetKernelArgSVMPointer'),
  clEnqueueNDRangeKernel: lazily('clEnqueueNDRangeKernel'),
};
