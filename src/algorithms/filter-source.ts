// The kernels behind filter: `count` finds how many each chunk keeps, and `gather` puts them after the earlier chunks'.
import type { Shape } from './arguments.js';
import { load, opaque } from './element-source.js';
import type { Element } from './element.js';
import { adviceOn, type Input, paramsOf } from './inputs.js';
import { GROUP_COUNT, ITEMS, type Recipe } from './source.js';

const COUNT =
  'KERNEL count(ulong n, ulong chunk, global const void* restrict in, global void* restrict table INPUT_PARAMS)';
const GATHER = `KERNEL gather(ulong n, ulong chunk, global const void* restrict in, global const void* restrict table,
  global void* restrict out INPUT_PARAMS)`;

// Both stop at the count, so that even an input that changes in between cannot take them past the end of the result.
const PLACE = `
  global const uint* counts = table;
  ulong at = 0;
  for (uint g = 0; g < group; g++) at += counts[g];
  const ulong limit = at + counts[group];`;

const CPU = `
${COUNT} {
  CHUNK;
  uint kept = 0;
  for (ulong i = begin; i < end; i++) kept += KEEPS(i);
  ((global uint*)table)[group] = kept;
}
${GATHER} {
  CHUNK;${PLACE}
  // Every element is written, and the next overwrites it unless it is kept: a branch would be mispredicted.
  for (ulong i = begin; i < end && at < limit;) {
    const ulong stop = min(end, i + (limit - at));
#pragma unroll 4
    for (; i < stop; i++) {
      const uint kept = KEEPS(i);
      MOVE(at, i);
      at += kept;
    }
  }
}`;

const GPU = `${GROUP_COUNT}
${COUNT} {
  CHUNK;
  local uint cells[GROUP];
  uint kept = 0, total;
  for (ulong i = begin + lid; i < end; i += GROUP) kept += KEEPS(i);
  group_count(kept, cells, &total);
  if (lid == 0) ((global uint*)table)[group] = total;
}
${GATHER} {
  CHUNK;${PLACE}
  local uint cells[GROUP];
  local ushort keeps[TILE], order[TILE];
  for (ulong start = begin; start < end; start += TILE) {
    for (uint k = 0; k < ITEMS; k++) {
      const uint j = k * GROUP + lid;
      keeps[j] = start + j < end && KEEPS(start + j);
    }
    SYNC;
    uint kept = 0, total;
    for (uint k = 0; k < ITEMS; k++) kept += keeps[lid * ITEMS + k];
    uint place = group_count(kept, cells, &total);
    for (uint k = 0; k < ITEMS; k++) if (keeps[lid * ITEMS + k]) order[place++] = lid * ITEMS + k;
    SYNC;
    for (uint j = lid; j < total && at + j < limit; j += GROUP) MOVE(at + j, start + order[j]);
    at += total;
  }
}`;

/** The kernels `count` and `gather`. */
export function filterRecipe(
  shape: Shape,
  element: Element,
  predicate: string,
  preamble: string,
  inputs: readonly Input[],
  call: string,
): Recipe {
  const params = [`${element.valueName} x`, 'long i', ...paramsOf(inputs, ['x', 'i'], call)];
  return {
    elements: [element, ...inputs.map((input) => input.element)],
    inputs,
    advice: adviceOn(inputs),
    preamble,
    fragments: [{ name: 'predicate', returns: 'bool', params, expression: predicate }],
    localBytesPerItem: 4 + 4 * ITEMS,
    kernels: `
${opaque(element, 'Bits')}
#define KEEPS(at) cl4ts_predicate(${load(element, 'in', 'at')}, at INPUTS)
#define MOVE(to, from) ((global Bits*)out)[to] = ((global const Bits*)in)[from]
${shape === 'cpu' ? CPU : GPU}`,
  };
}
