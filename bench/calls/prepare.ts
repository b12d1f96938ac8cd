import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { condaPrefix } from '../../tools/lanes.js';
import { buildBesideLibrary } from '../published.js';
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
  const scripts = ['cl4ts.ts', 'koffi.ts', 'serve.ts', 'first-cl4ts.ts', 'first-koffi.ts'];
  const out = await buildBesideLibrary('bench', scripts.map(here));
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
