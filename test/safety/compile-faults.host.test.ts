// Each trial runs the compiler, so this part of the fault sweep has one lane only.
import { expect, test } from 'vitest';
import { needs } from '../support/capabilities.js';
import { childJson } from '../support/child.js';
import { layerEnv } from '../support/layer.js';

test('whichever OpenCL call fails while a program is made, its error comes out and nothing leaks', async (t) => {
  needs(t, 'layer');
  const { problems, failedCalls, end } = await childJson(new URL('faults-child.ts', import.meta.url), {
    args: ['^compiling'],
    env: layerEnv(),
    timeoutMs: 80_000,
  });
  expect(problems).toEqual([]);
  expect(end).toEqual({ live: {}, violations: [] });
  expect(failedCalls).toEqual(
    expect.arrayContaining(['clBuildProgram', 'clCompileProgram', 'clLinkProgram', 'clCreateProgramWithBinary']),
  );
});
