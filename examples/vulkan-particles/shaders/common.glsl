layout(push_constant) uniform Constants {
  mat4 camera;
  vec2 screen;  // in pixels
  float scale;  // pixels per unit of length
  float trail;  // in units of time
  float gain;
  float radius; // of a glow, in pixels
};

// From 0 to 1.
float random(uint seed) {
  seed = (seed ^ (seed >> 16)) * 0x45d9f3bu;
  seed = (seed ^ (seed >> 16)) * 0x45d9f3bu;
  return float(seed >> 8) / 16777216.0;
}
