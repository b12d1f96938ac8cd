import { cpSync, existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { entries, manifest, root } from '../tools/entries.js';
import { needs } from './support/capabilities.js';
import { outputOf, runProcess } from './support/child.js';

const TIME_LIMIT_MS = 300_000;

const EXAMPLE = `
import { Context, DeviceBuffer, Program } from 'cl4ts';

using ctx = Context.create();
using program = Program.build(ctx, \`
  kernel void saxpy(global const float* x, global float* y, float a) {
    size_t i = get_global_id(0);
    y[i] += a * x[i];
  }\`);
using saxpy = program.kernel('saxpy');
using x = DeviceBuffer.from(ctx, Float32Array.of(1, 2, 3));
using y = DeviceBuffer.create(ctx, 'float', 3);

saxpy.run(x.length, x, y, 2);
const result: Float32Array = await y.readAsync();
console.log(result.join());
`;

/** Lists what importing changed among the globals, and the exported classes that bundling renamed. */
const GOOD_GUEST = `
const snapshot = () => [globalThis, Symbol, Promise, ArrayBuffer.prototype].flatMap(Reflect.ownKeys);
const before = new Set(snapshot());
const modules = await Promise.all(${JSON.stringify(entries.map(({ specifier }) => specifier))}.map((name) => import(name)));
const renamed = modules.flatMap(Object.entries).filter(([name, value]) => /^class\\b/.test(typeof value === 'function' ? value : '') && value.name !== name);
console.log(JSON.stringify([...snapshot().filter((key) => !before.has(key)).map(String), ...renamed.map(([name]) => name)]));
`;

let scratch: string;
let sources: string;

async function run(cwd: string, command: string, ...args: string[]): Promise<string> {
  return outputOf(await runProcess(command, args, { cwd, timeoutMs: TIME_LIMIT_MS, env: { FORCE_COLOR: undefined } }));
}

// A copy of the working tree's sources, so that the test sees uncommitted changes and leaves dist/ alone.
beforeAll(() => {
  scratch = mkdtempSync(join(tmpdir(), 'cl4ts package é '));
  sources = join(scratch, 'sources');
  const wanted = /^(src|tools|package.*\.json|tsconfig.*\.json|\.gitignore|LICENSE|README\.md)$/;
  for (const name of readdirSync(root).filter((entry) => wanted.test(entry))) {
    cpSync(join(root, name), join(sources, name), { recursive: true });
  }
});

afterAll(() => rmSync(scratch, { recursive: true, force: true }));

/** Installs the package in a new project, then compiles and runs the example as a user would. */
async function installAndRun(name: string, from: string): Promise<string> {
  const project = join(scratch, name);
  mkdirSync(project);
  writeFileSync(join(project, 'package.json'), '{ "type": "module" }');
  writeFileSync(join(project, 'main.ts'), EXAMPLE);
  await run(project, 'npm', 'install', '--prefer-offline', '--no-audit', '--no-fund', from);

  // The user's `lib` lacks Symbol.dispose, and our declarations are checked too.
  const options = ['--strict', '--target', 'es2022', '--lib', 'es2022', '--module', 'nodenext', '--types', 'node'];
  const tsc = join(root, 'node_modules/typescript/bin/tsc');
  await run(project, process.execPath, tsc, ...options, '--typeRoots', join(root, 'node_modules/@types'), 'main.ts');
  expect(await run(project, process.execPath, 'main.js')).toBe('2,4,6\n');
  return project;
}

test('the packed package runs a kernel', { timeout: TIME_LIMIT_MS }, async () => {
  symlinkSync(join(root, 'node_modules'), join(sources, 'node_modules'), 'junction');
  await run(sources, 'npm', 'pack', '--pack-destination', scratch);
  const project = await installAndRun('packed', join(scratch, `cl4ts-${manifest.version}.tgz`));

  const installed = readdirSync(join(project, 'node_modules')).filter((name) => !/^[.@]/.test(name));
  expect(installed.toSorted()).toEqual(['cl4ts', 'koffi']);
  expect(existsSync(join(project, 'node_modules/cl4ts/src'))).toBe(false);
  expect(await run(project, process.execPath, '--input-type=module', '-e', GOOD_GUEST)).toBe('[]\n');
  const required = "require('cl4ts').Context.name + require('cl4ts/raw').CL.INVALID_VALUE";
  expect(await run(project, process.execPath, '--input-type=commonjs', '-p', required)).toBe('Context-30\n');
  expect(await run(project, 'npm', 'exec', '--no', '--', 'cl4ts', 'setup', '--check')).toContain('OpenCL device: ');
});

test('the package runs a kernel when installed from a git URL', { timeout: TIME_LIMIT_MS }, async (t) => {
  needs(t, 'tool:git');
  for (const built of ['node_modules', 'dist']) rmSync(join(sources, built), { recursive: true, force: true });
  const settings = ['user.name=cl4ts', 'user.email=cl4ts@example.invalid', 'commit.gpgsign=false'];
  await run(sources, 'git', 'init');
  await run(sources, 'git', 'add', '.');
  await run(sources, 'git', ...settings.flatMap((setting) => ['-c', setting]), 'commit', '-m', 'Sources');
  await installAndRun('cloned', `git+${pathToFileURL(sources).href}`);
});
