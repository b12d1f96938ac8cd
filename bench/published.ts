import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { bundle } from '../tools/bundle.js';
import { hostTarget, manifest, root } from '../tools/entries.js';

/** Builds the library as it is published, and `scripts` that import it, in a fresh folder of `.cache`. Returns that. */
export async function buildBesideLibrary(name: string, scripts: string[]): Promise<string> {
  const out = join(root, '.cache', name);
  rmSync(out, { recursive: true, force: true });
  mkdirSync(out, { recursive: true });
  writeFileSync(join(out, 'package.json'), JSON.stringify(manifest));
  await bundle(join(out, 'dist'));
  await build({ entryPoints: scripts, outdir: out, format: 'esm', target: hostTarget });
  return out;
}
