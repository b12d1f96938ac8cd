export type {
  AnyBuffer,
  AnyKernels,
  AnyLocalMemory,
  ArgumentFor,
  ArgumentsOf,
  BufferOf,
  InstanceOf,
  KernelArgument,
  KernelName,
  KernelSignatures,
  LocalMemoryOf,
  ParamKey,
  ParamsOf,
  Signature,
} from './arguments.js';
export type { InferKernels } from './infer.js';
export type { NotGeneric, NotLiteral } from './overloads.js';
