// The OpenCL side of the galaxy.
import { type Context, type DeviceBuffer, Program } from 'cl4ts';
import type { Scope } from './scope.js';
import { MODEL, seedStars } from './stars.js';

export interface Simulation {
  reset(count: number): void;
  advance(count: number, dt: number): void;
}

const SOURCE = `
  kernel void advance(global float4* stars, float dt, float pattern) {
    global float4* star = stars + 2 * get_global_id(0);
    float3 p = star[0].xyz, v = star[1].xyz;
    float age = star[0].w, armOffset = star[1].w;

    // Leapfrog, which keeps orbits from decaying.
    p += 0.5f * dt * v;
    float inverse = rsqrt(dot(p, p) + (float)SOFTENING);
    v -= dt * inverse * inverse * sqrt(inverse) * p;
    p += 0.5f * dt * v;

    // A star that has burnt out is turned around the axis, orbit and all, back onto its arm.
    if (age >= 0) age += AGEING * dt;
    if (age >= 1) {
      age -= 1;
      float turn = pattern + armOffset - (float)WINDING * log(length(p.xy) + 0.06f) - atan2(p.y, p.x);
      float c = cos(turn), s = sin(turn);
      p.xy = (float2)(c * p.x - s * p.y, s * p.x + c * p.y);
      v.xy = (float2)(c * v.x - s * v.y, s * v.x + c * v.y);
    }
    star[0] = (float4)(p, age);
    star[1] = (float4)(v, armOffset);
  }`;

export function createSimulation(scope: Scope, ctx: Context, stars: DeviceBuffer<'float4'>): Simulation {
  using program = Program.build(ctx, SOURCE, { defines: MODEL });
  const advance = scope.use(program.kernel('advance'));
  let pattern = 0;
  return {
    reset(count) {
      stars.write(seedStars(count));
      pattern = 0;
    },
    advance(count, dt) {
      pattern = (pattern + MODEL.PATTERN_SPEED * dt) % (2 * Math.PI);
      advance.run(count, stars, dt, pattern);
    },
  };
}
