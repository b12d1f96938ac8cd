import { type Async, type DeviceEvent, InvalidValue, MemCopyOverlap, type ScalarName } from '../index.js';
import { type AlgorithmOptions, type AnyBuffer, coincide, memoryOf } from './arguments.js';
import { elementOf } from './element.js';
import { enqueue, run, runAsync, type Work } from './forms.js';
import { type Form, Job, optionNames } from './job.js';
import { DIGIT_BITS, sortRecipe, tableBytes } from './sort-source.js';

/** The options of `sort`. */
export interface SortOptions extends AlgorithmOptions {
  /** A buffer of the keys' length and of any type, whose elements move with their keys. */
  readonly values?: AnyBuffer;
}

const OPTIONS = optionNames('values');
/** Places are counted in 32 bits. */
const MOST_KEYS = 2 ** 32 - 1;

function describe(call: string, form: Form, x: AnyBuffer, options: SortOptions = {}): Work {
  const keys = memoryOf(x, 'update', 'keys', call);
  const job = new Job(call, form, keys, options, OPTIONS);
  const key = elementOf(keys.type);
  if (!key.scalar || key.width > 1) {
    const fix = 'Compute a buffer of keys with elementwise, and pass this one as values.';
    throw new InvalidValue(`Keys are scalars, and ${key.name} has no order. ${fix}`, call);
  }
  if (keys.length > MOST_KEYS) throw new InvalidValue(`${keys.length} keys are more than ${MOST_KEYS}.`, call);
  const values = options.values === undefined ? null : memoryOf(options.values, 'update', 'values', call);
  if (values && coincide(keys, values, 'buffer of values', call))
    throw new MemCopyOverlap('The values are the keys themselves. Leave them out.', call);
  const value = values ? elementOf(values.type) : undefined;
  const { shape } = job;
  const kernels = job.kernels(['sort', key.key, value?.byteLength], () => sortRecipe(shape, key, value));
  const { n, chunk, groups } = job.split(keys.length, kernels, shape === 'cpu' ? 2 : 8);
  const submit = (): void => {
    const spareKeys = job.scratch('keys', keys.byteLength);
    const spareValues = values && job.scratch('values', values.byteLength);
    const table = job.scratch('table', tableBytes(shape, groups));
    const step = (name: string, shift: number): void =>
      job.launch(kernels, name, groups, n, chunk, shift, keys, spareKeys, values, spareValues, table);
    if (shape === 'cpu' && groups === 1) return step('whole', 0);
    step('survey', 0);
    job.launch(kernels, 'plan', 1, groups, table);
    const bits = key.byteLength * 8;
    for (let shift = 0; shift < bits; shift += DIGIT_BITS[shape]) {
      step('count', shift);
      step('scatter', shift);
    }
    step('settle', bits);
  };
  return { job, submit };
}

/** Queues a stable sort in place, in the order of `TypedArray.prototype.sort`: -0 before 0, and NaN last. */
export function sort(keys: AnyBuffer<ScalarName>, options?: SortOptions): void {
  run((form) => describe('sort', form, keys, options));
}

/** As `sort`; resolves when it is done. */
export function sortAsync(keys: AnyBuffer<ScalarName>, options?: Async<SortOptions>): Promise<void> {
  return runAsync((form) => describe('sortAsync', form, keys, options));
}

/** As `sort`. You own the event. */
export function enqueueSort(keys: AnyBuffer<ScalarName>, options?: SortOptions): DeviceEvent {
  return enqueue((form) => describe('enqueueSort', form, keys, options));
}
