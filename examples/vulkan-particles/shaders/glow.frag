#version 450

layout(location = 0) in vec3 light;
layout(location = 1) in vec2 corner;
layout(location = 0) out vec4 colour;

void main() {
  float fall = max(1.0 - dot(corner, corner), 0.0);
  colour = vec4(light * fall * fall * fall, 0.0);
}
