// The model. Stars orbit in a fixed potential. Young ones are born on two spiral arms, which turn as a rigid pattern,
// and drift off them as they age: so the arms never wind up.

/** A star is two float4s: position and age, then velocity and the angle from an arm at which it is born. */
export const VECTORS_PER_STAR = 2;
export const FLOATS_PER_STAR = 4 * VECTORS_PER_STAR;

export const MODEL = {
  /** The square of the radius inside which gravity levels off. */
  SOFTENING: 0.001,
  /** A young star's age runs from 0 to 1 at this rate. An old star's stays at -1. */
  AGEING: 2,
  /** How tightly the arms are wound. */
  WINDING: 3.3,
  /** Radians that the arms turn in a unit of time. */
  PATTERN_SPEED: 1.5,
} as const;

const CLUSTERS = 520;

/** The square of the angular speed of a circular orbit. */
export function pull(radiusSquared: number): number {
  return (radiusSquared + MODEL.SOFTENING) ** -1.25;
}

/** The angle at which the first arm crosses `radius`, before the pattern has turned. */
export function armAngle(radius: number): number {
  return -MODEL.WINDING * Math.log(radius + 0.06);
}

/** The same stars every time, in no order, so that the first few are a fair sample. */
export function seedStars(count: number): Float32Array {
  let state = 2024;
  const uniform = (): number => (state = (state * 48271) % 0x7fffffff) / 0x7fffffff;
  const normal = (): number => Math.sqrt(-2 * Math.log(uniform())) * Math.cos(2 * Math.PI * uniform());
  const birthplace = (): { radius: number; offset: number; age: number } => {
    const radius = 0.1 + 0.98 * uniform() ** 1.15 + 0.03 * Math.abs(normal());
    const spur = uniform() < 0.16 && radius > 0.4 ? Math.PI / 2 : 0;
    // Ages are multiples of a power of two, so that sums of them are exact.
    return {
      radius,
      offset: (uniform() < 0.5 ? 0 : Math.PI) + spur + 0.19 * normal(),
      age: Math.floor(uniform() * 1024) / 1024,
    };
  };
  const clusters = Array.from({ length: CLUSTERS }, birthplace);

  const stars = new Float32Array(count * FLOATS_PER_STAR);
  for (let index = 0; index < count; index++) {
    const kind = uniform();
    let { radius, offset, age } = kind < 0.17 ? clusters[Math.floor(CLUSTERS * uniform() ** 1.5)]! : birthplace();
    let thickness = 0.007;
    if (kind < 0.17) {
      radius += 0.007 * normal();
      offset += (0.008 * normal()) / radius;
    } else if (kind > 0.62) {
      const bulge = kind > 0.87;
      radius = Math.min(0.004 - (bulge ? 0.05 : 0.24) * Math.log(uniform() * uniform()), 0.6 + 0.6 * uniform());
      offset = 2 * Math.PI * uniform();
      age = -1;
      thickness = bulge ? 0.03 : 0.014;
    }
    const z = thickness * normal();
    const spin = Math.sqrt(pull(radius ** 2 + z ** 2));
    const angle = armAngle(radius) + offset + ((spin - MODEL.PATTERN_SPEED) * Math.max(age, 0)) / MODEL.AGEING;
    const [x, y] = [radius * Math.cos(angle), radius * Math.sin(angle)];
    stars.set([x, y, z, age, -spin * y, spin * x, spin * thickness * normal(), offset], index * FLOATS_PER_STAR);
  }
  return stars;
}
