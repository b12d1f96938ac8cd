import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { type CLError, type CommandQueue, Context, DeviceBuffer, type Program } from 'cl4ts';
import { afterAll, beforeAll } from 'vitest';
import { runFolder } from '../support/child.js';

/** A value that the tests of a file share, and that is disposed after them. */
export function shared<T extends Disposable>(create: () => T): () => T {
  let value: T;
  beforeAll(() => void (value = create()));
  afterAll(() => value?.[Symbol.dispose]());
  return () => value;
}

export const sharedContext = () => shared(() => Context.create());

/** The `length` integers that a kernel writes to its only argument. */
export function output(program: Program, length = 1, name = 'k', params?: string[], queue?: CommandQueue) {
  using kernel = program.kernel(name, { params });
  using out = DeviceBuffer.create(program.context, 'int', length);
  kernel.run({ global: 1, queue }, out);
  return [...out.read({ queue })];
}

/** A kernel `k` that writes these expressions. */
export const writing = (...expressions: string[]) =>
  `kernel void k(global int* out) { ${expressions.map((expression, index) => `out[${index}] = ${expression};`).join(' ')} }`;

/** What `action` throws. */
export function thrown<E = CLError>(action: () => unknown): E {
  try {
    action();
  } catch (error) {
    return error as E;
  }
  throw new Error('Nothing was thrown.');
}

/** A new folder that holds these files. */
export function folderOf(files: Record<string, string | Uint8Array> = {}, prefix = 'files-') {
  const folder = mkdtempSync(join(runFolder, prefix));
  for (const [name, contents] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), contents);
  }
  return folder;
}
