// A JavaScript array can be transferred, resized or collected at any time, so a transfer that outlives its call goes
// through native memory. Large blocks are reused, because fresh pages cost more than the copy does.
import { setTimeout } from 'node:timers';
import type { EventState } from '../execution/event-state.js';
import { libc } from '../raw/libc.js';
import { allocateHost } from './budget.js';

/** Below this, `malloc` reuses memory well enough by itself. */
const LARGE_BYTES = 64 * 1024;
/** The most that waits idle, beyond one block; and the most in flight before a form that may block does. */
const BUDGET_BYTES = 256 * 2 ** 20;
const IDLE_MS = 1000;

/** A block of staging memory. */
export interface Stage {
  readonly address: bigint;
  readonly capacity: number;
  /** The command that uses it, once that is enqueued. */
  event: EventState | undefined;
}

/** Most recently used last. */
const idle: Stage[] = [];
const inFlight = new Set<Stage>();
let idleBytes = 0;
let inFlightBytes = 0;
let idleTimer: NodeJS.Timeout | undefined;

function trim(keep: (bytes: number) => boolean): void {
  while (idle.length > 0 && !keep(idleBytes)) {
    const { address, capacity } = idle.shift()!;
    idleBytes -= capacity;
    libc.free(address);
  }
}

function waitForRoom(): void {
  for (const { event } of inFlight) {
    if (inFlightBytes <= BUDGET_BYTES || event?.blockers !== 0) return;
    event.wait();
  }
}

/** A block of at least `bytes`, to give back with `returnStage`. */
export function takeStage(bytes: number, mayBlock: boolean): Stage {
  if (mayBlock && inFlightBytes > BUDGET_BYTES) waitForRoom();
  const index =
    bytes < LARGE_BYTES ? -1 : idle.findLastIndex(({ capacity }) => capacity >= bytes && capacity <= 2 * bytes);
  const stage =
    index < 0 ? { address: allocateHost(bytes, false), capacity: bytes, event: undefined } : idle.splice(index, 1)[0]!;
  if (index >= 0) idleBytes -= stage.capacity;
  inFlight.add(stage);
  inFlightBytes += stage.capacity;
  return stage;
}

/** Gives a block back, once the driver is done with it. */
export function returnStage(stage: Stage): void {
  inFlight.delete(stage);
  inFlightBytes -= stage.capacity;
  stage.event = undefined;
  if (stage.capacity < LARGE_BYTES) return libc.free(stage.address);
  trim((bytes) => bytes + stage.capacity <= BUDGET_BYTES);
  idle.push(stage);
  idleBytes += stage.capacity;
  idleTimer ??= setTimeout(() => trim(() => false), IDLE_MS).unref();
  idleTimer.refresh();
}
