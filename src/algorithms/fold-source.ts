// The kernels behind reduce and scan. They keep the elements' order, so the operator need only be associative.
// `fold` combines each chunk; `finish` combines those results; `scan` starts each chunk from the ones before it.
// Only the first chunk starts from the identity, so that counts once even if it is not neutral.
import type { Shape } from './arguments.js';
import { load, loadRun, store, storeRun } from './element-source.js';
import { type Element, unsignedOf, valueOf } from './element.js';
import type { Input } from './inputs.js';
import { type Fragment, GROUP_SCAN, ITEMS, type Recipe } from './source.js';

/** What to combine, and how. */
export interface Fold {
  readonly input: Element;
  /** The type of the results, and of `a` and `b`. */
  readonly output: Element;
  /** `map`, `op` and `identity`. */
  readonly fragments: readonly Fragment[];
  readonly inputs: readonly Input[];
  readonly preamble: string;
  readonly advice: string;
  /** Whether it adds scalars as they are, which can be done in vectors. */
  readonly plainSum: boolean;
}

const FOLD = 'KERNEL fold(ulong n, ulong chunk, global const void* in, global void* table INPUT_PARAMS)';
const FINISH = 'KERNEL finish(uint groups, global void* table INPUT_PARAMS)';
const SCAN =
  'KERNEL scan(ulong n, ulong chunk, global const void* in, global const void* table, global void* out INPUT_PARAMS)';

// Short runs are combined among themselves before they join a longer one. That lets a core overlap the operations,
// and keeps a sum of floats from adding small terms to a large total.
const CPU = {
  shared: `
#define RUN 1024
INLINE Acc combine_first(uint count, global const Acc* table INPUT_PARAMS) {
  Acc all = IDENTITY;
  if (count > 0) all = table[0];
  for (uint g = 1; g < count; g++) all = COMBINE(all, table[g]);
  return all;
}
${FOLD} {
  CHUNK;
  Acc all = IDENTITY;
  for (ulong i = begin; i < end;) {
    const bool opens = group > 0 && i == begin;
#ifdef GET8
    const ulong stop = min(i + RUN, end);
    Acc8 low = 0, high = 0;
    for (; i + 16 <= stop; i += 16) {
      low += GET8(i);
      high += GET8(i + 8);
    }
    low += high;
    low.lo += low.hi;
    Acc run = (low.s0 + low.s1) + (low.s2 + low.s3);
#else
    Acc run = GET(i);
    i++;
    const ulong stop = INTEGERS ? end : min(i + RUN, end);
#if !INTEGERS
    for (; i + 4 <= stop; i += 4) run = COMBINE(run, COMBINE(COMBINE(GET(i), GET(i + 1)), COMBINE(GET(i + 2), GET(i + 3))));
#endif
#endif
    for (; i < stop; i++) run = COMBINE(run, GET(i));
    all = opens ? run : COMBINE(all, run);
  }
  ((global Acc*)table)[group] = all;
}`,
  finish: `
${FINISH} {
  *(global Acc*)table = combine_first(groups, table INPUTS);
}`,
  scan: `
${SCAN} {
  CHUNK;
  Acc before = combine_first(group, table INPUTS);
  for (ulong i = begin; i < end;) {
#ifdef GET8
    const ulong stop = min(i + RUN, end);
    Acc8 carry = 0;
    for (const Acc8 zero = 0; i + 8 <= stop; i += 8) {
      Acc8 p = GET8(i);
      p += (Acc8)(zero.s0, p.s012, zero.s0, p.s456);
      p += (Acc8)(zero.s01, p.s01, zero.s01, p.s45);
      p += (Acc8)(zero.lo, p.s3333);
      const Acc8 sums = (carry + before) + (EXCLUSIVE ? (Acc8)(zero.s0, p.s012, p.s3456) : p);
#ifdef STREAMS
      if (STREAMS) STREAM8(i, sums); else
#endif
      PUT8(i, sums);
      carry += p.s77777777;
    }
    Acc run = carry.s0;
#else
    Acc run = GET(i);
    PUT(i, EXCLUSIVE ? before : COMBINE(before, run));
    i++;
    const ulong stop = min(i + RUN, end);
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
INLINE Acc combine_first(uint count, global const Acc* table, local Acc* cells INPUT_PARAMS) {
  const uint last = max(count, 1u) - 1, each = last / GROUP + 1, first = get_local_id(0) * each;
  Acc mine = IDENTITY, all;
  if (first < count) mine = table[first];
  for (uint g = first + 1; g < min(first + each, count); g++) mine = COMBINE(mine, table[g]);
  group_scan(mine, cells, last / each, &all INPUTS);
  return all;
}
// Loads a tile, and scans the work-items' runs of it. What pads the last tile must not reach a total that is
// used, and only reduce, which is RAGGED, uses that one.
INLINE Acc scan_tile(global const void* in, ulong start, ulong end, local Acc* tile, local Acc* cells, Acc* total INPUT_PARAMS) {
  const uint lid = get_local_id(0), count = min(end - start, (ulong)TILE);
  for (uint k = 0; k < ITEMS; k++) {
    const uint j = k * GROUP + lid;
    tile[j] = j < count ? GET(start + j) : IDENTITY;
  }
  SYNC;
  Acc run = tile[lid * ITEMS];
  for (uint k = 1; k < ITEMS; k++) if (!RAGGED || lid * ITEMS + k < count) run = COMBINE(run, tile[lid * ITEMS + k]);
  return group_scan(run, cells, RAGGED ? (count - 1) / ITEMS : GROUP - 1, total INPUTS);
}
${FOLD} {
  CHUNK;
  local Acc tile[TILE], cells[GROUP];
  Acc all = IDENTITY, total;
  for (ulong start = begin; start < end; start += TILE) {
    scan_tile(in, start, end, tile, cells, &total INPUTS);
    all = group > 0 && start == begin ? total : COMBINE(all, total);
  }
  if (lid == 0) ((global Acc*)table)[group] = all;
}`,
  finish: `
${FINISH} {
  local Acc cells[GROUP];
  const Acc all = combine_first(groups, table, cells INPUTS);
  barrier(CLK_GLOBAL_MEM_FENCE);
  if (get_local_id(0) == 0) *(global Acc*)table = all;
}`,
  scan: `
${SCAN} {
  CHUNK;
  local Acc tile[TILE], cells[GROUP];
  const Acc before = combine_first(group, table, cells INPUTS);
  Acc done = IDENTITY, total;
  for (ulong start = begin; start < end; start += TILE) {
    const Acc ahead = scan_tile(in, start, end, tile, cells, &total INPUTS);
    Acc base = start == begin ? before : COMBINE(before, done);
    if (lid > 0) base = COMBINE(base, ahead);
    Acc run = tile[lid * ITEMS];
    tile[lid * ITEMS] = EXCLUSIVE ? base : COMBINE(base, run);
    for (uint k = 1; k < ITEMS; k++) {
      const Acc next = COMBINE(run, tile[lid * ITEMS + k]);
      tile[lid * ITEMS + k] = COMBINE(base, EXCLUSIVE ? run : next);
      run = next;
    }
    done = start == begin ? total : COMBINE(done, total);
    SYNC;
    for (uint k = 0; k < ITEMS; k++) {
      const uint j = k * GROUP + lid;
      if (start + j < end) PUT(start + j, tile[j]);
    }
    SYNC;
  }
}`,
};

