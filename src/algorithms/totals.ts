import { type Async, type ElementName, type HostArray, InvalidValue, type ScalarOf } from '../index.js';
import { extreme, floatSum, integerSum, type Total } from './accumulators.js';
import { type AlgorithmOptions, type AnyBuffer, memoryOf, requireAlike } from './arguments.js';
import { arrayOf, type Element, elementOf, type PerLane, type Value } from './element.js';
import { answer, answerAsync, type Work } from './forms.js';
import { type Answer, type Form, Job, optionNames } from './job.js';
import { totalRecipe } from './totals-source.js';
import type { Key } from './workshop.js';

/** A sum of elements: a number for floats, an exact bigint for integers, and an array of those for a vector. */
export type Sum<T extends ElementName> = T extends unknown
  ? PerLane<T, ScalarOf<T> extends 'half' | 'float' | 'double' ? number : bigint>
  : never;

type Kind = 'sum' | 'dot' | 'min' | 'max';

const OPTIONS = optionNames();
/** The most terms for one accumulator. It keeps the error of a pair of floats below one rounding. */
const LONGEST_RUN = 4096;

function makeTotal(kind: Kind, element: Element, widen: boolean): Total {
  if (kind === 'min' || kind === 'max') return extreme(element, kind);
  if (!element.floating) return integerSum(element, kind === 'dot');
  return floatSum(element, kind === 'dot', widen);
}

const totals = new Map<Element, Partial<Record<Kind, Total>>[]>();

function totalFor(kind: Kind, element: Element, { shape, workshop }: Job): Total {
  // Most GPUs are many times slower with doubles.
  const widen = shape === 'cpu' && workshop.hasDouble;
  if (!totals.has(element)) totals.set(element, [{}, {}]);
  return (totals.get(element)![Number(widen)]![kind] ??= makeTotal(kind, element, widen));
}

function finishLanes(total: Total, { width, lanes }: Element, table: HostArray): unknown {
  const limbs = total.start.length;
  if (width === 1) return total.finish({ table, first: 0, stride: limbs });
  return Array.from({ length: width }, (_, lane) =>
    total.finish({ table, first: lane * limbs, stride: lanes * limbs }),
  );
}

function describe<R>(
  call: string,
  form: Form,
  kind: Kind,
  x: unknown,
  y: unknown,
  options: AlgorithmOptions = {},
): Work<Answer<R>> {
  const xs = memoryOf(x, 'read', 'input', call);
  const ys = kind === 'dot' ? memoryOf(y, 'read', 'second input', call) : xs;
  const job = new Job(call, form, xs, options, OPTIONS);
  const element = elementOf(xs.type);
  if (!element.scalar) throw new InvalidValue(`${element.name} is a struct. Use reduce, with a map.`, call);
  if (ys !== xs) requireAlike(xs, ys, 'second input', call);
  if (ys.type !== xs.type)
    throw new InvalidValue(`The inputs hold ${element.name} and ${elementOf(ys.type).name}, not one type.`, call);
  const total = totalFor(kind, element, job);
  const key: Key = [kind === 'min' || kind === 'max' ? 'min/max' : kind, element.key];
  const kernels = job.kernels(key, () => totalRecipe(job.shape, element, kind === 'dot', total));
  const longest = total.type === 'float' ? LONGEST_RUN * Math.max(16, kernels.group) : 2 ** 30;
  const { n, chunk, groups } = job.split(xs.length * element.lanes, kernels, 8, longest);
  const into = arrayOf(total.type, groups * element.lanes * total.start.length);
  return {
    job,
    submit() {
      const table = job.scratch('table', into.byteLength);
      job.launch(kernels, 'total', groups, n, chunk, xs, ys, table);
      return {
        table,
        into,
        finish() {
          return finishLanes(total, element, into) as R;
        },
      };
    },
  };
}

/** The sum of the elements: exact for integers, and for floats about as good as adding them in twice their precision. */
export function sum<T extends ElementName>(x: AnyBuffer<T>, options?: AlgorithmOptions): Sum<T> {
  return answer((form) => describe<Sum<T>>('sum', form, 'sum', x, x, options));
}

/** As `sum`, without blocking. */
export function sumAsync<T extends ElementName>(x: AnyBuffer<T>, options?: Async<AlgorithmOptions>): Promise<Sum<T>> {
  return answerAsync((form) => describe<Sum<T>>('sumAsync', form, 'sum', x, x, options));
}

/** The `sum` of the products of two buffers of one type and length. */
export function dot<T extends ElementName>(
  x: AnyBuffer<T>,
  y: AnyBuffer<NoInfer<T>>,
  options?: AlgorithmOptions,
): Sum<T> {
  return answer((form) => describe<Sum<T>>('dot', form, 'dot', x, y, options));
}

/** As `dot`, without blocking. */
export function dotAsync<T extends ElementName>(
  x: AnyBuffer<T>,
  y: AnyBuffer<NoInfer<T>>,
  options?: Async<AlgorithmOptions>,
): Promise<Sum<T>> {
  return answerAsync((form) => describe<Sum<T>>('dotAsync', form, 'dot', x, y, options));
}

/** The least element, as `Math.min` finds it. Of an empty buffer it is the greatest value of the type. */
export function min<T extends ElementName>(x: AnyBuffer<T>, options?: AlgorithmOptions): Value<T> {
  return answer((form) => describe<Value<T>>('min', form, 'min', x, x, options));
}

/** As `min`, without blocking. */
export function minAsync<T extends ElementName>(x: AnyBuffer<T>, options?: Async<AlgorithmOptions>): Promise<Value<T>> {
  return answerAsync((form) => describe<Value<T>>('minAsync', form, 'min', x, x, options));
}

/** The greatest element, as `Math.max` finds it. Of an empty buffer it is the least value of the type. */
export function max<T extends ElementName>(x: AnyBuffer<T>, options?: AlgorithmOptions): Value<T> {
  return answer((form) => describe<Value<T>>('max', form, 'max', x, x, options));
}

/** As `max`, without blocking. */
export function maxAsync<T extends ElementName>(x: AnyBuffer<T>, options?: Async<AlgorithmOptions>): Promise<Value<T>> {
  return answerAsync((form) => describe<Value<T>>('maxAsync', form, 'max', x, x, options));
}
