import { existsSync, mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { CompilerError, Context, type Diagnostic, Program } from '../index.js';
import { normalized } from '../program/c-text.js';
import { characterColumn } from '../program/diagnostics.js';
import { messageOf } from './text.js';

/** The options of `cl4ts build`. */
export interface BuildRequest {
  device?: string;
  define?: string[];
  include?: string[];
  option?: string[];
  'fast-math'?: boolean;
  binary?: string;
  types?: string;
}

/** A kernel's name, and the declaration of each parameter. */
type Signature = readonly [name: string, params: readonly string[]];

function report(diagnostics: readonly Diagnostic[]): void {
  for (const diagnostic of diagnostics) {
    const { file, line, severity, message } = diagnostic;
    const source = existsSync(file) ? normalized(readFileSync(file, 'utf8')) : '';
    console.error(`${file}:${line}:${characterColumn(diagnostic, source)}: ${severity}: ${message}`);
  }
}

/** The option means what the variable does, so it stands in for it. */
function contextFor(device: string | undefined): Context {
  if (device === undefined) return Context.create();
  process.env.CL4TS_DEVICE = device;
  try {
    return Context.create();
  } catch (cause) {
    throw new Error(messageOf(cause).replace('CL4TS_DEVICE=', '--device '), { cause });
  }
}

/** As a C compiler reads -D: a name alone stands for 1. */
function macro(definition: string): [name: string, body: string] {
  const [name, ...body] = definition.split('=');
  return [name!, body.length > 0 ? body.join('=') : '1'];
}

function signaturesOf(program: Program): Signature[] {
  using kernels = program.kernels();
  return kernels.map((kernel) => [kernel.name, kernel.params.map((_, index) => kernel.paramInfo(index).declaration)]);
}

function declarationFile(signatures: readonly Signature[]): string {
  const quoted = (text: string): string => JSON.stringify(text);
  return [
    '// Written by `cl4ts build --types`. Do not edit.',
    '',
    '/** The type argument for `Program.buildFile<Kernels>`. */',
    'export interface Kernels {',
    ...signatures.map(([name, params]) => `  ${quoted(name)}: [${params.map(quoted).join(', ')}];`),
    '}\n',
  ].join('\n');
}

/** The same for two names of one file, whether they differ by a link or by case. */
function identity(path: string): string {
  const found = statSync(path, { bigint: true, throwIfNoEntry: false });
  return found ? `${found.dev}:${found.ino}` : resolve(path);
}

function refuseOverwriting(source: string, { binary, types }: BuildRequest): void {
  const files = [source, binary, types].filter((path) => path !== undefined);
  if (new Set(files.map(identity)).size < files.length)
    throw new Error('The source, --binary and --types must be different files. Nothing was written.');
}

function write(path: string, contents: string | Uint8Array): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, contents);
}

/** Builds the file, and prints and writes what was asked for. Returns the exit status. */
export function compile(file: string, request: BuildRequest): number {
  refuseOverwriting(file, request);
  using ctx = contextFor(request.device);
  try {
    using program = Program.buildFile(ctx, file, {
      defines: Object.fromEntries((request.define ?? []).map(macro)),
      includeDirs: request.include,
      options: request.option,
      fastMath: request['fast-math'],
    });
    report(program.diagnostics());
    const signatures = signaturesOf(program);
    for (const [name, params] of signatures) console.log(`kernel void ${name}(${params.join(', ')})`);
    if (signatures.length === 0) console.error(`${file} has no kernels.`);
    if (request.binary !== undefined) write(request.binary, program.binaries[0]!);
    if (request.types !== undefined) write(request.types, declarationFile(signatures));
    return 0;
  } catch (error) {
    if (!(error instanceof CompilerError)) throw error;
    report(error.diagnostics);
    // A failure with no place in the source, such as the linker's, is explained only by the message.
    if (!error.diagnostics.some(({ severity }) => severity === 'error')) throw error;
    return 1;
  }
}
