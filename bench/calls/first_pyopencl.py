"""From process start to a first result, with PyOpenCL."""
import numpy as np
import pyopencl as cl

ctx = cl.Context([cl.get_platforms()[0].get_devices()[0]])
queue = cl.CommandQueue(ctx)
kernel = cl.Program(ctx, "kernel void one(global float* a) { a[get_global_id(0)] = 1; }").build().one
a, result = cl.Buffer(ctx, cl.mem_flags.READ_WRITE, 256), np.empty(64, np.float32)
kernel(queue, (64,), None, a)
cl.enqueue_copy(queue, result, a)
print(int(result[0]), flush=True)
