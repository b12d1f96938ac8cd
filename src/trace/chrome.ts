import type { TracedCommand } from './recorder.js';
import { titleOf } from './summary.js';

/** One line of the timeline. Viewers misdraw slices that overlap on a line, so a queue may need several. */
interface Line {
  readonly tid: number;
  freeFrom: number;
}

/** A trace in Chrome's Trace Event Format. */
export interface ChromeTrace {
  /** Names for the lines, a slice for each command with device times, and an instant for each without. */
  readonly traceEvents: readonly object[];
  /** How many commands were dropped at the limit. */
  readonly otherData: { readonly dropped: number };
}

const nanoseconds = (ms: number): number => Math.round(ms * 1e6);
const startOf = ({ startMs, queuedMs }: TracedCommand): number => startMs ?? queuedMs;

/** The timeline of `commands`, with a line for each queue. */
export function chromeTrace(commands: readonly TracedCommand[], dropped: number): ChromeTrace {
  const traceEvents: object[] = [{ ph: 'M', pid: 1, name: 'process_name', args: { name: 'OpenCL' } }];
  const linesByQueue = new Map<string, Line[]>();
  let lineCount = 0;
  for (const command of commands.toSorted((a, b) => startOf(a) - startOf(b))) {
    const { operation, queue, device, size, status, queuedMs, durationMs } = command;
    const start = nanoseconds(startOf(command));
    const end = nanoseconds(startOf(command) + (durationMs ?? 0));
    const lines = linesByQueue.get(queue) ?? [];
    linesByQueue.set(queue, lines);
    let line = lines.find(({ freeFrom }) => freeFrom <= start);
    if (!line) {
      lines.push((line = { tid: ++lineCount, freeFrom: 0 }));
      traceEvents.push({ ph: 'M', pid: 1, tid: line.tid, name: 'thread_name', args: { name: `${queue} (${device})` } });
    }
    line.freeFrom = end;
    traceEvents.push({
      ...(durationMs === undefined ? { ph: 'i', s: 't' } : { ph: 'X', dur: (end - start) / 1000 }),
      pid: 1,
      tid: line.tid,
      ts: start / 1000,
      name: titleOf(command),
      cat: operation,
      args: { [operation === 'kernel' ? 'items' : 'bytes']: size, status, queuedMs },
    });
  }
  return { traceEvents, otherData: { dropped } };
}
