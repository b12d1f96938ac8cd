"""The PyOpenCL contender. For each line 'name size iterations' it prints the nanoseconds per iteration, or '-'."""
import sys
import time

import numpy as np
import pyopencl as cl
import pyopencl.cltypes
import pyopencl.tools

source = open(sys.argv[1]).read()
ctx = cl.Context([cl.get_platforms()[0].get_devices()[0]])
queue = cl.CommandQueue(ctx)
program = cl.Program(ctx, source).build()
RW, COPY = cl.mem_flags.READ_WRITE, cl.mem_flags.READ_WRITE | cl.mem_flags.COPY_HOST_PTR
F, U, SIZE = np.float32, np.uint32, (64,)
BODY = np.dtype({"names": ["mass", "id", "position"], "formats": [F, U, (F, 4)], "offsets": [0, 4, 16], "itemsize": 32})


def kernel(name, types):
    made = cl.Kernel(program, name)
    made.set_scalar_arg_dtypes(types)  # Its fastest path.
    return made


def floats(size): return np.ones(size // 4, F)
def buffer(size): return cl.Buffer(ctx, COPY, hostbuf=floats(size))
def image(height): return cl.create_image(ctx, RW, cl.ImageFormat(cl.channel_order.RGBA, cl.channel_type.FLOAT), (64, height))
def svm(size): return cl.SVM(cl.csvm_empty(ctx, size // 4, F))


five, one = kernel("five", [None, None, None, F, U]), kernel("one", [None])
a, b, c = buffer(256), buffer(256), buffer(256)
result = floats(256)

# Each case is a generator: it sets up, then runs one batch for each count that it is sent.


def launch(_):
    while n := (yield):
        for i in range(0, n, 2):
            five(queue, SIZE, None, a, b, c, 0.5, i)
            five(queue, SIZE, None, b, c, a, 1.5, i)


launch_event = launch  # It always makes an event.


def launch_scalars(_):
    while n := (yield):
        for i in range(n): five(queue, SIZE, None, a, b, c, 0.5, i)


def launch_one(_):
    while n := (yield):
        for i in range(n): one(queue, SIZE, None, a)


def launch_twenty(_):
    twenty = kernel("twenty", [None] * 10 + [F] * 5 + [U] * 5)
    while n := (yield):
        for i in range(n): twenty(queue, SIZE, None, a, a, a, a, a, a, a, a, a, a, .5, .5, .5, .5, .5, i, i, i, i, i)


def launch_values(_):
    values = kernel("values", [None, cl.cltypes.float4, BODY])
    vector, body = cl.cltypes.make_float4(1, 2, 3, 4), np.zeros(1, BODY)[0]
    while n := (yield):
        for i in range(n): values(queue, SIZE, None, a, vector, body)


def launch_image(_):
    sampled, picture = kernel("sampled", [None] * 3), image(8)
    sampler = cl.Sampler(ctx, False, cl.addressing_mode.CLAMP_TO_EDGE, cl.filter_mode.NEAREST)
    while n := (yield):
        for i in range(n): sampled(queue, SIZE, None, a, picture, sampler)


def launch_svm(_):
    shared = svm(256)
    while n := (yield):
        for i in range(n): one(queue, SIZE, None, shared)


def launch_3d(_):
    while n := (yield):
        for i in range(n): one(queue, (8, 4, 2), (4, 2, 1), a)


def launch_after(_):
    first, second = one(queue, SIZE, None, a), one(queue, SIZE, None, b)
    while n := (yield):
        for i in range(n): one(queue, SIZE, None, a, wait_for=[first, second])


def round_trip(_):
    while n := (yield):
        for i in range(n):
            five(queue, SIZE, None, a, b, c, 0.5, 64)
            cl.enqueue_copy(queue, result, c)


def launch_wait(_):
    while n := (yield):
        for i in range(n): one(queue, SIZE, None, a).wait()


def fill(size):
    x, value = buffer(size), F(1.5)
    while n := (yield):
        for i in range(n): cl.enqueue_fill_buffer(queue, x, value, 0, size)


def copying(target, origin):
    while n := (yield):
        for i in range(n): cl.enqueue_copy(queue, target, origin)


def copy(size): return copying(buffer(size), buffer(size))
def write(size): return copying(buffer(size), floats(size))
def read(size): return copying(floats(size), buffer(size))
def write_svm(size): return copying(svm(size), floats(size))


def mirror_shared(size):
    x = cl.Buffer(ctx, RW | cl.mem_flags.USE_HOST_PTR, hostbuf=cl.csvm_empty(ctx, size // 4, F, alignment=128))
    while n := (yield):
        for i in range(n):
            for flags in cl.map_flags.WRITE_INVALIDATE_REGION, cl.map_flags.READ:
                cl.enqueue_map_buffer(queue, x, flags, 0, size // 4, F, is_blocking=False)[0].base.release(queue).wait()


def read_rect(size):
    x, into = buffer(4 * size), floats(size)
    while n := (yield):
        for i in range(n):
            cl.enqueue_copy(queue, into, x, buffer_origin=(64, 1), host_origin=(0, 0), region=(256, size // 256), buffer_pitches=(512,))


def write_image(size):
    x, data = image(size // 1024), floats(size)
    while n := (yield):
        for i in range(n): cl.enqueue_copy(queue, x, data, origin=(0, 0), region=(64, size // 1024))


def map_(size):
    x = buffer(size)
    while n := (yield):
        for i in range(n):
            view, _ = cl.enqueue_map_buffer(queue, x, cl.map_flags.READ | cl.map_flags.WRITE, 0, size // 4, F)
            view[0] = i
            view.base.release(queue)


def create(size):
    while n := (yield):
        for i in range(n): cl.Buffer(ctx, RW, size)


def create_zeroed(size):
    while n := (yield):
        for i in range(n): cl.Buffer(ctx, COPY, hostbuf=np.zeros(size // 4, F))


def create_from(size):
    data = floats(size)
    while n := (yield):
        for i in range(n): cl.Buffer(ctx, COPY, hostbuf=data)


def pool(size):
    memory = cl.tools.MemoryPool(cl.tools.ImmediateAllocator(queue))
    while n := (yield):
        for i in range(n): memory.allocate(size)


def sub_buffer(_):
    while n := (yield):
        for i in range(n): a.get_sub_region(0, 128)


def retain(_):
    handle = a.int_ptr
    while n := (yield):
        for i in range(n): cl.Buffer.from_int_ptr(handle)


def user_event(_):
    while n := (yield):
        for i in range(n): cl.UserEvent(ctx).set_status(0)


def query_fixed(_):
    device = ctx.devices[0]
    while n := (yield):
        for i in range(n): device.max_compute_units


def query_live(_):
    while n := (yield):
        for i in range(n): a.reference_count


def encode(count):
    bodies = [(i / 2, i, (1, 2, 3, i)) for i in range(count)]
    while n := (yield):
        for i in range(n): np.array(bodies, BODY)


def make_kernel(_):
    while n := (yield):
        for i in range(n): cl.Kernel(program, "five")


def build(_):
    while n := (yield):
        for i in range(n): cl.Program(ctx, source).build()


cases = {**globals(), "map": map_, "kernel": make_kernel}
key = running = None
for line in sys.stdin:
    name, size, iterations = line.split()
    if key != (name, size):
        key, running = (name, size), name in cases and cases[name](int(size))
        if running: next(running)
    if not running:
        print("-", flush=True)
        continue
    start = time.perf_counter_ns()
    running.send(int(iterations))
    queue.finish()
    print((time.perf_counter_ns() - start) / int(iterations), flush=True)
