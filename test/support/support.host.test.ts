import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { root } from '../../tools/entries.js';
import { neverRun } from '../../tools/skips.js';
import { has, needs, type Capability } from './capabilities.js';
import { childJson, compileScript, runChild, runFolder, runProcess } from './child.js';

test('a child gets its flags and environment, and can start a Worker', async () => {
  const worker = await compileScript(`
    import { parentPort } from 'node:worker_threads';
    import { CL } from 'cl4ts/raw';
    using _ = { [Symbol.dispose]: (): void => parentPort!.postMessage(CL.INVALID_VALUE) };`);
  const parent = `
    import { Worker } from 'node:worker_threads';
    new Worker(process.env.WORKER!).on('message', (code) => console.log(JSON.stringify([code, typeof gc])));`;
  expect(await childJson(parent, { env: { WORKER: worker }, nodeFlags: ['--expose-gc'] })).toEqual([-30, 'function']);
});

test('a child that hangs fails its test', async () => {
  await expect(runChild('for (;;);', { timeoutMs: 200 })).rejects.toThrow('still running after 200 ms');
});

test('a misspelt capability throws rather than skips', () => {
  expect(() => has('smv' as Capability)).toThrow("Unknown capability 'smv'");
  expect(has('tool:cl4ts-no-such-tool')).toBe(false);
});

test('a test that every lane skips is found', () => {
  const lane = (statuses: Record<string, string>) => ({
    testResults: [
      { name: 'f', assertionResults: Object.entries(statuses).map(([fullName, status]) => ({ fullName, status })) },
    ],
  });
  const reports = [lane({ a: 'skipped', b: 'skipped', c: 'todo' }), lane({ a: 'passed', b: 'skipped' })];
  expect(neverRun(reports)).toEqual(['f > b', 'f > c']);
});

test('a lane fails on the wrong driver, and on none', async (t) => {
  needs(t, 'linux');
  const script = `
    import { verifyLane } from '../../tools/lanes.ts';
    await verifyLane('intel', { ...process.env, OCL_ICD_VENDORS: process.env.EMPTY }).catch((e) => console.log(e.message));
    await verifyLane('oclgrind', process.env).catch((e) => console.log(e.message));`;
  const path = join(runFolder, 'lanes.mts');
  writeFileSync(path, script);
  const { stdout } = await runProcess(process.execPath, ['--import', 'tsx', path], {
    cwd: root,
    env: { EMPTY: runFolder },
  });
  expect(stdout).toMatch(/Lane intel .* found no device\.\nLane oclgrind needs .* found (?!no device)/);
});
