import { koffi, type Library, openLibrary } from './koffi.js';
import type { Pointer } from './types.js';

interface Libc {
  malloc(bytes: number): bigint | null;
  calloc(count: number, bytes: number): bigint | null;
  free(address: bigint): void;
  memcpy(target: Pointer, source: Pointer, bytes: number): void;
  memset(target: Pointer, byte: number, bytes: number): void;
  sigaction(signal: number, action: Pointer, previous: Pointer): number;
  flock(descriptor: number, operation: number): number;
  mmap(wanted: bigint, bytes: number, protection: number, flags: number, descriptor: number, offset: number): bigint;
  mprotect(address: bigint, bytes: number, protection: number): number;
  madvise(address: bigint, bytes: number, advice: number): number;
  munmap(address: bigint, bytes: number): number;
  getcontext(context: Pointer): number;
  makecontext(context: Pointer, entry: Pointer, count: 2, first: number, second: Pointer): void;
  swapcontext(saved: Pointer, next: Pointer): number;
}

const SIGNATURES: Record<keyof Libc, [result: string, parameters: string[]]> = {
  malloc: ['void *', ['size_t']],
  calloc: ['void *', ['size_t', 'size_t']],
  free: ['void', ['void *']],
  memcpy: ['void', ['void *', 'void *', 'size_t']],
  memset: ['void', ['void *', 'int', 'size_t']],
  sigaction: ['int', ['int', 'void *', 'void *']],
  flock: ['int', ['int', 'int']],
  mmap: ['void *', ['void *', 'size_t', 'int', 'int', 'int', 'long']],
  mprotect: ['int', ['void *', 'size_t', 'int']],
  madvise: ['int', ['void *', 'size_t', 'int']],
  munmap: ['int', ['void *', 'size_t']],
  getcontext: ['int', ['void *']],
  makecontext: ['void', ['void *', 'void *', 'int', 'size_t', 'void *']],
  swapcontext: ['int', ['void *', 'void *']],
};

let loaded: Library | undefined;

function runtime(): Library {
  return (loaded ??= openLibrary(process.platform === 'win32' ? 'ucrtbase.dll' : null));
}

/** The C runtime's functions, each bound on first use. Windows has only those of ISO C. */
export const libc = Object.fromEntries(
  Object.entries(SIGNATURES).map(([name, signature]) => [
    name,
    (...args: unknown[]): unknown => {
      const bound = runtime().func(name, ...signature);
      Reflect.set(libc, name, bound);
      return bound(...args);
    },
  ]),
) as unknown as Libc;

/** An `ArrayBuffer` over native memory. The caller must detach it before that memory goes. */
export function viewOf(address: bigint, byteLength: number): ArrayBuffer {
  return koffi.view(address, byteLength);
}

/** The address of one of the process's own symbols, if it has that one. */
export function symbol(name: string): bigint | undefined {
  try {
    return process.platform === 'win32' ? undefined : (runtime().symbol(name) as bigint);
  } catch {
    return undefined;
  }
}

function call(name: string, ...args: bigint[]): bigint {
  return runtime().func(
    name,
    'void *',
    args.map(() => 'void *'),
  )(...args) as bigint;
}

/** `node::ResetStdio()`, the exit handler that takes a terminal out of raw mode. */
const RESET_STDIO = '_ZN4node10ResetStdioEv';
const CURRENT_ISOLATE = '_ZN2v87Isolate10GetCurrentEv';
const CLEANUP_HOOK = {
  add: '_ZN4node25AddEnvironmentCleanupHookEPN2v87IsolateEPFvPvES3_',
  remove: '_ZN4node28RemoveEnvironmentCleanupHookEPN2v87IsolateEPFvPvES3_',
};

/** Exit handlers run newest first, so these restore the terminal, flush C's streams and leave. */
const lastHandlers = (): bigint[] => ['_exit', 'fcloseall', RESET_STDIO].flatMap((name) => symbol(name) ?? []);

/** Makes the process, when it exits, skip the destructors of the C libraries loaded so far. */
export function skipExitHandlers(exitCode: number): void {
  // glibc's on_exit passes a handler the final status, which a later 'exit' listener may yet change.
  if (symbol('on_exit')) for (const handler of lastHandlers()) call('on_exit', handler, 0n);
  else if (symbol('__cxa_atexit')) {
    call('__cxa_atexit', symbol('_exit')!, BigInt(exitCode & 0xff), 0n);
    call('__cxa_atexit', symbol('fflush')!, 0n, 0n);
  }
}

/**
 * Arranges for `skipExitHandlers` to take effect when this Worker ends, and returns a function that calls it off. A
 * terminated Worker runs no more JavaScript, but Node still runs its native clean-up hooks. It needs Node and glibc.
 */
export function skipExitHandlersAfterWorker(): () => void {
  const onExit = symbol('on_exit');
  if (!onExit || !symbol(RESET_STDIO) || !symbol(CLEANUP_HOOK.add)) return () => {};
  const isolate = call(CURRENT_ISOLATE);
  // Hooks run newest first too. Each calls on_exit with a handler that ignores on_exit's second argument.
  const handlers = lastHandlers().reverse();
  for (const handler of handlers) call(CLEANUP_HOOK.add, isolate, onExit, handler);
  return () => {
    for (const handler of handlers) call(CLEANUP_HOOK.remove, isolate, onExit, handler);
  };
}
