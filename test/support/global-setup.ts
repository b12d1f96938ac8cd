import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { bundle, publishedSources } from '../../tools/bundle.js';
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
  try {
    await bundle(join(folder, 'dist'), publishedSources);
  } catch (error) {
    // A mistake in the owning classes should fail their tests, and leave the rest running.
    console.warn(`Child processes cannot import 'cl4ts'. ${String(error)}`);
    const others = publishedSources.filter((source) => source !== join(root, 'src/index.ts'));
    await bundle(join(folder, 'dist'), others).catch(console.warn);
  }
  return () => rmSync(folder, { recursive: true, force: true });
}
