import { spawnSync } from 'node:child_process';
import { CL } from 'cl4ts/raw';
import type { TestContext } from 'vitest';
import { deviceHandles, infoBytes, infoText } from './raw-devices.js';

// Device facts are those of the first device; the devices of one lane are alike.
const device = () => deviceHandles()[0]!.device;
const text = (query: number) => infoText('clGetDeviceInfo', device(), query);
/** The low 32 bits of a count, flag or bitfield; 0 where the driver does not know the query. */
const word = (query: number) => Buffer.concat([infoBytes('clGetDeviceInfo', device(), query)], 4).readUInt32LE();
const atLeast = (version: number) => Number.parseFloat(text(CL.DEVICE_VERSION).split(' ')[1]!) >= version;
const extension = (name: string) => text(CL.DEVICE_EXTENSIONS).split(' ').includes(name);
const svmBits = () => (atLeast(2) ? word(CL.DEVICE_SVM_CAPABILITIES) : 0);
const onPath = (tool: string) => spawnSync('sh', ['-c', 'command -v "$0"', tool]).status === 0;
const hasHeader = (name: string) =>
  spawnSync('cc', ['-E', '-x', 'c', '-'], { input: `#include <${name}>`, stdio: ['pipe', 'ignore', 'ignore'] })
    .status === 0;
const simulated = () => text(CL.DEVICE_NAME).includes('Oclgrind');

const checks = {
  'opencl-2.0': () => atLeast(2),
  'opencl-2.1': () => atLeast(2.1),
  'opencl-3.0': () => atLeast(3),
  'opencl-3.1': () => atLeast(3.1),
  'only-opencl-1.2': () => !atLeast(2),
  fp16: () => extension('cl_khr_fp16'),
  fp64: () => extension('cl_khr_fp64'),
  images: () => word(CL.DEVICE_IMAGE_SUPPORT) !== 0,
  svm: () => svmBits() !== 0,
  'fine-svm': () => (svmBits() & Number(CL.DEVICE_SVM_FINE_GRAIN_BUFFER)) !== 0,
  pipes: () => atLeast(2) && word(CL.DEVICE_MAX_PIPE_ARGS) > 0,
  'device-queues': () => atLeast(2) && word(CL.DEVICE_MAX_ON_DEVICE_QUEUES) > 0,
  'sub-devices': () => word(CL.DEVICE_PARTITION_MAX_SUB_DEVICES) > 1,
  'sub-groups': () => atLeast(2.1) && word(CL.DEVICE_MAX_NUM_SUB_GROUPS) > 0,
  'out-of-order': () => (word(CL.DEVICE_QUEUE_PROPERTIES) & 1) !== 0 && !simulated(),
  spirv: () => atLeast(2.1) && text(CL.DEVICE_IL_VERSION).includes('SPIR-V'),
  'several-devices': () => deviceHandles().length > 1,
  'buffers-over-4gib': () =>
    infoBytes('clGetDeviceInfo', device(), CL.DEVICE_MAX_MEM_ALLOC_SIZE).readBigUInt64LE() > 2n ** 32n,
  /** Kernels are compiled and run in the background; Oclgrind interprets them inside the call that waits. */
  'native-speed': () => !simulated(),
  oclgrind: simulated,
  'intel-cpu-runtime': () =>
    text(CL.DEVICE_VERSION).includes('(Build') && word(CL.DEVICE_TYPE) === Number(CL.DEVICE_TYPE_CPU),
  'native-using': () => Number.parseInt(process.versions.node) >= 24,
  /** For what no lane can change, in a file that other lanes run too. */
  'default-lane': () => process.env.CL4TS_EXTRA_LANE === undefined,
  /** PoCL-Remote's server and driver, as the lane `remote` has them. */
  'pocl-remote': () => process.env.CL4TS_POCLD !== undefined,
  clblast: () => onPath('ldconfig') && spawnSync('ldconfig', ['-p']).stdout.includes('libclblast.so.1'),
  linux: () => process.platform === 'linux',
  cc: () => onPath('cc'),
  'opencl-headers': () => hasHeader('CL/cl.h'),
  layer: () => process.platform === 'linux' && hasHeader('CL/cl_layer.h'),
} satisfies Record<string, () => boolean>;

/** A name from the table above, a device extension ('cl_khr_fp16'), or a program on PATH ('tool:clinfo'). */
export type Capability = keyof typeof checks | `cl_${string}` | `tool:${string}`;

const answers = new Map<Capability, boolean>();

function check(capability: string): boolean {
  if (capability.startsWith('cl_')) return extension(capability);
  if (capability.startsWith('tool:')) return onPath(capability.slice('tool:'.length));
  if (capability in checks) return checks[capability as keyof typeof checks]();
  throw new TypeError(`Unknown capability '${capability}'. Known: ${Object.keys(checks).join(', ')}.`);
}

/** Whether this machine and driver have a capability. */
export function has(capability: Capability): boolean {
  if (!answers.has(capability)) answers.set(capability, check(capability));
  return answers.get(capability)!;
}

/** Skips the test, naming what is lacking: `test('...', (t) => { needs(t, 'svm'); ... })`. */
export function needs(test: Pick<TestContext, 'skip'>, ...capabilities: Capability[]): void {
  const lacking = capabilities.filter((capability) => !has(capability));
  test.skip(lacking.length > 0, `needs ${lacking.join(', ')}`);
}