/** An output of this size is no longer in the cache when it is next read. */
const STREAMED_BYTES = 32 * 1024 * 1024;

/** C that stores eight elements past the cache, which spares reading what they overwrite. */
const STREAMING = `
#ifdef __has_builtin
#if __has_builtin(__builtin_nontemporal_store)
#define STREAMS (n >= ${STREAMED_BYTES} / sizeof(Acc) && in != out && (size_t)out % sizeof(Acc8) == 0)
#define STREAM8(at, value) __builtin_nontemporal_store(value, (global Acc8*)out + (at) / 8)
#endif
#endif`;

/** C for loading and storing eight elements. Integers are added as unsigned ones, which may wrap. */
function eightAtOnce({ input, output }: Fold): string {
  const type = output.floating ? output.valueName : unsignedOf(output.byteLength);
  const stored = `as_${output.valueName}8(value)`;
  return `
typedef ${type}8 Acc8;
#define GET8(at) as_${type}8(convert_${output.valueName}8(${loadRun(input, 8, 'in', 'at')}))
#define PUT8(at, value) ${storeRun(output, 8, 'out', 'at', stored)}${output.scalar === 'half' ? '' : STREAMING}`;
}

/** What a fold is for, which decides its second kernel. */
export type Goal = 'reduce' | 'inclusive' | 'exclusive';

/** The kernel `fold`, with `finish` or `scan`. */
export function foldRecipe(shape: Shape, fold: Fold, goal: Goal): Recipe {
  const { input, output, inputs, fragments, preamble, advice } = fold;
  const kernelsOf = ({ shared, finish, scan }: typeof CPU): string => shared + (goal === 'reduce' ? finish : scan);
  // An element too large for a tile leaves a group of one, which needs no local memory.
  const kernels =
    shape === 'cpu' ? kernelsOf(CPU) : `\n#if GROUP == 1${kernelsOf(CPU)}\n#else${kernelsOf(GPU)}\n#endif`;
  return {
    elements: [input, output, ...inputs.map(({ element }) => element)],
    preamble,
    fragments,
    inputs,
    advice,
    localBytesPerItem: (ITEMS + 1) * valueOf(output).byteLength,
    kernels: `
typedef ${output.valueName} Acc;
#define COMBINE(a, b) cl4ts_op(a, b INPUTS)
#define IDENTITY cl4ts_identity()
#define INTEGERS ${Number(output.integer)}
#define RAGGED ${Number(goal === 'reduce')}
#define EXCLUSIVE ${Number(goal === 'exclusive')}
#define GET(at) cl4ts_map(${load(input, 'in', 'at')}, at INPUTS)
#define PUT(at, value) ${store(output, 'out', 'at', '(value)')}
${fold.plainSum ? eightAtOnce(fold) : ''}${kernels}`,
  };
}
