import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { afterAll, expect, test } from 'vitest';
import { largeSources, moduleUsing } from './large-sources.js';

const root = fileURLToPath(new URL('../..', import.meta.url));
const folder = mkdtempSync(join(tmpdir(), 'cl4ts-types-'));
afterAll(() => rmSync(folder, { recursive: true }));

const kernel = 'kernel void k0(global float* x, global float* y, float a) {}';
const beyondLimits = {
  lines: `${'\n'.repeat(20_000)}${kernel}`,
  quotes: `constant char text[] = "${'\\"'.repeat(3000)}"; ${kernel}`,
};
const withinLimits = {
  ...largeSources(2000),
  minified: Array.from({ length: 300 }, (_, k) => kernel.replace('k0', `k${k}`)).join('/**/'),
  longMacro: `#define SUM 0 \\\n${'+ 1 \\\n'.repeat(1500)}\n${kernel}`,
  longComment: `/*${'\n * kernel void k0();'.repeat(10_000)} */ ${kernel}`,
  trailingSpace: `${kernel} // \\ ${' '.repeat(1500)}\n`,
};

for (const [expected, sources] of [
  ['exact', withinLimits],
  ['widened', beyondLimits],
] as const) {
  for (const [name, source] of Object.entries(sources)) {
    writeFileSync(join(folder, `${name}.mts`), moduleUsing(source, expected));
  }
}
writeFileSync(
  join(folder, 'tsconfig.json'),
  JSON.stringify({
    extends: join(root, 'tsconfig.json'),
    compilerOptions: { typeRoots: [join(root, 'node_modules/@types')] },
    include: ['*.mts', join(root, 'test/types/*.test-d.ts')],
  }),
);

test.each(['typescript', 'typescript-5.9'])('%s accepts and rejects what the type tests say', (compiler) => {
  const tsc = join(root, 'node_modules', compiler, 'bin/tsc');
  const { stdout, stderr, status } = spawnSync(process.execPath, [tsc, '-p', folder], {
    encoding: 'utf8',
    timeout: 80_000,
  });
  expect({ output: stdout + stderr, status }).toEqual({ output: '', status: 0 });
});
