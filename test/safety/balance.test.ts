import { expect, test } from 'vitest';
import { has, needs } from '../support/capabilities.js';
import { childJson } from '../support/child.js';
import { layerEnv } from '../support/layer.js';
import type { Plan } from './balance-child.js';

const soak = process.env.CL4TS_SOAK === '1';
/** A program has 100 operations on average. */
const plan: Plan = {
  seed: Number(process.env.CL4TS_SEED ?? 1),
  programs: soak ? 10_200 : 600,
  builds: soak ? 20 : 1,
  shrink: true,
};

test('random programs over every owning class keep retains and releases in balance', async (t) => {
  needs(t, 'layer');
  const { failure, operations, untried, end } = await childJson(new URL('balance-child.ts', import.meta.url), {
    args: [JSON.stringify(plan)],
    env: { ...layerEnv(), CL4TS_CACHE: '0' },
    timeoutMs: soak ? 3_500_000 : 80_000,
  });
  if (failure) expect.fail(failure);
  expect(end).toEqual({ live: {}, violations: [] });
  expect(operations).toBeGreaterThan(soak ? 1_000_000 : 50_000);
  // Only what the driver lacks may go untried.
  const lacking = [!has('svm') && 'svm', !has('fine-svm') && 'fine', !has('sub-devices') && 'sub-device'];
  expect(untried.filter((name: string) => !lacking.some((word) => word && name.toLowerCase().includes(word)))).toEqual(
    [],
  );
});
