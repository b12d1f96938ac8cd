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
import { CPU_GROUP, forEachIndex, type Recipe } from './source.js';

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

/** The type of a plain number. It follows the buffers and never the value, so one program serves every value. */
function numberType(output: Element, buffers: readonly Element[]): string {
  if (buffers.some(({ scalar }) => scalar === 'double')) return 'double';
  if (buffers.some(({ scalar, floating }) => floating || !scalar)) return 'float';
  return output.width === 1 && output.byteLength < 4 ? 'int' : output.scalar!;
}

function scalarInput(name: string, value: unknown, plain: string, call: string): Input {
  const as = (type: string, given: unknown = value): Input => ({
    name,
    role: 'scalar',
    element: elementOf(type),
    value: given,
  });
  if (typeof value === 'bigint') return as(plain === 'ulong' || value >= 2n ** 63n ? 'ulong' : 'long');
  if (Array.isArray(value) && [2, 3, 4, 8, 16].includes(value.length)) return as(vectorOf(plain, value.length));
  if (typeof value === 'number') {
    if (elementOf(plain).floating || Number.isInteger(value)) return as(plain);
    const fix = `Give it a type of its own, as in Float32Array.of(${value}).`;
    throw new InvalidArgValue(
      `The input ${name} is ${value}, but among these buffers a number is a ${plain}. ${fix}`,
      call,
    );
  }
  const scalar = scalarOfArray(value);
  if (scalar && (value as HostArray).length === 1) return as(scalar, (value as HostArray)[0]);
  throw mistyped(`The input ${name} of ${call}`, "a buffer, a number, a vector's array or a typed array of one", value);
}

function inputsOf(inputs: Inputs, target: Memory, output: Element, call: string): Input[] {
  requireRecord(inputs, `The inputs of ${call}`);
  const entries = Object.entries(inputs);
  const buffers = entries.flatMap(([, value]) => (isBuffer(value) ? elementOf(value.type) : []));
  const plain = numberType(output, [output, ...buffers]);
  return entries.map(([name, value]) => {
    if (name === 'i') throw new InvalidValue('An input cannot be named i, which is the index.', call);
    if (!/^[A-Za-z_]\w*$/.test(name))
      throw new InvalidValue(`The input ${JSON.stringify(name)} needs a name that OpenCL C allows.`, call);
    if (!isBuffer(value)) return scalarInput(name, value, plain, call);
    const memory = memoryOf(value, 'read', `input ${name}`, call);
    const role = coincide(target, memory, `input ${name}`, call) ? 'output' : 'buffer';
    return { name, role, element: elementOf(memory.type), value: memory };
  });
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
  return {
    elements: [output, ...inputs.map(({ element }) => element)],
    preamble,
    fragments: [{ name: 'expression', returns: output.valueName, params: declared, expression }],
    cpuGroup: CPU_GROUP,
    kernels: `
KERNEL elementwise(ulong n, global void* restrict out${params.join('')}) {
  ${forEachIndex(store(output, 'out', 'i', `cl4ts_expression(${['i', ...values].join(', ')})`))}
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
  const signature = inputs.map(({ name, role, element }) => `${name} ${role} ${element.key}`);
  const key = ['elementwise', output.key, expression, preamble, signature];
  const kernels = job.kernels(key, () => recipe(output, expression, inputs, preamble));
  const args = inputs.filter(({ role }) => role !== 'output').map(({ value }) => value);
  const n = target.length;
  return { job, submit: () => job.launch(kernels, 'elementwise', Math.ceil(n / kernels.group), n, target, ...args) };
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
