// The library puts headers into the source itself. Drivers disagree on spaces and quotes in `-I`, take named headers
// only when compiling, and would hide from the program cache which files were read.
import { InvalidBuildOptions, InvalidValue } from '../errors/generated/codes.js';
import { text } from '../errors/options.js';
import { normalized, printableName, withoutComments } from './c-text.js';
import { MAX_SOURCE_LENGTH } from './source-limits.js';

const { existsSync, readFileSync, realpathSync, statSync } = process.getBuiltinModule('node:fs');
const path = process.getBuiltinModule('node:path');

/** A source file, a header or a string. */
export interface SourceFile {
  readonly name: string;
  readonly text: string;
  readonly onDisk: boolean;
}

/** Where to look for included files. */
export interface SearchPath {
  readonly headers: ReadonlyMap<string, string>;
  readonly folders: readonly string[];
}

/** One source with its headers in place, and `#line` directives that keep every line's own file and number. */
export interface Flattened {
  readonly text: string;
  /** The normalised text of each file, by the name that diagnostics give it. */
  readonly files: ReadonlyMap<string, string>;
  /** Whether the driver may yet read a file, for an include that was not found or whose name is a macro. */
  readonly incomplete: boolean;
  readonly computesIncludes: boolean;
}

/** Reads a UTF-8 source file. */
export function readSourceFile(file: string): SourceFile {
  const stats = statSync(file);
  if (!stats.isFile()) throw new InvalidValue(`${file} is not a file.`, 'clCreateProgramWithSource');
  if (stats.size > MAX_SOURCE_LENGTH) throw tooLong();
  const contents = readFileSync(file, 'utf8');
  if (contents.includes('\0'))
    throw new InvalidValue(`${file} is not UTF-8 text. Save it as UTF-8.`, 'clCreateProgramWithSource');
  return { name: file, text: contents, onDisk: true };
}

function tooLong(): InvalidValue {
  return new InvalidValue(
    `The source, with its headers, is longer than ${MAX_SOURCE_LENGTH} characters.`,
    'clCreateProgramWithSource',
  );
}

function findInclude(
  name: string,
  quoted: boolean,
  from: SourceFile,
  { headers, folders }: SearchPath,
): SourceFile | undefined {
  const beside = quoted && !from.onDisk ? path.posix.join(path.posix.dirname(from.name), name) : name;
  const key = [beside, path.posix.normalize(name)].find((candidate) => headers.has(candidate));
  if (key !== undefined) return { name: key, text: text(headers.get(key), `The header ${key}`), onDisk: false };
  const searched = quoted && from.onDisk ? [path.dirname(from.name), ...folders] : folders;
  const candidates = path.isAbsolute(name)
    ? [name]
    : searched.map((folder) => path.join(folder, name.replaceAll('\\', '/')));
  const file = candidates.find((candidate) => existsSync(candidate) && statSync(candidate).isFile());
  return file === undefined ? undefined : readSourceFile(file);
}

