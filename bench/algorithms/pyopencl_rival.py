"""PyOpenCL's side of the benchmark. See rival.ts for what it reads and writes."""
import sys
import time

import numpy as np
import pyopencl as cl
import pyopencl.array as cla
from pyopencl.algorithm import RadixSort, copy_if
from pyopencl.clrandom import PhiloxGenerator
from pyopencl.elementwise import ElementwiseKernel
from pyopencl.scan import InclusiveScanKernel
from pyopencl.tools import ImmediateAllocator, MemoryPool

ctx = cl.Context(cl.get_platforms()[0].get_devices()[:1])
queue = cl.CommandQueue(ctx)
saxpy = ElementwiseKernel(ctx, "float *x, float *y, float a", "y[i] = a * x[i] + y[i]")
scan = InclusiveScanKernel(ctx, np.uint32, "a + b", "0")
sort = RadixSort(ctx, "uint *keys", "keys[i]", ["keys"])
generator = PhiloxGenerator(ctx, seed=1)

for line in sys.stdin:
    work, n, data, budget = line.split()
    n = int(n)
    pool = MemoryPool(ImmediateAllocator(queue))
    x, y = (cla.to_device(queue, np.fromfile(data + ".f32", np.float32, n), allocator=pool) for _ in range(2))
    u, v = (cla.to_device(queue, np.fromfile(data + ".u32", np.uint32, n), allocator=pool) for _ in range(2))
    run, answer = {
        "elementwise": (lambda: saxpy(x, y, 2), lambda _: y.get()[n // 3]),
        "sum": (lambda: cla.sum(x).get(), float),
        "max": (lambda: cla.max(x).get(), float),
        "dot": (lambda: cla.dot(x, y).get(), float),
        "scan": (lambda: scan(u, v), lambda _: v.get()[n // 3]),
        "filter": (lambda: copy_if(x, "ary[i] > 0.5f")[1].get(), int),
        "sort": (lambda: sort(u, allocator=pool), lambda result: result[0][0].get()[n // 3]),
        "random": (lambda: generator.fill_uniform(y), lambda _: 0),
    }[work]

    def timed():
        queue.finish()
        start = time.perf_counter()
        result = run()
        queue.finish()
        return (time.perf_counter() - start) * 1e3, result

    best, result = timed()
    first, spent = float(answer(result)), 0
    while spent < float(budget):
        ms, _ = timed()
        best, spent = min(best, ms), spent + ms
    print(best, first, flush=True)
