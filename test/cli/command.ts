import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { cliPath, outputOf, runFolder, runProcess } from '../support/child.js';

export const cl4ts = (args: string[], env?: NodeJS.ProcessEnv, cwd?: string) =>
  runProcess(process.execPath, [cliPath, ...args], { env, cwd });

/** A new folder with these files, whose path has a space and an accent. */
export function folderWith(files: Record<string, string>): string {
  const folder = mkdtempSync(join(runFolder, 'my é '));
  for (const [name, contents] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), contents);
  }
  return folder;
}

/** Compiles C to a shared library, and returns its path. */
export async function sharedLibrary(input: string): Promise<string> {
  const path = join(folderWith({}), 'library.so');
  outputOf(await runProcess('cc', ['-shared', '-fPIC', '-x', 'c', '-o', path, '-'], { input }));
  return path;
}
