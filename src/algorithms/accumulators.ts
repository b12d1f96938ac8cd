// How each total is gathered on the device, and finished on the host.
import type { HostArray, ScalarName } from '../index.js';
import { type Element, elementOf, limitsOf, vectorOf } from './element.js';
import type { Accumulator } from './totals-source.js';

/** One lane's limbs: limb `k` of group `g` is `table[first + g * stride + k]`. */
export interface Limbs {
  readonly table: HostArray;
  readonly first: number;
  readonly stride: number;
}

/** An accumulator, and the host's part of it. */
export interface Total extends Accumulator {
  finish(limbs: Limbs): number | bigint;
}

/** Knuth's two-sum: `s1` gathers what each addition to `s0` rounds away. */
const twoSum = (type: string, term: string): string =>
  `const ${type} v = ${term}, s = s0 + v, w = s - s0; s1 += (s0 - (s - w)) + (v - w); s0 = s;`;

function finishFloats({ table, first, stride }: Limbs, compensated: boolean): number {
  let [sum, lost] = [0, 0];
  for (let at = first; at < table.length; at += stride) {
    const term = table[at] as number;
    const next = sum + term;
    const taken = next - sum;
    lost += sum - (next - taken) + (term - taken) + (compensated ? (table[at + 1] as number) : 0);
    sum = next;
  }
  // Beside an infinity, what was lost is NaN.
  return Number.isFinite(lost) ? sum + lost : sum;
}

/** Sums floats in doubles if `widen`, and otherwise in pairs of their own type. */
export function floatSum({ scalar }: Element, paired: boolean, widen: boolean): Total {
  if (widen && scalar !== 'double') {
    const wide = (name: string, width: number): string => `convert_${vectorOf('double', width)}(${name})`;
    return {
      type: 'double',
      start: ['0'],
      add: (width) => `s0 += ${wide('x', width)}${paired ? ` * ${wide('y', width)}` : ''};`,
      merge: 's0 += t0;',
      finish: (limbs) => finishFloats(limbs, false),
    };
  }
  const type = scalar === 'double' ? 'double' : 'float';
  return {
    type,
    start: ['0', '0'],
    add: (width) => twoSum(vectorOf(type, width), paired ? 'x * y' : 'x'),
    merge: `${twoSum(type, 't0')} s1 += t1;`,
    finish: (limbs) => finishFloats(limbs, true),
  };
}

/** Sums integers exactly: each 32 bits of a term go to a 64-bit limb, which no group has terms enough to fill. */
export function integerSum({ unsigned, scalarBytes }: Element, paired: boolean): Total {
  const type = unsigned ? 'ulong' : 'long';
  const count = Math.ceil((scalarBytes * (paired ? 2 : 1)) / 4);
  const start = Array.from({ length: count }, () => '0');
  return {
    type,
    start,
    add(width) {
      const [wide, raw] = [vectorOf(type, width), vectorOf('ulong', width)];
      const term = `convert_${wide}(x)${paired ? ` * convert_${wide}(y)` : ''}`;
      if (count === 1) return `s0 += ${term};`;
      if (count === 2) return `const ${wide} v = ${term}; s0 += v & 0xffffffffL; s1 += v >> 32;`;
      return `const ${raw} low = as_${raw}(x) * as_${raw}(y); const ${wide} high = mul_hi(x, y);
        s0 += as_${wide}(low & 0xffffffffL); s1 += as_${wide}(low >> 32); s2 += high & 0xffffffffL; s3 += high >> 32;`;
    },
    merge: start.map((_, k) => `s${k} += t${k};`).join(' '),
    finish({ table, first, stride }) {
      let sum = 0n;
      for (let at = first; at < table.length; at += stride)
        for (let k = 0; k < count; k++) sum += (table[at + k] as bigint) << BigInt(32 * k);
      return sum;
    },
  };
}

const bits = new DataView(new ArrayBuffer(8));

/** The float whose bits, with all but the sign flipped if it is negative, are `key`. */
function floatOfKey(key: number | bigint): number {
  if (typeof key === 'number') bits.setInt32(0, key < 0 ? key ^ 0x7fffffff : key);
  else bits.setBigInt64(0, key < 0n ? key ^ (2n ** 63n - 1n) : key);
  return typeof key === 'number' ? bits.getFloat32(0) : bits.getFloat64(0);
}

/**
 * Finds both extremes, so that min and max share a program. Floats are compared as integers that have their order,
 * which puts -0 below 0, and a NaN beyond one end or the other.
 */
export function extreme({ scalar, floating }: Element, which: 'min' | 'max'): Total {
  const type: ScalarName = floating ? (scalar === 'double' ? 'long' : 'int') : scalar!;
  const [lowest, highest] = limitsOf(elementOf(type));
  const sign = elementOf(type).byteLength * 8 - 1;
  const infinity = type === 'long' ? '0x7ff0000000000000L' : '0x7f800000';
  return {
    type,
    start: floating ? [infinity, `~${infinity}`] : [highest, lowest],
    add(width) {
      const keys = vectorOf(type, width);
      const key = floating ? `as_${keys}(x) ^ ((as_${keys}(x) >> ${sign}) & ${highest})` : 'x';
      return `const ${keys} key = ${key}; s0 = min(s0, key); s1 = max(s1, key);`;
    },
    merge: 's0 = min(s0, t0); s1 = max(s1, t1);',
    finish({ table, first, stride }) {
      let [least, most] = [table[first]!, table[first + 1]!];
      for (let at = first; at < table.length; at += stride) {
        if (table[at]! < least) least = table[at]!;
        if (table[at + 1]! > most) most = table[at + 1]!;
      }
      if (floating) [least, most] = [floatOfKey(least), floatOfKey(most)];
      return Number.isNaN(least) || Number.isNaN(most) ? NaN : which === 'min' ? least : most;
    },
  };
}
