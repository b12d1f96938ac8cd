import { readFileSync } from 'node:fs';
import * as cl4ts from 'cl4ts';
import { expect, test } from 'vitest';
import { coreSignatures } from '../../src/raw/generated/core.js';

const namesIn = (cell: string) => Array.from(cell.matchAll(/`(.+?)`/g), ([, name]) => name!);
const rows = readFileSync(new URL('../../docs/c-api.md', import.meta.url), 'utf8')
  .split('\n')
  .filter((line) => line.startsWith('| `'))
  .map((line) => line.split('|'))
  .map(([, c, ours, note]) => ({ functions: namesIn(c!), members: namesIn(ours!), note: note!.trim() }));

test('the table has every core function once', () => {
  expect(rows.flatMap(({ functions }) => functions).sort()).toEqual(Object.keys(coreSignatures).sort());
});

test('every member that it names exists, and a row that names none says why', () => {
  const exists = (name: string) => {
    const [owner, member] = name.split(/[.#]/) as [string, string];
    const Class = Reflect.get(cl4ts, owner);
    return Class && member in (name.includes('#') ? Class.prototype : Class);
  };
  expect(rows.flatMap(({ members }) => members).filter((name) => !exists(name))).toEqual([]);
  expect(rows.filter(({ members, note }) => members.length === 0 && !note.startsWith('Raw: '))).toEqual([]);
});
