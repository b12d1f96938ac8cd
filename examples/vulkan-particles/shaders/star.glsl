#include "common.glsl"

// As in src/stars.ts.
struct Star {
  vec3 position;
  float age;
  vec3 velocity;
  float armOffset;
};

layout(std430, binding = 0) readonly buffer Stars { Star stars[]; };

// Blue when slow, through violet and rose, to gold when fast.
vec3 colourOf(float speed) {
  vec3 colour = mix(vec3(0.06, 0.30, 1.0), vec3(0.30, 0.42, 1.0), smoothstep(0.98, 1.14, speed));
  colour = mix(colour, vec3(0.85, 0.30, 0.62), smoothstep(1.12, 1.34, speed));
  return mix(colour, vec3(1.0, 0.50, 0.16), smoothstep(1.28, 1.55, speed));
}

// Old stars are dim. Young ones flare up and fade, so that their rebirth is not seen.
vec3 lightOf(uint index, Star star) {
  float youth = star.age < 0.0 ? 0.55 : 2.0 * smoothstep(0.0, 0.1, star.age) * (1.0 - smoothstep(0.15, 1.0, star.age));
  return colourOf(length(star.velocity)) * youth * (0.45 + 3.0 * pow(random(index), 6.0)) * gain;
}
