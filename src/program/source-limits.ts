// A driver's compiler recurses over each statement, and crashes the process when its 16 MiB of stack run out. The drivers
// tried do so from under 2,000 casts in a row, and from between 10,000 and 32,000 terms of a sum.
import type { CLError } from '../errors/cl-error.js';
import { codeOf } from './c-text.js';

/** The most characters of source, with its headers. */
export const MAX_SOURCE_LENGTH = 32 * 2 ** 20;

/** How deep a statement may be. A binary operator or a member counts 1, and the rest by the stack that they take. */
const MAX_DEPTH = 10_000;
const PREFIX = 10;
/** What holds the rest of its statement inside it. */
const BRANCHES = new Map(Object.entries({ if: 5, for: 5, while: 5, do: 5, switch: 5, '?': 3, ':': 2, '=': 2 }));

const DIRECTIVES = /^[ \t]*#(?:\\\n|.)*/gm;
const CAST = /\(\s*(?:u?(?:char|short|int|long)|float|double|half)\d*\s*\)/;
const TOKENS = new RegExp(
  `${CAST.source}|\\.?\\d(?:[eEpP][-+]|[\\w.])*|\\w+|[=!<>]=|&&|\\|\\||<<|>>|->|[^\\s\\\\]`,
  'g',
);

/** The statement, or entry of a list, that is being read inside one bracket. */
class Level {
  /** The depth of the bracket itself. */
  readonly base: number;
  /** Whether commas separate entries here, and are no operators. */
  readonly isList: boolean;
  branches = 0;
  operators = 0;
  /** The prefixes and members of the current operand. */
  operand = 0;
  /** The branches of the last statement, which an `else` continues. */
  ended = 0;

  constructor(base: number, isList: boolean) {
    this.base = base;
    this.isList = isList;
  }

  get nesting(): number {
    return this.base + this.branches + this.operand;
  }

  end(): void {
    this.ended = this.branches;
    this.branches = this.operators = this.operand = 0;
  }
}

/** A directive may be any fragment, so all its brackets count as lists. */
function isTooDeep(code: string, isDirective: boolean): boolean {
  const outer: Level[] = [];
  let level = new Level(0, true);
  let [previous, beforePrevious] = [';', ';'];
  for (const [token] of code.matchAll(TOKENS)) {
    const branch = BRANCHES.get(token);
    if (branch) {
      level.branches += branch;
      level.operand = 0;
    } else if (token === '(' || token === '[' || token === '{') {
      // A chain of subscripts, or of casts to a typedef.
      if (previous + token === '][' || previous + token === ')(') level.operand += PREFIX;
      const named = /^(?!do$|else$|return$)\w/.test(previous);
      const initializer =
        token === '{' &&
        (/^[=,]$/.test(previous) || (previous === '{' && level.isList) || beforePrevious + previous === '])');
      outer.push(level);
      level = new Level(level.nesting + (token === '{' ? 0 : PREFIX), isDirective || named || initializer);
    } else if (token === ')' || token === ']' || token === '}') {
      const inner = level;
      level = outer.pop() ?? level;
      level.operators = Math.max(level.operators, inner.operators);
      if (token === '}') level.end();
    } else if (token === ';' || token === 'case' || (token === ',' && level.isList)) level.end();
    else if (token === 'else') level.branches = level.ended;
    else if (token === '.' || token === '->') level.operand++;
    else if (isPrefix(token, previous)) level.operand += PREFIX;
    else if (!/^\.?\w/.test(token)) {
      level.operators++;
      level.operand = 0;
    }
    if (level.nesting + level.operators > MAX_DEPTH) return true;
    [beforePrevious, previous] = [previous, token];
  }
  return false;
}

function isPrefix(token: string, previous: string): boolean {
  if (/^([!~]$|sizeof$|\()/.test(token)) return true;
  return /^[-+*&]$/.test(token) && !/^(\.?\w|[\])])/.test(previous);
}

/** Throws a `Failure` for source that could overflow the compiler's stack. Macros are measured unexpanded. */
export function checkSourceLimits(
  source: string,
  Failure: new (detail: string, call: string) => CLError,
  call: string,
): void {
  if (source.length * PREFIX <= MAX_DEPTH) return;
  const code = codeOf(source);
  const directives = code.match(DIRECTIVES) ?? [];
  if (!isTooDeep(code.replace(DIRECTIVES, ''), false) && !directives.some((line) => isTooDeep(line, true))) return;
  const limits = `${MAX_DEPTH} operators, ${MAX_DEPTH / BRANCHES.get('if')!} chained branches, or ${MAX_DEPTH / PREFIX} nested casts, prefixes or brackets`;
  throw new Failure(
    `One statement is too deep for the driver's compiler: the limit is ${limits}. Split it, or use a loop, a table or a switch.`,
    call,
  );
}
