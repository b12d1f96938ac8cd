import { readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { fileURLToPath } from 'node:url';

/** The checkout's top folder. */
export const root: string = fileURLToPath(new URL('..', import.meta.url));

/** The parts of package.json that the tools read. */
export const manifest: { name: string; version: string; exports: Record<string, string>; bin: { cl4ts: string } } =
  JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));

/** The source of a published file: dist/ mirrors src/. */
export function sourceOf(published: string): string {
  return join(root, published.replace('dist/', 'src/').replace(/\.js$/, '.ts'));
}

/** Every entry point, read from `exports` so that adding one there is enough. */
export const entries: readonly { specifier: string; published: string; source: string }[] = Object.entries(
  manifest.exports,
)
  .filter(([, published]) => published.endsWith('.js'))
  .map(([subpath, published]) => ({
    specifier: posix.join(manifest.name, subpath),
    published,
    source: sourceOf(published),
  }));

/** The syntax level for code that runs on this Node: `using` is native from Node 24 and lowered before. */
export const hostTarget: string = Number.parseInt(process.versions.node) >= 24 ? 'esnext' : 'node20';
