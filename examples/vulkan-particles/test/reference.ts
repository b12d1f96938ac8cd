// The model again, on the host and in double precision.
import { armAngle, FLOATS_PER_STAR, MODEL, pull, seedStars } from '../src/stars.js';

export type Vector = [number, number, number];

export interface Star {
  position: Vector;
  age: number;
  velocity: Vector;
  armOffset: number;
}

export function starsIn(floats: Float32Array, count: number): Star[] {
  return Array.from({ length: count }, (_, index) => {
    const [x = 0, y = 0, z = 0, age = 0, u = 0, v = 0, w = 0, armOffset = 0] = floats.subarray(index * FLOATS_PER_STAR);
    return { position: [x, y, z], age, velocity: [u, v, w], armOffset };
  });
}

/** `a + factor * b` */
export function along([x, y, z]: Vector, factor: number, b: Vector): Vector {
  return [x + factor * b[0], y + factor * b[1], z + factor * b[2]];
}

export function turned([x, y, z]: Vector, angle: number): Vector {
  const [radius, direction] = [Math.hypot(x, y), Math.atan2(y, x) + angle];
  return [radius * Math.cos(direction), radius * Math.sin(direction), z];
}

export function starsAfter(count: number, steps: number, dt: number): Star[] {
  const stars = starsIn(seedStars(count), count);
  for (const star of stars) {
    for (let step = 1; step <= steps; step++) {
      const middle = along(star.position, dt / 2, star.velocity);
      star.velocity = along(star.velocity, -dt * pull(Math.hypot(...middle) ** 2), middle);
      star.position = along(middle, dt / 2, star.velocity);
      if (star.age >= 0) star.age += MODEL.AGEING * dt;
      if (star.age < 1) continue;
      const [x, y] = star.position;
      const angle = MODEL.PATTERN_SPEED * step * dt + star.armOffset + armAngle(Math.hypot(x, y)) - Math.atan2(y, x);
      star.age--;
      star.position = turned(star.position, angle);
      star.velocity = turned(star.velocity, angle);
    }
  }
  return stars;
}
