// The kernels behind reduce and scan. They keep the elements' order, so the operator need only be associative.
// `fold` combines each chunk; `finish` combines those results; `scan` starts each chunk from the ones before it.
import type { Shape } from './arguments.js';
import { type Element, elementOf, load, loadRun, store, storeRun, unsignedOf } from './element.js';
import { GROUP_SCAN, ITEMS, type Recipe } from './source.js';

/** What to combine, and how. */
export interface Fold {
  readonly input: Element;
  /** The type of the results, and of `a` and `b`. */
  readonly output: Element;
  readonly op: string;
  readonly identity: string;
  readonly map: string;
  readonly preamble: string;
  /** Whether it adds scalars as they are, which can be done in vectors. */
  readonly plainSum: boolean;
}

const FOLD = 'KERNEL fold(ulong n, ulong chunk, global const void* in, global void* table)';
const FINISH = 'KERNEL finish(uint groups, global void* table)';
const SCAN = 'KERNEL scan(ulong n, ulong chunk, global const void* in, global const void* table, global void* out)';

// Short runs are combined among themselves before they join a longer one. That lets a core overlap the operations,
// and keeps a sum of floats from adding small terms to a large total.
const CPU = {
  shared: `
#define RUN 1024
INLINE Acc combine_first(uint count, global const Acc* table) {
  Acc all = IDENTITY;
  for (uint g = 0; g < count; g++) all = COMBINE(all, table[g]);
  return all;
}
${FOLD} {
  CHUNK;
  Acc all = IDENTITY;
  for (ulong i = begin; i < end;) {
    const ulong stop = min(i + RUN, end);
    Acc run = IDENTITY;
#ifdef GET8
    Acc8 low = 0, high = 0;
    for (; i + 16 <= stop; i += 16) {
      low += GET8(i);
      high += GET8(i + 8);
    }
    low += high;
    low.lo += low.hi;
    run = (low.s0 + low.s1) + (low.s2 + low.s3);
#elif !INTEGERS
    for (; i + 4 <= stop; i += 4) run = COMBINE(run, COMBINE(COMBINE(GET(i), GET(i + 1)), COMBINE(GET(i + 2), GET(i + 3))));
#endif
    for (; i < stop; i++) run = COMBINE(run, GET(i));
    all = COMBINE(all, run);
  }
  ((global Acc*)table)[group] = all;
}`,
  finish: `
${FINISH} {
  *(global Acc*)table = combine_first(groups, table);
}`,
  scan: `
${SCAN} {
  CHUNK;
  Acc before = combine_first(group, table);
  for (ulong i = begin; i < end;) {
    const ulong stop = min(i + RUN, end);
    Acc run = IDENTITY;
#ifdef GET8
    Acc8 carry = 0;
    for (const Acc8 zero = 0; i + 8 <= stop; i += 8) {
      Acc8 p = GET8(i);
      p += (Acc8)(zero.s0, p.s012, zero.s0, p.s456);
      p += (Acc8)(zero.s01, p.s01, zero.s01, p.s45);
      p += (Acc8)(zero.lo, p.s3333);
      PUT8(i, (carry + before) + (EXCLUSIVE ? (Acc8)(zero.s0, p.s012, p.s3456) : p));
      carry += p.s77777777;
    }
    run = carry.s0;
#else
    for (; i + 4 <= stop; i += 4) {
      const Acc p0 = GET(i), p1 = COMBINE(p0, GET(i + 1)), p2 = COMBINE(p1, GET(i + 2)), p3 = COMBINE(p2, GET(i + 3));
      const Acc base = COMBINE(before, run);
      PUT(i, EXCLUSIVE ? base : COMBINE(base, p0));
      PUT(i + 1, COMBINE(base, EXCLUSIVE ? p0 : p1));
      PUT(i + 2, COMBINE(base, EXCLUSIVE ? p1 : p2));
      PUT(i + 3, COMBINE(base, EXCLUSIVE ? p2 : p3));
      run = COMBINE(run, p3);
    }
#endif
    for (; i < stop; i++) {
      const Acc next = COMBINE(run, GET(i));
      PUT(i, COMBINE(before, EXCLUSIVE ? run : next));
      run = next;
    }
    before = COMBINE(before, run);
  }
}`,
};

