import type { Async, DeviceEvent, ElementType } from '../index.js';
import { type AnyBuffer, code, coincide, type ExpressionOptions, memoryOf, mistyped } from './arguments.js';
import { arrayOf, type Element, elementOf, type Value } from './element.js';
import { type Fold, foldRecipe, type Goal, valueOf } from './fold-source.js';
import { answer, answerAsync, enqueue, run, runAsync, type Work } from './forms.js';
import { type Answer, Job } from './job.js';
import type { Kernels } from './workshop.js';

/** An operator, in OpenCL C. */
export interface Operator {
  /** An expression of `a` and `b`, where `a` comes earlier. It must be associative, but need not be commutative. */
  readonly op: string;
  /** The value that `op` leaves any other unchanged with, such as `'0'` or `'-INFINITY'`. */
  readonly identity: string | number | bigint;
  /** An expression of the element `x` and its index `i`, to combine in the element's place. */
  readonly map?: string;
}

/** The options of `reduce`. */
export interface ReduceOptions<R extends ElementType = ElementType> extends Operator, ExpressionOptions {
  /** The type of `a`, `b` and the result; by default that of the elements. */
  readonly type?: R;
}

/** The options of `scan`. Without `op` and `identity` it adds. */
export interface ScanOptions extends Partial<Operator>, ExpressionOptions {
  /** Where the results go, whose type is that of `a` and `b`; by default the input itself. */
  readonly into?: AnyBuffer;
  /** Leave each element out of its own result, so that the first is the identity. */
  readonly exclusive?: boolean;
}

const OPERATOR_KEYS = ['op', 'identity', 'map', 'preamble'];
const REDUCE_KEYS = [...OPERATOR_KEYS, 'type'];
const SCAN_KEYS = [...OPERATOR_KEYS, 'into', 'exclusive'];

/** C for an identity that may be given as a number. */
function literal(value: unknown, { valueName, scalar }: Element, call: string): string {
  if (typeof value !== 'number' && typeof value !== 'bigint') return code(value, 'identity', call);
  const text = Object.is(value, -0) ? '-0.0' : String(value).replace('Infinity', 'INFINITY').replace('NaN', 'NAN');
  if (/N/.test(text) && !elementOf(valueName).floating)
    throw mistyped(`The identity of ${call}`, `a value of type ${valueName}`, value);
  return `(${scalar === 'half' ? 'float' : scalar})${text}`;
}

function foldOf(input: Element, output: Element, options: ScanOptions, adds: boolean, call: string): Fold {
  const converted = output.scalar && input.scalar && input.width === output.width;
  const { op, identity } = adds ? addition(output) : options;
  return {
    input,
    output,
    op: code(op, 'op', call),
    identity: literal(identity, output, call),
    map: code(options.map ?? (converted ? `convert_${output.valueName}(x)` : 'x'), 'map', call),
    preamble: code(options.preamble ?? '', 'preamble', call),
    plainSum: adds && options.map === undefined && converted === true && output.width === 1,
  };
}

function kernelsFor(job: Job, goal: Goal, input: Element, output: Element, options: ScanOptions): Kernels {
  const { op, identity, map, preamble } = options;
  const adds = goal !== 'reduce' && op === undefined && identity === undefined;
  const key = [goal, input.key, output.key, op, adds ? undefined : literal(identity, output, job.call), map, preamble];
  return job.kernels(key, () => foldRecipe(job.shape, foldOf(input, output, options, adds, job.call), goal));
}

function describeReduce<R>(call: string, x: AnyBuffer, options: ReduceOptions): Work<Answer<R>> {
  const xs = memoryOf(x, 'read', 'input', call);
  const job = new Job(call, xs, options, REDUCE_KEYS);
  const output = valueOf(elementOf(options.type ?? xs.type));
  const kernels = kernelsFor(job, 'reduce', elementOf(xs.type), output, options);
  const { n, chunk, groups } = job.split(xs.length, kernels);
  const into = output.scalar ? arrayOf(output.scalar, output.width) : new Uint8Array(output.byteLength);
  return {
    job,
    submit() {
      const table = job.scratch('table', groups * output.byteLength);
      job.launch(kernels, 'fold', groups, n, chunk, xs, table);
      if (groups > 1) job.launch(kernels, 'finish', 1, groups, table);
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

/** Addition. Signed integers are added as unsigned ones, because C leaves their overflow undefined. */
function addition({ valueName: type, scalar }: Element): Operator {
  const signed = scalar === 'int' || scalar === 'long';
  return { op: signed ? `as_${type}(as_u${type}(a) + as_u${type}(b))` : 'a + b', identity: '0' };
}

function describeScan(call: string, x: AnyBuffer, options: ScanOptions = {}): Work {
  const xs = memoryOf(x, 'read', 'input', call);
  const job = new Job(call, xs, options, SCAN_KEYS);
  const { into = x, exclusive = false } = options;
  if (typeof exclusive !== 'boolean') throw mistyped('exclusive', 'true or false', exclusive);
  const target = memoryOf(into, 'write', 'output', call);
  const source = coincide(xs, target, 'output', call) ? target : xs;
  const output = elementOf(target.type);
  const kernels = kernelsFor(job, exclusive ? 'exclusive' : 'inclusive', elementOf(xs.type), output, options);
  const { n, chunk, groups } = job.split(xs.length, kernels);
  return {
    job,
    submit() {
      const table = groups > 1 ? job.scratch('table', groups * valueOf(output).byteLength) : null;
      // No chunk comes after the last, so its total is not needed.
      if (table) job.launch(kernels, 'fold', groups - 1, n, chunk, source, table);
      job.launch(kernels, 'scan', groups, n, chunk, source, table, target);
    },
  };
}

/** Combines the elements, in their order, with an operator of your own. Of an empty buffer it gives the identity. */
export function reduce<T extends ElementType, R extends ElementType = T>(
  x: AnyBuffer<T>,
  options: ReduceOptions<R>,
): Value<R> {
  return answer(describeReduce<Value<R>>('reduce', x, options));
}

/** As `reduce`, without blocking. */
export function reduceAsync<T extends ElementType, R extends ElementType = T>(
  x: AnyBuffer<T>,
  options: Async<ReduceOptions<R>>,
): Promise<Value<R>> {
  return answerAsync(() => describeReduce<Value<R>>('reduceAsync', x, options));
}

/** Queues the running sums of the elements, or the running results of an operator of your own. */
export function scan(x: AnyBuffer, options?: ScanOptions): void {
  run(describeScan('scan', x, options));
}

/** As `scan`; resolves when it is done. */
export function scanAsync(x: AnyBuffer, options?: Async<ScanOptions>): Promise<void> {
  return runAsync(() => describeScan('scanAsync', x, options));
}

/** As `scan`. You own the event. */
export function enqueueScan(x: AnyBuffer, options?: ScanOptions): DeviceEvent {
  return enqueue(describeScan('enqueueScan', x, options));
}
