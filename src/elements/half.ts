const SMALLEST_NORMAL = 2 ** -14;
const SMALLEST_SUBNORMAL = 2 ** -24;
/** Halfway between the largest half and 2^16, where rounding reaches infinity. */
const OVERFLOW = 65520;
const SIGN = 0x8000;
const INFINITY = 0x7c00;
const NAN = 0x7e00;

/** Doubles within 2^51 of this are whole, so adding it rounds to nearest even. */
const ROUNDER = 1.5 * 2 ** 52;

/** The nearest integer, ties to even, of a value below 2^51 in magnitude. */
export function roundToEven(value: number): number {
  return value + ROUNDER - ROUNDER;
}

/** The bits of the nearest half, ties to even. Rounds once: going through a float would round twice. */
export function toHalfBits(value: number): number {
  if (Number.isNaN(value)) return NAN;
  const sign = value < 0 || Object.is(value, -0) ? SIGN : 0;
  const magnitude = Math.abs(value);
  if (magnitude >= OVERFLOW) return sign | INFINITY;
  if (magnitude < SMALLEST_NORMAL) return sign | roundToEven(magnitude / SMALLEST_SUBNORMAL);
  const exponent = 31 - Math.clz32(magnitude / SMALLEST_NORMAL);
  // The significand's leading one, and any carry from rounding, add to the exponent.
  return sign | ((exponent << 10) + roundToEven(magnitude / SMALLEST_SUBNORMAL / (1 << exponent)));
}

/** The value of a half, exactly. */
export function fromHalfBits(bits: number): number {
  const sign = bits & SIGN ? -1 : 1;
  const exponent = (bits & INFINITY) >> 10;
  const fraction = bits & 0x3ff;
  if (exponent === 31) return fraction === 0 ? sign * Infinity : NaN;
  return sign * SMALLEST_SUBNORMAL * (exponent === 0 ? fraction : (0x400 + fraction) * (1 << (exponent - 1)));
}
