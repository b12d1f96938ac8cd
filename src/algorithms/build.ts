// Builds a recipe for one device.
import { BuildProgramFailure, type Context, type Device, InvalidValue, type Kernel, Program } from '../index.js';
import type { Shape } from './arguments.js';
import { assemble, type Check, type Recipe } from './source.js';

/** The kernels of one program, borrowed, and the size of the work-groups that they were written for. */
export interface Kernels {
  readonly group: number;
  readonly byName: Readonly<Record<string, Kernel>>;
}

const GPU_GROUP = 256;

/** The largest power of two up to `limit`, but never 2: PoCL 3.1 aborts on barriers in loops for such a group. */
const groupUpTo = (limit: number): number => (limit < 4 ? 1 : 2 ** Math.floor(Math.log2(limit)));

function attempt(
  ctx: Context,
  device: Device,
  recipe: Recipe,
  group: number,
  checks: readonly Check[],
): Program | BuildProgramFailure {
  const { source, headers } = assemble(recipe, group, checks);
  try {
    return Program.build(ctx, source, { headers, devices: [device], options: ['-w'] });
  } catch (error) {
    if (error instanceof BuildProgramFailure) return error;
    throw error;
  }
}

function advised(error: Error, advice: string | undefined): Error {
  if (!advice) return error;
  const message = `${error.message}\n${advice}`;
  return Object.assign(error, { message, stack: error.stack?.replace(error.message, () => message) });
}

function compile(ctx: Context, device: Device, recipe: Recipe, group: number, call: string): Program {
  const checks = recipe.fragments?.flatMap((fragment) => fragment.checks ?? []) ?? [];
  const whole = attempt(ctx, device, recipe, group, checks);
  if (whole instanceof Program) return whole;
  // Logs differ between drivers, so the cause is found by adding the checks one at a time.
  for (let count = 0; ; count++) {
    const outcome = count === checks.length ? whole : attempt(ctx, device, recipe, group, checks.slice(0, count));
    if (outcome instanceof Program) outcome.dispose();
    else throw count === 0 ? advised(outcome, recipe.advice) : new InvalidValue(checks[count - 1]!.complaint, call);
  }
}

/** The recipe's kernels, for the largest group that the device allows them. Traces and errors show the `label`. */
export function buildKernels(
  ctx: Context,
  device: Device,
  shape: Shape,
  recipe: Recipe,
  label: string,
  call: string,
): Kernels {
  const wanted = shape === 'gpu' ? GPU_GROUP : (recipe.cpuGroup ?? 1);
  // A little local memory is left for the driver and for what does not grow with the group.
  const fitting = (Math.min(device.localMemSize, 32 * 1024) - 1024) / (recipe.localBytesPerItem ?? 1);
  let group = groupUpTo(Math.min(wanted, device.maxWorkGroupSize, device.maxWorkItemSizes[0]!, fitting));
  for (;;) {
    const program = compile(ctx, device, recipe, group, call);
    const kernels = program.kernels();
    for (const kernel of kernels) kernel.label = label;
    // A kernel that needs many registers may not fit the device's largest group.
    const allowed = Math.min(...kernels.map((kernel) => kernel.workGroupInfo(device).workGroupSize));
    if (allowed >= group) return { group, byName: Object.fromEntries(kernels.map((one) => [one.name, one])) };
    kernels.dispose();
    program.dispose();
    group = groupUpTo(allowed);
  }
}
