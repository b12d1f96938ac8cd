/** Lines whose cells are padded into columns. Those from `firstNumeric` on are aligned to the right. */
export function columns(rows: readonly (readonly string[])[], firstNumeric: number = Infinity): string {
  const widths = rows[0]!.map((_, index) => rows.reduce((most, row) => Math.max(most, row[index]!.length), 0));
  const pad = (cell: string, index: number): string =>
    index < firstNumeric ? cell.padEnd(widths[index]!) : cell.padStart(widths[index]!);
  return rows.map((row) => row.map(pad).join('  ').trimEnd()).join('\n');
}
