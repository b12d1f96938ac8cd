// The checks of what callers pass.
import { wrongKind } from '../errors/options.js';
import {
  type CommandOptions,
  DeviceBuffer,
  type ElementType,
  InvalidContext,
  InvalidOperation,
  InvalidValue,
  MemCopyOverlap,
  MirroredBuffer,
  SvmBuffer,
} from '../index.js';

/** A buffer that an algorithm can work on. Of a `MirroredBuffer` it uses the device side. */
export type AnyBuffer<T extends ElementType = ElementType> = DeviceBuffer<T> | MirroredBuffer<T> | SvmBuffer<T>;

/** What a kernel is given for an `AnyBuffer`. */
export type Memory = DeviceBuffer | SvmBuffer;

/** How work is divided: into long contiguous chunks, or among work-groups with local memory. */
export type Shape = 'cpu' | 'gpu';

/** The options that every algorithm takes. */
export interface AlgorithmOptions extends CommandOptions {
  /** Which kernels to use; by default `'cpu'` on a CPU and `'gpu'` on any other device. Either runs on any device. */
  readonly shape?: Shape;
}

/** The options of an algorithm that takes OpenCL C expressions. */
export interface ExpressionOptions extends AlgorithmOptions {
  /** OpenCL C to put before the expressions, such as functions for them to call. */
  readonly preamble?: string;
}

/** `value`, which must be OpenCL C text. */
export function code(value: unknown, name: string, call: string): string {
  if (typeof value === 'string') return value;
  throw wrongKind(`The ${name} of ${call}`, 'a string of OpenCL C', value);
}

/** Whether `value` is an `AnyBuffer`. */
export function isBuffer(value: unknown): value is AnyBuffer {
  return value instanceof DeviceBuffer || value instanceof MirroredBuffer || value instanceof SvmBuffer;
}

/** What kernels do with a buffer. */
export type Use = 'read' | 'write' | 'update';

/** The device memory of `value`, which must be a buffer that allows `use`. */
export function memoryOf(value: unknown, use: Use, name: string, call: string): Memory {
  if (!isBuffer(value)) throw wrongKind(`The ${name} of ${call}`, 'a DeviceBuffer, MirroredBuffer or SvmBuffer', value);
  const memory = value instanceof MirroredBuffer ? value.device : value;
  if (memory instanceof SvmBuffer) return memory;
  const { flags } = memory;
  const barred =
    use !== 'read' && flags.has('read_only') ? 'write' : use !== 'write' && flags.has('write_only') && 'read';
  if (!barred) return memory;
  throw new InvalidOperation(
    `Kernels may not ${barred} the ${name}, ${memory.toString()}: see its access option.`,
    call,
  );
}

/** The buffer that `buffer` is a part of, or else itself, and the byte at which it starts there. */
function placeOf(buffer: Memory): [whole: Memory, start: number] {
  let whole = buffer;
  while (whole instanceof DeviceBuffer && whole.associatedMemObject) whole = whole.associatedMemObject;
  return [whole, whole === buffer ? 0 : (buffer as DeviceBuffer).offset];
}

/** Throws unless `other` is as long as `first` and in its context. */
export function requireAlike(first: Memory, other: Memory, name: string, call: string): void {
  if (!other.context.equals(first.context))
    throw new InvalidContext(`The ${name}, ${other.toString()}, belongs to another context.`, call);
  if (other.length === first.length) return;
  const lengths = `The ${name} has ${other.length} elements, but ${first.toString()} has ${first.length}.`;
  throw new InvalidValue(`${lengths} Pass a subBuffer of the longer one.`, call);
}

/** As `requireAlike`. Returns whether they are the same memory, and throws if they share only some of it. */
export function coincide(first: Memory, other: Memory, name: string, call: string): boolean {
  requireAlike(first, other, name, call);
  if (first.equals(other)) return true;
  const [[whole, start], [otherWhole, otherStart]] = [placeOf(first), placeOf(other)];
  if (!whole.equals(otherWhole) || start + first.byteLength <= otherStart || otherStart + other.byteLength <= start)
    return false;
  if (start === otherStart && first.byteLength === other.byteLength) return true;
  throw new MemCopyOverlap(`The ${name} overlaps a part of ${first.toString()}. Copy one of them first.`, call);
}
