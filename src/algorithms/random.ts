import { wrongKind } from '../errors/options.js';
import { type Async, type DeviceEvent, type ElementName, InvalidValue } from '../index.js';
import { type AlgorithmOptions, type AnyBuffer, memoryOf } from './arguments.js';
import { elementOf } from './element.js';
import { enqueue, run, runAsync, type Work } from './forms.js';
import { type Form, Job, optionNames } from './job.js';
import { type Distribution, perBlock, randomRecipe } from './random-source.js';

/** The options of `random`. */
export interface RandomOptions extends AlgorithmOptions {
  /** Up to 64 bits that decide every value; by default new ones at each call. */
  readonly seed?: number | bigint;
  /** By default `'uniform'`: floats in [0, 1), or integers over their whole range. `'normal'` has variance 1. */
  readonly distribution?: Distribution;
  /** Which of the seed's 2^64 independent sequences to use; by default 0. */
  readonly stream?: number | bigint;
  /** How many elements of the sequence to pass over; by default 0. */
  readonly offset?: number | bigint;
}

const OPTIONS = optionNames('seed', 'distribution', 'stream', 'offset');
const WORD = 2n ** 64n;

function wholeBelow(limit: bigint, value: unknown, name: string, call: string): number | bigint {
  if (typeof value !== 'number' && typeof value !== 'bigint') throw wrongKind(name, 'a number or a bigint', value);
  if ((typeof value === 'bigint' || Number.isSafeInteger(value)) && value >= 0 && value < limit) return value;
  const range = `a whole number from 0 to ${limit - 1n}, and a bigint from 2^53 up`;
  throw new InvalidValue(`${name} must be ${range}, but is ${value}.`, call);
}

/** The block of `count` scalars in which the element at `offset` starts, and how far into it. */
function placeOf(offset: unknown, lanes: bigint, count: bigint, call: string): [bigint, number] {
  const start = BigInt(wholeBelow((WORD * count) / lanes, offset, 'offset', call)) * lanes;
  return [start / count, Number(start % count)];
}

function describe(call: string, form: Form, x: AnyBuffer, options: RandomOptions = {}): Work {
  const target = memoryOf(x, 'write', 'output', call);
  const job = new Job(call, form, target, options, OPTIONS);
  const {
    distribution = 'uniform',
    seed = crypto.getRandomValues(new BigUint64Array(1))[0],
    stream = 0,
    offset = 0,
  } = options;
  if (distribution !== 'uniform' && distribution !== 'normal')
    throw wrongKind('distribution', "'uniform' or 'normal'", distribution);
  const { name, scalar, floating, lanes } = elementOf(target.type);
  if (!scalar) throw new InvalidValue(`${name} is a struct. Fill a buffer of scalars or vectors.`, call);
  if (distribution === 'normal' && !floating)
    throw new InvalidValue(`A normal distribution needs half, float or double elements, not ${name}.`, call);
  const element = elementOf(scalar);
  const n = target.length * lanes;
  const [block, skip] = offset === 0 ? [0, 0] : placeOf(offset, BigInt(lanes), BigInt(perBlock(element)), call);
  const args = [wholeBelow(WORD, seed, 'seed', call), wholeBelow(WORD, stream, 'stream', call), block, skip];
  const { shape } = job;
  const kernels = job.kernels(['random', scalar, distribution], () => randomRecipe(shape, element, distribution));
  const { chunk, groups } = job.split(n + skip, kernels);
  return {
    job,
    submit() {
      job.launch(kernels, 'generate', groups, n + skip, chunk, target, ...args);
    },
  };
}

/** Queues filling a buffer with random values. A seed gives the same bits on every device. Not for cryptography. */
export function random(output: AnyBuffer<ElementName>, options?: RandomOptions): void {
  run((form) => describe('random', form, output, options));
}

/** As `random`; resolves when it is done. */
export function randomAsync(output: AnyBuffer<ElementName>, options?: Async<RandomOptions>): Promise<void> {
  return runAsync((form) => describe('randomAsync', form, output, options));
}

/** As `random`. You own the event. */
export function enqueueRandom(output: AnyBuffer<ElementName>, options?: RandomOptions): DeviceEvent {
  return enqueue((form) => describe('enqueueRandom', form, output, options));
}
