// The kernel behind random: Philox4x32-10, of Salmon, Moraes, Dror and Shaw, "Parallel random numbers: as easy as
// 1, 2, 3" (SC 2011). It turns each counter into a block of 128 bits, and that into scalars.
// The source is written for vectors with a counter in each lane: `V(uint)` is `uint8` on a CPU, and `uint` on a GPU.
import type { Shape } from './arguments.js';
import { store, storeRun } from './element-source.js';
import { type Element, unsignedOf } from './element.js';
import type { Recipe } from './source.js';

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
  const [uBits, angleBits] = double ? [53, 52] : [31, 23];
  const size = double ? 64 : 32;
  return `
typedef V(${real}) Real;
typedef V(${bits}) Bits;
#define REAL(small) CONVERT(${real}, AS(${bits.slice(1)}, small))
INLINE Real radius_of(Bits random) {
  // u = m * 2^e lies in (0, 1], with m near 1; log(m) is twice the series of atanh(s).
  const Real u = (REAL(random >> ${size - uBits}) + ${constant(0.5)}) * ${constant(2 ** -uBits)};
  const Bits e = ((AS(${bits}, u) + (as_${bits}(${constant(1)}) - as_${bits}(${constant(Math.SQRT1_2)}))) >> ${fraction}) - ${bias};
  const Real m = AS(${real}, AS(${bits}, u) - (e << ${fraction})), d = m + 1;
  Real inverse = ${constant(0.985)} - ${constant(0.239)} * d;
  ${newton('inverse += inverse * (1 - d * inverse); ')}
  const Real s = (m - 1) * inverse, z = s * s;
  const Real square = fabs(REAL(e) * ${constant(2 * Math.LN2)} + s * ${series('z', logTerms, (k) => 4 / (2 * k + 1))});
  Real y = AS(${real}, ${double ? '0x5fe6eb50c7b537a9UL' : '0x5f375a86u'} - (AS(${bits}, square) >> 1));
  ${newton(`y += y * (${constant(0.5)} - ${constant(0.5)} * square * y * y); `)}
  return square * y;
}
// The top two bits choose a quarter of the circle, and the next ones an angle within it.
INLINE void normal_pair(Bits first, Bits second, Real* x, Real* y) {
  const Real step = REAL(second << 2 >> ${size - angleBits}) * ${constant(2 ** -angleBits)};
  const Real angle = (step - ${constant(0.5)}) * ${constant(Math.PI / 2)}, z = angle * angle;
  const Real sine = angle * ${series('z', trigTerms, (k) => (-1) ** k / factorial(2 * k + 1))};
  const Real cosine = ${series('z', trigTerms, (k) => (-1) ** k / factorial(2 * k))};
  const Bits quarter = second >> ${size - 2};
  const Real size = radius_of(first), radius = (quarter & 2) != 0 ? -size : size;
  *x = radius * ((quarter & 1) != 0 ? -sine : cosine);
  *y = radius * ((quarter & 1) != 0 ? cosine : sine);
}`;
}

/** C that sets `v0`, `v1` and so on from the words `w0` to `w3`. */
function scalars(element: Element, distribution: Distribution): string {
  const { scalar, valueName, byteLength } = element;
  const word = (k: number): string =>
    byteLength === 8 ? `(w${2 * k} & 0xffffffffUL | w${2 * k + 1} << 32)` : `CONVERT(uint, w${k})`;
  const indices = Array.from({ length: perBlock(element) }, (_, k) => k);
  if (distribution === 'normal') {
    const pair = (k: number): string =>
      `Real v${k}, v${k + 1}; normal_pair(${word(k)}, ${word(k + 1)}, &v${k}, &v${k + 1});`;
    return indices
      .filter((k) => k % 2 === 0)
      .map(pair)
      .join(' ');
  }
  const value = (k: number): string => {
    if (scalar === 'double') return `CONVERT(double, AS(long, ${word(k)} >> 11)) * 0x1p-53`;
    const precision = scalar === 'half' ? 11 : 24;
    if (element.floating) return `CONVERT(float, AS(int, ${word(k)} >> ${32 - precision})) * 0x1p-${precision}f`;
    const bits = byteLength === 8 ? word(k) : `${word((k * byteLength) >> 2)} >> ${(k * byteLength * 8) % 32}`;
    return `AS(${scalar}, CONVERT(${unsignedOf(byteLength)}, ${bits}))`;
  };
  return indices.map((k) => `const V(${valueName}) v${k} = ${value(k)};`).join(' ');
}

/** The kernel `generate`, for a scalar type. It makes `n` scalars, and stores all but the first `skip`. */
export function randomRecipe(shape: Shape, element: Element, distribution: Distribution): Recipe {
  const [width, count] = [shape === 'cpu' ? 8 : 1, perBlock(element)];
  const lanes = Array.from({ length: width }, (_, lane) => lane);
  const blocks = lanes.map((lane) => {
    const members = Array.from({ length: count }, (_, k) => `v${k}${width === 1 ? '' : `.s${lane}`}`);
    return `(${element.valueName}${count})(${members.join(', ')})`;
  });
  return {
    elements: [element],
    kernels: `
#pragma OPENCL FP_CONTRACT OFF
#define V(type) type${width === 1 ? '' : `##${width}`}
#define AS(type, x) as_##type${width === 1 ? '' : `##${width}`}(x)
#define CONVERT(type, x) convert_##type${width === 1 ? '' : `##${width}`}(x)
#define BATCH ${width * count}
${distribution === 'normal' ? boxMuller(element.scalar === 'double') : ''}
// Words stay in 64-bit lanes, whose upper halves are ignored: that is what a CPU's widening multiply takes.
#define ROUND(r) { \\
  const V(ulong) p = (w0 & 0xffffffffUL) * 0xD2511F53UL, q = (w2 & 0xffffffffUL) * 0xCD9E8D57UL; \\
  w0 = q >> 32 ^ w1 ^ (ulong)((uint)seed + r * 0x9E3779B9u); w1 = q; \\
  w2 = p >> 32 ^ w3 ^ (ulong)((uint)(seed >> 32) + r * 0xBB67AE85u); w3 = p; }
KERNEL generate(ulong n, ulong chunk, global void* out, ulong seed, ulong stream, ulong first, uint skip) {
  CHUNK;
  // A batch belongs to the chunk in which it starts.
  for (ulong at = ((begin + BATCH - 1) / BATCH + lid) * BATCH; at < end; at += GROUP * BATCH) {
    V(ulong) w0 = first + at / ${count} + (V(ulong))(${lanes.join(', ')}), w1 = w0 >> 32, w2 = stream, w3 = stream >> 32;
    ROUND(0) ROUND(1) ROUND(2) ROUND(3) ROUND(4) ROUND(5) ROUND(6) ROUND(7) ROUND(8) ROUND(9)
    ${scalars(element, distribution)}
    if (at >= skip && at + BATCH <= n) {
      ${blocks.map((block, lane) => `${storeRun(element, count, 'out', `at - skip + ${lane * count}`, block)};`).join(' ')}
    } else {
      ${element.valueName} batch[BATCH];
      ${blocks.map((block, lane) => `vstore${count}(${block}, ${lane}, batch);`).join(' ')}
      for (uint k = 0; k < BATCH; k++) if (at + k >= skip && at + k < n) ${store(element, 'out', 'at + k - skip', 'batch[k]')};
    }
  }
}`,
  };
}
