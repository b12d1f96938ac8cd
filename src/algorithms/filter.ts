import { type Async, DeviceBuffer, type ElementType } from '../index.js';
import { type AnyBuffer, code, memoryOf } from './arguments.js';
import { elementOf } from './element.js';
import { filterRecipe } from './filter-source.js';
import type { Work } from './forms.js';
import { type InputOptions, valueInputs } from './inputs.js';
import { type Answer, type Form, Job, optionNames } from './job.js';
import type { Key } from './workshop.js';

/** The count of what is kept, and the step that copies it to a buffer that is long enough. */
interface Selection extends Answer<number> {
  gather(target: DeviceBuffer): void;
}

const OPTIONS = optionNames('inputs', 'preamble');

function describe(call: string, form: Form, x: AnyBuffer, text: string, options: InputOptions = {}): Work<Selection> {
  const xs = memoryOf(x, 'read', 'input', call);
  const job = new Job(call, form, xs, options, OPTIONS);
  const element = elementOf(xs.type);
  const [predicate, preamble] = [code(text, 'predicate', call), code(options.preamble ?? '', 'preamble', call)];
  const key: Key = ['filter', element.key, predicate, preamble];
  const inputs = valueInputs(options.inputs, job, element, element, predicate, key);
  const values = inputs.map(({ value }) => value);
  const kernels = job.kernels(key, () => filterRecipe(job.shape, element, predicate, preamble, inputs, call));
  const { n, chunk, groups } = job.split(xs.length, kernels, 8, 2 ** 30);
  const into = new Uint32Array(groups);
  return {
    job,
    submit() {
      const table = job.scratch('table', into.byteLength);
      job.launch(kernels, 'count', groups, n, chunk, xs, table, ...values);
      return {
        table,
        into,
        finish() {
          return into.reduce((all, count) => all + count, 0);
        },
        gather(target) {
          job.launch(kernels, 'gather', groups, n, chunk, xs, table, target, ...values);
        },
      };
    },
  };
}

function blank<T extends ElementType>(like: AnyBuffer<T>, length: number): DeviceBuffer<T> {
  return DeviceBuffer.create(like.context, like.type, length, { uninitialized: true });
}

/**
 * A new buffer of the elements for which an OpenCL C expression of the element `x` and its index `i` holds, in their
 * order. It returns when every queue can see them. You own the buffer.
 */
export function filter<T extends ElementType>(
  x: AnyBuffer<T>,
  predicate: string,
  options?: InputOptions,
): DeviceBuffer<T> {
  const work = describe('filter', 'blocking', x, predicate, options);
  return work.job.perform((job) => {
    const selection = work.submit();
    const kept = blank(x, job.read(selection));
    try {
      selection.gather(kept);
      job.wait();
      return kept;
    } catch (error) {
      kept.dispose();
      throw error;
    }
  });
}

/** As `filter`, without blocking. Commands queued after the call may change `x`. You own the buffer. */
export async function filterAsync<T extends ElementType>(
  x: AnyBuffer<T>,
  predicate: string,
  options?: Async<InputOptions>,
): Promise<DeviceBuffer<T>> {
  const work = describe('filterAsync', 'promise', x, predicate, options);
  const { workshop, signal } = work.job;
  // The count comes too late to keep the call's place in the queue, so the result starts with room for everything.
  using roomy = blank(x, x.length);
  const length = await work.job.perform((job) => {
    const selection = work.submit();
    selection.gather(roomy);
    return job.readAsync(selection);
  });
  if (length === roomy.length) return roomy.move();
  using kept = blank(roomy, length);
  await roomy.copyToAsync(kept, { length, queue: workshop.ownQueue(roomy.context), signal });
  return kept.move();
}
