// The kernels behind sort: a radix sort from the lowest digit up, between the buffer and a spare copy.
// `survey` and `plan` find the bits in which the keys differ, or none if they are in order already. Each pass then
// decides on the device whether it has work and which copy is current, so the host never waits.
import type { Shape } from './arguments.js';
import { opaque } from './element-source.js';
import { type Element, unsignedOf } from './element.js';
import { GROUP_COUNT, ITEMS, type Recipe } from './source.js';

/** The bits that one pass sorts by. */
export const DIGIT_BITS: Readonly<Record<Shape, number>> = { cpu: 8, gpu: 4 };

/** The bytes of the table: the plan, two words for each group's survey, and each group's count of each digit. */
export function tableBytes(shape: Shape, groups: number): number {
  return 8 + groups * (16 + 4 * 2 ** DIGIT_BITS[shape]);
}

const INFINITIES: Readonly<Record<string, string>> = {
  half: '0x7c00',
  float: '0x7f800000',
  double: '0x7ff0000000000000',
};

/** C for an unsigned number that has the order of the key whose bits are `k`. All NaNs are equal, and last. */
function rank({ scalar, floating }: Element): string {
  if (!floating) return scalar!.startsWith('u') ? 'k' : 'k ^ SIGN';
  const ordered = 'k ^ ((Key)-(k >> (KEY_BITS - 1)) | SIGN)';
  return `(${ordered}) | (Key)-(Key)((Key)(k & ~SIGN) > (Key)${INFINITIES[scalar!]})`;
}

const SHARED = `
#define PARAMS ulong n, ulong chunk, uint shift, global void* keys, global void* spare_keys, global void* values, \\
  global void* spare_values, global void* table
#define DIGITS (1 << DIGIT_BITS)
#define DIGIT(key) ((uint)(rank_of(key) >> shift) & (DIGITS - 1))
#define PLAN (*(global ulong*)table)
#define SURVEYS ((global ulong*)table + 1)
#define COUNTS ((global uint*)(SURVEYS + 2 * get_num_groups(0)))
#define HAS_WORK(plan, shift) (((plan) >> (shift) & (DIGITS - 1)) != 0)
#define SIDES(plan) \\
  bool flipped = false; \\
  for (uint done = 0; done < shift; done += DIGIT_BITS) flipped ^= HAS_WORK(plan, done); \\
  global const Key* from = flipped ? spare_keys : keys; \\
  global Key* to = flipped ? keys : spare_keys; \\
  global const Value* values_from = flipped ? spare_values : values; \\
  global Value* values_to = flipped ? values : spare_values

// Finds the bits that differ from the first key's, and whether any key is less than the one before it.
INLINE ulong2 survey_range(global const Key* keys, ulong i, ulong end) {
  Key varying = 0, descents = 0;
  if (i == 0) i = GROUP;
  const Key first = i < end ? rank_of(keys[0]) : 0;
  for (; i < end; i += GROUP) {
    const Key rank = rank_of(keys[i]);
    varying |= rank ^ first;
    descents |= rank_of(keys[i - 1]) > rank;
  }
  return (ulong2)(varying, descents);
}
INLINE void copy_range(ulong i, ulong end, global const Key* from, global Key* to,
    global const Value* values_from, global Value* values_to) {
  for (; i < end; i += GROUP) {
    to[i] = from[i];
    if (HAS_VALUES) values_to[i] = values_from[i];
  }
}
KERNEL plan(uint groups, global void* table) {
  if (get_local_id(0) > 0) return;
  ulong2 all = 0;
  for (uint g = 0; g < groups; g++) all |= vload2(g, SURVEYS);
  PLAN = all.y ? all.x : 0;
}
KERNEL settle(PARAMS) {
  CHUNK;
  SIDES(PLAN);
  if (flipped) copy_range(begin + lid, end, from, to, values_from, values_to);
}`;

