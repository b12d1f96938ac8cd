import { koffi } from './koffi.js';
import type { Pointer } from './types.js';

interface Libc {
  malloc(bytes: number): bigint | null;
  calloc(count: number, bytes: number): bigint | null;
  free(address: bigint): void;
  memcpy(target: Pointer, source: Pointer, bytes: number): void;
  memset(target: Pointer, byte: number, bytes: number): void;
  sigaction(signal: number, action: Pointer, previous: Pointer): number;
  flock(descriptor: number, operation: number): number;
  __cxa_atexit(handler: bigint, argument: bigint, library: null): number;
}

const SIGNATURES: Record<keyof Libc, [result: string, parameters: string[]]> = {
  malloc: ['void *', ['size_t']],
  calloc: ['void *', ['size_t', 'size_t']],
  free: ['void', ['void *']],
  memcpy: ['void', ['void *', 'void *', 'size_t']],
  memset: ['void', ['void *', 'int', 'size_t']],
  sigaction: ['int', ['int', 'void *', 'void *']],
  flock: ['int', ['int', 'int']],
  __cxa_atexit: ['int', ['void *', 'void *', 'void *']],
};

let loaded: ReturnType<typeof koffi.load> | undefined;

function runtime(): ReturnType<typeof koffi.load> {
  return (loaded ??= koffi.load(process.platform === 'win32' ? 'ucrtbase.dll' : null));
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

/** Makes the process, when it exits, skip the destructors of the C libraries loaded so far. */
export function skipExitHandlers(exitCode: number): void {
  if (process.platform === 'win32') return;
  // Handlers run newest first: flush C's streams, then leave.
  libc.__cxa_atexit(runtime().symbol('_exit') as bigint, BigInt(exitCode & 0xff), null);
  libc.__cxa_atexit(runtime().symbol('fflush') as bigint, 0n, null);
}

/** An `ArrayBuffer` over native memory. The caller must detach it before that memory goes. */
export function viewOf(address: bigint, byteLength: number): ArrayBuffer {
  return koffi.view(address, byteLength);
}
