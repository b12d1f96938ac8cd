import { created, status } from '../errors/check.js';
import type { ContextState } from '../execution/context-state.js';
import { kernelQueries, platformQueries } from '../queries/index.js';
import { ask, query } from '../queries/query.js';
import { cl } from '../raw/commands.js';
import { binariesOf, fromBinaries } from './binaries.js';
import { digest, readEntry, writeEntry } from './cache-store.js';
import { askParams } from './params.js';
import type { KernelRecord, ProgramState, Remembered } from './program-state.js';
import type { Recipe } from './recipe.js';
import type { Steps } from './steps.js';

/** Part of every key, so that a change to `Entry` leaves old entries unused. */
const FORMAT = 2;
/** Variables with which drivers change the code they generate. */
const COMPILER_VARIABLES = /^(CL_CONFIG_|OCLGRIND_|AMD_OCL_|POCL_|IGC_)/;

interface Entry extends Remembered {
  readonly binaries: readonly Uint8Array[];
}

/** The key of a recipe, or nothing if it must not be cached. */
export function keyOf({ text, options, devices, incomplete }: Recipe): string | undefined {
  const setting = process.env.CL4TS_CACHE;
  if (setting === '0' || (setting !== '1' && devices.every(({ traits }) => traits.cachesPrograms))) return undefined;
  if (incomplete || /__(DATE|TIME|TIMESTAMP)__/.test(text)) return undefined;
  const drivers = devices.map(({ facts, info, platform }) => [
    facts,
    info.nativeVectorWidthFloat,
    [...info.extensions],
    query(platform, platformQueries.version),
  ]);
  const variables = Object.entries(process.env).filter(([name]) => COMPILER_VARIABLES.test(name));
  // The clock and the free memory vary from run to run, and change no code.
  const stable = (name: string, value: unknown): unknown =>
    /^(clockMhz|globalMemSize|maxMemAllocSize)$/.test(name) ? undefined : value;
  return digest(
    JSON.stringify([FORMAT, options, drivers, variables.sort(([a], [b]) => (a < b ? -1 : 1))], stable),
    text,
  ).toString('hex');
}

/** One of the program's kernels, as the cache or the driver describes it. */
export function recordOf(program: ProgramState, name: string): KernelRecord | undefined {
  if (program.remembered) return program.remembered.kernels.get(name);
  const kernel = created(cl.clCreateKernel(program.handle, name, status), 'clCreateKernel', program);
  try {
    return { params: askParams(kernel), attributes: ask(kernel, kernelQueries.attributes) };
  } finally {
    program.whenReleasable(() => cl.clReleaseKernel(kernel));
  }
}

/** Keeps a program under `key`. */
export function store(key: string, program: ProgramState): void {
  const entry: Entry = {
    binaries: binariesOf(program),
    logs: program.devices.map((device) => program.logFor(device)),
    kernels: new Map(program.kernelNames.map((name) => [name, recordOf(program, name)!])),
  };
  writeEntry(key, process.getBuiltinModule('node:v8').serialize(entry));
}

/** The program kept under `key`. Throws if there is none that works. */
export function* load(context: ContextState, key: string, recipe: Recipe): Steps {
  const { binaries, logs, kernels } = process.getBuiltinModule('node:v8').deserialize(readEntry(key)) as Entry;
  const program = yield* fromBinaries(context, recipe.devices, binaries, recipe.options);
  program.recipes = [recipe];
  program.remembered = { logs, kernels };
  return program;
}
