import { mkdtempSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'vitest';
import { root } from '../tools/entries.js';
import { has, needs, type Capability } from './support/capabilities.js';
import { outputOf, runChild, runFolder, runProcess } from './support/child.js';

const pages = [
  'README.md',
  'OWNERSHIP.md',
  'API_DESIGN.md',
  ...readdirSync(join(root, 'docs'))
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name}`),
];

/** Every ```ts block. Its info string may name capabilities: ```ts needs=svm,fp64. */
const blocks = pages.flatMap((page) => {
  const text = readFileSync(join(root, page), 'utf8');
  return [...text.matchAll(/^[ \t]*```(?:ts|typescript)\b(.*)\r?\n([^]*?)^[ \t]*```/gm)].map((match) => ({
    page,
    line: text.slice(0, match.index).split('\n').length,
    code: match[2]!,
    capabilities: (/needs=(\S+)/.exec(match[1]!)?.[1]?.split(',') ?? []) as Capability[],
  }));
});

test.concurrent('the code in the docs type-checks', async (t) => {
  needs(t, 'default-lane');
  t.expect(blocks.map(({ page }) => page)).toContain('README.md');
  const folder = mkdtempSync(join(runFolder, 'docs-'));
  for (const { page, line, code } of blocks) {
    // The padding makes an error's line number the page's.
    writeFileSync(join(folder, `${page.replace('/', '-')}-${line}.ts`), `${'\n'.repeat(line)}${code}\nexport {};`);
  }
  const config = {
    extends: join(root, 'tsconfig.json'),
    compilerOptions: { rootDir: root },
    include: ['*.ts'],
    exclude: [],
  };
  writeFileSync(join(folder, 'tsconfig.json'), JSON.stringify(config));
  const tsc = join(root, 'node_modules/typescript/bin/tsc');
  t.expect(await runProcess(process.execPath, [tsc, '-p', folder])).toMatchObject({ status: 0, stdout: '' });
});

// Further lanes run only the blocks that the default one may have had to skip.
for (const { page, line, code, capabilities } of blocks) {
  if (capabilities.length === 0 && !has('default-lane')) continue;
  test.concurrent(`${page}:${line} runs`, async (t) => {
    needs(t, ...capabilities);
    const result = await runChild(code, { cwd: mkdtempSync(join(runFolder, 'block-')) });
    t.expect(() => outputOf(result)).not.toThrow();
  });
}
