// The environments that the tests run in. All use lavapipe, under Vulkan's validation layer.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { interopEnv } from '../../../test/support/interop-layer.js';
import { exitReport } from '../../../test/support/layer.js';

export const EXAMPLE = join(import.meta.dirname, '..');

const DRIVERS = '/usr/share/vulkan/icd.d';
const SYSTEM_LAYERS = '/usr/share/vulkan/explicit_layer.d';
const VALIDATION = 'VK_LAYER_KHRONOS_validation';
const SEMAPHORES = 'VK_LAYER_CL4TS_semaphore_fd';

/** The arguments that make Node run one of the example's TypeScript files. */
export function script(path: string, ...args: string[]): string[] {
  return ['--import', 'tsx', join(EXAMPLE, path), ...args];
}

/** Real drivers, and no display. */
export function plainEnv(): NodeJS.ProcessEnv {
  const lavapipe = existsSync(DRIVERS) && readdirSync(DRIVERS).filter((name) => name.startsWith('lvp_icd'));
  if (!lavapipe || lavapipe.length === 0) throw new Error(`The tests need Mesa's lavapipe, and ${DRIVERS} lacks it.`);
  return {
    ...process.env,
    DISPLAY: undefined,
    WAYLAND_DISPLAY: undefined,
    CL4TS_DEVICE: 'cpu',
    VK_ICD_FILENAMES: lavapipe.map((name) => join(DRIVERS, name)).join(':'),
    VK_INSTANCE_LAYERS: VALIDATION,
    VK_LAYER_ENABLES: 'VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT',
    // Mesa's own layer for choosing a device looks for a display server.
    NODEVICE_SELECT: '1',
  };
}

/** Compiles semaphore-layer.c, and gives the folder that holds it and its manifest. */
function buildSemaphoreLayer(): string {
  const folder = join(EXAMPLE, '.cache/layer');
  const library = join(folder, 'semaphore-layer.so');
  mkdirSync(folder, { recursive: true });
  const options = ['-std=gnu2x', '-Wall', '-shared', '-fPIC', '-pthread'];
  execFileSync('cc', [...options, '-o', library, join(EXAMPLE, 'test/semaphore-layer.c')]);
  const layer = {
    name: SEMAPHORES,
    type: 'GLOBAL',
    library_path: library,
    api_version: '1.1.0',
    implementation_version: '1',
    description: 'Opaque-fd semaphores for tests',
    device_extensions: [
      { name: 'VK_KHR_external_semaphore_fd', spec_version: '1', entrypoints: ['vkGetSemaphoreFdKHR'] },
    ],
  };
  writeFileSync(join(folder, 'layer.json'), JSON.stringify({ file_format_version: '1.1.2', layer }));
  return folder;
}

/** Adds the two test layers that stand in for a GPU: the OpenCL device then claims to be the Vulkan one with `uuid`. */
export function layeredEnv(uuid: string): NodeJS.ProcessEnv {
  return {
    ...plainEnv(),
    CL4TS_DEVICE: undefined,
    // Validation comes first, and so sees the calls as the example makes them.
    VK_INSTANCE_LAYERS: `${VALIDATION}:${SEMAPHORES}`,
    VK_LAYER_PATH: `${SYSTEM_LAYERS}:${buildSemaphoreLayer()}`,
    ...interopEnv({ uuid, report: true }),
  };
}

/** Checks that a run printed no error, and that the OpenCL layer, if it had one, saw no leak and no misuse. */
export function assertClean(env: NodeJS.ProcessEnv, stderr: string): void {
  assert.equal(stderr.replace(/^cl4ts-layer: .*\n/m, ''), '');
  if (env.OPENCL_LAYERS) assert.deepEqual(exitReport(stderr), { live: {}, violations: [] });
}

export function lavapipeUuid(): string {
  return execFileSync(process.execPath, script('test/uuid.ts'), { env: plainEnv(), encoding: 'utf8' }).trim();
}