const CPU = `
INLINE void count_range(global const Key* from, ulong i, ulong end, uint shift, uint* counts) {
  // Two sets of counters, so that a run of one digit does not wait on a single word.
  uint odd[DIGITS];
  for (uint d = 0; d < DIGITS; d++) counts[d] = odd[d] = 0;
#pragma unroll 2
  for (; i + 2 <= end; i += 2) {
    counts[DIGIT(from[i])]++;
    odd[DIGIT(from[i + 1])]++;
  }
  if (i < end) counts[DIGIT(from[i])]++;
  for (uint d = 0; d < DIGITS; d++) counts[d] += odd[d];
}
// Writes to 256 places at once miss the cache, and evict one another when the places are a power of two apart. So
// each digit's keys gather in a line of their own, which goes out when it is full. Small values go with them.
#define LINE 16
#define STAGES_VALUES (HAS_VALUES && sizeof(Value) <= 8)
typedef struct { Key at[LINE]; } KeyLine;
typedef struct { Staged at[LINE]; } ValueLine;
#define FLUSH(d, stop) \\
  for (uint k = max(firsts[d], ((stop) - 1) / LINE * LINE); k < (stop); k++) { \\
    to[k] = key_lines[d].at[k % LINE]; \\
    if (STAGES_VALUES) ((global Staged*)values_to)[k] = value_lines[d].at[k % LINE]; \\
  }
INLINE void scatter_range(ulong i, ulong end, uint shift, uint* places, global const Key* from,
    global Key* to, global const Value* values_from, global Value* values_to) {
  KeyLine key_lines[DIGITS] __attribute__((aligned(64)));
  ValueLine value_lines[DIGITS] __attribute__((aligned(64)));
  uint firsts[DIGITS];
  for (uint d = 0; d < DIGITS; d++) firsts[d] = places[d];
  for (; i < end; i++) {
    const Key key = from[i];
    const uint d = DIGIT(key), place = places[d]++, slot = place % LINE;
    key_lines[d].at[slot] = key;
    if (STAGES_VALUES) value_lines[d].at[slot] = ((global const Staged*)values_from)[i];
    else if (HAS_VALUES) values_to[place] = values_from[i];
    if (slot < LINE - 1) continue;
    if (place - slot < firsts[d]) { FLUSH(d, place + 1) continue; }
    ((global KeyLine*)to)[place / LINE] = key_lines[d];
    if (STAGES_VALUES) ((global ValueLine*)values_to)[place / LINE] = value_lines[d];
  }
  for (uint d = 0; d < DIGITS; d++) if (places[d] % LINE > 0) FLUSH(d, places[d])
}
KERNEL survey(PARAMS) {
  CHUNK;
  vstore2(survey_range(keys, begin, end), group, SURVEYS);
}
KERNEL count(PARAMS) {
  CHUNK;
  if (!HAS_WORK(PLAN, shift)) return;
  SIDES(PLAN);
  uint counts[DIGITS];
  count_range(from, begin, end, shift, counts);
  for (uint d = 0; d < DIGITS; d++) COUNTS[group * DIGITS + d] = counts[d];
}
KERNEL scatter(PARAMS) {
  CHUNK;
  if (!HAS_WORK(PLAN, shift)) return;
  SIDES(PLAN);
  uint places[DIGITS], place = 0;
  for (uint d = 0; d < DIGITS; d++) {
    for (uint g = 0; g < get_num_groups(0); g++) {
      if (g == group) places[d] = place;
      place += COUNTS[g * DIGITS + d];
    }
  }
  scatter_range(begin, end, shift, places, from, to, values_from, values_to);
}
// A short sort is one launch.
KERNEL whole(PARAMS) {
  const ulong2 found = survey_range(keys, 0, n);
  if (!found.y) return;
  for (shift = 0; shift < KEY_BITS; shift += DIGIT_BITS) {
    if (!HAS_WORK(found.x, shift)) continue;
    SIDES(found.x);
    uint places[DIGITS], place = 0;
    count_range(from, 0, n, shift, places);
    for (uint d = 0; d < DIGITS; d++) {
      const uint count = places[d];
      places[d] = place;
      place += count;
    }
    scatter_range(0, n, shift, places, from, to, values_from, values_to);
  }
  SIDES(found.x);
  if (flipped) copy_range(0, n, from, to, values_from, values_to);
}`;

