import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { bundle } from '../../tools/bundle.js';
import { manifest, root } from '../../tools/entries.js';

/**
 * Gives this run a folder of its own that is the package as published. A script inside it that imports 'cl4ts' gets
 * the bundle, and the bundle finds koffi in the checkout above.
 */
export default async function setup(): Promise<() => void> {
  mkdirSync(join(root, '.cache'), { recursive: true });
  const folder = mkdtempSync(join(root, '.cache', 'run-'));
  process.env.CL4TS_TEST_RUN = folder;
  process.env.CL4TS_CACHE_DIR = join(folder, 'program-cache');
  writeFileSync(join(folder, 'package.json'), JSON.stringify(manifest));
  await bundle(join(folder, 'dist'));
  return () => rmSync(folder, { recursive: true, force: true });
}
