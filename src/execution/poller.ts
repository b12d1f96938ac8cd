// One poller serves every pending event. Driver callbacks and blocking waits on other threads both deadlock or crash.
import { clearTimeout, setImmediate, setTimeout } from 'node:timers';

/** Something with work to check on. */
export interface Pollable {
  /** Concludes what has ended, and says whether anything is left. */
  reap(): boolean;
}

/** How long after a promise is made the poller checks on every turn of the event loop. */
const SPIN_MS = 1;
/** After that it sleeps for this share of the time waited so far, which bounds the latency it adds. */
const SLEEP_SHARE = 1 / 8;
const LONGEST_SLEEP_MS = 16;
/** Clean-up that no promise waits for is in no hurry. */
const IDLE_SLEEP_MS = 50;
/** With very many events in no order a pass is slow, and the sleep grows with it. */
const SLEEP_PER_PASS = 50;

const active = new Set<Pollable>();
let promises = 0;
let hurriedAt = 0;
let immediate = false;
let timer: NodeJS.Timeout | undefined;

const now = (): number => process.uptime() * 1000;

function pollSoon(): void {
  if (immediate) return;
  immediate = true;
  clearTimeout(timer);
  timer = undefined;
  setImmediate(poll);
}

function poll(): void {
  immediate = false;
  timer = undefined;
  const started = now();
  for (const pollable of active) if (!pollable.reap()) active.delete(pollable);
  if (active.size === 0 || immediate) return;
  const waited = started - hurriedAt;
  if (promises > 0 && waited < SPIN_MS) return pollSoon();
  const sleep = promises > 0 ? Math.min(LONGEST_SLEEP_MS, waited * SLEEP_SHARE) : IDLE_SLEEP_MS;
  timer = setTimeout(poll, Math.min(250, Math.max(1, sleep, (now() - started) * SLEEP_PER_PASS)));
  if (promises === 0) timer.unref();
}

/** Polls `pollable` until it has nothing left. This alone does not keep the process alive. */
export function keepPolling(pollable: Pollable): void {
  active.add(pollable);
  if (!timer) pollSoon();
}

/** Says that a promise may be about to settle. */
export function hurry(): void {
  if (promises === 0) return;
  hurriedAt = now();
  pollSoon();
}

/** Keeps the process alive until the matching `promiseSettled`. */
export function promiseMade(): void {
  promises++;
  hurry();
}

export function promiseSettled(): void {
  if (--promises === 0) timer?.unref();
}

/** Sleeps without yielding, for code that polls where the event loop cannot run. */
export function pause(ms: number): void {
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);
}