// A tile passes through local memory, so that neighbours touch neighbouring addresses while each takes a run of it.
const GPU = {
  shared: `${GROUP_SCAN}
INLINE Acc combine_first(uint count, global const Acc* table, local Acc* cells) {
  const uint each = (count + GROUP - 1) / GROUP, first = get_local_id(0) * each;
  Acc mine = IDENTITY, all;
  for (uint g = first; g < min(first + each, count); g++) mine = COMBINE(mine, table[g]);
  group_scan(mine, cells, &all);
  return all;
}
INLINE Acc load_tile(global const void* in, ulong start, ulong end, local Acc* tile) {
  const uint lid = get_local_id(0);
  for (uint k = 0; k < ITEMS; k++) {
    const uint j = k * GROUP + lid;
    tile[j] = start + j < end ? GET(start + j) : IDENTITY;
  }
  SYNC;
  Acc run = tile[lid * ITEMS];
  for (uint k = 1; k < ITEMS; k++) run = COMBINE(run, tile[lid * ITEMS + k]);
  return run;
}
${FOLD} {
  CHUNK;
  local Acc tile[TILE], cells[GROUP];
  Acc all = IDENTITY, total;
  for (ulong start = begin; start < end; start += TILE) {
    group_scan(load_tile(in, start, end, tile), cells, &total);
    all = COMBINE(all, total);
  }
  if (lid == 0) ((global Acc*)table)[group] = all;
}`,
  finish: `
${FINISH} {
  local Acc cells[GROUP];
  const Acc all = combine_first(groups, table, cells);
  barrier(CLK_GLOBAL_MEM_FENCE);
  if (get_local_id(0) == 0) *(global Acc*)table = all;
}`,
  scan: `
${SCAN} {
  CHUNK;
  local Acc tile[TILE], cells[GROUP];
  const Acc before = combine_first(group, table, cells);
  Acc done = IDENTITY, total;
  for (ulong start = begin; start < end; start += TILE) {
    Acc run = COMBINE(done, group_scan(load_tile(in, start, end, tile), cells, &total));
    for (uint k = 0; k < ITEMS; k++) {
      const Acc next = COMBINE(run, tile[lid * ITEMS + k]);
      tile[lid * ITEMS + k] = COMBINE(before, EXCLUSIVE ? run : next);
      run = next;
    }
    done = COMBINE(done, total);
    SYNC;
    for (uint k = 0; k < ITEMS; k++) {
      const uint j = k * GROUP + lid;
      if (start + j < end) PUT(start + j, tile[j]);
    }
    SYNC;
  }
}`,
};

/** C for loading and storing eight elements. Integers are added as unsigned ones, which may wrap. */
function eightAtOnce({ input, output }: Fold): string {
  const type = output.floating ? output.valueName : unsignedOf(output.byteLength);
  const stored = `as_${output.valueName}8(value)`;
  return `
typedef ${type}8 Acc8;
#define GET8(at) as_${type}8(convert_${output.valueName}8(${loadRun(input, 8, 'in', 'at')}))
#define PUT8(at, value) ${storeRun(output, 8, 'out', 'at', stored)}`;
}

/** What a fold is for, which decides its second kernel. */
export type Goal = 'reduce' | 'inclusive' | 'exclusive';

/** The kernel `fold`, with `finish` or `scan`. */
export function foldRecipe(shape: Shape, fold: Fold, goal: Goal): Recipe {
  const { input, output } = fold;
  const returns = output.valueName;
  const { shared, finish, scan } = shape === 'cpu' ? CPU : GPU;
  return {
    elements: [input, output],
    preamble: fold.preamble,
    fragments: [
      { name: 'map', returns, params: [`${input.valueName} x`, 'long i'], expression: fold.map },
      { name: 'op', returns, params: [`${returns} a`, `${returns} b`], expression: fold.op },
      { name: 'identity', returns, params: [], expression: fold.identity },
    ],
    localBytesPerItem: (ITEMS + 1) * valueOf(output).byteLength,
    kernels: `
typedef ${returns} Acc;
#define COMBINE cl4ts_op
#define IDENTITY cl4ts_identity()
#define INTEGERS ${Number(output.scalar !== undefined && !output.floating)}
#define EXCLUSIVE ${Number(goal === 'exclusive')}
#define GET(at) cl4ts_map(${load(input, 'in', 'at')}, at)
#define PUT(at, value) ${store(output, 'out', 'at', '(value)')}
${fold.plainSum ? eightAtOnce(fold) : ''}${shared}${goal === 'reduce' ? finish : scan}`,
  };
}

/** The type that elements are combined in. */
export function valueOf(element: Element): Element {
  return element.scalar ? elementOf(element.valueName) : element;
}
