// Turns the operator of a reduce or scan into C, and refuses one whose values its type would spoil.
import { wrongKind } from '../errors/options.js';
import { InvalidValue } from '../index.js';
import { code } from './arguments.js';
import { type Element, inRange, limitsOf, valueOf } from './element.js';
import type { Fold } from './fold-source.js';
import { adviceOn, type Input, type InputOptions, paramsOf } from './inputs.js';
import type { Fragment } from './source.js';

/** An operator, in OpenCL C. */
export interface Operator {
  /** An expression of `a` and `b`, where `a` comes earlier. It must be associative, but need not be commutative. */
  readonly op: string;
  /**
   * The value to start from, which counts once, as in `Array.prototype.reduce`. It is a number, or C such as
   * `'(Pair){0, 1}'`. For an integer type, `Infinity` and `-Infinity` are its limits.
   */
  readonly identity: string | number | bigint;
  /** An expression of the element `x` and its index `i`, to combine in the element's place. */
  readonly map?: string;
}

/** A call's operator, unchecked, and the types that it works on. */
export interface Request {
  readonly call: string;
  readonly input: Element;
  readonly output: Element;
  /** The option that chooses `output`. */
  readonly chooser: 'type' | 'into';
  readonly options: Partial<Operator> & InputOptions;
  readonly inputs: readonly Input[];
}

type Body = Pick<Fragment, 'expression' | 'checks'>;

/** An expression in brackets, even if it ends in a comment. */
const enclosed = (expression: string): string => `(${expression}\n)`;

const assertion = (condition: string): string => `typedef char cl4ts_holds[(${condition}) ? 1 : -1];`;

/** C that compiles only if the expression is an integer or a vector of them. */
const isInteger = (expression: string): string => `(void)sizeof(~${enclosed(expression)});`;

function narrowing(what: string, { output, chooser }: Request): string {
  const wider = chooser === 'type' ? 'Pass a type that holds it' : 'Pass as into a buffer whose type holds it';
  return `${what} would be narrowed to ${output.name}. ${wider}, or convert it yourself, as in convert_${output.name}(...).`;
}

function misfit(identity: unknown, { output }: Request): string {
  const limits = `from ${limitsOf(output).join(' to ')}, for which -Infinity and Infinity stand`;
  return `The identity ${String(identity)} is not a value of type ${output.scalar}: a whole number ${limits}.`;
}

function numberLiteral(value: number | bigint, request: Request): string {
  const { output, call } = request;
  if (output.floating) {
    const number = Number(value);
    const text = Object.is(number, -0) ? '-0.0' : number.toExponential();
    return `(${valueOf(output).scalar})${text.replace('Infinity', 'INFINITY').replace('NaN', 'NAN')}`;
  }
  if (value === Infinity || value === -Infinity) return `(${output.scalar})${limitsOf(output)[Number(value > 0)]}`;
  if ((typeof value === 'number' && !Number.isInteger(value)) || !inRange(output, value))
    throw new InvalidValue(misfit(value, request), call);
  return `(${output.scalar})${BigInt.asUintN(64, BigInt(value))}UL`;
}

function identityOf(given: unknown, request: Request): Body {
  const { output, call, chooser } = request;
  const infinite = output.integer && typeof given === 'string' && /^\s*([+-]?)\s*INFINITY\s*$/.exec(given);
  const value = infinite ? Number(`${infinite[1]}Infinity`) : given;
  if (output.scalar && (typeof value === 'number' || typeof value === 'bigint'))
    return { expression: numberLiteral(value, request) };
  if (typeof value !== 'string') {
    const forStruct = `OpenCL C for the struct, such as '(${output.name}){0}' (if map gives another type, pass ${chooser})`;
    const expected = output.scalar ? 'the value to start from: a number, a bigint or a string of OpenCL C' : forStruct;
    throw wrongKind(`The identity of ${call}`, expected, value);
  }
  if (!output.integer) return { expression: value };
  // Only Clang, which nearly every driver uses, can be asked whether an expression is a constant.
  const whole = `__builtin_choose_expr(vec_step${enclosed(value)} == 1, ${enclosed(value)}, 0)`;
  const kept = `(${output.scalar})${whole}`;
  const fits = assertion(`__builtin_constant_p(${whole}) ? ${kept} == ${whole} && (${kept} < 0) == (${whole} < 0) : 1`);
  const statements = `${isInteger(value)}\n#ifdef __clang__\n${fits}\n#endif\n`;
  return { expression: value, checks: [{ statements, complaint: misfit(value, request) }] };
}

function mapOf(request: Request, converts: boolean): Body {
  const { input, output, options, call } = request;
  if (options.map === undefined) {
    if (output.integer && input.scalar && (input.floating || input.scalarBytes > output.scalarBytes))
      throw new InvalidValue(narrowing(`Without a map, each ${input.name}`, request), call);
    return { expression: converts ? `convert_${output.valueName}(x)` : 'x' };
  }
  const expression = code(options.map, 'map', call);
  if (!output.integer) return { expression };
  const fits = assertion(`sizeof${enclosed(expression)} <= vec_step${enclosed(expression)} * ${output.scalarBytes}`);
  const complaint = narrowing('The floating or wider result of map', request);
  return { expression, checks: [{ statements: isInteger(expression) + fits, complaint }] };
}

function opOf(request: Request): Body {
  const expression = code(request.options.op, 'op', request.call);
  if (!request.output.integer) return { expression };
  // Its width is not checked: C widens even the sum of two chars.
  const complaint = narrowing('The floating result of op', request);
  return { expression, checks: [{ statements: isInteger(expression), complaint }] };
}

/** Addition. Signed integers are added as unsigned ones, because C leaves their overflow undefined. */
function addition({ valueName: type, scalar }: Element): string {
  return scalar === 'int' || scalar === 'long' ? `as_${type}(as_u${type}(a) + as_u${type}(b))` : 'a + b';
}

/** What the kernels need of a request. A scan with neither `op` nor `identity` adds. */
export function foldOf(request: Request): Fold {
  const { input, output, options, inputs, chooser, call } = request;
  const adds = chooser === 'into' && options.op === undefined && options.identity === undefined;
  if (adds && !output.scalar) throw new InvalidValue(`${output.name} is a struct. Pass an op and an identity.`, call);
  const converts = output.scalar !== undefined && input.scalar !== undefined && input.width === output.width;
  const returns = output.valueName;
  const named = paramsOf(inputs, ['x', 'i', 'a', 'b'], call);
  const op = adds ? { expression: addition(output) } : opOf(request);
  return {
    input,
    output,
    inputs,
    fragments: [
      { name: 'map', returns, params: [`${input.valueName} x`, 'long i', ...named], ...mapOf(request, converts) },
      { name: 'op', returns, params: [`${returns} a`, `${returns} b`, ...named], ...op },
      { name: 'identity', returns, params: [], ...identityOf(adds ? 0 : options.identity, request) },
    ],
    preamble: code(options.preamble ?? '', 'preamble', call),
    advice:
      `Here map, op and identity must each give ${returns}; for another type, pass ${chooser}. ${adviceOn(inputs)}`.trim(),
    plainSum: adds && options.map === undefined && converts && output.width === 1,
  };
}
