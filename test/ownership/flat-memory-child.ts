// Runs one loop body many times without yielding, under --expose-gc, and prints how much the process grew.
import { BufferPool, Context, DeviceBuffer, Program } from 'cl4ts';

using ctx = Context.create();
using program = Program.build(ctx, 'kernel void put(global uint* out, uint value) { *out = value; }');
using put = program.kernel('put');
using out = DeviceBuffer.create(ctx, 'uint', 1);
using bound = put.bind(1, out, 0);
using pool = BufferPool.create(ctx);
const host = new Uint32Array(1);

const loops: Record<string, (index: number) => unknown> = {
  run: (index) => put.run(1, out, index),
  bound: (index) => bound.set('value', index).run(),
  enqueue: (index) => put.enqueue(1, out, index).dispose(),
  create: () => DeviceBuffer.create(ctx, 'uint', 16).dispose(),
  enqueueWrite: () => out.enqueueWrite(host).dispose(),
  pool() {
    using scratch = pool.take('uint', 16);
    put.run(1, scratch, 1);
  },
};

function usage() {
  gc!();
  const { heapUsed, rss } = process.memoryUsage();
  return { heap: heapUsed / 2 ** 20, resident: rss / 2 ** 20 };
}

const [count, ...names] = process.argv.slice(2);
const growth = names.map((name) => {
  const repeat = (times: number) => {
    for (let index = 0; index < times; index++) loops[name]!(index);
  };
  repeat(30_000); // Long enough for the queue to be as full as it will get.
  const before = usage();
  repeat(Number(count));
  const after = usage();
  ctx.queue.finish();
  return { name, heapMiB: after.heap - before.heap, residentMiB: after.resident - before.resident };
});
console.log(JSON.stringify(growth));
