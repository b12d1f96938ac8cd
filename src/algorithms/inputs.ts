// The named values that an expression can use.
import { isRecord, wrongKind } from '../errors/options.js';
import { checkIdentifier, elementTypeOf, type HostArray, InvalidValue } from '../index.js';
import type { ExpressionOptions } from './arguments.js';
import { type Element, elementOf, vectorOf } from './element.js';
import type { Job } from './job.js';
import { numberType, type Setting } from './numbers.js';
import type { Key } from './workshop.js';

/** A scalar, or an array for a vector. A typed array of one entry, or an encoded struct, is of just that type. */
export type InputValue = number | bigint | readonly (number | bigint)[] | HostArray;

/** The options of an algorithm whose expressions can use named values. */
export interface InputOptions extends ExpressionOptions {
  /** Values for the expressions, by name. Unlike the text, they can change without a new compilation. */
  readonly inputs?: Readonly<Record<string, InputValue>>;
}

/** An input, as a kernel takes it. */
export interface Input {
  readonly name: string;
  readonly element: Element;
  readonly value: unknown;
}

const WIDTHS = [2, 3, 4, 8, 16];
const VALUE = "a number, a vector's array, a typed array of one or an encoded struct";

const isNumeric = (value: unknown): value is number | bigint => typeof value === 'number' || typeof value === 'bigint';

/** The names in `inputs`, which must be an object. */
export function namesOf(inputs: unknown, call: string): string[] {
  if (isRecord(inputs)) return Object.keys(inputs);
  throw wrongKind(`The inputs of ${call}`, 'an object', inputs);
}

/** An input that is no buffer. `otherwise` starts the list of what the call takes, for the error. */
export function valueInput(name: string, value: unknown, setting: Setting, otherwise: string = ''): Input {
  if (isNumeric(value)) return { name, element: numberType(name, [value], setting), value };
  if (Array.isArray(value) && WIDTHS.includes(value.length) && [...value].every(isNumeric))
    return { name, element: elementOf(vectorOf(numberType(name, value, setting).name, value.length)), value };
  if (ArrayBuffer.isView(value) && 'length' in value) {
    const data = value as HostArray;
    const element = elementOf(elementTypeOf(data));
    if (data.byteLength === element.byteLength) return { name, element, value: element.scalar ? data[0] : data };
  }
  throw wrongKind(`The input ${name} of ${setting.call}`, otherwise + VALUE, value);
}

/** The option `inputs`, for expressions over one buffer. What the program depends on is added to `key`. */
export function valueInputs(
  given: InputOptions['inputs'],
  { call, workshop }: Job,
  input: Element,
  output: Element,
  text: string,
  key: Key,
): Input[] {
  if (given === undefined) return [];
  const setting = { call, output, read: [input], text, hasDouble: workshop.hasDouble };
  const inputs = namesOf(given, call).map((name) => valueInput(name, given[name], setting));
  for (const { name, element } of inputs) key.push(name, element.key);
  return inputs;
}

const TAKEN = { i: 'the index', x: 'the element', a: 'an operand of op', b: 'an operand of op' };

/** The inputs as a fragment's parameters. Their names must suit C, and be none of those that are `taken`. */
export function paramsOf(inputs: readonly Input[], taken: readonly (keyof typeof TAKEN)[], call: string): string[] {
  return inputs.map(({ name, element }) => {
    checkIdentifier(name, `The name of an input of ${call}`);
    const clash = taken.find((one) => one === name);
    if (clash) throw new InvalidValue(`An input cannot be named ${clash}, which is ${TAKEN[clash]}.`, call);
    return `${element.valueName} ${name}`;
  });
}

/** The inputs' types, to follow a compiler's message. */
export function adviceOn(inputs: readonly Input[]): string {
  if (inputs.length === 0) return '';
  const list = inputs.map(({ name, element }) => `${element.valueName} ${name}`).join(', ');
  return `The inputs are: ${list}. To choose a number's type, pass it as in Int32Array.of(2) or Float32Array.of(2).`;
}
