import { readdirSync, readFileSync, truncateSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Program } from 'cl4ts';
import { cl } from 'cl4ts/raw';
import { beforeEach, expect, test, vi } from 'vitest';
import { has } from '../support/capabilities.js';
import { childJson } from '../support/child.js';
import { folderOf, output, sharedContext, writing } from './rig.js';

const ctx = sharedContext();
const SOURCE = `#warning kept\n__attribute__((vec_type_hint(int))) ${writing('1')}`;
let folder: string;
const entries = () => readdirSync(folder).map((name) => join(folder, name));

beforeEach(() => {
  vi.stubEnv('CL4TS_CACHE', '1');
  vi.stubEnv('CL4TS_CACHE_DIR', (folder = folderOf({}, 'caché ')));
});

/** What the program writes, and whether it was compiled. */
function outcome(build: () => Program = () => Program.build(ctx(), SOURCE)) {
  const spy = vi.spyOn(cl, 'clCreateProgramWithSource');
  using program = build();
  const compiled = spy.mock.calls.length > 0;
  spy.mockRestore();
  return `${compiled ? 'compiled' : 'cached'} ${output(program)[0]}`;
}

test('a cached program has the parameters, log and source of a compiled one', async () => {
  const facts = (program: Program) => {
    using kernel = program.kernel('k');
    // Oclgrind answers for attributes with stray bytes.
    const attributes = has('oclgrind') || kernel.attributes;
    return [
      attributes,
      kernel.paramInfo(0),
      program.buildLog(),
      program.diagnostics(),
      program.source,
      program.buildStatus(),
    ];
  };
  using cold = Program.build(ctx(), SOURCE);
  const spy = vi.spyOn(cl, 'clCreateProgramWithSource');
  using warm = await Program.buildAsync(ctx(), SOURCE);
  expect(spy).not.toHaveBeenCalled();
  expect(facts(warm)).toEqual(facts(cold));
  expect(output(warm)).toEqual([1]);
});

test('a change to a nested header, a define or an option is never served stale', () => {
  const files = folderOf({
    'k.cl': `#include "a.h"\n${writing('B + C')}`,
    'a.h': '#include "b.h"',
    'b.h': '#define B 10',
  });
  const build = (options: object) => outcome(() => Program.buildFile(ctx(), join(files, 'k.cl'), options));
  expect([build({ defines: { C: 1 } }), build({ defines: { C: 1 } }), build({ defines: { C: 2 } })]).toEqual([
    'compiled 11',
    'cached 11',
    'compiled 12',
  ]);
  expect([build({ options: ['-DC=1'] }), build({ options: ['-DC=2'] })]).toEqual(['compiled 11', 'compiled 12']);
  writeFileSync(join(files, 'b.h'), '#define B 20');
  expect(build({ defines: { C: 1 } })).toBe('compiled 21');
});

test('a program whose headers only the driver finds is not cached', () => {
  const files = folderOf({ 'a.h': '#define A 1' });
  const source = `#include "a.h"\n${writing('A')}`;
  expect(outcome(() => Program.build(ctx(), source, { options: [`-I ${files}`] }))).toBe('compiled 1');
  expect(entries()).toEqual([]);
});

test('a damaged entry is replaced', () => {
  outcome();
  const [entry] = entries() as [string];
  const bytes = readFileSync(entry);
  for (const damaged of [
    bytes.subarray(0, 0),
    bytes.subarray(0, -1),
    bytes.map((byte, at) => (at === 900 ? ~byte : byte)),
  ]) {
    writeFileSync(entry, damaged);
    expect([outcome(), outcome()]).toEqual(['compiled 1', 'cached 1']);
  }
});

test('a folder that cannot be written fails no build', () => {
  vi.stubEnv('CL4TS_CACHE_DIR', join(folderOf({ file: '' }), 'file', 'cache'));
  expect([outcome(), outcome()]).toEqual(['compiled 1', 'compiled 1']);
});

test("it is in the user's cache folder where the driver has none of its own, and CL4TS_CACHE=0 turns it off", () => {
  vi.stubEnv('CL4TS_CACHE_DIR', undefined);
  for (const name of ['XDG_CACHE_HOME', 'LOCALAPPDATA', 'HOME']) vi.stubEnv(name, folder);
  vi.stubEnv('CL4TS_CACHE', '0');
  outcome();
  const stored = () =>
    readdirSync(folder, { recursive: true }).filter((name) => /cl4ts.*\.program$/.test(String(name)));
  expect(stored()).toEqual([]);
  vi.stubEnv('CL4TS_CACHE', undefined);
  outcome();
  expect(stored()).toHaveLength(ctx().platform.name === 'Portable Computing Language' ? 0 : 1);
});

test('past its size, the entries used least recently go, and nothing else', () => {
  const [older, newer, other] = [`${'a'.repeat(64)}.program`, `${'b'.repeat(64)}.program`, 'notes.txt'].map(
    (name, index) => {
      const file = join(folder, name);
      writeFileSync(file, '');
      truncateSync(file, 200 * 2 ** 20);
      utimesSync(file, index + 1, index + 1);
      return file;
    },
  );
  outcome();
  expect([older, newer, other].map((file) => entries().includes(file!))).toEqual([false, true, true]);
});

test('several processes share one folder', async () => {
  const script = `
    import { Context, DeviceBuffer, Program } from 'cl4ts';
    using ctx = Context.create();
    using out = DeviceBuffer.create(ctx, 'int', 1);
    for (let round = 0; round < 3; round++) {
      using program = Program.build(ctx, 'kernel void k(global int* out, int n) { *out += n; }');
      using kernel = program.kernel('k');
      kernel.run(1, out, 2);
    }
    console.log(out.read()[0]);`;
  expect(await Promise.all([1, 2, 3].map(() => childJson(script)))).toEqual([6, 6, 6]);
  expect(entries()).toHaveLength(1);
});
