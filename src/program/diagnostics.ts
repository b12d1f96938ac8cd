import { adviceFor, CLError, CompilerError, type DeviceLog, type Diagnostic } from '../errors/cl-error.js';

const MOST_SHOWN = 5;
const EXCERPT_WIDTH = 120;
const SEVERITY = /(?:fatal )?(error|warning|note): /;

/** The messages of a compiler's log that point into one of `files`. Drivers put the severity before or after the place. */
export function parseLog(log: string, files: Iterable<string>): Diagnostic[] {
  const names = [...files].sort((a, b) => b.length - a.length);
  // A driver that preprocesses twice says some things twice.
  return [...new Set(log.split('\n'))].flatMap((entry): Diagnostic[] => {
    const before = new RegExp(`^${SEVERITY.source}`).exec(entry);
    const located = entry.slice(before?.[0].length ?? 0);
    const file = names.find((name) => located.startsWith(`${name}:`));
    const place =
      file &&
      new RegExp(`^:(\\d+):(\\d+)(?: <Spelling=.*?\\d>)?: (?:${SEVERITY.source})?(.*)`).exec(
        located.slice(file.length),
      );
    const severity = (before?.[1] ?? (place ? place[3] : undefined)) as Diagnostic['severity'] | undefined;
    return file && place && severity
      ? [{ file, line: Number(place[1]), column: Number(place[2]), severity, message: place[4]! }]
      : [];
  });
}

/** A diagnostic's column in characters of `source`, its file's text. Compilers count bytes. */
export function characterColumn({ line, column }: Diagnostic, source: string): number {
  const bytes = Buffer.from(source.split('\n')[line - 1] ?? '');
  return bytes.subarray(0, column - 1).toString().length + Math.max(1, column - bytes.length);
}

function excerpt(diagnostic: Diagnostic, source: string): string {
  const { file, line, message } = diagnostic;
  const whole = source.split('\n')[line - 1] ?? '';
  const column = characterColumn(diagnostic, source);
  const at = column - 1;
  const from = Math.max(0, Math.min(at - EXCERPT_WIDTH / 2, whole.length - EXCERPT_WIDTH));
  const caret = `${whole.slice(from, at).replace(/[^\t]/g, ' ')}^`;
  const gutter = ' '.repeat(String(line).length);
  return `${file}:${line}:${column}: error: ${message}\n  ${line} | ${whole.slice(from, from + EXCERPT_WIDTH)}\n  ${gutter} | ${caret}`;
}

/** The error for a failed build, compile or link, whose message shows the offending lines. */
export function compilerError(
  code: number,
  call: string,
  logs: readonly DeviceLog[],
  files: ReadonlyMap<string, string>,
): CLError {
  const failed = logs.find(({ log }) => /error/i.test(log)) ?? logs.find(({ log }) => log.trim()) ?? logs[0];
  const log = failed?.log ?? '';
  const diagnostics = parseLog(log, files.keys());
  const errors = diagnostics.filter(({ severity }) => severity === 'error');
  const shown = errors.slice(0, MOST_SHOWN).map((error) => excerpt(error, files.get(error.file)!));
  if (errors.length > MOST_SHOWN) shown.push(`and ${errors.length - MOST_SHOWN} more, in the error's log`);
  const verb = call.replace(/^cl|Program$/g, '').toLowerCase();
  const body = shown.join('\n') || log.trim().slice(0, 4000) || adviceFor(code);
  const error = CLError.fromCode(
    code,
    call,
    `The program did not ${verb}${failed ? ` for ${failed.device}` : ''}.\n${body}`,
  );
  return error instanceof CompilerError ? Object.assign(error, { log, logs, diagnostics }) : error;
}
