const STRINGS_AND_COMMENTS = /"(?:[^"\\\n]|\\[^])*"|'(?:[^'\\\n]|\\[^])*'|\/\/(?:\\\n|.)*|\/\*[^]*?(?:\*\/|$)/g;

/** Source with no byte order mark, and `\n` for every line ending. */
export function normalized(source: string): string {
  return source.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n');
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
