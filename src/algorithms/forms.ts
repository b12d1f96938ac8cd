// The forms of an algorithm. Here and in each algorithm's `describe`, `using` and named closures are avoided: compiled
// for Node 20, each costs about a microsecond, and a whole launch costs five.
import type { DeviceEvent } from '../index.js';
import type { Answer, Job } from './job.js';

/** A call whose arguments are checked, and which has queued nothing yet. */
export interface Work<Result = void> {
  readonly job: Job;
  submit(): Result;
}

/** Returns once the work is queued. */
export function run(work: Work): void {
  work.job.perform('queued', () => work.submit());
}

/** Returns the event of the work's end, which the caller owns. */
export function enqueue(work: Work): DeviceEvent {
  return work.job.perform('event', (job) => {
    work.submit();
    return job.last.retain();
  });
}

/** Resolves when the work is done. It takes a function, so that a mistake in the arguments rejects too. */
export async function runAsync(describe: () => Work): Promise<void> {
  const work = describe();
  return work.job.perform('event', (job) => {
    work.submit();
    return job.last.waitAsync({ signal: job.signal });
  });
}

/** Blocks until the answer is on the host. */
export function answer<T>(work: Work<Answer<T>>): T {
  return work.job.perform('blocking', (job) => job.read(work.submit()));
}

/** Resolves to the answer. */
export async function answerAsync<T>(describe: () => Work<Answer<T>>): Promise<T> {
  const work = describe();
  return work.job.perform('event', (job) => job.readAsync(work.submit()));
}
