import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { root } from '../../tools/entries.js';
import { guardsSource } from '../layer/guards.js';

/** What the layer has seen. */
export interface LayerReport {
  /** The number of live objects of each kind that has any: `{}` when all is released. */
  live: Partial<Record<LayerKind, number>>;
  /** Uses after release, over-releases and the like, each as 'command: what happened'. At most 100 are kept. */
  violations: string[];
}

/** 'device' counts sub-devices; 'mem' counts buffers, sub-buffers, images and pipes. */
export type LayerKind =
  | 'device'
  | 'context'
  | 'queue'
  | 'mem'
  | 'sampler'
  | 'program'
  | 'kernel'
  | 'event'
  | 'semaphore'
  | 'svm'
  | 'mapping';

const SOURCES = join(root, 'test/layer');
const FLAGS = [
  '-D_GNU_SOURCE',
  '-DCL_TARGET_OPENCL_VERSION=300',
  ...['1_0', '1_1', '1_2', '2_0', '2_1', '2_2'].map((version) => `-DCL_USE_DEPRECATED_OPENCL_${version}_APIS`),
  `-I${SOURCES}`,
];

/** Compiles the layer, unless these sources have been compiled before, and returns its path. */
export function buildLayer(): string {
  const files = readdirSync(SOURCES)
    .filter((name) => /\.[ch]$|^guards\.ts$/.test(name))
    .map((name) => join(SOURCES, name));
  const hash = createHash('sha256').update(FLAGS.join());
  for (const file of files) hash.update(readFileSync(file));
  const library = join(root, '.cache', `layer-${hash.digest('hex').slice(0, 16)}.so`);
  if (existsSync(library)) return library;

  const headers = execFileSync('cc', [...FLAGS, '-E', '-P', join(SOURCES, 'layer.h')], { maxBuffer: 2 ** 26 });
  const partial = `${library}.${process.pid}`; // Another process may be building too.
  mkdirSync(join(root, '.cache'), { recursive: true });
  const options = ['-O2', '-Wall', '-shared', '-fPIC', '-pthread', '-fvisibility=hidden', '-Wl,-z,nodelete'];
  const units = files.filter((file) => file.endsWith('.c'));
  execFileSync('cc', [...FLAGS, ...options, '-o', partial, ...units, '-x', 'c', '-'], {
    input: guardsSource(headers.toString()),
  });
  renameSync(partial, library);
  return library;
}

/**
 * The variables that put a new process under the layer. `noop` makes launches return at once and judges nothing;
 * `report` prints a report at exit, for {@link exitReport}.
 */
export function layerEnv({ noop = false, report = false } = {}): Record<string, string> {
  return { OPENCL_LAYERS: buildLayer(), CL4TS_LAYER_NOOP: noop ? '1' : '0', CL4TS_LAYER_REPORT: report ? '1' : '0' };
}

/** The variables that make the devices of a new process report OpenCL 1.2, and that log its calls. Nothing is judged. */
export function version12Env(): Record<string, string> {
  return { ...layerEnv(), CL4TS_LAYER_1_2: '1', CL4TS_DEBUG: 'calls' };
}

/** The report that a process under `layerEnv({ report: true })` printed as it ended. */
export function exitReport(stderr: string): LayerReport {
  const json = /cl4ts-layer: (.*)/.exec(stderr)?.[1];
  if (json === undefined) throw new Error(`The layer printed no report.\n${stderr}`);
  return JSON.parse(json);
}
