import { wrongKind } from '../errors/options.js';

/** The options of a wait. */
export interface WaitOptions {
  /** Stops the wait, not the work: the promise rejects with `signal.reason`. */
  readonly signal?: AbortSignal;
}

/** `signal`, which must be an `AbortSignal` that has not fired, or undefined. */
export function liveSignal(signal: unknown): AbortSignal | undefined {
  if (signal === undefined) return undefined;
  if (!(signal instanceof AbortSignal)) throw wrongKind('signal', 'an AbortSignal', signal);
  signal.throwIfAborted();
  return signal;
}

// Thousands of promises may share a signal, and Node warns above ten listeners and adds each in linear time.
const watchers = new WeakMap<AbortSignal, Set<() => void>>();

function notify(event: Event): void {
  for (const aborted of watchers.get(event.target as AbortSignal) ?? []) aborted();
}

/** Calls `aborted` when `signal` fires. The caller must call the returned function when it no longer cares. */
export function onAbort(signal: AbortSignal, aborted: () => void): () => void {
  const all = watchers.get(signal) ?? new Set();
  if (all.size === 0) {
    watchers.set(signal, all);
    signal.addEventListener('abort', notify);
  }
  all.add(aborted);
  return () => {
    if (all.delete(aborted) && all.size === 0) signal.removeEventListener('abort', notify);
  };
}
