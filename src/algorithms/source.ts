// Puts a program's source together from the caller's expressions and an algorithm's kernels.
import type { Element } from './element.js';

/** A function whose body is an expression of the caller's. */
export interface Fragment {
  /** The file name that the compiler's messages give the expression. The function is `cl4ts_` and this. */
  readonly name: string;
  readonly returns: string;
  readonly params: readonly string[];
  readonly expression: string;
  /** What must be true of the expression, beyond what C asks. */
  readonly checks?: readonly Check[];
}

/** A demand that only the compiler can judge. */
export interface Check {
  /** C statements, which see the fragment's parameters, and compile only if the demand is met. */
  readonly statements: string;
  /** What to tell the caller if it is not. */
  readonly complaint: string;
}

/** All that a program is made from. */
export interface Recipe {
  /** The types that it computes with. */
  readonly elements?: readonly Element[];
  readonly preamble?: string | undefined;
  readonly fragments?: readonly Fragment[];
  /** Values that its functions hand on: `INPUT_PARAMS` declares them and `INPUTS` passes them, each after a comma. */
  readonly inputs?: readonly { readonly name: string; readonly element: Element }[];
  /** Added to the compiler's message: the types that the library chose. */
  readonly advice?: string;
  readonly kernels: string;
  /** The work-items of a group in the CPU shape; by default 1. */
  readonly cpuGroup?: number;
  /** The local memory that a group needs for each of its work-items. */
  readonly localBytesPerItem?: number;
}

/** The elements of a tile that fall to each work-item. It is odd, so that neighbours start in different banks. */
export const ITEMS = 7;

// A kernel with the parameters `n` and `chunk` gives each group the elements from `begin` to `end`.
const COMMON = `
#define ITEMS ${ITEMS}
#define TILE (GROUP * ITEMS)
#define KERNEL kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void
#define INLINE static inline __attribute__((always_inline))
#define SYNC barrier(CLK_LOCAL_MEM_FENCE)
#define CHUNK \\
  const uint lid = get_local_id(0), group = get_group_id(0); \\
  ulong begin = group * chunk, end = min(begin + chunk, n)
`;

/**
 * C for `group_scan`, which every work-item of a group calls with one value. It returns what all before it combine to,
 * or `IDENTITY` for the first, and leaves in `total` what those up to `last` combine to. It needs `Acc`, `COMBINE` and
 * `IDENTITY`, and room for `GROUP` values in `cells`.
 */
export const GROUP_SCAN = `
INLINE Acc group_scan(Acc value, local Acc* cells, uint last, Acc* total INPUT_PARAMS) {
  const uint lid = get_local_id(0);
  cells[lid] = value;
  SYNC;
  for (uint step = 1; step < GROUP; step *= 2) {
    if (lid >= step) value = COMBINE(cells[lid - step], value);
    SYNC;
    cells[lid] = value;
    SYNC;
  }
  Acc before = IDENTITY;
  if (lid > 0) before = cells[lid - 1];
  *total = cells[last];
  SYNC;
  return before;
}`;

/** `GROUP_SCAN` for counts, as `group_count`. */
export const GROUP_COUNT = `
typedef uint Acc;
#define COMBINE(a, b) ((a) + (b))
#define IDENTITY 0
#define group_count(count, cells, total) group_scan(count, cells, GROUP - 1, total INPUTS)
${GROUP_SCAN}`;

/** A program's text. */
export interface Assembly {
  readonly source: string;
  readonly headers: Record<string, string>;
}

/** The source, with those of its checks that are `enforced`. The caller's text comes first, out of the macros' reach. */
export function assemble(recipe: Recipe, group: number, enforced: readonly Check[]): Assembly {
  const { elements = [], inputs = [], fragments = [], preamble = '' } = recipe;
  const headers: Record<string, string> = { preamble };
  const parts = [...new Set(elements.map(({ declaration }) => declaration)), '#include "preamble"'];
  for (const { name, returns, params, expression, checks = [] } of fragments) {
    // It is closed in its own file, so that the message for one that stops short points there too.
    headers[name] = `${expression}${/\/\/.*$/.test(expression) ? '\n' : ''});`;
    const list = params.map((param) => `const ${param}`).join(', ') || 'void';
    parts.push(`static inline ${returns} cl4ts_${name}(${list}) {`);
    for (const check of checks) if (enforced.includes(check)) parts.push(`{ ${check.statements} }`);
    parts.push(`return /* the ${name}, as ${returns} */ (`, `#include "${name}"`, '}');
  }
  parts.push(
    `#define GROUP ${group}`,
    `#define INPUT_PARAMS ${inputs.map(({ name, element }) => `, ${element.name} input_${name}`).join('')}`,
    `#define INPUTS ${inputs.map(({ name }) => `, input_${name}`).join('')}`,
  );
  return { source: [...parts, COMMON, recipe.kernels].join('\n'), headers };
}
