// The package as users get it: built from a copy of the sources, and installed outside the checkout, where none of our
// development dependencies can be found by accident.
import { cpSync, mkdirSync, mkdtempSync, readdirSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { root } from '../../tools/entries.js';
import { outputOf, runProcess } from '../support/child.js';

export const TIME_LIMIT_MS = 300_000;

/** Uses each entry point, the compiler's thread, native memory and a garbage collection, and prints `EXPECTED`. */
const PROGRAM = `
import { Context, DeviceBuffer, liveResources, Program, UseAfterDispose } from 'cl4ts';
import { sum } from 'cl4ts/algorithms';
import { Semaphore } from 'cl4ts/interop';
import { CL } from 'cl4ts/raw';

async function compute(): Promise<[string, Float32Array, DeviceBuffer]> {
  using ctx = Context.create();
  using program = await Program.buildAsync(ctx, \`
    kernel void saxpy(global const float* x, global float* y, float a) {
      size_t i = get_global_id(0);
      y[i] += a * x[i];
    }\`);
  using saxpy = program.kernel('saxpy');
  using x = DeviceBuffer.from(ctx, Float32Array.of(1, 2, 3));
  using y = DeviceBuffer.create(ctx, 'float', 3);
  // @ts-expect-error: the types know the kernel's parameters
  if (x.disposed) saxpy.run(3, x, 2, y);

  (globalThis as { gc?(): void }).gc?.();
  saxpy.run(x.length, x, y, 2);
  const result: Float32Array = await y.readAsync();
  using view = x.map();
  return [\`\${result.join()} \${sum(y)}\`, view.data, y];
}

const [answer, unmapped, disposed] = await compute();
try {
  disposed.read();
} catch (error) {
  console.log(answer, \`\${unmapped.length} \${liveResources().length} \${error instanceof UseAfterDispose}\`, \`\${CL.INVALID_VALUE}\`, typeof Semaphore);
}
`;

export const EXPECTED = '2,4,6 12 0 0 true -30 function\n';

/** The output of a command that must succeed. */
export async function run(cwd: string, command: string, ...args: string[]): Promise<string> {
  const env = { FORCE_COLOR: undefined, NO_COLOR: '1', DENO_NO_UPDATE_CHECK: '1', DO_NOT_TRACK: '1' };
  return outputOf(await runProcess(command, args, { cwd, timeoutMs: TIME_LIMIT_MS, env }));
}

/** A new folder, which the caller removes. Its `sources` are the working tree's, uncommitted changes included. */
export function copySources(): { scratch: string; sources: string } {
  const scratch = mkdtempSync(join(tmpdir(), 'cl4ts package é '));
  const sources = join(scratch, 'sources');
  const wanted = /^(src|tools|package.*\.json|tsconfig.*\.json|\.gitignore|LICENSE|README\.md)$/;
  for (const name of readdirSync(root).filter((entry) => wanted.test(entry))) {
    cpSync(join(root, name), join(sources, name), { recursive: true });
  }
  return { scratch, sources };
}

/** A new project, with the package installed from a tarball or URL, and the program as main.ts. */
export async function newProject(scratch: string, from: string): Promise<string> {
  const project = join(scratch, 'project');
  mkdirSync(project);
  writeFileSync(join(project, 'package.json'), '{ "type": "module" }');
  writeFileSync(join(project, 'main.ts'), PROGRAM);
  await run(project, 'npm', 'install', '--prefer-offline', '--no-audit', '--no-fund', from);
  return project;
}

/** Compiles with our declarations checked too, a `lib` that lacks Symbol.dispose, and no @types unless asked for. */
export function tsc(project: string, compiler: 'typescript' | 'typescript-5.9', ...args: string[]): Promise<string> {
  const script = join(root, 'node_modules', compiler, 'bin/tsc');
  return run(project, process.execPath, script, '--strict', '--target', 'es2022', '--module', 'nodenext', ...args);
}
