import { execFileSync } from 'node:child_process';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { bundle } from '../../tools/bundle.js';
import { manifest, root } from '../../tools/entries.js';
import { condaPrefix } from '../../tools/lanes.js';
import type { CommandLine } from './contender.js';

/** How to start each contender, and each script that is timed to its first result. */
export interface Programs {
  /** An empty folder for the program cache. */
  readonly cache: string;
  readonly contenders: Record<'cl4ts' | 'pyopencl' | 'c' | 'koffi', CommandLine>;
  readonly starters: Record<'cl4ts' | 'pyopencl' | 'koffi', CommandLine>;
}

const here = (name: string): string => join(import.meta.dirname, name);

/** Builds the library as it is published, and the contenders. */
export async function preparePrograms(): Promise<Programs> {
  const out = join(root, '.cache/bench');
  rmSync(out, { recursive: true, force: true });
  mkdirSync(out, { recursive: true });
  writeFileSync(join(out, 'package.json'), JSON.stringify(manifest));
  await bundle(join(out, 'dist'));
  const scripts = ['cl4ts.ts', 'koffi.ts', 'serve.ts', 'first-cl4ts.ts', 'first-koffi.ts'];
  await build({ entryPoints: scripts.map(here), outdir: out, format: 'esm' });
  execFileSync('cc', ['-O2', '-o', join(out, 'baseline'), here('baseline.c'), '-l:libOpenCL.so.1']);
  const python = join(condaPrefix('pyopencl', ['pyopencl']), 'bin/python');
  const node = (script: string): CommandLine => [process.execPath, join(out, script)];
  const kernels = here('kernels.cl');
  return {
    cache: join(out, 'program-cache'),
    contenders: {
      cl4ts: [...node('cl4ts.js'), kernels],
      pyopencl: [python, '-W', 'ignore', here('pyopencl_peer.py'), kernels],
      c: [join(out, 'baseline'), kernels],
      koffi: [...node('koffi.js'), kernels],
    },
    starters: {
      cl4ts: node('first-cl4ts.js'),
      pyopencl: [python, '-W', 'ignore', here('first_pyopencl.py')],
      koffi: node('first-koffi.js'),
    },
  };
}
