import type { DeviceState } from '../device/device-state.js';
import { created, status } from '../errors/check.js';
import { type CLError, CompilerError, type DeviceLog } from '../errors/cl-error.js';
import { BuildProgramFailure, CompileProgramFailure } from '../errors/generated/codes.js';
import { Unsupported } from '../errors/misuse.js';
import type { ContextState } from '../execution/context-state.js';
import { cl } from '../raw/commands.js';
import { stringArray } from '../raw/pointers.js';
import { compilerError } from './diagnostics.js';
import { ProgramState } from './program-state.js';
import type { Recipe } from './recipe.js';
import { checkSourceLimits } from './source-limits.js';
import type { Steps } from './steps.js';

type CompilerCall = 'clBuildProgram' | 'clCompileProgram';

/** The count and handles of a list, as C takes them. */
export function handlesOf(objects: readonly { handle: bigint }[]): [count: number, handles: BigUint64Array] {
  return [objects.length, BigUint64Array.from(objects, ({ handle }) => handle)];
}

function logsOf(program: ProgramState): DeviceLog[] {
  return program.devices.map((device) => {
    try {
      return { device: device.facts.name, log: program.logFor(device) };
    } catch {
      // The failure to build is the one to report.
      return { device: device.facts.name, log: '' };
    }
  });
}

function failure(program: ProgramState, code: number, call: string): CLError {
  // Some drivers give the code of a failed build for a failed compile.
  const own = call === 'clCompileProgram' && code === BuildProgramFailure.code ? CompileProgramFailure.code! : code;
  return compilerError(own, call, logsOf(program), program.files);
}

/** Builds or compiles `program`, and releases it if that fails. */
export function* finish(program: ProgramState, call: CompilerCall, options: string): Steps {
  try {
    const target = [program.handle, ...handlesOf(program.devices), options] as const;
    const code = yield call === 'clBuildProgram'
      ? [call, ...target, null, null]
      : [call, ...target, 0, null, null, null, null];
    if (code !== 0) throw failure(program, code as number, call);
    return program;
  } catch (error) {
    program.release();
    throw error;
  }
}

function requireTool(devices: readonly DeviceState[], tool: 'compiler' | 'linker', call: string): void {
  const lacking = devices.find(({ info }) => !info[`${tool}Available`]);
  if (lacking) throw new Unsupported(`${lacking.toString()} has no ${tool}. Load a binary instead.`, call);
}

function* attempt(context: ContextState, recipe: Recipe, call: CompilerCall): Steps {
  const handle = cl.clCreateProgramWithSource(context.handle, 1, stringArray([recipe.text]), null, status);
  const program = new ProgramState(created(handle, 'clCreateProgramWithSource', context), context, recipe.devices);
  program.recipes = [recipe];
  return yield* finish(program, call, recipe.options);
}

/** What OpenCL C 2.0 took away: a plain pointer is no longer `private`, and two names became keywords. */
const NEWER_RULES = /generic|address space|\bpipe\b/;

/** Builds an executable from source, or compiles an object. Source that only OpenCL C 1.2 allows is compiled as that. */
export function* fromSource(context: ContextState, recipe: Recipe, call: CompilerCall): Steps {
  requireTool(recipe.devices, 'compiler', call);
  checkSourceLimits(recipe.text, call === 'clBuildProgram' ? BuildProgramFailure : CompileProgramFailure, call);
  try {
    return yield* attempt(context, recipe, call);
  } catch (newer) {
    if (!(recipe.choseLanguage && newer instanceof CompilerError && NEWER_RULES.test(newer.message))) throw newer;
    const options = recipe.options.replace(/-cl-std=\S+/, '-cl-std=CL1.2');
    try {
      return yield* attempt(context, { ...recipe, options, choseLanguage: false }, call);
    } catch (older) {
      // The version with fewer complaints is the one that the source was written for.
      throw older instanceof CompilerError && older.diagnostics.length >= newer.diagnostics.length ? newer : older;
    }
  }
}

/** Links objects and libraries, which it keeps alive meanwhile. */
export function* link(
  context: ContextState,
  parts: readonly ProgramState[],
  devices: readonly DeviceState[],
  options: string,
): Steps {
  const call = 'clLinkProgram';
  requireTool(devices, 'linker', call);
  for (const part of parts) part.pin();
  try {
    const code = new Int32Array(1);
    const handle = (yield [
      call,
      context.handle,
      ...handlesOf(devices),
      [options, ...devices[0]!.traits.linkOptions].join(' ').trim(),
      ...handlesOf(parts),
      null,
      null,
      code,
    ]) as bigint | null;
    if (!handle)
      throw compilerError(
        code[0]!,
        call,
        devices.map(({ facts }) => ({ device: facts.name, log: '' })),
        new Map(),
      );
    const program = new ProgramState(handle, context, devices);
    program.recipes = parts.flatMap((part) => part.recipes);
    program.linked = true;
    program.fromIL = parts.some((part) => part.fromIL);
    if (code[0] === 0) return program;
    // A failed link may still return a program, for its log.
    const error = failure(program, code[0]!, call);
    program.release();
    throw error;
  } finally {
    for (const part of parts) part.unpin();
  }
}
