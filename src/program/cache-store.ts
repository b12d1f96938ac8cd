// Files by key in the user's cache folder. Any of these may throw: the cache is disposable, and its callers carry on.
const fs = process.getBuiltinModule('node:fs');
const path = process.getBuiltinModule('node:path');

const MAX_BYTES = 256 * 2 ** 20;
const MAX_ENTRIES = 2000;
const DIGEST_BYTES = 32;
/** Entries, and what writers that were killed left behind. Nothing else in the folder is ever removed. */
const OUR_FILES = /^[\da-f]{64}\.program(\.[\da-f-]+)?$/;

/** The SHA-256 of `parts`. */
export function digest(...parts: (string | Uint8Array)[]): Buffer {
  return parts
    .reduce((hash, part) => hash.update(part), process.getBuiltinModule('node:crypto').createHash('sha256'))
    .digest();
}

function folder(): string {
  const { CL4TS_CACHE_DIR, XDG_CACHE_HOME, LOCALAPPDATA } = process.env;
  if (CL4TS_CACHE_DIR) return CL4TS_CACHE_DIR;
  const inHome = process.platform === 'darwin' ? 'Library/Caches' : '.cache';
  const base =
    (process.platform === 'win32' ? LOCALAPPDATA : XDG_CACHE_HOME) ||
    path.join(process.getBuiltinModule('node:os').homedir(), inHome);
  return path.join(base, 'cl4ts');
}

/** What was stored under `key`. Throws if there is nothing, or if it is not exactly what was stored. */
export function readEntry(key: string): Buffer {
  const file = path.join(folder(), `${key}.program`);
  const bytes = fs.readFileSync(file);
  const contents = bytes.subarray(DIGEST_BYTES);
  if (!digest(key, contents).equals(bytes.subarray(0, DIGEST_BYTES))) throw new Error(`${file} is damaged.`);
  // Eviction goes by this time. A folder that cannot be written is still good to read.
  fs.utimes(file, new Date(), new Date(), () => {});
  return contents;
}

/** Stores `contents` in one step, so that no reader sees a part, and then evicts the entries used least recently. */
export function writeEntry(key: string, contents: Uint8Array): void {
  const directory = folder();
  fs.mkdirSync(directory, { recursive: true, mode: 0o700 });
  const file = path.join(directory, `${key}.program`);
  const draft = `${file}.${process.getBuiltinModule('node:crypto').randomUUID()}`;
  try {
    fs.writeFileSync(draft, Buffer.concat([digest(key, contents), contents]));
    fs.renameSync(draft, file);
  } finally {
    fs.rmSync(draft, { force: true });
  }
  evict(directory);
}

function evict(directory: string): void {
  const entries = fs
    .readdirSync(directory)
    .filter((name) => OUR_FILES.test(name))
    .map((name) => path.join(directory, name))
    .flatMap((file) => {
      const stats = fs.statSync(file, { throwIfNoEntry: false });
      return stats ? [{ file, size: stats.size, used: stats.mtimeMs }] : [];
    });
  let bytes = 0;
  for (const [index, { file, size }] of entries.sort((a, b) => b.used - a.used).entries()) {
    if ((bytes += size) > MAX_BYTES || index >= MAX_ENTRIES) fs.rmSync(file, { force: true });
  }
}
