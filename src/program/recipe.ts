import type { DeviceState } from '../device/device-state.js';
import { type Device, deviceAmong } from '../device/device.js';
import { describe } from '../errors/describe.js';
import { InvalidBuildOptions, InvalidDevice, InvalidValue } from '../errors/generated/codes.js';
import { flag, isRecord, list, text, wrongKind } from '../errors/options.js';
import type { ContextState } from '../execution/context-state.js';
import { codeOf } from './c-text.js';
import { type Flattened, flatten, type SourceFile } from './includes.js';

/** The options that every way of making a program takes. */
export interface ProgramOptions {
  /** Compiler or linker options, such as `'-cl-mad-enable'`, passed as they are. */
  readonly options?: readonly string[];
  /** Some of the context's devices; by default all. */
  readonly devices?: readonly Device[];
}

/** The options of `Program.build`, `buildFile` and `compile`. */
export interface BuildOptions extends ProgramOptions {
  /** Macros. A string is C text of one line, a boolean is 1 or 0, and `undefined` defines nothing. */
  readonly defines?: Readonly<Record<string, string | number | bigint | boolean | undefined>>;
  /** Text for `#include`, by name. */
  readonly headers?: Readonly<Record<string, string>>;
  /** Folders to search for `#include`. */
  readonly includeDirs?: readonly (string | URL)[];
  /** Trade exact IEEE results for speed. */
  readonly fastMath?: boolean;
}

/** The keys of `BuildOptions`. */
export const BUILD_KEYS = ['options', 'devices', 'defines', 'headers', 'includeDirs', 'fastMath'];

/** All that the driver gets for one source, and all that is needed to explain its answer. */
export interface Recipe extends Flattened {
  /** As the user gave it. */
  readonly source: string;
  readonly options: string;
  /** Whether the library chose the language version in `options`, and not the user. */
  readonly choseLanguage: boolean;
  readonly devices: readonly DeviceState[];
}

const CALL = 'clBuildProgram';
const ALWAYS_ENABLED = ['cl_khr_fp64', 'cl_khr_fp16', 'cl_khr_int64_base_atomics', 'cl_khr_int64_extended_atomics'];

/** A path, from a string or a `file:` URL. */
export function pathOf(place: string | URL, name: string): string {
  if (!(place instanceof URL) && !text(place, name).startsWith('file://')) return place;
  return process.getBuiltinModule('node:url').fileURLToPath(place);
}

/** The devices that a program is for. */
export function devicesFor(context: ContextState, { devices }: ProgramOptions, call: string): readonly DeviceState[] {
  if (devices === undefined) return context.devices;
  const states = Array.from(list(devices, 'devices'), (device) => deviceAmong(context.devices, device ?? null, call));
  if (states.length === 0) throw new InvalidValue('devices is empty.', call);
  if (new Set(states).size < states.length) throw new InvalidDevice('devices lists a device twice.', call);
  return states;
}

/** The options whose value may be the next word. */
const TAKES_VALUE =
  /^-([DUIxs]|include|imacros|isystem|iquote|idirafter|mllvm|Xclang|target|cl-nv-(maxrregcount|opt-level))$/;

/** The user's own options. A compiler takes a stray word for a file to compile, and some then crash. */
export function optionsOf({ options = [] }: ProgramOptions): string[] {
  const given = Array.from(list(options, 'options'), (option) => text(option, 'An entry of options'));
  const words = given.join(' ').match(/\S+/g) ?? [];
  for (let at = 0; at < words.length; at++) {
    const word = words[at]!;
    if (!/^--?[^-]/.test(word)) {
      const fix = 'Drivers split options at every space: give folders in includeDirs, and macros in defines.';
      throw new InvalidBuildOptions(`options has the stray word ${describe(word)}. ${fix}`, CALL);
    }
    if (TAKES_VALUE.test(word) && ++at === words.length)
      throw new InvalidBuildOptions(`options ends with ${word}, which needs a value.`, CALL);
  }
  return given;
}

/** The options for building or compiling: the user's, and those that the library and the devices need. */
export function compilerOptions(devices: readonly DeviceState[], given: readonly string[]): string {
  return [...given, '-cl-kernel-arg-info', ...new Set(devices.flatMap(({ traits }) => traits.buildOptions))].join(' ');
}

