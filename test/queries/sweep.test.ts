import { beforeAll, expect, test } from 'vitest';
import { deviceQueries } from '../../src/queries/index.js';
import { has, needs } from '../support/capabilities.js';
import { childJson, outputOf, runProcess } from '../support/child.js';

let answers: Record<string, Record<string, any>>;
beforeAll(async () => {
  answers = await childJson(new URL('sweep.ts', import.meta.url));
});

test('every property of every class answers, or is Unsupported', () => {
  const all = Object.entries(answers).flatMap(([name, found]) =>
    Object.entries(found).map(([key, value]) => ({ name: `${name}.${key}`, value })),
  );
  expect(all.filter(({ value }) => value?.threw && value.threw !== 'Unsupported')).toEqual([]);
  expect(all.filter(({ value }) => !value?.threw).length).toBeGreaterThan(150);
  if (has('only-opencl-1.2')) expect(answers.device!.svmCapabilities).toEqual({ threw: 'Unsupported' });
});

test('objects report what they were made with', () => {
  expect(answers).toMatchObject({
    context: { numDevices: 1, device: 'Device' },
    queue: { properties: ['profiling_enable'], context: 'Context' },
    buffer: { size: 48, flags: expect.arrayContaining(['read_only']), associatedMemObject: null },
    program: { kernelNames: ['k'], numKernels: 1, buildStatus: 'success' },
    kernel: { functionName: 'k', numArgs: 1, program: 'Program' },
    event: { commandType: 'ndrange_kernel', status: 'complete' },
    userEvent: { commandType: 'user', queue: null },
  });
});

test("a device's numbers, flags, names and sets agree with clinfo", async (t) => {
  needs(t, 'tool:clinfo');
  const report = outputOf(await runProcess('clinfo', ['--raw', '-d', '0:0']));
  // Drivers derive these from the free memory and the clock at the moment, or from a variable that the library sets.
  // clinfo leaves a bit of doubleFpConfig out.
  const unsteady =
    /^(doubleFpConfig|globalMemSize|maxMemAllocSize|imageMaxBufferSize|maxClockFrequency|referenceCount)$/;
  let compared = 0;
  for (const [key, { name }] of Object.entries(deviceQueries)) {
    const theirs = new RegExp(`\\bCL_${name} +(.*)`).exec(report)?.[1]?.trim().toLowerCase();
    const ours = answers.device![key];
    if (!theirs || unsteady.test(key)) continue;
    if (typeof ours === 'number') expect(ours, key).toBe(Number(theirs));
    else if (typeof ours === 'boolean') expect(ours, key).toBe(theirs === 'cl_true');
    else if (typeof ours === 'string') expect(theirs, key).toContain(ours.trim().toLowerCase());
    else if (Array.isArray(ours) && ours.length > 0 && typeof ours[0] !== 'object') {
      const entries = theirs.split(/[\s|;]+/).filter(Boolean);
      expect(entries, key).toEqual(
        expect.arrayContaining(ours.map((entry) => expect.stringContaining(String(entry).toLowerCase()))),
      );
      expect(ours, key).toHaveLength(key === 'maxWorkItemSizes' ? entries.length : new Set(entries).size);
    } else continue;
    compared++;
  }
  expect(compared).toBeGreaterThan(55);
});
