// Just enough of each format of program binary to see that one is cut short. Reading past the end throws a RangeError.

/** Gives the offset at which the contents end. */
type Measure = (bytes: Buffer) => number;

const u64 = (bytes: Buffer, at: number): number => Number(bytes.readBigUInt64LE(at));

/** 64-bit ELF: the end of the section table, or of the furthest section. */
const measureElf: Measure = (bytes) => {
  const [table, entrySize, count] = [u64(bytes, 0x28), bytes.readUInt16LE(0x3a), bytes.readUInt16LE(0x3c)];
  const NO_BITS = 8;
  let end = table + entrySize * count;
  for (let entry = table; entry < table + entrySize * count; entry += entrySize) {
    if (bytes.readUInt32LE(entry + 4) !== NO_BITS) end = Math.max(end, u64(bytes, entry + 24) + u64(bytes, entry + 32));
  }
  return end;
};

/** The length of PoCL's header, by the version of its format: those of PoCL 3.1 and 7.1. */
const POCL_HEADER_BYTES: Readonly<Record<number, number>> = { 9: 77, 11: 85 };

/** PoCL's: a header, files that each follow their size, then kernels that each begin with theirs. */
const measurePocl: Measure = (bytes) => {
  const [version, kernels, files] = [bytes.readUInt32LE(16), bytes.readUInt32LE(20), bytes.readUInt32LE(32)];
  let end = POCL_HEADER_BYTES[version];
  if (end === undefined) return 0;
  for (let file = 0; file < files; file++) end += 8 + u64(bytes, end);
  for (let kernel = 0; kernel < kernels; kernel++) end += Math.max(8, u64(bytes, end));
  return end;
};

/** LLVM bitcode: blocks whose second word is their length in words. */
const measureBitcode: Measure = (bytes) => {
  let end = 4;
  do end += 8 + 4 * bytes.readUInt32LE(end + 4);
  while (end < bytes.length && bytes[end] !== 0);
  return end;
};

const FORMATS: readonly [magic: string, measure: Measure][] = [
  ['\x7fELF\x02\x01', measureElf],
  ['poclbin', measurePocl],
  ['BC\xc0\xde', measureBitcode],
];

/** No driver's binary is as short as this, and drivers read a header without looking. */
const LEAST_BYTES = 64;

/** False if the binary is surely cut short. One in a format that is not known here is left to the driver. */
export function isWhole(binary: Uint8Array, isText: boolean): boolean {
  const bytes = Buffer.from(binary.buffer, binary.byteOffset, binary.length);
  if (bytes.length < LEAST_BYTES) return false;
  const start = bytes.toString('latin1', 0, 8);
  const measure = FORMATS.find(([magic]) => start.startsWith(magic))?.[1];
  if (!measure && isText) {
    const text = bytes.toString('latin1');
    return text.split('{').length === text.split('}').length;
  }
  try {
    return (measure?.(bytes) ?? 0) <= bytes.length;
  } catch {
    return false;
  }
}
