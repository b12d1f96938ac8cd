#version 450
#extension GL_GOOGLE_include_directive : require
// Turns light into a picture, as film does: the brightest parts burn out to white.
#include "common.glsl"

layout(binding = 1) uniform sampler2D sharp;
layout(binding = 2) uniform sampler2D haze;
layout(location = 0) in vec2 place;
layout(location = 0) out vec4 colour;

void main() {
  vec3 light = texelFetch(sharp, ivec2(gl_FragCoord.xy), 0).rgb + textureLod(haze, place, 0.0).rgb;

  vec2 fromCore = (place - 0.5) * screen / scale;
  float bloom = 1.0 / (1.0 + 60.0 * dot(fromCore, fromCore));
  float nucleus = bloom * bloom * bloom;
  light += vec3(1.0, 0.85, 0.6) * 16.0 * nucleus * nucleus * nucleus;
  light += vec3(1.0, 0.55, 0.22) * 2.2 * bloom * bloom + vec3(0.06, 0.05, 0.16) * bloom;

  // A still sky of faint stars.
  float far = max(random(uint(gl_FragCoord.x) + (uint(gl_FragCoord.y) << 16)) - 0.999, 0.0) * 1000.0;
  light += vec3(0.3, 0.33, 0.42) * far * far * far * far;

  light += 0.06 * max(light.r + light.g + light.b - 1.0, 0.0);
  colour = vec4(pow(light / (light + 0.8), vec3(0.62)), 1.0);
}
