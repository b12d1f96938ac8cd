import { type Context, type Kernel, Program, type DeviceBuffer } from 'cl4ts';

// Each work-group copies one tile of A and one of B into local memory, so global memory is read TILE times less often.
const SOURCE = `
  kernel __attribute__((reqd_work_group_size(TILE, TILE, 1)))
  void multiply(global const float* a, global const float* b, global float* c, uint m, uint n, uint k) {
    local float tileA[TILE][TILE], tileB[TILE][TILE];
    uint x = get_local_id(0), y = get_local_id(1);
    uint column = get_global_id(0), row = get_global_id(1);
    float sum = 0;
    for (uint start = 0; start < k; start += TILE) {
      tileA[y][x] = row < m && start + x < k ? a[(size_t)row * k + start + x] : 0;
      tileB[y][x] = start + y < k && column < n ? b[(size_t)(start + y) * n + column] : 0;
      barrier(CLK_LOCAL_MEM_FENCE);
      for (uint i = 0; i < TILE; i++) sum += tileA[y][i] * tileB[i][x];
      barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (row < m && column < n) c[(size_t)row * n + column] = sum;
  }`;

/** C = A B, in row-major order: A is m by k, and B is k by n. */
export interface Product {
  a: DeviceBuffer<'float'>;
  b: DeviceBuffer<'float'>;
  c: DeviceBuffer<'float'>;
  m: number;
  n: number;
  k: number;
}

/** The kernel for one tile size, which the caller owns; undefined if the device cannot run it. */
export function kernelFor(ctx: Context, tile: number): Kernel | undefined {
  if (tile * tile > ctx.device.maxWorkGroupSize) return undefined;
  using program = Program.build(ctx, SOURCE, { defines: { TILE: tile } });
  using kernel = program.kernel('multiply');
  return tile * tile <= kernel.workGroupInfo().workGroupSize ? kernel.move() : undefined;
}

/** Computes the product, and returns the milliseconds that the device took. The context must be profiling. */
export function multiply(kernel: Kernel, { a, b, c, m, n, k }: Product): number {
  const [tile] = kernel.workGroupInfo().compileWorkGroupSize as [number];
  using done = kernel.enqueue({ global: [n, m], local: [tile, tile], roundUp: true }, a, b, c, m, n, k);
  done.wait();
  return done.profile().durationMs;
}

/** Times the product with each tile size that the device can run, and lists them fastest first. */
export function tune(ctx: Context, product: Product): { tile: number; ms: number }[] {
  const timings = [4, 8, 16, 32].flatMap((tile) => {
    using kernel = kernelFor(ctx, tile);
    if (!kernel) return [];
    // The best of three, because a driver may still be compiling during the first.
    return [{ tile, ms: Math.min(...[1, 2, 3].map(() => multiply(kernel, product))) }];
  });
  return timings.sort((one, other) => one.ms - other.ms);
}
