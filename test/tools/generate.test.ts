import { appendFileSync, cpSync, existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { root } from '../../tools/entries.js';
import { evaluate } from '../../tools/generator/expression.js';
import { outputOf, runFolder, runProcess } from '../support/child.js';

const registry = join(root, '../shared/khronos');
const generate = (...args: string[]) =>
  runProcess(process.execPath, ['--import', 'tsx', 'tools/generate.ts', ...args], { cwd: root });

// The registry is not in the repository. Without it these are left out, because CI fails a test that every lane skips.
if (existsSync(join(registry, 'cl.xml'))) {
  test('the committed output is up to date', async () => {
    expect(outputOf(await generate('--check'))).toContain('up to date');
  });

  test('--check names edited and missing files, and changes nothing', async () => {
    const project = mkdtempSync(join(runFolder, 'stale-'));
    for (const layer of ['raw', 'errors', 'queries']) {
      cpSync(join(root, 'src', layer, 'generated'), join(project, 'src', layer, 'generated'), { recursive: true });
    }
    const [edited, missing] = ['src/raw/generated/constants.ts', 'src/errors/generated/codes.ts'];
    appendFileSync(join(project, edited), '// edited\n');
    rmSync(join(project, missing));
    // The same registry as Windows would save it must make no other file stale.
    for (const name of ['cl.xml', 'query-types.json', 'README.md']) {
      writeFileSync(
        join(project, name),
        `\uFEFF${readFileSync(join(registry, name), 'utf8').replaceAll('\n', '\r\n')}`,
      );
    }
    const { status, stderr } = await generate('--check', '--out', project, project);
    expect(stderr).toContain(`Stale: ${edited}, ${missing}.`);
    expect(status).toBe(1);
    expect(existsSync(join(project, missing))).toBe(false);
  });
}

test('a folder without the registry is named', async () => {
  const { status, stderr } = await generate(runFolder);
  expect(stderr).toContain(`no cl.xml in ${runFolder}`);
  expect(status).toBe(1);
});

test.for([
  ['1 << 40', 2n ** 40n],
  ['(0xAA << 24)', 0xaa000000n],
  ['((cl_long) -0x7FFFFFFFFFFFFFFFLL - 1LL)', -(2n ** 63n)],
  ['((cl_device_partition_property_ext)0 - 1)', 2n ** 64n - 1n],
  ['1.1920928955078125e-7f', 2 ** -23],
  ['((cl_float) 1e50)', Infinity],
  ['CL_SEVEN', 7n],
] as const)('the C expression %s', ([expression, value]) => {
  expect(evaluate(expression, () => 7n)).toBe(value);
});

test('an expression of an unknown form is refused', () => {
  expect(() => evaluate('(1 | 2)', () => 0n)).toThrow('Cannot evaluate');
});
