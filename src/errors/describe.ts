/** Node's `util`, fetched on demand: importing it as an ES module evaluates every lazy export and slows start-up. */
export function nodeUtil(): typeof import('node:util') {
  return process.getBuiltinModule('node:util');
}

/** A short description of any value, for a message. */
export function describe(value: unknown): string {
  if (ArrayBuffer.isView(value) && 'length' in value) return `${value.constructor.name}(${String(value.length)})`;
  return nodeUtil().inspect(value, {
    depth: 1,
    maxArrayLength: 6,
    maxStringLength: 60,
    breakLength: Infinity,
    compact: true,
  });
}

/** A size for people, such as `1.5 GiB`. */
export function describeBytes(bytes: number): string {
  const power = Math.min(4, Math.floor(Math.log2(Math.max(1, bytes)) / 10));
  return `${Number((bytes / 1024 ** power).toFixed(2))} ${['bytes', 'KiB', 'MiB', 'GiB', 'TiB'][power]}`;
}
