#version 450
#extension GL_GOOGLE_include_directive : require
// A square around each star, facing the camera.
#include "star.glsl"

layout(location = 0) out vec3 light;
layout(location = 1) out vec2 corner;

const vec2 CORNERS[6] = {{-1, -1}, {1, -1}, {-1, 1}, {-1, 1}, {1, -1}, {1, 1}};

void main() {
  uint index = gl_VertexIndex / 6;
  Star star = stars[index];
  corner = CORNERS[gl_VertexIndex % 6];
  light = lightOf(index, star);
  gl_Position = camera * vec4(star.position, 1.0) + vec4(corner * 2.0 * radius / screen, 0.0, 0.0);
}
