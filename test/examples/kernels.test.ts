// The examples' kernels, at sizes small enough for every driver, and for Oclgrind to check each access.
import { Context, DeviceBuffer, UseAfterDispose } from 'cl4ts';
import { expect, test } from 'vitest';
import { HeatSolver } from '../../examples/heat-solver/solver.js';
import { blur } from '../../examples/image-filter/blur.js';
import { kernelFor, multiply } from '../../examples/matrix-multiply/multiply.js';
import { needs } from '../support/capabilities.js';
import { blurred, greatestDifference, product } from './references.js';

test('the tiled product is exact where no size is a multiple of the tile', () => {
  const [m, n, k] = [13, 10, 19];
  const left = Float32Array.from({ length: m * k }, (_, i) => (i % 11) - 5);
  const right = Float32Array.from({ length: k * n }, (_, i) => (i % 7) - 2);
  using ctx = Context.create({ profiling: true });
  using a = DeviceBuffer.from(ctx, left);
  using b = DeviceBuffer.from(ctx, right);
  using c = DeviceBuffer.create(ctx, 'float', m * n);
  using kernel = kernelFor(ctx, 8)!;
  multiply(kernel, { a, b, c, m, n, k });
  expect([...c.read()]).toEqual(product(left, right, m, n, k));
  expect(kernelFor(ctx, 1024)).toBeUndefined();
});

test('the blur equals a two-dimensional convolution', (t) => {
  needs(t, 'images');
  const [width, height] = [17, 9];
  const data = Uint8Array.from({ length: 4 * width * height }, (_, i) => i * i * 31 + i * 7);
  using ctx = Context.create();
  const result = blur(ctx, { width, height, data }, 1.2);
  expect(greatestDifference(result, blurred(data, width, height, 1.2))).toBeLessThan(0.6);
  expect(() => blur(ctx, { width, height, data }, Number.NaN)).toThrow(/sigma/);
});

test('the solver decays a sine mode at its known rate, also across an abort', async () => {
  const [width, height, rate] = [9, 7, 0.01];
  const [kx, ky] = [Math.PI / (width - 1), Math.PI / (height - 1)];
  const temperature = (x: number, y: number) => Math.sin(kx * x) * Math.sin(ky * y);
  const decay = 1 - 4 * rate * (Math.sin(kx / 2) ** 2 + Math.sin(ky / 2) ** 2);
  using ctx = Context.create();
  using solver = new HeatSolver(ctx, { width, height, rate, temperature });
  ctx.dispose();

  const stop = new AbortController();
  const advancing = solver.advance(1e6, { signal: stop.signal, onProgress: () => stop.abort() });
  await expect(advancing).rejects.toMatchObject({ name: 'AbortError' });
  await solver.advance(3);
  expect(solver.steps).toBe(203);

  const { field } = solver;
  const exact = Array.from(field.read(), (_, i) => temperature(i % width, Math.floor(i / width)) * decay ** 203);
  expect(greatestDifference(field.read(), exact)).toBeLessThan(1e-5);
  solver[Symbol.dispose]();
  expect(() => field.read()).toThrow(UseAfterDispose);
});
