/** Lines whose cells are padded into columns. */
export function columns(rows: readonly (readonly string[])[]): string {
  const widths = rows[0]!.map((_, index) => Math.max(...rows.map((row) => row[index]!.length)));
  const line = (row: readonly string[]): string => row.map((cell, index) => cell.padEnd(widths[index]!)).join('  ');
  return rows.map((row) => line(row).trimEnd()).join('\n');
}

/** The text with every line moved right. */
export function indented(text: string, spaces: number = 2): string {
  return text.replace(/^(?=.)/gm, ' '.repeat(spaces));
}

/** The message of whatever was thrown. */
export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
