// Runs headless.ts under conditions that lead it to each route in turn, and checks all that it prints.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { describe, it } from 'node:test';
import { promisify } from 'node:util';
import { assertClean, lavapipeUuid, layeredEnv, plainEnv, script } from './layers.js';

const DELIBERATE = /^VUID-VkBufferCreateInfo-usage-requiredbitmask.*\n(?: .*\n)*/;

function node(env: NodeJS.ProcessEnv, args: string[]): Promise<{ stdout: string; stderr: string }> {
  return promisify(execFile)(process.execPath, args, { env, timeout: 180_000, killSignal: 'SIGKILL' });
}

async function smoke(env: NodeJS.ProcessEnv, expected: RegExp[]): Promise<string> {
  const { stdout, stderr } = await node(env, script('test/headless.ts'));
  assertClean(env, stderr);
  assert.match(stdout, DELIBERATE, 'the validation layer is not running');
  const lines = [/Vulkan: llvmpipe/, /OpenCL: /, ...expected, /Checked 1024/, /Checked 1500/];
  const output = stdout.replace(DELIBERATE, '');
  assert.match(output, new RegExp(`^${lines.map(({ source }) => `${source}.*\n`).join('')}$`));
  return output;
}

const layered = layeredEnv(lavapipeUuid());
const cases: Record<string, [NodeJS.ProcessEnv, ...RegExp[]]> = {
  'external memory, on the test layers': [layered, /Route: external-memory\. Both APIs drive device/],
  'host memory': [plainEnv(), /Not external-memory: .*lack/, /Route: host-memory/],
  'staging, when OpenCL has memory of its own': [
    { ...plainEnv(), CL4TS_ZERO_COPY: '0' },
    /Not external-memory/,
    /Not host-memory: The OpenCL device does not work in host memory/,
    /Route: staging/,
  ],
};

await describe('the galaxy', { concurrency: 2 }, () => {
  for (const [name, [env, ...expected]] of Object.entries(cases)) {
    void it(name, async (test) => {
      for (const line of (await smoke(env, expected)).trim().split('\n')) test.diagnostic(line);
    });
  }

  void it('shares no allocation between different devices', async () => {
    const run = node(layeredEnv('1'.repeat(32)), script('test/headless.ts', 'external-memory'));
    await assert.rejects(run, { code: 1, stdout: /Not external-memory: The OpenCL device has another UUID\.\n/ });
  });

  void it('explains a bad option, and a missing display', async () => {
    const start = (...args: string[]): Promise<unknown> => node(plainEnv(), script('src/main.ts', ...args));
    await assert.rejects(start('--stars', 'many'), { code: 1, stderr: /^--stars must be a whole number.*"many"\.\n$/ });
    await assert.rejects(start(), { code: 1, stderr: /The window needs a display/ });
  });
});
