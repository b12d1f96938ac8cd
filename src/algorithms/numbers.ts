// The type that a JavaScript number takes in an expression. It follows the buffers, so that one program serves nearly
// every value, and widens only for a value that would otherwise come out wrong.
import { InvalidArgValue } from '../index.js';
import { type Element, elementOf, inRange, signedOf, unsignedOf } from './element.js';

/** What a number stands among. */
export interface Setting {
  readonly call: string;
  readonly output: Element;
  /** The elements of the buffers that are read. */
  readonly read: readonly Element[];
  /** The expressions that can name it. */
  readonly text: string;
  readonly hasDouble: boolean;
}

type Numeric = number | bigint;

const [LONG, ULONG, FLOAT, DOUBLE] = [elementOf('long'), elementOf('ulong'), elementOf('float'), elementOf('double')];
/** From here up, a float stands for more than one integer. */
const FLOAT_EXACT = 2 ** 24;

const isWhole = (value: Numeric): boolean => typeof value === 'bigint' || Number.isInteger(value);
const isNegative = (value: Numeric): boolean => value < 0;
const isLarge = (value: Numeric): boolean =>
  Math.abs(Number(value)) >= FLOAT_EXACT && Number.isSafeInteger(Number(value));
const isWideInteger = ({ integer, scalarBytes }: Element): boolean => integer && scalarBytes >= 4;

function refusal(name: string, values: readonly Numeric[], reason: string, fix: string, { call }: Setting): Error {
  return new InvalidArgValue(`The input ${name} is ${values.join(', ')}, but ${reason}. ${fix}.`, call);
}

/** As wide as the widest buffer, and unsigned only to match what is read: beside it, C makes signed values unsigned. */
function usualInteger({ output, read }: Setting): Element {
  let bytes = output.integer ? output.scalarBytes : 1;
  // C refuses a scalar that is wider than the components of the vector beside it.
  let vectors = output.integer && output.width > 1;
  let [unsignedBytes, signed] = [0, false];
  for (const { integer, unsigned, scalarBytes, width } of read) {
    if (!integer) continue;
    bytes = Math.max(bytes, scalarBytes);
    vectors ||= width > 1;
    if (unsigned) unsignedBytes = Math.max(unsignedBytes, scalarBytes);
    else signed = true;
  }
  if (!vectors) bytes = Math.max(bytes, 4);
  if (!signed && unsignedBytes === bytes) return elementOf(unsignedOf(bytes));
  // An int would overflow on the way to a result that a uint holds.
  return !vectors && output.scalar === 'uint' ? LONG : elementOf(signedOf(bytes));
}

function integerType(name: string, values: readonly Numeric[], setting: Setting): Element {
  const { read } = setting;
  const negative = values.some(isNegative);
  if (negative && read.some(({ scalar }) => scalar === 'ulong')) {
    const fix = 'Pass it without its sign, or as a BigInt64Array of one if you mean that';
    throw refusal(name, values, 'beside ulong elements it would turn positive', fix, setting);
  }
  if (values.some((value) => typeof value === 'number' && !Number.isSafeInteger(value)))
    throw refusal(name, values, 'a number is not exact beyond 2^53', 'Pass a bigint', setting);
  const usual = usualInteger(setting);
  const wide = typeof values[0] === 'bigint' || (negative && read.some(({ scalar }) => scalar === 'uint'));
  for (const type of [wide && usual !== ULONG ? LONG : usual, LONG, ULONG])
    if (values.every((value) => inRange(type, value))) return type;
  throw refusal(name, values, 'integers have at most 64 bits', 'Pass a Float64Array of one', setting);
}

const INTEGER_OPERATOR = /[%&|^]|<<|>>/;
const INTEGER_OPERAND = /(?:%|<<|>>)\s*\w+\b|\b\w+\s*(?=%|<<|>>)|(?<![&|])[&|^]\s*\w+\s*(?=[),?]|$)/g;

/** Whether `text` uses the name, and only where C takes nothing but an integer. */
function onlyAsInteger(name: string, text: string): boolean {
  if (!INTEGER_OPERATOR.test(text)) return false;
  return text.split(/\W+/).includes(name) && !text.replace(INTEGER_OPERAND, ' ').split(/\W+/).includes(name);
}

/** Whether these whole numbers, as floats, would round integers that the result depends on. */
function floatWouldRound(values: readonly Numeric[], { output, read, text }: Setting): boolean {
  const large = values.some(isLarge);
  if (!large && !isWideInteger(output)) return false;
  if (large && (isWideInteger(output) || !output.scalar || read.some(({ scalar }) => !scalar))) return true;
  return read.some(isWideInteger) || /\bi\b/.test(text);
}

/** The scalar type for the input `name`, whose one value, or whose vector's components, are `values`. */
export function numberType(name: string, values: readonly Numeric[], setting: Setting): Element {
  const { output, read, text } = setting;
  const whole = values.every(isWhole);
  let [integers, doubles] = [output.integer, output.scalar === 'double'];
  for (const { integer, scalar } of read) {
    integers &&= integer;
    doubles ||= scalar === 'double';
  }
  if (whole && (integers || typeof values[0] === 'bigint' || onlyAsInteger(name, text)))
    return integerType(name, values, setting);
  if (integers) {
    const fix = `Give it a type of its own, as in Float32Array.of(${values[0]})`;
    throw refusal(name, values, 'among buffers of integers a number is an integer', fix, setting);
  }
  if (doubles) return DOUBLE;
  if (!whole || !floatWouldRound(values, setting)) return FLOAT;
  if (setting.hasDouble) return DOUBLE;
  const fix = `Choose: ${values[0]}n for an integer, or Float32Array.of(${values[0]})`;
  throw refusal(
    name,
    values,
    'a float would round the integers beside it, and the device has no doubles',
    fix,
    setting,
  );
}
