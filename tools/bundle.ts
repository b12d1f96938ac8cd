import { join, relative } from 'node:path';
import { build } from 'rolldown';
import { entries, manifest, root, sourceOf } from './entries.js';

/** The entry points, the command, and the script with which the command looks for devices. */
const sources = [...entries.map((entry) => entry.source), sourceOf(manifest.bin.cl4ts), join(root, 'src/cli/probe.ts')];

/** Bundles the published JavaScript into `outdir`. What entries have in common goes into chunks, so state exists once. */
export async function bundle(outdir: string): Promise<void> {
  await build({
    cwd: root,
    input: Object.fromEntries(sources.map((file) => [relative(join(root, 'src'), file).slice(0, -3), file])),
    platform: 'node',
    external: ['koffi'],
    transform: { target: 'node20.19' },
    output: { dir: outdir, format: 'esm', comments: false },
  });
}
