// Each way of making a program, from the caller's arguments to the steps that make it.
import { created, status } from '../errors/check.js';
import { describe } from '../errors/describe.js';
import { InvalidOperation, InvalidValue } from '../errors/generated/codes.js';
import { Unsupported } from '../errors/misuse.js';
import { checkOptions, flag, list, text } from '../errors/options.js';
import { memberOf } from '../execution/context-member.js';
import type { ContextState } from '../execution/context-state.js';
import { programBuildQueries } from '../queries/index.js';
import { query } from '../queries/query.js';
import { cl } from '../raw/commands.js';
import { fromBinaries } from './binaries.js';
import { build } from './build.js';
import { normalized } from './c-text.js';
import { fromSource, handlesOf, link } from './compiler.js';
import { readSourceFile, type SourceFile } from './includes.js';
import { ProgramState } from './program-state.js';
import type { Program } from './program.js';
import {
  BUILD_KEYS,
  type BuildOptions,
  compilerOptions,
  devicesFor,
  makeRecipe,
  optionsOf,
  pathOf,
  type ProgramOptions,
} from './recipe.js';
import { fromIL, type SpecConstants } from './spirv.js';
import type { Steps } from './steps.js';

/** OpenCL C: one string, or several that are joined as lines. */
export type Source = string | readonly string[];

/** The options of `Program.link`. */
export interface LinkOptions extends ProgramOptions {
  /** Make a library for a later link, and not an executable. */
  readonly library?: boolean;
}

/** The options of `Program.fromIL`. */
export interface ILOptions extends ProgramOptions {
  /** Values for the module's specialization constants. */
  readonly constants?: SpecConstants;
}

/** One way of making a program. */
export interface Origin<Input, Options> {
  readonly method: string;
  readonly keys: readonly string[];
  steps(context: ContextState, input: Input, options: Options): Steps;
}

const PROGRAM_KEYS = ['options', 'devices'];

function sourceFile(source: Source): SourceFile {
  if (ArrayBuffer.isView(source))
    throw new TypeError(
      `The source must be a string, but got ${describe(source)}. Read it as 'utf8', or use Program.buildFile.`,
    );
  const parts: readonly unknown[] = Array.isArray(source) ? source : [source];
  const joined =
    parts.length === 1
      ? text(parts[0], 'The source')
      : Array.from(parts, (part) => normalized(text(part, 'The source'))).join('\n');
  return { name: '<source>', text: joined, onDisk: false };
}

export const BUILD: Origin<Source, BuildOptions> = {
  method: 'Program.build',
  keys: BUILD_KEYS,
  steps: (context, source, options) => build(context, makeRecipe(context, sourceFile(source), options)),
};

export const BUILD_FILE: Origin<string | URL, BuildOptions> = {
  method: 'Program.buildFile',
  keys: BUILD_KEYS,
  steps: (context, file, options) =>
    build(context, makeRecipe(context, readSourceFile(pathOf(file, 'The path')), options)),
};

export const COMPILE: Origin<Source, BuildOptions> = {
  method: 'Program.compile',
  keys: BUILD_KEYS,
  steps: (context, source, options) =>
    fromSource(context, makeRecipe(context, sourceFile(source), options), 'clCompileProgram'),
};

export const LINK: Origin<readonly Program[], LinkOptions> = {
  method: 'Program.link',
  keys: [...PROGRAM_KEYS, 'library'],
  steps(context, programs, options) {
    const call = 'clLinkProgram';
    const parts = Array.from(list(programs, 'programs'), (part) =>
      memberOf(context, part, 'Program', 'An entry of programs', call),
    );
    if (!parts[0]) throw new InvalidValue('There is nothing to link.', call);
    const devices = options.devices === undefined ? parts[0].devices : devicesFor(context, options, call);
    for (const [index, part] of parts.entries()) {
      if (parts.indexOf(part) < index) throw new InvalidValue(`Program ${index} is listed twice.`, call);
      const missing = devices.find((device) => !part.devices.includes(device));
      if (missing) throw new InvalidOperation(`Program ${index} was not compiled for ${missing.toString()}.`, call);
      if (query(part, programBuildQueries.binaryType, devices[0]!.handle) === 'executable') {
        throw new InvalidOperation(`Program ${index} is an executable. Make it with Program.compile.`, call);
      }
    }
    return link(
      context,
      parts,
      devices,
      [...optionsOf(options), ...(flag(options.library, 'library') ? ['-create-library'] : [])].join(' '),
    );
  },
};

export const BINARIES: Origin<readonly Uint8Array[], ProgramOptions> = {
  method: 'Program.fromBinaries',
  keys: PROGRAM_KEYS,
  steps(context, binaries, options) {
    const devices = devicesFor(context, options, 'clCreateProgramWithBinary');
    return fromBinaries(context, devices, binaries, compilerOptions(devices, optionsOf(options)));
  },
};

export const IL: Origin<ArrayBufferView, ILOptions> = {
  method: 'Program.fromIL',
  keys: [...PROGRAM_KEYS, 'constants'],
  steps(context, il, options) {
    const devices = devicesFor(context, options, 'clCreateProgramWithIL');
    return fromIL(context, devices, il, options.constants ?? {}, compilerOptions(devices, optionsOf(options)));
  },
};

/** A program of kernels that the devices have built in. */
export function builtInProgram(
  context: ContextState,
  names: readonly string[],
  options: Pick<ProgramOptions, 'devices'>,
): ProgramState {
  const call = 'clCreateProgramWithBuiltInKernels';
  checkOptions(options, ['devices'], 'Program.fromBuiltInKernels');
  const devices = devicesFor(context, options, call);
  if (list(names, 'names').length === 0) throw new InvalidValue('names is empty.', call);
  for (const device of devices) {
    const known = device.info.builtInKernels;
    const missing = names.find((name) => !known.includes(text(name, 'The name of a kernel')));
    if (missing === undefined) continue;
    throw new Unsupported(
      `${device.toString()} has no built-in kernel "${missing}", only: ${known.join(', ') || 'none'}.`,
      call,
    );
  }
  const handle = cl.clCreateProgramWithBuiltInKernels(context.handle, ...handlesOf(devices), names.join(';'), status);
  return Object.assign(new ProgramState(created(handle, call, context), context, devices), {
    builtIn: Object.freeze([...names]),
  });
}
