import { join } from 'node:path';
import { build } from 'esbuild';
import { entries, manifest, root, sourceOf } from './entries.js';

/** The entry points, the command, and the script with which the command looks for devices. */
export const publishedSources: readonly string[] = [
  ...entries.map((entry) => entry.source),
  sourceOf(manifest.bin.cl4ts),
  join(root, 'src/cli/probe.ts'),
];

/** Bundles the published JavaScript into `outdir`. What entries have in common goes into chunks, so state exists once. */
export async function bundle(outdir: string, sources: readonly string[] = publishedSources): Promise<void> {
  await build({
    absWorkingDir: root,
    entryPoints: [...sources],
    outbase: 'src',
    outdir,
    bundle: true,
    splitting: true,
    format: 'esm',
    platform: 'node',
    target: 'node20.19',
    external: ['koffi'],
    // Errors and leak reports show class names, which bundling would otherwise change.
    keepNames: true,
    logLevel: 'silent',
  });
}
