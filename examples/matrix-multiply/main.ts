// Finds the best work-group size for a tiled matrix product, and multiplies with it: main.ts [size]
import { Context, DeviceBuffer } from 'cl4ts';
import { kernelFor, multiply, tune } from './multiply.js';

const n = Number(process.argv[2] ?? 512);
if (!Number.isInteger(n) || n < 1) throw new RangeError('The size must be a whole number, from 1.');

/** An n by n matrix of small integers, whose products are exact. */
const matrix = (period: number): Float32Array => Float32Array.from({ length: n * n }, (_, i) => i % period);

using ctx = Context.create({ profiling: true });
using a = DeviceBuffer.from(ctx, matrix(7));
using b = DeviceBuffer.from(ctx, matrix(5));
using c = DeviceBuffer.create(ctx, 'float', n * n);
const product = { a, b, c, m: n, n, k: n };

console.log(`${n} x ${n} on ${ctx.device.displayName}`);
const timings = tune(ctx, product);
for (const { tile, ms } of timings) {
  const gflops = (2 * n ** 3) / ms / 1e6;
  console.log(`  tile ${String(tile).padStart(2)}: ${ms.toFixed(3).padStart(9)} ms, ${gflops.toFixed(1)} GFLOPs`);
}

const best = timings[0];
if (!best) throw new Error('This device cannot run work-groups of 4 x 4.');
using kernel = kernelFor(ctx, best.tile)!;
multiply(kernel, product);
const sum = c.read().reduce((total, element) => total + element, 0);
console.log(`With tile ${best.tile}, the elements of the product sum to ${sum}.`);
