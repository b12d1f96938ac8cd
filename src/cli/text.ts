/** The text with every line moved right. */
export function indented(text: string, spaces: number = 2): string {
  return text.replace(/^(?=.)/gm, ' '.repeat(spaces));
}

/** The message of whatever was thrown. */
export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
