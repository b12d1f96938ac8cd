import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test, type TestContext } from 'vitest';
import { type Capability, needs } from '../support/capabilities.js';
import { childJson, outputOf, runChild, runFolder, runProcess } from '../support/child.js';
import { interopEnv } from '../support/interop-layer.js';
import { LLVMPIPE, MESA_EGL, needsLibraries } from './needs.js';

/** Runs a file of scenarios, which prints each title as it starts, and throws at the first that fails. */
async function play(t: TestContext, name: string, ...args: string[]) {
  needs(t, 'layer', 'images');
  const env = { ...interopEnv(), ...LLVMPIPE };
  const result = await runChild(new URL(`${name}.scenarios.ts`, import.meta.url), { env, args });
  expect(outputOf(result)).not.toBe('');
}

const files: [title: string, name: string, ...Capability[]][] = [
  ['imported memory is acquired, used and released', 'memory'],
  ['semaphores order work, and own their descriptors', 'semaphores'],
  ['sharing works in a context of several devices', 'devices', 'several-devices'],
  ['imports and semaphores balance their references, also when calls fail', 'balance'],
  ['the layer refuses what the specification forbids', 'layer'],
];

for (const [title, name, ...capabilities] of files) {
  test(title, async (t) => {
    needs(t, 'opencl-3.0', ...capabilities);
    await play(t, name);
  });
}

test('values pass between OpenCL and Vulkan', async (t) => {
  needs(t, 'opencl-3.0', 'cc');
  needsLibraries(t, 'libvulkan.so', 'libvulkan_lvp.so');
  const library = join(runFolder, 'lavapipe.so');
  const source = fileURLToPath(new URL('lavapipe.c', import.meta.url));
  outputOf(await runProcess('cc', ['-shared', '-fPIC', '-o', library, source, '-lvulkan']));
  await play(t, 'vulkan', library);
});

test('values pass between OpenCL and OpenGL', async (t) => {
  needsLibraries(t, ...MESA_EGL);
  await play(t, 'gl');
});

test('a driver with part of the extensions is refused the rest', async (t) => {
  needs(t, 'layer', 'opencl-3.0');
  const script = `
    import { Context } from 'cl4ts';
    import { importBuffer, Semaphore } from 'cl4ts/interop';
    import { dmaFile } from './interop/rig.js';
    using ctx = Context.create();
    const attempts = [
      () => importBuffer(ctx, 'int', 1, { dmaBuf: dmaFile(4).fd }),
      () => Semaphore.import(ctx, { syncFd: -1 }),
      () => Semaphore.create(ctx, { export: 'opaqueFd' }),
    ];
    const outcome = (attempt) => { try { return attempt().dispose() ?? 'ok'; } catch (error) { return error.name; } };
    console.log(JSON.stringify([ctx.device.uuid, ...attempts.map(outcome)]));`;
  const uuid = '00112233-4455-6677-8899-aabbccddeeff';
  const without = (lacking: string) => childJson(script, { env: interopEnv({ without: lacking, uuid }) });
  expect(await without('cl_khr_external_memory_dma_buf')).toEqual([uuid, 'Unsupported', 'ok', 'ok']);
  expect(await without('export')).toEqual([uuid, 'ok', 'ok', 'Unsupported']);
});
