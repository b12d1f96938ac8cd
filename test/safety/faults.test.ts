import { expect, test } from 'vitest';
import { needs } from '../support/capabilities.js';
import { childJson } from '../support/child.js';
import { layerEnv } from '../support/layer.js';

test('whichever OpenCL call fails, its error comes out, nothing leaks, and the objects still work', async (t) => {
  needs(t, 'layer');
  const { problems, trials, failedCalls, end } = await childJson(new URL('faults-child.ts', import.meta.url), {
    args: ['^(?!compiling)'],
    env: { ...layerEnv(), CL4TS_CACHE: '0' },
    timeoutMs: 80_000,
  });
  expect(problems).toEqual([]);
  expect(end).toEqual({ live: {}, violations: [] });
  expect(trials).toBeGreaterThan(1500);
  const nouns = ['Context', 'CommandQueue', 'Event', 'MemObject', 'Sampler', 'Program', 'Kernel'];
  const counting = nouns.flatMap((noun) => [`clRetain${noun}`, `clRelease${noun}`]);
  const others = ['clCreateBuffer', 'clSetKernelArg', 'clEnqueueNDRangeKernel', 'clEnqueueUnmapMemObject'];
  expect(failedCalls).toEqual(expect.arrayContaining([...counting, ...others, 'clWaitForEvents']));
});
