typedef struct { float mass; uint id; float4 position; } Body;

kernel void five(global const float* a, global const float* b, global float* c, float s, uint n) {
  size_t i = get_global_id(0);
  if (i < n) c[i] = a[i] + s * b[i];
}

kernel void one(global float* a) { a[get_global_id(0)] = 1; }

kernel void twenty(global float* a, global float* b, global float* c, global float* d, global float* e,
                   global float* f, global float* g, global float* h, global float* i, global float* j,
                   float k, float l, float m, float n, float o, uint p, uint q, uint r, uint s, uint t) {
  a[0] = k;
}

kernel void values(global float* a, float4 v, Body body) { a[0] = v.x + body.mass; }

kernel void sampled(global float* a, read_only image2d_t image, sampler_t sampler) {
  a[0] = read_imagef(image, sampler, (int2)(0, 0)).x;
}
