// A driver's compiler recurses once for each operator of an expression, and crashes the process when its stack runs out.
import type { CLError } from '../errors/cl-error.js';
import { codeOf } from './c-text.js';

/** The most characters of source, with its headers. */
export const MAX_SOURCE_LENGTH = 32 * 2 ** 20;
/** The most binary operators in one statement. */
const MAX_OPERATORS = 20_000;
/** The longest chain of what nests to the right, and takes more stack: prefixes, casts, `?:`, `=`, `else if`, labels. */
const MAX_CHAIN = 1000;

const TOKENS =
  /^[ \t]*#|\belse\b|\b(?:if|for|while|do|switch|sizeof|case)\b|[\w.]+(?:(?<=\d[eEpP])[-+]\d+\w*)?|[=!<>]=|&&|\|\||<<|>>|->|\S/gm;

/** What the scan keeps for each open bracket. */
interface Level {
  readonly initializer: boolean;
  /** The chain and operators that were open outside it. */
  readonly chain: number;
  readonly operators: number;
}

/** Why the compiler might overflow its stack on this source, if it might. Macros are measured unexpanded. */
function findExcess(source: string): string | undefined {
  const code = codeOf(source);
  const outer: Level[] = [];
  let level: Level = { initializer: false, chain: 0, operators: 0 };
  let [operators, chain, prefixes, ended] = [0, 0, 0, 0];
  let previous = ';';
  for (const [token] of code.matchAll(TOKENS)) {
    const afterOperand = /[\w\])]$/.test(previous) && previous !== 'else';
    if (token === '(' || token === '[' || token === '{') {
      // A bracket right after a closing one continues a chain of casts or subscripts.
      if (previous === ')' || previous === ']') prefixes++;
      const initializer = token === '{' ? previous === '=' || level.initializer : /\w$/.test(previous);
      outer.push(level);
      level = { initializer, chain, operators };
    } else if (token === ')' || token === ']' || token === '}') {
      ({ chain } = level);
      if (token === '}') [ended, operators, prefixes] = [chain, level.operators, 0];
      level = outer.pop() ?? level;
      if (token === '}') chain = level.chain;
    } else if (token === ';' || token.endsWith('#') || (token === ',' && level.initializer)) {
      [ended, prefixes] = [chain, 0];
      ({ chain, operators } = level);
    } else if (token === 'else') chain = ended;
    else if (/^(if|for|while|do|switch|[?=])$/.test(token) || (token === ':' && chain === level.chain + prefixes))
      chain++;
    else if (token === 'case') chain += Number(previous === ':');
    else if (token === 'sizeof' || (!afterOperand && /^[-+!~*&]$/.test(token))) prefixes++;
    else if (!/^\w/.test(token)) [operators, prefixes] = [operators + 1, 0];
    if (operators > MAX_OPERATORS)
      return `has a statement of more than ${MAX_OPERATORS} operators. Split it into several`;
    if (chain + prefixes > MAX_CHAIN)
      return `nests more than ${MAX_CHAIN} branches, assignments, casts or prefixes. Use a table or a loop`;
    previous = token;
  }
  return undefined;
}

/** Throws a `Failure` for source that is too long, or that could overflow the compiler's stack. */
export function checkSourceLimits(
  source: string,
  Failure: new (detail: string, call: string) => CLError,
  call: string,
): void {
  // Every level of nesting takes a character at least.
  const excess = source.length > MAX_CHAIN && findExcess(source);
  if (excess) throw new Failure(`The source ${excess}: the driver's compiler would run out of stack.`, call);
}
