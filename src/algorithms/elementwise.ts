import type { Async, DeviceEvent } from '../index.js';
import {
  type AnyBuffer,
  code,
  coincide,
  type ExpressionOptions,
  isBuffer,
  type Memory,
  memoryOf,
} from './arguments.js';
import { load, store } from './element-source.js';
import { type Element, elementOf } from './element.js';
import { enqueue, run, runAsync, type Work } from './forms.js';
import { adviceOn, type Input, type InputValue, namesOf, paramsOf, valueInput } from './inputs.js';
import { type Form, Job, optionNames } from './job.js';
import type { Recipe } from './source.js';
import type { Key } from './workshop.js';

/** What the names in an expression stand for: a buffer's element, or a value. */
export type Inputs = Readonly<Record<string, AnyBuffer | InputValue>>;

/** An input. `'output'` is a buffer that is the output's own memory. */
interface Operand extends Input {
  readonly role: 'buffer' | 'output' | 'scalar';
}

const OPTIONS = optionNames('preamble');
/** Each work-item takes one index. A CPU driver makes one vectorised loop of a group, so groups there are long. */
const CPU_GROUP = 1024;

function operandsOf(inputs: Inputs, target: Memory, output: Element, text: string, { call, workshop }: Job): Operand[] {
  const names = namesOf(inputs, call);
  const read: Element[] = [];
  for (const name of names) if (isBuffer(inputs[name])) read.push(elementOf(inputs[name].type));
  const setting = { call, output, read, text, hasDouble: workshop.hasDouble };
  return names.map((name) => {
    const given = inputs[name];
    if (!isBuffer(given)) {
      const { element, value } = valueInput(name, given, setting, 'a buffer, ');
      return { name, role: 'scalar', element, value };
    }
    const memory = memoryOf(given, 'read', `input ${name}`, call);
    const role = coincide(target, memory, `input ${name}`, call) ? 'output' : 'buffer';
    return { name, role, element: elementOf(memory.type), value: memory };
  });
}

function recipe(
  output: Element,
  expression: string,
  inputs: readonly Operand[],
  preamble: string,
  call: string,
): Recipe {
  // The output is read through its own pointer, so that the compiler knows that nothing else overlaps it.
  const params = inputs.flatMap(({ name, role, element }) =>
    role === 'output' ? [] : `, ${role === 'scalar' ? element.name : 'global const void* restrict'} input_${name}`,
  );
  const values = inputs.map(({ name, role, element }) =>
    role === 'scalar' ? `input_${name}` : load(element, role === 'output' ? 'out' : `input_${name}`, 'i'),
  );
  const declared = ['long i', ...paramsOf(inputs, ['i'], call)];
  const statement = store(output, 'out', 'i', `cl4ts_expression(${['i', ...values].join(', ')})`);
  return {
    elements: [output, ...inputs.map(({ element }) => element)],
    preamble,
    fragments: [{ name: 'expression', returns: output.valueName, params: declared, expression }],
    advice: adviceOn(inputs),
    cpuGroup: CPU_GROUP,
    kernels: `
KERNEL whole(global void* restrict out${params.join('')}) {
  const size_t i = get_global_id(0);
  ${statement};
}
KERNEL part(ulong first, ulong n, global void* restrict out${params.join('')}) {
  const ulong i = first + get_global_id(0);
  if (i < n) ${statement};
}`,
  };
}

function describe(
  call: string,
  form: Form,
  into: AnyBuffer,
  text: string,
  given: Inputs = {},
  options: ExpressionOptions = {},
): Work {
  const target = memoryOf(into, 'write', 'output', call);
  const job = new Job(call, form, target, options, OPTIONS);
  const output = elementOf(target.type);
  const [expression, preamble] = [code(text, 'expression', call), code(options.preamble ?? '', 'preamble', call)];
  const inputs = operandsOf(given, target, output, expression, job);
  const key: Key = ['elementwise', output.key, expression, preamble];
  const args: unknown[] = [];
  for (const { name, role, element, value } of inputs) {
    key.push(name, role, element.key);
    if (role !== 'output') args.push(value);
  }
  const kernels = job.kernels(key, () => recipe(output, expression, inputs, preamble, call));
  const [n, group] = [target.length, kernels.group];
  // On a CPU the test of the index makes the loop three times slower, so full groups get a launch without it.
  const first = n % group === 0 || (job.shape === 'cpu' && n > 8 * group) ? n - (n % group) : 0;
  return {
    job,
    submit() {
      if (first > 0) job.launch(kernels, 'whole', first / group, target, ...args);
      if (first < n || n === 0) job.launch(kernels, 'part', Math.ceil((n - first) / group), first, n, target, ...args);
    },
  };
}

/** Queues setting each element of `output` to an OpenCL C expression of `inputs` and of its index, `i`. */
export function elementwise(output: AnyBuffer, expression: string, inputs?: Inputs, options?: ExpressionOptions): void {
  run((form) => describe('elementwise', form, output, expression, inputs, options));
}

/** As `elementwise`; resolves when it is done. */
export function elementwiseAsync(
  output: AnyBuffer,
  expression: string,
  inputs?: Inputs,
  options?: Async<ExpressionOptions>,
): Promise<void> {
  return runAsync((form) => describe('elementwiseAsync', form, output, expression, inputs, options));
}

/** As `elementwise`. You own the event. */
export function enqueueElementwise(
  output: AnyBuffer,
  expression: string,
  inputs?: Inputs,
  options?: ExpressionOptions,
): DeviceEvent {
  return enqueue((form) => describe('enqueueElementwise', form, output, expression, inputs, options));
}