// Each work-item counts digits in a column of its own, which needs no atomics and keeps equal keys in order. A tile
// is ordered in local memory before it is written, so that neighbours write to neighbouring addresses.
const GPU = `${GROUP_COUNT}
KERNEL survey(PARAMS) {
  CHUNK;
  local ulong2 found[GROUP];
  found[lid] = survey_range(keys, begin + lid, end);
  SYNC;
  if (lid == 0) {
    ulong2 all = 0;
    for (uint k = 0; k < GROUP; k++) all |= found[k];
    vstore2(all, group, SURVEYS);
  }
}
KERNEL count(PARAMS) {
  CHUNK;
  if (!HAS_WORK(PLAN, shift)) return;
  SIDES(PLAN);
  local uint columns[DIGITS * GROUP];
  for (uint d = 0; d < DIGITS; d++) columns[d * GROUP + lid] = 0;
  for (ulong i = begin + lid; i < end; i += GROUP) columns[DIGIT(from[i]) * GROUP + lid]++;
  SYNC;
  for (uint d = lid; d < DIGITS; d += GROUP) {
    uint count = 0;
    for (uint k = 0; k < GROUP; k++) count += columns[d * GROUP + (k + d) % GROUP];
    COUNTS[group * DIGITS + d] = count;
  }
}
KERNEL scatter(PARAMS) {
  CHUNK;
  if (!HAS_WORK(PLAN, shift)) return;
  SIDES(PLAN);
  local Key tile[TILE];
  local ushort columns[DIGITS * GROUP], order[TILE];
  local uint cells[GROUP], places[DIGITS], totals[DIGITS];
  for (uint d = lid; d < DIGITS; d += GROUP) {
    uint before = 0, all = 0;
    for (uint g = 0; g < get_num_groups(0); g++) {
      if (g == group) before = all;
      all += COUNTS[g * DIGITS + d];
    }
    places[d] = before;
    totals[d] = all;
  }
  SYNC;
  for (uint d = lid; d < DIGITS; d += GROUP) for (uint less = 0; less < d; less++) places[d] += totals[less];
  for (ulong start = begin; start < end; start += TILE) {
    const uint size = min((ulong)TILE, end - start), mine = lid * ITEMS, stop = min(mine + ITEMS, size);
    for (uint j = lid; j < size; j += GROUP) tile[j] = from[start + j];
    for (uint d = 0; d < DIGITS; d++) columns[d * GROUP + lid] = 0;
    SYNC;
    for (uint j = mine; j < stop; j++) columns[DIGIT(tile[j]) * GROUP + lid]++;
    SYNC;
    uint sum = 0, total;
    for (uint k = 0; k < DIGITS; k++) sum += columns[lid * DIGITS + k];
    uint place = group_count(sum, cells, &total);
    for (uint k = 0; k < DIGITS; k++) {
      const uint count = columns[lid * DIGITS + k];
      columns[lid * DIGITS + k] = place;
      place += count;
    }
    SYNC;
    for (uint j = mine; j < stop; j++) order[columns[DIGIT(tile[j]) * GROUP + lid]++] = j;
    SYNC;
#define FIRST_OF(d) ((d) == 0 ? 0 : columns[(d) * GROUP - 1])
    for (uint j = lid; j < size; j += GROUP) {
      const Key key = tile[order[j]];
      const uint d = DIGIT(key), target = places[d] + j - FIRST_OF(d);
      to[target] = key;
      if (HAS_VALUES) values_to[target] = values_from[start + order[j]];
    }
    SYNC;
    for (uint d = lid; d < DIGITS; d += GROUP) places[d] += FIRST_OF(d + 1) - FIRST_OF(d);
    SYNC;
  }
}`;

/** The kernels `survey`, `plan`, `count`, `scatter` and `settle`, and in the CPU shape `whole`. */
export function sortRecipe(shape: Shape, key: Element, value: Element | undefined): Recipe {
  return {
    localBytesPerItem: Math.max(64, ITEMS * (key.byteLength + 2) + 36),
    kernels: `
typedef ${unsignedOf(key.byteLength)} Key;
${opaque(value ?? key, 'Value')}
${opaque(value && value.byteLength <= 8 ? value : key, 'Staged')}
#define HAS_VALUES ${Number(value !== undefined)}
#define DIGIT_BITS ${DIGIT_BITS[shape]}
#define KEY_BITS ${key.byteLength * 8}
#define SIGN ((Key)1 << (KEY_BITS - 1))
INLINE Key rank_of(Key k) { return ${rank(key)}; }
${SHARED}${shape === 'cpu' ? CPU : GPU}`,
  };
}
