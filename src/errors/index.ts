export {
  CLError,
  CompilerError,
  ContextError,
  DeviceError,
  type DeviceLog,
  type Diagnostic,
  EventError,
  KernelError,
  MemoryError,
  PlatformError,
  ProgramError,
  QueueError,
} from './cl-error.js';
export * from './generated/codes.js';
export { Unsupported, UseAfterDispose } from './misuse.js';
