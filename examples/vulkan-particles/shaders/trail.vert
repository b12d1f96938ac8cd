#version 450
#extension GL_GOOGLE_include_directive : require
// A line from each star back along its velocity, fading to nothing.
#include "star.glsl"

layout(location = 0) out vec3 light;

void main() {
  uint index = gl_VertexIndex / 2;
  Star star = stars[index];
  vec4 head = camera * vec4(star.position, 1.0);
  vec4 motion = camera * vec4(star.velocity, 0.0);

  // A line shorter than two pixels may be missed altogether.
  float pixelsPerTime = max(length((motion.xy - head.xy / head.w * motion.w) * screen) / (2.0 * head.w), 20.0);
  float time = max(trail, 2.0 / pixelsPerTime);

  bool isHead = gl_VertexIndex % 2 == 0;
  gl_Position = isHead ? head : head - motion * time;
  light = isHead ? lightOf(index, star) * 2.0 / max(time * pixelsPerTime, 2.0) : vec3(0.0);
}
