// Adds two vectors on the fastest device, and times each step with profiled events.
import { Context, DeviceBuffer, Program } from 'cl4ts';

const n = 1_000_000;
const a = Float32Array.from({ length: n }, (_, i) => i);
const b = Float32Array.from({ length: n }, (_, i) => 2 * i);

using ctx = Context.create({ profiling: true });
using program = Program.build(
  ctx,
  `kernel void add(global const float* a, global const float* b, global float* sum) {
     size_t i = get_global_id(0);
     sum[i] = a[i] + b[i];
   }`,
);
using add = program.kernel('add');
using left = DeviceBuffer.from(ctx, a);
using right = DeviceBuffer.create(ctx, 'float', n);
using total = DeviceBuffer.create(ctx, 'float', n);

const sum = new Float32Array(n);
using upload = right.enqueueWrite(b);
using ran = add.enqueue({ global: n, after: [upload] }, left, right, total);
using download = total.enqueueRead(sum, { after: [ran] });
await download.waitAsync();

const wrong = sum.findIndex((value, i) => value !== a[i]! + b[i]!);
if (wrong >= 0) throw new Error(`Element ${wrong} is wrong: ${sum[wrong]}.`);

console.log(`Added ${n} floats on ${ctx.device.displayName}: ${sum.subarray(0, 4).join(', ')}, ... ${sum.at(-1)}`);
for (const [step, event] of Object.entries({ upload, add: ran, download })) {
  console.log(`  ${step.padEnd(8)} ${event.profile().durationMs.toFixed(3)} ms`);
}
