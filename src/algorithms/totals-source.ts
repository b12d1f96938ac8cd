// The kernel behind sum, dot, min and max. Their order does not matter, so it reads a buffer as flat scalars, in
// whatever order is fastest. Each group leaves a few numbers, its limbs, for each lane; the host finishes them.
import type { ScalarName } from '../index.js';
import type { Shape } from './arguments.js';
import { loadRun } from './element-source.js';
import { type Element, vectorOf } from './element.js';
import type { Recipe } from './source.js';

/** How scalars are gathered into limbs, which are named `s0`, `s1` and so on. */
export interface Accumulator {
  readonly type: ScalarName;
  /** The C for the first value of each limb. */
  readonly start: readonly string[];
  /** C that adds `x`, or the product of `x` and `y`, to the limbs. All are vectors of `width`. */
  add(width: number): string;
  /** C that adds the limbs `t0`, `t1` and so on. */
  readonly merge: string;
}

/** The kernel `total`, of one buffer, or of two if `paired`. */
export function totalRecipe(shape: Shape, element: Element, paired: boolean, accumulator: Accumulator): Recipe {
  const { type, start, merge } = accumulator;
  const each = (line: (limb: number) => string): string => start.map((_, limb) => line(limb)).join(' ');
  const declare = (width: number): string => each((k) => `${vectorOf(type, width)} s${k} = (${type})(${start[k]});`);
  const add = (width: number): string => {
    const value = vectorOf(element.scalar!.replace('half', 'float'), width);
    const y = paired ? `, y = ${loadRun(element, width, 'ys', 'i')}` : '';
    return `{ const ${value} x = ${loadRun(element, width, 'xs', 'i')}${y}; ${accumulator.add(width)} }`;
  };
  const mergeCell = (cell: string): string =>
    `{ ${each((k) => `const ${type} t${k} = cells${k}[${cell}];`)} ${merge} }`;
  const emit = (lane: string): string =>
    each((k) => `table[(group * LANES + ${lane}) * ${start.length} + ${k}] = s${k};`);
  const cpu = `
  ${each((k) => `${type} cells${k}[16];`)}
  const ulong tail = begin + (end - begin) / 16 * 16;
  {
    ${declare(16)}
    // Four streams keep more reads in flight than one.
    const ulong quarter = (tail - begin) / 64 * 16;
    for (ulong at = begin; at < begin + quarter; at += 16)
#pragma unroll
      for (uint k = 0; k < 4; k++) { const ulong i = at + k * quarter; ${add(16)} }
    for (ulong i = begin + 4 * quarter; i < tail; i += 16) ${add(16)}
    ${each((k) => `vstore16(s${k}, 0, cells${k});`)}
  }
  for (uint lane = 0; lane < LANES; lane++) {
    ${declare(1)}
    for (uint cell = lane; cell < 16; cell += LANES) ${mergeCell('cell')}
    for (ulong i = tail + lane; i < end; i += LANES) ${add(1)}
    ${emit('lane')}
  }`;
  const gpu = `
#if GROUP < LANES
#error "The device's work-groups are too small for the shape 'gpu'."
#endif
  ${each((k) => `local ${type} cells${k}[GROUP];`)}
  ${declare(1)}
#pragma unroll 4
  for (ulong i = begin + lid; i < end; i += GROUP) ${add(1)}
  for (uint step = GROUP / 2; step >= LANES; step /= 2) {
    if (lid >= step && lid < 2 * step) { ${each((k) => `cells${k}[lid] = s${k};`)} }
    SYNC;
    if (lid < step) ${mergeCell('lid + step')}
  }
  if (lid < LANES) { ${emit('lid')} }`;
  return {
    elements: [element],
    kernels: `
#pragma OPENCL FP_CONTRACT OFF
#define LANES ${element.lanes}
KERNEL total(ulong n, ulong chunk, global const void* xs, global const void* ys, global void* out) {
  CHUNK;
  global ${type}* table = out;${shape === 'cpu' ? cpu : gpu}
}`,
  };
}
