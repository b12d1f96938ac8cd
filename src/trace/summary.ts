import { columns } from '../errors/columns.js';
import { describeBytes } from '../errors/describe.js';
import type { TracedCommand } from './recorder.js';

type Group = [TracedCommand, ...TracedCommand[]];

const HEADINGS = ['Command', 'Queue', 'Count', 'Total ms', 'Mean ms', 'Max ms', 'Size', 'Rate'];
const TEXT_COLUMNS = 2;

/** Keeps a label on its line, and out of the terminal's control. */
const printable = (text: string): string =>
  text.replace(/\p{Cc}/gu, (control) => `\\x${control.charCodeAt(0).toString(16).padStart(2, '0')}`);

const sum = (values: readonly number[]): number => values.reduce((all, value) => all + value, 0);

/** What a command is called, in the table and on the timeline. */
export function titleOf({ operation, subject }: TracedCommand): string {
  return operation === 'kernel' ? subject : `${operation} ${subject}`;
}

function rowOf(group: Group): { totalMs: number; cells: string[] } {
  const [first] = group;
  const timed = group.filter(({ durationMs }) => durationMs !== undefined);
  const durations = timed.map(({ durationMs }) => durationMs!);
  const totalMs = sum(durations);
  const times = [totalMs, totalMs / timed.length, durations.reduce((most, one) => Math.max(most, one), 0)];
  const amount = (size: number): string =>
    first.operation === 'kernel' ? `${Math.round(size).toLocaleString('en-US')} items` : describeBytes(size);
  const cells = [
    printable(titleOf(first)),
    printable(first.queue),
    String(group.length),
    ...times.map((time) => (timed.length > 0 ? time.toFixed(3) : '-')),
    amount(sum(group.map(({ size }) => size))),
    totalMs > 0 ? `${amount((sum(timed.map(({ size }) => size)) / totalMs) * 1000)}/s` : '-',
  ];
  return { totalMs, cells };
}

function notesOn(commands: readonly TracedCommand[], dropped: number): string[] {
  const count = (test: (command: TracedCommand) => boolean): number => commands.filter(test).length;
  const notes: [string, number][] = [
    ['Older commands dropped at the limit', dropped],
    ['Failed', count(({ status }) => status === 'failed')],
    ['Behind an unset UserEvent', count(({ status }) => status === 'pending')],
    [
      'Without times, for which the queue needs { profiling: true }',
      count(({ status, durationMs }) => status === 'complete' && durationMs === undefined),
    ],
  ];
  return notes.filter(([, number]) => number > 0).map(([note, number]) => `${note}: ${number}`);
}

/** A table with a row for each kind of command on each queue, the most time first. */
export function summarize(commands: readonly TracedCommand[], dropped: number): string {
  const groups = new Map<string, Group>();
  for (const command of commands) {
    const key = JSON.stringify([titleOf(command), command.queue]);
    if (!groups.get(key)?.push(command)) groups.set(key, [command]);
  }
  const sorted = [...groups.values()].map(rowOf).sort((a, b) => b.totalMs - a.totalMs);
  const rows = [HEADINGS, ...sorted.map(({ cells }) => cells)];
  return [columns(rows, TEXT_COLUMNS), ...notesOn(commands, dropped)].join('\n');
}
