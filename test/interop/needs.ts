import { spawnSync } from 'node:child_process';
import type { TestContext } from 'vitest';

/** Skips the test unless these shared libraries are installed. */
export function needsLibraries(test: Pick<TestContext, 'skip'>, ...libraries: string[]): void {
  const installed = spawnSync('/sbin/ldconfig', ['-p'], { encoding: 'utf8' }).stdout ?? '';
  const lacking = libraries.filter((library) => !installed.includes(`${library} `));
  test.skip(lacking.length > 0, `needs ${lacking.join(', ')}`);
}

/** Headless OpenGL on Mesa. */
export const MESA_EGL = ['libEGL.so.1', 'libEGL_mesa.so.0'];

/** Keeps Mesa on its CPU driver, also on a machine with a GPU. */
export const LLVMPIPE = { LIBGL_ALWAYS_SOFTWARE: '1' };
