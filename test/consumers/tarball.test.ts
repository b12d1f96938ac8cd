import { existsSync, mkdirSync, readdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { entries, manifest, root } from '../../tools/entries.js';
import { needs } from '../support/capabilities.js';
import { copySources, EXPECTED, newProject, run, TIME_LIMIT_MS, tsc } from './project.js';

/** Lists what importing changed among the globals, and the exported classes that bundling renamed. */
const GOOD_GUEST = `
const snapshot = () => [globalThis, Symbol, Promise, ArrayBuffer.prototype].flatMap(Reflect.ownKeys);
const before = new Set(snapshot());
const modules = await Promise.all(${JSON.stringify(entries.map(({ specifier }) => specifier))}.map((name) => import(name)));
const renamed = modules.flatMap(Object.entries).filter(([, value]) => /^class\\b/.test(typeof value === 'function' ? value : '') && !modules.some((exports) => exports[value.name] === value));
console.log(JSON.stringify([...snapshot().filter((key) => !before.has(key)).map(String), ...renamed.map(([name]) => name)]));
`;

const COMMONJS = `
import { Context, DeviceBuffer } from 'cl4ts';
using ctx = Context.create();
using x = DeviceBuffer.from(ctx, Int32Array.of(4, 5));
console.log(x.read().join(), typeof require);
void import('cl4ts').then((imported) => console.log(imported.Context === Context));
`;

const NODE_TYPES = ['--lib', 'es2022', '--types', 'node', '--typeRoots', join(root, 'node_modules/@types')];

let scratch: string;
let tarball: string;
let project: string;

const node = (...args: string[]) => run(project, process.execPath, ...args);
const tool = (name: string, ...args: string[]) => run(project, join(root, 'node_modules/.bin', name), ...args);

beforeAll(async () => {
  const copy = copySources();
  scratch = copy.scratch;
  symlinkSync(join(root, 'node_modules'), join(copy.sources, 'node_modules'), 'junction');
  await run(copy.sources, 'npm', 'pack', '--pack-destination', scratch);
  tarball = join(scratch, `cl4ts-${manifest.version}.tgz`);
  project = await newProject(scratch, tarball);
}, TIME_LIMIT_MS);

afterAll(() => rmSync(scratch, { recursive: true, force: true }));

describe.concurrent('the installed tarball', () => {
  test('brings only koffi, changes no global, and has the command', async () => {
    const installed = readdirSync(join(project, 'node_modules')).filter((name) => !/^[.@]/.test(name));
    expect(installed.toSorted()).toEqual(['cl4ts', 'koffi']);
    expect(existsSync(join(project, 'node_modules/cl4ts/src'))).toBe(false);
    expect(await node('--input-type=module', '-e', GOOD_GUEST)).toBe('[]\n');
    expect(await run(project, 'npm', 'exec', '--no', '--', 'cl4ts', 'devices')).toMatch(/^\* \d/m);
  });

  test('can be required, and is then the module that import gives', async () => {
    writeFileSync(join(project, 'required.cts'), COMMONJS);
    await tsc(project, 'typescript', ...NODE_TYPES, 'required.cts');
    expect(await node('required.cjs')).toBe('4,5 function\ntrue\n');
  });

  test('runs under tsx as CommonJS, as in a project from `npm init`', async (t) => {
    needs(t, 'default-lane');
    mkdirSync(join(project, 'plain'));
    writeFileSync(join(project, 'plain/package.json'), '{ "type": "commonjs" }');
    writeFileSync(join(project, 'plain/main.ts'), COMMONJS);
    expect(await tool('tsx', 'plain/main.ts')).toMatch(/^4,5 function\n/);
  });

  test('runs with native `using`', async (t) => {
    needs(t, 'native-using');
    expect(await node('--expose-gc', 'main.ts')).toBe(EXPECTED);
  });

  test('runs on Bun', async (t) => {
    needs(t, 'tool:bun');
    expect(await run(project, 'bun', '--no-install', '--expose-gc', 'main.ts')).toBe(EXPECTED);
  });

  test('runs on Deno', async (t) => {
    needs(t, 'tool:deno');
    expect(await run(project, 'deno', 'run', '--allow-all', '--v8-flags=--expose-gc', 'main.ts')).toBe(EXPECTED);
  });

  test.for(['typescript', 'typescript-5.9'] as const)('compiles with %s, without @types/node', async (compiler, t) => {
    needs(t, 'default-lane');
    await tsc(project, compiler, '--outDir', compiler, 'main.ts');
    expect(await node(join(compiler, 'main.js'))).toBe(EXPECTED);
  });

  test('compiles with @types/node and no DOM, under the strictest options', async (t) => {
    needs(t, 'default-lane');
    const strictest = ['--exactOptionalPropertyTypes', '--noUncheckedIndexedAccess', '--verbatimModuleSyntax'];
    expect(await tsc(project, 'typescript', ...NODE_TYPES, ...strictest, '--noEmit', 'main.ts')).toBe('');
  });

  test('runs under tsx', async (t) => {
    needs(t, 'default-lane');
    expect(await tool('tsx', 'main.ts')).toBe(EXPECTED);
  });

  test.for([
    ['transformed', {}],
    ['bundled', { bundle: true, external: ['koffi'] as string[] }],
    ['minified', { bundle: true, external: ['koffi'] as string[], minify: true }],
  ] as const)('runs when %s by esbuild', async ([name, options], t) => {
    needs(t, 'default-lane');
    const outfile = join(project, `${name}.js`);
    const common = { format: 'esm', platform: 'node', target: 'node20', logLevel: 'silent' } as const;
    await build({ entryPoints: [join(project, 'main.ts')], outfile, ...common, ...options });
    expect(await node(outfile)).toBe(EXPECTED);
  });

  test('passes publint', async (t) => {
    needs(t, 'default-lane');
    expect(await tool('publint', '--strict', tarball)).toContain('All good');
  });

  test('passes attw, as a package of ES modules', async (t) => {
    needs(t, 'default-lane');
    expect(await tool('attw', '--profile', 'esm-only', '--no-definitely-typed', tarball)).toContain('(ESM)');
  });
});
