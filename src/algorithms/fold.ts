import { flag } from '../errors/options.js';
import type { Async, DeviceEvent, ElementType } from '../index.js';
import { type AnyBuffer, coincide, memoryOf } from './arguments.js';
import type { Kernels } from './build.js';
import { arrayOf, type Element, elementOf, type Value, valueOf } from './element.js';
import { foldRecipe, type Goal } from './fold-source.js';
import { answer, answerAsync, enqueue, run, runAsync, type Work } from './forms.js';
import { type InputOptions, valueInputs } from './inputs.js';
import { type Answer, type Form, Job, optionNames } from './job.js';
import { foldOf, type Operator, type Request } from './operator.js';
import type { Key } from './workshop.js';

/** The options of `reduce`. */
export interface ReduceOptions<R extends ElementType = ElementType> extends Operator, InputOptions {
  /** The type of `a`, `b` and the result; by default that of the elements. */
  readonly type?: R;
}

/** The options of a `scan` that adds. */
export interface SumScanOptions extends Pick<Operator, 'map'>, InputOptions {
  /** Where the results go, whose type is that of `a` and `b`; by default the input itself. */
  readonly into?: AnyBuffer;
  /** Leave each element out of its own result, so that the first is the identity. */
  readonly exclusive?: boolean;
}

/** The options of `scan`, which takes both `op` and `identity`, or neither. */
export type ScanOptions = SumScanOptions & (Operator | { readonly op?: undefined; readonly identity?: undefined });

const OPERATOR = ['op', 'identity', 'map', 'inputs', 'preamble'];
const REDUCE_OPTIONS = optionNames(...OPERATOR, 'type');
const SCAN_OPTIONS = optionNames(...OPERATOR, 'into', 'exclusive');

/** A fold's kernels, and the last arguments of each. */
interface Prepared {
  readonly kernels: Kernels;
  readonly values: readonly unknown[];
}

function prepare(job: Job, goal: Goal, input: Element, output: Element, options: Request['options']): Prepared {
  const { op, identity, map, preamble } = options;
  const reduces = goal === 'reduce';
  // A Map takes -0 for 0.
  const key: Key = [
    reduces ? 'reduce' : 'scan',
    goal,
    input.key,
    output.key,
    op,
    identity,
    Object.is(identity, -0),
    map,
    preamble,
  ];
  const inputs =
    options.inputs === undefined ? [] : valueInputs(options.inputs, job, input, output, `(${map}) (${op})`, key);
  const kernels = job.kernels(key, () => {
    const fold = foldOf({ call: job.call, input, output, chooser: reduces ? 'type' : 'into', options, inputs });
    return foldRecipe(job.shape, fold, goal);
  });
  return { kernels, values: inputs.map(({ value }) => value) };
}

function describeReduce<R>(call: string, form: Form, x: AnyBuffer, options: ReduceOptions): Work<Answer<R>> {
  const xs = memoryOf(x, 'read', 'input', call);
  const job = new Job(call, form, xs, options, REDUCE_OPTIONS);
  const output = valueOf(elementOf(options.type ?? xs.type));
  const { kernels, values } = prepare(job, 'reduce', elementOf(xs.type), output, options);
  const { n, chunk, groups } = job.split(xs.length, kernels);
  const into = output.scalar ? arrayOf(output.scalar, output.width) : new Uint8Array(output.byteLength);
  return {
    job,
    submit() {
      const table = job.scratch('table', groups * output.byteLength);
      job.launch(kernels, 'fold', groups, n, chunk, xs, table, ...values);
      if (groups > 1) job.launch(kernels, 'finish', 1, groups, table, ...values);
      return {
        table,
        into,
        finish() {
          return (!output.scalar ? into : output.width === 1 ? into[0] : [...into]) as R;
        },
      };
    },
  };
}

function describeScan(call: string, form: Form, x: AnyBuffer, options: ScanOptions = {}): Work {
  const xs = memoryOf(x, 'read', 'input', call);
  const job = new Job(call, form, xs, options, SCAN_OPTIONS);
  const { into = x } = options;
  const exclusive = flag(options.exclusive, 'exclusive');
  const target = memoryOf(into, 'write', 'output', call);
  const source = coincide(xs, target, 'output', call) ? target : xs;
  const output = elementOf(target.type);
  const { kernels, values } = prepare(job, exclusive ? 'exclusive' : 'inclusive', elementOf(xs.type), output, options);
  const { n, chunk, groups } = job.split(xs.length, kernels);
  return {
    job,
    submit() {
      const table = groups > 1 ? job.scratch('table', groups * valueOf(output).byteLength) : null;
      // No chunk comes after the last, so its total is not needed.
      if (table) job.launch(kernels, 'fold', groups - 1, n, chunk, source, table, ...values);
      job.launch(kernels, 'scan', groups, n, chunk, source, table, target, ...values);
    },
  };
}

/** Combines the elements, in their order, with an operator of your own. Of an empty buffer it gives the identity. */
export function reduce<T extends ElementType, R extends ElementType = T>(
  x: AnyBuffer<T>,
  options: ReduceOptions<R>,
): Value<R> {
  return answer((form) => describeReduce<Value<R>>('reduce', form, x, options));
}

/** As `reduce`, without blocking. */
export function reduceAsync<T extends ElementType, R extends ElementType = T>(
  x: AnyBuffer<T>,
  options: Async<ReduceOptions<R>>,
): Promise<Value<R>> {
  return answerAsync((form) => describeReduce<Value<R>>('reduceAsync', form, x, options));
}

/** Queues the running sums of the elements, or the running results of an operator of your own. */
export function scan(x: AnyBuffer, options?: ScanOptions): void {
  run((form) => describeScan('scan', form, x, options));
}

/** As `scan`; resolves when it is done. */
export function scanAsync(x: AnyBuffer, options?: Async<ScanOptions>): Promise<void> {
  return runAsync((form) => describeScan('scanAsync', form, x, options));
}

/** As `scan`. You own the event. */
export function enqueueScan(x: AnyBuffer, options?: ScanOptions): DeviceEvent {
  return enqueue((form) => describeScan('enqueueScan', form, x, options));
}
