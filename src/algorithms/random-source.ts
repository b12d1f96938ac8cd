// The kernel behind random: Philox4x32-10, of Salmon, Moraes, Dror and Shaw, "Parallel random numbers: as easy as
// 1, 2, 3" (SC 2011). Each work-item turns one counter into a block of 128 bits, and that into scalars.
import { type Element, store, unsignedOf } from './element.js';
import { CPU_GROUP, type Recipe } from './source.js';

/** How random values are spread. */
export type Distribution = 'uniform' | 'normal';

/** The scalars that one block gives. A half takes a whole word, as it is made from a float. */
export function perBlock({ scalar, byteLength }: Element): number {
  return scalar === 'half' ? 4 : 16 / byteLength;
}

const factorial = (k: number): number => (k < 2 ? 1 : k * factorial(k - 1));

/**
 * C for the Box-Muller transform. Devices differ in `log`, `sqrt`, `sincos` and even division, so it is built from
 * additions and multiplications, which OpenCL requires to be rounded exactly.
 */
function boxMuller(double: boolean): string {
  const [real, bits, fraction, bias] = double ? ['double', 'ulong', 52, 1023] : ['float', 'uint', 23, 127];
  const constant = (value: number): string => `${value.toExponential()}${double ? '' : 'f'}`;
  const series = (z: string, terms: number, coefficient: (k: number) => number): string =>
    Array.from({ length: terms }, (_, k) => constant(coefficient(k))).reduceRight(
      (rest, c) => `(${c} + ${z} * ${rest})`,
    );
  const newton = (step: string): string => step.repeat(double ? 4 : 3);
  const [logTerms, trigTerms] = double ? [11, 9] : [5, 5];
  return `
INLINE ${real} radius_of(${bits} random) {
  // u = m * 2^e lies in (0, 1], with m near 1; log(m) is twice the series of atanh(s).
  const ${real} u = ${double ? `((double)(long)(random >> 11) + 0.5) * 0x1p-53` : `((float)(int)(random >> 1) + 0.5f) * 0x1p-31f`};
  const int e = (int)((as_${bits}(u) + (as_${bits}(${constant(1)}) - as_${bits}(${constant(Math.SQRT1_2)}))) >> ${fraction}) - ${bias};
  const ${real} m = as_${real}(as_${bits}(u) - ((${bits})e << ${fraction})), d = m + 1;
  ${real} inverse = ${constant(0.985)} - ${constant(0.239)} * d;
  ${newton('inverse += inverse * (1 - d * inverse); ')}
  const ${real} s = (m - 1) * inverse, z = s * s;
  const ${real} square = fabs(e * ${constant(2 * Math.LN2)} + s * ${series('z', logTerms, (k) => 4 / (2 * k + 1))});
  ${real} y = as_${real}(${double ? '0x5fe6eb50c7b537a9UL' : '0x5f375a86u'} - (as_${bits}(square) >> 1));
  ${newton(`y += y * (${constant(0.5)} - ${constant(0.5)} * square * y * y); `)}
  return square * y;
}
// The top two bits choose a quarter of the circle, and the next ones an angle within it.
INLINE void normal_pair(${bits} first, ${bits} second, ${real}* x, ${real}* y) {
  const ${real} step = ${double ? '(double)(long)(second << 2 >> 12) * 0x1p-52' : '(float)(int)(second << 2 >> 9) * 0x1p-23f'};
  const ${real} angle = (step - ${constant(0.5)}) * ${constant(Math.PI / 2)}, z = angle * angle;
  const ${real} sine = angle * ${series('z', trigTerms, (k) => (-1) ** k / factorial(2 * k + 1))};
  const ${real} cosine = ${series('z', trigTerms, (k) => (-1) ** k / factorial(2 * k))};
  const uint quarter = second >> ${double ? 62 : 30};
  const ${real} size = radius_of(first), radius = quarter & 2 ? -size : size;
  *x = radius * (quarter & 1 ? -sine : cosine);
  *y = radius * (quarter & 1 ? cosine : sine);
}`;
}

/** C that sets `v0`, `v1` and so on from the words `w0` to `w3`. */
function scalars(element: Element, distribution: Distribution): string {
  const { scalar, floating, valueName, byteLength } = element;
  const sources = byteLength === 8 ? ['upsample(w1, w0)', 'upsample(w3, w2)'] : ['w0', 'w1', 'w2', 'w3'];
  const indices = Array.from({ length: perBlock(element) }, (_, k) => k);
  if (distribution === 'normal') {
    const pairs = indices.filter((k) => k % 2 === 0);
    return pairs
      .map((k) => `${valueName} v${k}, v${k + 1}; normal_pair(${sources[k]}, ${sources[k + 1]}, &v${k}, &v${k + 1});`)
      .join('\n  ');
  }
  const value = (k: number): string => {
    if (scalar === 'double') return `(long)(${sources[k]} >> 11) * 0x1p-53`;
    if (floating) return scalar === 'half' ? `(int)(w${k} >> 21) * 0x1p-11f` : `(int)(w${k} >> 8) * 0x1p-24f`;
    return byteLength === 8 ? sources[k]! : `w${(k * byteLength) >> 2} >> ${(k * byteLength * 8) % 32}`;
  };
  return indices.map((k) => `const ${floating ? valueName : unsignedOf(byteLength)} v${k} = ${value(k)};`).join('\n  ');
}

/** The kernel `generate`, for a scalar type. It leaves out the first `skip` scalars of the first block. */
export function randomRecipe(element: Element, distribution: Distribution): Recipe {
  const count = perBlock(element);
  const stores = (guard: (at: string) => string): string =>
    Array.from(
      { length: count },
      (_, k) => `${guard(`at + ${k}`)}${store(element, 'out', `at + ${k}`, `v${k}`)};`,
    ).join(' ');
  return {
    elements: [element],
    cpuGroup: CPU_GROUP / 4,
    kernels: `
#pragma OPENCL FP_CONTRACT OFF
${distribution === 'normal' ? boxMuller(element.scalar === 'double') : ''}
#define ROUND(r) { \\
  const ulong p = (ulong)w0 * 0xD2511F53u, q = (ulong)w2 * 0xCD9E8D57u; \\
  w0 = (uint)(q >> 32) ^ w1 ^ ((uint)seed + r * 0x9E3779B9u); w1 = (uint)q; \\
  w2 = (uint)(p >> 32) ^ w3 ^ ((uint)(seed >> 32) + r * 0xBB67AE85u); w3 = (uint)p; }
INLINE void block(bool inside, ulong n, global void* out, ulong seed, ulong stream, ulong first, uint skip) {
  const ulong counter = first + get_global_id(0), at = get_global_id(0) * ${count} - skip;
  uint w0 = counter, w1 = counter >> 32, w2 = stream, w3 = stream >> 32;
  ROUND(0) ROUND(1) ROUND(2) ROUND(3) ROUND(4) ROUND(5) ROUND(6) ROUND(7) ROUND(8) ROUND(9)
  ${scalars(element, distribution)}
  ${stores((at) => `if (inside || ${at} < n) `)}
}
KERNEL generate(ulong n, global void* out, ulong seed, ulong stream, ulong first, uint skip) {
  const size_t group = get_group_id(0);
  if ((group > 0 || skip == 0) && (group + 1) * GROUP * ${count} <= n) block(true, n, out, seed, stream, first, skip);
  else block(false, n, out, seed, stream, first, skip);
}`,
  };
}
