// The forms of an algorithm. Here and in each algorithm's `describe`, `using` and named closures are avoided: compiled
// for Node 20, each costs about a microsecond, and a whole launch costs five.
import type { DeviceEvent } from '../index.js';
import type { Answer, Form, Job } from './job.js';

/** A call whose arguments are checked, and which has queued nothing yet. */
export interface Work<Result = void> {
  readonly job: Job;
  submit(): Result;
}

/** Checks a call's arguments. A promise form calls it late enough for a mistake to reject. */
type Describe<Result = void> = (form: Form) => Work<Result>;

/** Returns once the work is queued. */
export function run(describe: Describe): void {
  const work = describe('queued');
  work.job.perform(() => work.submit());
}

/** Returns the event of the work's end, which the caller owns. */
export function enqueue(describe: Describe): DeviceEvent {
  const work = describe('event');
  return work.job.perform((job) => {
    work.submit();
    return job.last.retain();
  });
}

/** Resolves when the work is done. */
export async function runAsync(describe: Describe): Promise<void> {
  const work = describe('promise');
  return work.job.perform((job) => {
    work.submit();
    return job.last.waitAsync({ signal: job.signal });
  });
}

/** Blocks until the answer is on the host. */
export function answer<T>(describe: Describe<Answer<T>>): T {
  const work = describe('blocking');
  return work.job.perform((job) => job.read(work.submit()));
}

/** Resolves to the answer. */
export async function answerAsync<T>(describe: Describe<Answer<T>>): Promise<T> {
  const work = describe('promise');
  return work.job.perform((job) => job.readAsync(work.submit()));
}
