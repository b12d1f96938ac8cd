// Shared by the tests and their child processes, so it does not import vitest.
import type { Context } from 'cl4ts';

/** One program serves most memory tests, so that the driver's cache compiles it once. */
export const SOURCE: string = `
  kernel void add(global int* x, int amount) { x[get_global_id(0)] += amount; }
  kernel void add_when_told(global int* x, volatile global int* go) {
    while (*go == 0) {}
    x[get_global_id(0)] += 1;
  }
  kernel void add_through(global ulong* address, volatile global int* go) {
    while (*go == 0) {}
    ((global int*)*address)[get_global_id(0)] += 1;
  }`;

/** `start`, `start + 1`, and so on. */
export const counting = (length: number, start = 0) => Int32Array.from({ length }, (_, index) => start + index);

/** For child processes, which cannot ask `needs`. */
export const hasFineSvm = ({ device }: Context) =>
  !device.version.startsWith('OpenCL 1') && device.svmCapabilities.has('fine_grain_buffer');

/** The limits under which the library takes the paths of a GPU with memory of its own. */
export const DISCRETE = { onHost: false, zeroCopy: false, capacity: Infinity };

/** Overrides what the library believes of a context's memory. */
export function withLimits(ctx: Context, limits: object): Context {
  Object.assign(ctx.resource.memoryLimits, limits);
  return ctx;
}