function entriesOf<T>(record: Readonly<Record<string, T>> | undefined, name: string): [string, T][] {
  if (record !== undefined && !isRecord(record)) throw wrongKind(name, 'an object', record);
  return Object.entries(record ?? {});
}

function macroText(name: string, value: unknown): string {
  if (typeof value === 'boolean') return value ? '1' : '0';
  if (typeof value === 'number' && !Number.isFinite(value))
    return Number.isNaN(value) ? 'NAN' : value > 0 ? 'INFINITY' : '(-INFINITY)';
  if (typeof value === 'number' || typeof value === 'bigint') return Object.is(value, -0) ? '-0.0' : String(value);
  const body = text(value, `The define ${name}`);
  // Any of these would reach past the end of the line, into the program.
  if (/[\r\n]|(\\|\?\?\/)\s*$/.test(body) || !codeOf(`${body}\n;`).endsWith(';')) {
    throw new InvalidBuildOptions(
      `The define ${name} must be one line, with no open comment, but is ${describe(body)}.`,
      CALL,
    );
  }
  return body;
}

/** Defines go into the source, because drivers split their options at every space. */
function defineLines({ defines }: BuildOptions): string[] {
  return entriesOf(defines, 'defines').flatMap(([name, value]) => {
    if (!/^[A-Za-z_]\w*(\([\w ,.]*\))?$/.test(name))
      throw new InvalidBuildOptions(`${describe(name)} is not a name for a macro.`, CALL);
    return value === undefined ? [] : [`#define ${name} ${macroText(name, value)}\n`];
  });
}

function extensionLines(devices: readonly DeviceState[]): string[] {
  return ALWAYS_ENABLED.filter((name) => devices.some((device) => device.offers(name))).map((name) => {
    const hidden = devices.every(({ traits }) => traits.hiddenExtensions.includes(name));
    const define = hidden ? `#ifndef ${name}\n#define ${name} 1\n#endif\n` : '';
    return `${define}#ifdef ${name}\n#pragma OPENCL EXTENSION ${name} : enable\n#endif\n`;
  });
}

/** Only the driver can follow an `#include` of a macro, and it splits a folder's name at a space. */
function searchOptions(folders: readonly string[]): string[] {
  return folders.map((folder) => {
    if (!/[\s"']/.test(folder)) return `-I ${folder}`;
    const detail = `A macro names the file of an #include or __has_include, and drivers cannot search ${describe(folder)}`;
    throw new InvalidBuildOptions(`${detail}, which has a space or a quote. Write the file's name in its place.`, CALL);
  });
}

/** Checks the options, and gathers the source with its headers. */
export function makeRecipe(context: ContextState, main: SourceFile, options: BuildOptions): Recipe {
  const path = process.getBuiltinModule('node:path');
  const devices = devicesFor(context, options, CALL);
  const given = optionsOf(options);
  const folders = Array.from(list(options.includeDirs ?? [], 'includeDirs'), (folder) =>
    pathOf(folder, 'An entry of includeDirs'),
  );
  const headers = new Map(
    entriesOf(options.headers, 'headers').map(([name, body]) => [
      path.posix.normalize(name),
      text(body, `The header ${name}`),
    ]),
  );
  const flattened = flatten(main, { headers, folders });
  const prelude = extensionLines(devices);
  if (flag(options.fastMath, 'fastMath')) {
    given.push('-cl-fast-relaxed-math');
    prelude.push(devices[0]!.traits.fastMathPrelude);
  }
  if (flattened.computesIncludes)
    given.push(...searchOptions(main.onDisk ? [path.dirname(main.name), ...folders] : folders));
  const language = Math.min(...devices.map(({ traits }) => traits.languageVersion));
  const choseLanguage = language > 120 && !given.some((option) => option.includes('-cl-std='));
  if (choseLanguage) given.push(`-cl-std=CL${(language / 100).toFixed(1)}`);
  const defines = defineLines(options).join('');
  return {
    ...flattened,
    text: `${prelude.join('')}#line 1 "<defines>"\n${defines}${flattened.text}`,
    files: new Map([...flattened.files, ['<defines>', defines]]),
    choseLanguage,
    incomplete: flattened.incomplete || given.some((option) => /(^|\s)-(include|imacros)/.test(option)),
    source: main.text,
    options: compilerOptions(devices, given),
    devices,
  };
}
