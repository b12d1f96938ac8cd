// Drivers tear themselves down as the process exits, and crash if a command or a compiler is still running.
import { skipExitHandlers, skipExitHandlersAfterWorker } from '../raw/libc.js';
import { inWorker } from '../raw/thread.js';
import type { ContextState, Observer } from './context-state.js';
import { afterWork } from './fence.js';
import { pause } from './poller.js';

/** How long queued work may delay the exit. */
const GRACE_MS = 2000;

const contexts = new Set<ContextState>();
let hooked = false;
let exiting = false;
/** In a Worker that may have work running: undoes its precaution against being terminated. */
let callOff: (() => void) | undefined;

/** Lets the queues run dry, and says whether they did in time. */
function drain(): boolean {
  let draining = contexts.size;
  for (const context of contexts) {
    for (const gate of context.gates) gate.failIfUnset();
    for (const queue of context.queues) queue.assumeForeignWork();
    afterWork([...context.queues], () => draining--);
  }
  const deadline = Date.now() + GRACE_MS;
  for (;;) {
    const watching = [...contexts].filter((context) => context.reap()).length > 0;
    if (draining <= 0 && !watching) return true;
    if (Date.now() > deadline) return false;
    pause(0.2);
  }
}

/** Keeps the drivers from being torn down under work that may still be running. */
function spareDrivers(code: number = 0): void {
  if (inWorker()) callOff ??= skipExitHandlersAfterWorker();
  else skipExitHandlers(Number(process.exitCode ?? code));
}

function noWorkLeft(): void {
  callOff?.();
  callOff = undefined;
}

function onExit(code: number): void {
  exiting = true;
  const compiling = [...contexts].some((context) => context.compiling > 0);
  if (!drain() || compiling) return spareDrivers(code);
  noWorkLeft();
  // A later 'exit' listener may queue more.
  const latecomers: Observer = {
    enqueued() {
      for (const context of contexts) context.unobserve(latecomers);
      spareDrivers(code);
    },
  };
  for (const context of contexts) context.observe(latecomers);
}

/** Has the context's work finished before the process or Worker exits. */
export function drainAtExit(context: ContextState): void {
  contexts.add(context);
  if (!hooked) process.on('exit', onExit);
  hooked = true;
  // A Worker that is terminated runs no hook.
  if (exiting || inWorker()) spareDrivers();
}

/** Undoes `drainAtExit`. */
export function forgetAtExit(context: ContextState): void {
  if (contexts.delete(context) && contexts.size === 0) noWorkLeft();
}
