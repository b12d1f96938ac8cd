import { describe } from './describe.js';

function editDistance(a: string, b: string): number {
  let row = Array.from({ length: b.length + 1 }, (_, j) => j);
  for (let i = 0; i < a.length; i++) {
    const next = [i + 1];
    for (let j = 0; j < b.length; j++) {
      next.push(Math.min(next[j]! + 1, row[j + 1]! + 1, row[j]! + (a[i] === b[j] ? 0 : 1)));
    }
    row = next;
  }
  return row[b.length]!;
}

/** ` Did you mean "x"?` if one of the candidates is close to `word`, and otherwise nothing. */
export function suggest(word: string, candidates: Iterable<string>): string {
  const typed = word.slice(0, 100).toLowerCase();
  let best: string | undefined;
  let least = Math.max(2, Math.floor(typed.length / 3)) + 1;
  for (const candidate of candidates) {
    const distance = editDistance(typed, candidate.toLowerCase());
    // Any two short words are few edits apart.
    if (distance < least && 2 * distance <= Math.max(typed.length, candidate.length))
      [best, least] = [candidate, distance];
  }
  return best === undefined ? '' : ` Did you mean "${best}"?`;
}

/** The error for a JavaScript value of the wrong kind. */
export function wrongKind(name: string, expected: string, value: unknown): TypeError {
  return new TypeError(`${name} must be ${expected}, but got ${describe(value)}.`);
}

/** Whether `value` is an object of named properties, and not an array or an instance that was misplaced. */
export function isRecord(value: unknown): value is Record<string, unknown> {
  if (typeof value !== 'object' || value === null) return false;
  if (value.constructor === Object) return true;
  return !(Symbol.iterator in value || Symbol.dispose in value || 'then' in value || value instanceof EventTarget);
}

/** Throws unless `options` is an object with none but the `known` keys. `method` is what the caller typed. */
export function checkOptions(options: unknown, known: readonly string[], method: string): void {
  if (!isRecord(options)) throw wrongKind(`The options of ${method}`, 'an object', options);
  for (const key in options) {
    if (known.includes(key)) continue;
    throw new TypeError(`${method} has no option "${key}".${suggest(key, known)} It takes ${known.join(', ')}.`);
  }
}

/** The value of a boolean option. */
export function flag(value: unknown, name: string, fallback: boolean = false): boolean {
  if (value === undefined) return fallback;
  if (typeof value !== 'boolean') throw wrongKind(name, 'true or false', value);
  return value;
}

/** `value`, which must be a string that C can take whole. */
export function text(value: unknown, name: string): string {
  if (typeof value !== 'string') throw wrongKind(name, 'a string', value);
  if (value.includes('\0'))
    throw new TypeError(`${name} holds a NUL character, at which the driver would stop reading.`);
  return value;
}

/** `value`, which must be an array. */
export function list<T>(value: readonly T[], name: string): readonly T[] {
  if (!Array.isArray(value)) throw wrongKind(name, 'an array', value);
  return value as readonly T[];
}

/** What `table` holds for the name `value`. */
export function oneOf<T>(table: Readonly<Record<string, T>>, value: unknown, name: string): T {
  if (typeof value === 'string' && Object.hasOwn(table, value)) return table[value]!;
  const names = Object.keys(table);
  const error = wrongKind(name, `one of ${names.map((known) => `'${known}'`).join(', ')}`, value);
  throw typeof value === 'string' ? new TypeError(error.message + suggest(value, names)) : error;
}

/** The one key of `kinds` that `options` has a value for. */
export function chosenKind<Kind extends string>(
  options: Partial<Record<NoInfer<Kind>, unknown>>,
  kinds: Readonly<Record<Kind, unknown>>,
  method: string,
): Kind {
  const names = Object.keys(kinds) as Kind[];
  const given = names.filter((name) => options[name] !== undefined);
  if (given.length !== 1) throw new TypeError(`${method} takes exactly one of ${names.join(', ')}.`);
  return given[0]!;
}
