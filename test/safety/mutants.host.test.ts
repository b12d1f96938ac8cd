// Shows that the balance property and the fault sweep can fail: each must notice a retain or a release that is missing.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { build, type Plugin } from 'esbuild';
import { beforeAll, expect, test } from 'vitest';
import { hostTarget, root } from '../../tools/entries.js';
import { needs } from '../support/capabilities.js';
import { runFolder, runProcess } from '../support/child.js';
import { layerEnv } from '../support/layer.js';
import type { Plan } from './balance-child.js';

interface Mutant {
  name: string;
  file: string;
  /** Matches the one expression to leave out. */
  omit: RegExp;
  /** What stands for its value. */
  value?: string;
  /** The part of the fault sweep that must notice; without one, the balance property must. */
  sweep?: string;
}

const mutants: Mutant[] = [
  { name: 'the retain of a new owner', file: 'ownership/resource.ts', omit: /counter\.retain\(this\.handle\)/ },
  { name: 'the retain of fromHandle', file: 'ownership/foreign.ts', omit: /counter\.retain\(handle\)/ },
  { name: 'the release of a sampler', file: 'memory/sampler.ts', omit: /cl\.clReleaseSampler\(handle\)/ },
  {
    name: "the release of a promise's event",
    file: 'execution/forms.ts',
    omit: /(?<=const outcome\b[^]*)event\.release\(\)/,
  },
  {
    name: 'the retain of a bound argument',
    file: 'program/bound-state.ts',
    omit: /value\.retainAs\('library'\)/,
    value: 'value.borrow()',
  },
  { name: 'the release of a replaced argument', file: 'program/bound-state.ts', omit: /old\.dispose\(\)/ },
  {
    name: 'the release after a failed set-up',
    file: 'ownership/resource.ts',
    omit: /(?<=catch \(error\) \{\s+)resource\.release\(\)/,
    sweep: '^Context: create$',
  },
];

const folder = join(runFolder, 'mutants');
const matches = new Map<Mutant, number>();

/** One bundle holds all the mutants, and the variable MUTANT wakes one. */
const mutate: Plugin = {
  name: 'mutate',
  setup(bundler) {
    for (const file of new Set(mutants.map((mutant) => mutant.file))) {
      bundler.onLoad({ filter: new RegExp(`/src/${file}$`) }, ({ path }) => {
        let contents = readFileSync(path, 'utf8');
        for (const mutant of mutants.filter((one) => one.file === file)) {
          contents = contents.replace(new RegExp(mutant.omit, 'g'), (original) => {
            matches.set(mutant, (matches.get(mutant) ?? 0) + 1);
            return `(process.env.MUTANT === ${JSON.stringify(mutant.name)} ? ${mutant.value ?? 0} : ${original})`;
          });
        }
        return { contents, loader: 'ts' };
      });
    }
  },
};

beforeAll(async () => {
  await build({
    entryPoints: ['balance-child.ts', 'faults-child.ts'].map((name) => join(root, 'test/safety', name)),
    outdir: folder,
    bundle: true,
    format: 'esm',
    platform: 'node',
    target: hostTarget,
    external: ['koffi', 'fast-check'],
    plugins: [mutate],
  });
});

/** What the test complains of, with this mutant awake. */
async function complaints(name: string, sweep?: string): Promise<string> {
  const plan: Plan = { seed: 1, programs: 40 };
  const [script, argument] = sweep ? ['faults-child.js', sweep] : ['balance-child.js', JSON.stringify(plan)];
  const env = { ...layerEnv(), MUTANT: name, CL4TS_TEST_PATIENCE_MS: name ? '200' : undefined };
  const { status, stdout, stderr } = await runProcess(process.execPath, [join(folder, script), argument], { env });
  expect(status, stderr).toBe(0);
  const { failure = '', problems = [] } = JSON.parse(stdout);
  return failure + problems.join('\n');
}

test('with no mutant awake, the same bundle passes', async (t) => {
  needs(t, 'layer');
  expect(await Promise.all([complaints(''), complaints('', '^Context: create$')])).toEqual(['', '']);
});

test.for(mutants)('the tests turn red without $name', async (mutant, t) => {
  needs(t, 'layer');
  expect(matches.get(mutant), `${mutant.omit} in ${mutant.file}`).toBe(1);
  expect(await complaints(mutant.name, mutant.sweep)).toMatch(/should have \d+ references|live:|referenceCount/);
});
