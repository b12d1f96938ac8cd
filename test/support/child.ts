import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { hostTarget, manifest, root } from '../../tools/entries.js';

/** This run's scratch folder, removed when the run ends. Scripts in it can import 'cl4ts'. */
export const runFolder: string = process.env.CL4TS_TEST_RUN!;

/** The bundled `cl4ts` command. */
export const cliPath: string = join(runFolder, manifest.bin.cl4ts);

/** TypeScript source text, whose relative imports start at test/ ('./support/layer-control.js'), or a fixture file. */
export type Script = string | URL;

export interface ProcessOptions {
  /** Added to this process's environment; `undefined` removes a variable. */
  env?: NodeJS.ProcessEnv;
  cwd?: string;
  /** After this long the process is killed and the promise rejects. The default is a minute. */
  timeoutMs?: number;
  /** Written to standard input. */
  input?: string;
}

export interface ChildOptions extends ProcessOptions {
  /** Such as '--expose-gc'. */
  nodeFlags?: readonly string[];
  args?: readonly string[];
}

export interface ChildResult {
  status: number | null;
  signal: NodeJS.Signals | null;
  stdout: string;
  stderr: string;
}

/** Compiles a script and returns the path of a module that `node` or `new Worker` can run. */
export async function compileScript(script: Script): Promise<string> {
  const outfile = join(runFolder, `${randomUUID()}.mjs`);
  await build({
    ...(typeof script === 'string'
      ? { stdin: { contents: script, loader: 'ts', resolveDir: join(root, 'test') } }
      : { entryPoints: [fileURLToPath(script)] }),
    outfile,
    bundle: true,
    packages: 'external',
    // Without the checkout's `paths`, 'cl4ts' stays an import of the one bundle.
    tsconfigRaw: {},
    format: 'esm',
    platform: 'node',
    target: hostTarget,
    logLevel: 'silent',
  });
  return outfile;
}

/** Runs any program to its end. A hang rejects, with the output so far; a crash or failure is in the result. */
export async function runProcess(
  command: string,
  args: readonly string[],
  { env, cwd, timeoutMs = 60_000, input }: ProcessOptions = {},
): Promise<ChildResult> {
  const child = spawn(command, args, {
    env: { ...process.env, ...env },
    cwd,
    timeout: timeoutMs,
    killSignal: 'SIGKILL',
  });
  child.stdin.on('error', () => {}).end(input); // The program may end without reading.
  const [stdout, stderr] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'exit')]);
  if (child.killed) throw new Error(`${command} was still running after ${timeoutMs} ms.\n${stdout}\n${stderr}`);
  return { status: child.exitCode, signal: child.signalCode, stdout, stderr };
}

/** Runs a script that may import 'cl4ts' in a new Node process. */
export async function runChild(script: Script, options: ChildOptions = {}): Promise<ChildResult> {
  const { nodeFlags = [], args = [] } = options;
  return runProcess(process.execPath, [...nodeFlags, await compileScript(script), ...args], options);
}

/** The standard output of a process that must have succeeded. */
export function outputOf({ status, signal, stdout, stderr }: ChildResult): string {
  if (status !== 0) throw new Error(`The process ended with ${signal ?? `status ${status}`}.\n${stdout}\n${stderr}`);
  return stdout;
}

/** Runs a script that must succeed, and parses the last line it prints as JSON. */
export async function childJson<T = any>(script: Script, options?: ChildOptions): Promise<T> {
  const lines = outputOf(await runChild(script, options))
    .trimEnd()
    .split('\n');
  return JSON.parse(lines.at(-1)!);
}
