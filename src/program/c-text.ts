const STRINGS_AND_COMMENTS = /"(?:[^"\\\n]|\\[^])*"|'(?:[^'\\\n]|\\[^])*'|\/\/(?:\\\n|.)*|\/\*[^]*?(?:\*\/|$)/g;

const NO_BREAK_SPACES = new RegExp(`${STRINGS_AND_COMMENTS.source}|\u00A0`, 'g');

/** Source with no byte order mark, `\n` for every line ending, and plain spaces for those that web pages paste. */
export function normalized(source: string): string {
  const lines = source.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n');
  if (!lines.includes('\u00A0')) return lines;
  return lines.replace(NO_BREAK_SPACES, (match) => (match === '\u00A0' ? ' ' : match));
}

/** Normalised source with every character of each comment, line ends too, turned into a space, as C reads it. */
export function withoutComments(source: string): string {
  return source.replace(STRINGS_AND_COMMENTS, (match) => (match[0] === '/' ? ' '.repeat(match.length) : match));
}

/** Only the code of normalised source: its comments and literals are each one space. */
export function codeOf(source: string): string {
  return source.replace(STRINGS_AND_COMMENTS, ' ');
}

/** False only if `code` cannot declare a field `name`: no macro pastes names, and an operator follows every use of it. */
export function mayDeclareField(code: string, name: string): boolean {
  return new RegExp(`##|\\w\\\\\\n\\w|\\b${name}\\b(?![ \\t]*[-+*/<>=\\]])`).test(code);
}

/** A file's name as diagnostics give it: with nothing that could end a C string or form a trigraph. */
export function printableName(name: string): string {
  return name.replaceAll('\\', '/').replace(/["\p{Cc}]|\?(?=\?)/gu, '_');
}
