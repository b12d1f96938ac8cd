import { expect, test } from 'vitest';
import { needs } from '../support/capabilities.js';
import { childJson } from '../support/child.js';
import { layerEnv } from '../support/layer.js';

async function growthOver(count: number, loops: string[], env = {}) {
  const growth = await childJson<{ name: string; heapMiB: number; residentMiB: number }[]>(
    new URL('flat-memory-child.ts', import.meta.url),
    { args: [String(count), ...loops], nodeFlags: ['--expose-gc'], env, timeoutMs: 85_000 },
  );
  expect(growth.map(({ name }) => name)).toEqual(loops);
  return growth;
}

// A leak of 8 bytes a cycle on the heap, or 32 in the process, would show.
test('memory is flat over a million launches and a million create-and-dispose cycles that never yield', async (t) => {
  needs(t, 'layer');
  const growth = await growthOver(1_000_000, ['run', 'bound', 'enqueue', 'create'], layerEnv({ noop: true }));
  expect(growth.filter(({ heapMiB, residentMiB }) => heapMiB > 4 || residentMiB > 30)).toEqual([]);
});

test('on the real driver, a loop that never waits or yields does not queue without bound', async () => {
  const growth = await growthOver(100_000, ['run', 'enqueueWrite', 'pool']);
  expect(growth.filter(({ heapMiB, residentMiB }) => heapMiB > 20 || residentMiB > 30)).toEqual([]);
});
