import { expect, test } from 'vitest';
import { needs } from '../support/capabilities.js';
import { childJson } from '../support/child.js';
import { layerEnv } from '../support/layer.js';

test('forgotten owners of every class are released by the garbage collector, with one warning for each class', async (t) => {
  needs(t, 'layer');
  const options = { env: { ...layerEnv(), CL4TS_CACHE: '0' }, nodeFlags: ['--expose-gc'] };
  expect(await childJson(new URL('collected-child.ts', import.meta.url), options)).toEqual({
    warnings: [],
    violations: [],
  });
});

test('an argument of the wrong kind gets a clear error, reaches no driver and leaks nothing', async (t) => {
  needs(t, 'layer');
  const options = { env: { ...layerEnv(), CL4TS_CACHE: '0' } };
  const { problems, trials, end } = await childJson(new URL('bad-input-child.ts', import.meta.url), options);
  expect(problems).toEqual([]);
  expect(trials).toBeGreaterThan(500);
  expect(end).toEqual({ live: {}, violations: [] });
});
