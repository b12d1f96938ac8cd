// The forms of an algorithm. Each takes a function that checks the arguments and returns the work, not yet queued.
import type { DeviceBuffer, DeviceEvent, HostArray } from '../index.js';
import type { Job } from './job.js';

/** A job, and the function that queues its commands. */
export interface Work<Result = void> {
  readonly job: Job;
  submit(): Result;
}

/** Where the device leaves an answer, and how the host finishes it. */
export interface Answer<T> {
  readonly table: DeviceBuffer<'uchar'>;
  readonly into: HostArray;
  finish(): T;
}

/** Returns once the work is queued. */
export function run(work: Work): void {
  using _job = work.job;
  work.submit();
}

/** Returns the event of the work's end, which the caller owns. */
export function enqueue(work: Work): DeviceEvent {
  using job = work.job;
  work.submit();
  return job.last.retain();
}

/** Resolves when the work is done. It takes a function, so that a mistake in the arguments rejects too. */
export async function runAsync(describe: () => Work): Promise<void> {
  const work = describe();
  using job = work.job;
  work.submit();
  // Not awaited: the job must end now, so that the next call finds its scratch accounted for.
  return job.last.waitAsync({ signal: job.signal });
}

/** Blocks until the answer is on the host. */
export function answer<T>(work: Work<Answer<T>>): T {
  using job = work.job;
  const pending = work.submit();
  job.read(pending.table, pending.into);
  return pending.finish();
}

/** Resolves to the answer. */
export async function answerAsync<T>(describe: () => Work<Answer<T>>): Promise<T> {
  const work = describe();
  using job = work.job;
  const pending = work.submit();
  return job.readAsync(pending.table, pending.into).then(() => pending.finish());
}
