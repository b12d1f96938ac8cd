type ErrorClass = new (detail?: string, call?: string) => CLError;

const classesByCode = new Map<number, ErrorClass>();

/** An OpenCL error. Each code has a subclass, thrown whether the driver or the library noticed the mistake. */
export class CLError extends Error {
  /** The code that this class stands for; undefined on `CLError` and the families. */
  static readonly code: number | undefined = undefined;
  /** The C name of that code. */
  static readonly codeName: string = 'CL_UNKNOWN_ERROR';
  /** What usually causes that code, and what to try. */
  static readonly advice: string = 'The code is not in the Khronos registry; see the documentation of the driver.';

  /** The OpenCL error code, such as -52. */
  readonly code: number;
  /** The C name of the code, such as `'CL_INVALID_KERNEL_ARGS'`. */
  readonly codeName: string;
  /** The C function that failed, or that would have failed had the library called it. */
  readonly call: string;

  /** `detail` says what went wrong and how to fix it; the call and the code are added to its first line. */
  constructor(detail: string = new.target.advice, call: string = '', code: number = new.target.code ?? Number.NaN) {
    const origin = ` [${call && `${call}: `}${new.target.codeName} (${code})]`;
    super(detail.replace(/$/m, () => origin));
    this.code = code;
    this.codeName = new.target.codeName;
    this.call = call;
  }

  /** The error for a code that a raw call returned. An unknown code gives a plain `CLError`. */
  static fromCode(code: number, call: string = '', detail?: string): CLError {
    const Class = classesByCode.get(code);
    return Class ? new Class(detail, call) : new CLError(detail, call, code);
  }
}

/** The family of errors about platforms. */
export class PlatformError extends CLError {}
/** The family of errors about devices. */
export class DeviceError extends CLError {}
/** The family of errors about contexts. */
export class ContextError extends CLError {}
/** The family of errors about command queues. */
export class QueueError extends CLError {}
/** The family of errors about buffers, images, samplers and pipes. */
export class MemoryError extends CLError {}
/** The family of errors about programs. */
export class ProgramError extends CLError {}
/** The family of errors about kernels and their launches. */
export class KernelError extends CLError {}
/** The family of errors about events. */
export class EventError extends CLError {}

/** What a compiler wrote for one device. */
export interface DeviceLog {
  /** The device's name. */
  readonly device: string;
  /** The compiler's output. */
  readonly log: string;
}

/** One message of a compiler, placed in the user's own text. */
export interface Diagnostic {
  /** The file's path, the header's name, or `'<source>'` for a string. */
  readonly file: string;
  /** From 1. */
  readonly line: number;
  /** From 1, in bytes. */
  readonly column: number;
  /** How grave it is. */
  readonly severity: 'error' | 'warning' | 'note';
  /** What the compiler said. */
  readonly message: string;
}

/** A failure to build, compile or link. */
export class CompilerError extends ProgramError {
  /** The compiler's output, for the first device that has any. */
  log: string = '';
  /** The compiler's output for each device. */
  logs: readonly DeviceLog[] = [];
  /** The messages in `log` that point into the source. */
  diagnostics: readonly Diagnostic[] = [];
}

/** Names error classes after their keys, which bundlers leave alone. */
export function nameErrors(classes: Record<string, { prototype: Error }>): void {
  for (const [value, { prototype }] of Object.entries(classes)) {
    if (Object.hasOwn(prototype, 'name')) continue;
    Object.defineProperty(prototype, 'name', { value, writable: true, configurable: true });
  }
}

/** Names the classes of the codes and lets `CLError.fromCode` find them. */
export function registerErrors(classes: Record<string, typeof CLError>): void {
  nameErrors(classes);
  for (const Class of Object.values(classes)) classesByCode.set(Class.code!, Class);
}

/** The advice for a code. */
export function adviceFor(code: number): string {
  return ((classesByCode.get(code) ?? CLError) as typeof CLError).advice;
}

nameErrors({ CLError });