const CONDITIONS = /^[ \t]*#[ \t]*(?:if|elif|define)\b(?:\\\n|.)*/gm;
/** It leaves out the definition that portable source gives for compilers without one. */
const HAS_INCLUDE = /\b__has_include(?<!define\s+\w+)[\s\\]*\([\s\\]*(?:(?:"([^"\n]+)"|<([^>\n]+)>)[\s\\]*\))?/g;

/** The source with 1 for each `__has_include` of a file that is found, and whether some name is a macro. */
function answerHasInclude(source: string, file: SourceFile, search: SearchPath): [source: string, computed: boolean] {
  if (!source.includes('__has_include')) return [source, false];
  let [answered, copied, computed] = ['', 0, false];
  for (const { 0: directive, index: start } of withoutComments(source).matchAll(CONDITIONS)) {
    for (const { 0: whole, 1: quoted, 2: angled, index } of directive.matchAll(HAS_INCLUDE)) {
      const wanted = quoted ?? angled;
      computed ||= wanted === undefined;
      if (wanted === undefined || !findInclude(wanted, quoted !== undefined, file, search)) continue;
      const [from, to] = [start + index, start + index + whole.length];
      // Continued lines keep the numbers of those that follow.
      answered += `${source.slice(copied, from)}1 ${'\\\n'.repeat(source.slice(from, to).split('\n').length - 1)} `;
      copied = to;
    }
  }
  if (computed && search.headers.size > 0) {
    const detail = `${file.name} gives __has_include a macro, which only the driver can follow, and it cannot see headers.`;
    throw new InvalidBuildOptions(`${detail} Write the file's name in the __has_include.`, 'clBuildProgram');
  }
  return [answered + source.slice(copied), computed];
}

const DIRECTIVES = /^[ \t]*#[ \t]*(include|if|ifdef|ifndef|elif|else|endif|pragma(?=[ \t]+once\b))\b((?:\\\n|.)*)/gm;
const depthChange = (directive: string): number => (directive.startsWith('if') ? 1 : directive === 'endif' ? -1 : 0);

/** How often a file with no guard may be open at once: enough for one that includes itself as a template. */
const MOST_OPEN = 2;

/** Whether the whole file lies in one `#ifndef X`, `#define X` ... `#endif`. */
function hasGuard(code: string, directives: readonly RegExpExecArray[]): boolean {
  if (!/^\s*#\s*if(?:ndef\s|\s*!\s*defined\b)[\s(]*(\w+)[\s)]+#\s*define\s+\1\b/.test(code)) return false;
  let depth = 0;
  const closing = directives.find(
    ([, name]) => (depth += depthChange(name!)) === 0 || (depth === 1 && name!.startsWith('el')),
  );
  return closing?.[1] === 'endif' && code.slice(closing.index + closing[0].length).trim() === '';
}

/** Puts each header that can be found in the place of its `#include`. */
export function flatten(main: SourceFile, search: SearchPath): Flattened {
  const files = new Map<string, string>();
  const parts: string[] = [];
  const open: string[] = [];
  /** Guarded headers that are surely in already. Leaving them out keeps a web of includes from growing exponentially. */
  const settled: string[] = [];
  const onceMacros = new Map<string, string>();
  let [length, incomplete, computesIncludes] = [0, false, false];
  const emit = (part: string): void => {
    if ((length += part.length) > MAX_SOURCE_LENGTH) throw tooLong();
    parts.push(part);
  };

  const add = (file: SourceFile): void => {
    const name = printableName(file.name);
    // One file may be reached by several paths.
    const identity = file.onDisk ? realpathSync(file.name) : name;
    if (settled.includes(identity)) return;
    if (open.filter((other) => other === identity).length >= MOST_OPEN)
      return emit(`#error "${name} includes itself more than ${MOST_OPEN} deep. Give it an include guard."`);
    if (file.text.length > MAX_SOURCE_LENGTH) throw tooLong();
    files.set(name, normalized(file.text));
    const [source, computed] = answerHasInclude(files.get(name)!, file, search);
    const code = /include|once/.test(source) || file !== main ? withoutComments(source) : '';
    const directives = [...code.matchAll(DIRECTIVES)];
    const once = directives.some(([, directive]) => directive === 'pragma');
    const guarded = hasGuard(code, directives);
    if (once || guarded) settled.push(identity);
    computesIncludes ||= computed;
    incomplete ||= code.includes('__has_include');
    open.push(identity);
    const macro = onceMacros.get(identity) ?? `CL4TS_INCLUDED_${onceMacros.size}`;
    onceMacros.set(identity, macro);
    emit(`${once ? `#ifndef ${macro}\n#define ${macro}\n` : ''}#line 1 "${name}"\n`);
    let [copied, line, shifted] = [0, 1, false];
    /** How many headers were settled as each open conditional began: a branch settles none for what follows it. */
    const branches: number[] = [];
    for (const { 0: whole, 1: directive, 2: rest, index } of directives) {
      if (directive!.startsWith('if')) branches.push(settled.length);
      else if (directive!.startsWith('e') && branches.length > Number(guarded))
        settled.length = directive === 'endif' ? branches.pop()! : branches.at(-1)!;
      const [, quoted, angled] = (directive === 'include' && /^\s*(?:"([^"]+)"|<([^>]+)>)/.exec(rest!)) || [];
      const wanted = quoted ?? angled;
      const header = wanted === undefined ? undefined : findInclude(wanted, quoted !== undefined, file, search);
      incomplete ||= directive === 'include' && !header;
      computesIncludes ||= directive === 'include' && wanted === undefined;
      const replaced = header !== undefined || directive === 'pragma';
      // A #line in a branch that is skipped has no effect, so each later branch needs one of its own.
      if (!replaced && !(shifted && directive!.startsWith('e'))) continue;
      const end = index + whole.length;
      emit(source.slice(copied, replaced ? index : end));
      if (header) add(header);
      line += source.slice(copied, end).split('\n').length - 1;
      emit(`\n#line ${line + 1} "${name}"`);
      [copied, shifted] = [end, true];
    }
    // The blank line ends any line that the file left continued.
    emit(`${source.slice(copied)}\n${file === main && !once ? '' : '\n'}${once ? '#endif\n' : ''}`);
    open.pop();
  };

  add(main);
  return { text: parts.join(''), files, incomplete: incomplete || computesIncludes, computesIncludes };
}

/** The user's own `file:line` for a line of flattened text, counted from 1 without regard to `#line`. */
export function placeOf(flattened: string, line: number): string | undefined {
  const before = flattened.split('\n', line - 1);
  const index = before.findLastIndex((entry) => entry.startsWith('#line '));
  const [, first, name] = /^#line (\d+) "(.*)"/.exec(before[index] ?? '') ?? [];
  return name && `${name}:${Number(first) + line - index - 2}`;
}
