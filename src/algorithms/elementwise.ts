import { type Async, type DeviceEvent, type HostArray, InvalidArgValue, InvalidValue } from '../index.js';
import {
  type AnyBuffer,
  code,
  coincide,
  type ExpressionOptions,
  isBuffer,
  type Memory,
  memoryOf,
  mistyped,
  requireRecord,
} from './arguments.js';
import { type Element, elementOf, load, scalarOfArray, store, vectorOf } from './element.js';
import { enqueue, run, runAsync, type Work } from './forms.js';
import { Job } from './job.js';
import type { Recipe } from './source.js';

/**
 * What the names in an expression stand for: a buffer's element, a scalar, or an array for a vector. A typed array
 * of one entry is a scalar of just that type.
 */
export type Inputs = Readonly<Record<string, AnyBuffer | number | bigint | readonly number[] | HostArray>>;

/** An input. `'output'` is a buffer that is the output's own memory. */
interface Input {
  readonly name: string;
  readonly role: 'buffer' | 'output' | 'scalar';
  readonly element: Element;
  readonly value: unknown;
}

/** Each work-item takes one index. A CPU driver makes one vectorised loop of a group, so groups there are long. */
const CPU_GROUP = 1024;

/** The type of a plain number. It follows the buffers and never the value, so one program serves every value. */
function numberType(output: Element, buffers: readonly Element[]): string {
  if (buffers.some(({ scalar }) => scalar === 'double')) return 'double';
  if (buffers.some(({ scalar, floating }) => floating || !scalar)) return 'float';
  return output.width === 1 && output.byteLength < 4 ? 'int' : output.scalar!;
}

/** The type of a scalar or vector input. */
function typeOf(name: string, value: unknown, plain: string, call: string): string {
  if (typeof value === 'bigint') return plain === 'ulong' || value >= 2n ** 63n ? 'ulong' : 'long';
  if (Array.isArray(value) && [2, 3, 4, 8, 16].includes(value.length)) return vectorOf(plain, value.length);
  if (typeof value === 'number') {
    if (Number.isInteger(value) || elementOf(plain).floating) return plain;
    const fix = `Give it a type of its own, as in Float32Array.of(${value}).`;
    throw new InvalidArgValue(
      `The input ${name} is ${value}, but among these buffers a number is a ${plain}. ${fix}`,
      call,
    );
  }
  const scalar = scalarOfArray(value);
  if (scalar && (value as HostArray).length === 1) return scalar;
  throw mistyped(`The input ${name} of ${call}`, "a buffer, a number, a vector's array or a typed array of one", value);
}

function inputsOf(inputs: Inputs, target: Memory, output: Element, call: string): Input[] {
  requireRecord(inputs, 'inputs', call);
  const names = Object.keys(inputs);
  const buffers = [output];
  for (const name of names) if (isBuffer(inputs[name])) buffers.push(elementOf(inputs[name].type));
  const plain = numberType(output, buffers);
  return names.map((name) => {
    const value = inputs[name];
    if (!isBuffer(value)) {
      const element = elementOf(typeOf(name, value, plain, call));
      return { name, role: 'scalar', element, value: ArrayBuffer.isView(value) ? value[0] : value };
    }
    const memory = memoryOf(value, 'read', `input ${name}`, call);
    const role = coincide(target, memory, `input ${name}`, call) ? 'output' : 'buffer';
    return { name, role, element: elementOf(memory.type), value: memory };
  });
}

function checkName({ name }: Input, call: string): void {
  if (name === 'i') throw new InvalidValue('An input cannot be named i, which is the index.', call);
  if (!/^[A-Za-z_]\w*$/.test(name))
    throw new InvalidValue(`The input ${JSON.stringify(name)} needs a name that OpenCL C allows.`, call);
}

function recipe(output: Element, expression: string, inputs: readonly Input[], preamble: string): Recipe {
  // The output is read through its own pointer, so that the compiler knows that nothing else overlaps it.
  const params = inputs.flatMap(({ name, role, element }) =>
    role === 'output' ? [] : `, ${role === 'scalar' ? element.name : 'global const void* restrict'} input_${name}`,
  );
  const values = inputs.map(({ name, role, element }) =>
    role === 'scalar' ? `input_${name}` : load(element, role === 'output' ? 'out' : `input_${name}`, 'i'),
  );
  const declared = ['long i', ...inputs.map(({ name, element }) => `${element.valueName} ${name}`)];
  const statement = store(output, 'out', 'i', `cl4ts_expression(${['i', ...values].join(', ')})`);
  return {
    elements: [output, ...inputs.map(({ element }) => element)],
    preamble,
    fragments: [{ name: 'expression', returns: output.valueName, params: declared, expression }],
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
  into: AnyBuffer,
  text: string,
  given: Inputs = {},
  options: ExpressionOptions = {},
): Work {
  const target = memoryOf(into, 'write', 'output', call);
  const job = new Job(call, target, options, ['preamble']);
  const output = elementOf(target.type);
  const [expression, preamble] = [code(text, 'expression', call), code(options.preamble ?? '', 'preamble', call)];
  const inputs = inputsOf(given, target, output, call);
  const key = ['elementwise', output.key, expression, preamble];
  const args: unknown[] = [];
  for (const { name, role, element, value } of inputs) {
    key.push(name, role, element.key);
    if (role !== 'output') args.push(value);
  }
  const kernels = job.kernels(key, () => {
    for (const input of inputs) checkName(input, call);
    return recipe(output, expression, inputs, preamble);
  });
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
  run(describe('elementwise', output, expression, inputs, options));
}

/** As `elementwise`; resolves when it is done. */
export function elementwiseAsync(
  output: AnyBuffer,
  expression: string,
  inputs?: Inputs,
  options?: Async<ExpressionOptions>,
): Promise<void> {
  return runAsync(() => describe('elementwiseAsync', output, expression, inputs, options));
}

/** As `elementwise`. You own the event. */
export function enqueueElementwise(
  output: AnyBuffer,
  expression: string,
  inputs?: Inputs,
  options?: ExpressionOptions,
): DeviceEvent {
  return enqueue(describe('enqueueElementwise', output, expression, inputs, options));
}
