// The C API: unchecked, and without exceptions. See docs/raw.md.
export { registerCallback, unregisterCallback } from './callbacks.js';
export { bindCommand, callAsync, cl, extension, type CommandName, type WithIntegerPointers } from './commands.js';
export type {
  Callbacks,
  ContextDestructor,
  ContextNotify,
  EventNotify,
  MemDestructor,
  NativeKernel,
  ProgramNotify,
  SvmFree,
} from './generated/callbacks.js';
export { CL } from './generated/constants.js';
export type { CoreCommands } from './generated/core.js';
export * from './generated/enums.js';
export { errorNames } from './generated/error-names.js';
export type { ExtensionCommands } from './generated/extensions.js';
export * from './generated/structs.js';
export { LoaderNotFound } from './loader.js';
export { addressOf, POINTER_BYTES, sizeArray, stringArray, stringAt } from './pointers.js';
export type { StructLayout } from './struct-layout.js';
export type { Pointer } from './types.js';
export { makeVersion, parseVersion, unpackVersion, type Version } from './version.js';
