import { expect, test, type TestContext } from 'vitest';
import { needs, type Capability } from '../support/capabilities.js';
import { outputOf, runChild } from '../support/child.js';
import { exitReport, layerEnv } from '../support/layer.js';
import type { Scenario } from './scenarios.js';

async function play(t: TestContext, scenario: Scenario, options?: Parameters<typeof layerEnv>[0]) {
  needs(t, 'layer');
  const result = await runChild(new URL('scenarios.ts', import.meta.url), { env: layerEnv(options), args: [scenario] });
  expect(outputOf(result)).toContain('done');
  return result;
}

const cases: [title: string, Scenario, ...Capability[]][] = [
  ['counts every kind of object', 'counts', 'images'],
  ['counts sub-devices, and not root devices', 'subDevices', 'sub-devices'],
  ['counts pipes', 'pipes', 'pipes'],
  ['flags released handles, and keeps them from the driver', 'misuse'],
  ['tells a released argument from a new buffer at its address', 'addressReuse'],
  ['flags SVM that is freed too early or used too late', 'svm', 'svm'],
  ['fails the Nth call and names the calls', 'failures'],
];

for (const [title, scenario, ...capabilities] of cases) {
  test(`the layer ${title}`, async (t) => {
    needs(t, ...capabilities);
    const { stderr } = await play(t, scenario, { report: true });
    expect(exitReport(stderr).violations).toEqual([]);
  });
}

test('the layer reports at exit', async (t) => {
  const { stderr } = await play(t, 'leak', { report: true });
  expect(exitReport(stderr)).toEqual({ live: { context: 1, queue: 1, mem: 1 }, violations: [] });
});

test('in no-op mode a launch completes without running', async (t) => {
  await play(t, 'noop', { noop: true });
});
