import { errorNames } from './generated/error-names.js';
import type { NativeFunction } from './types.js';

const words = (process.env.CL4TS_DEBUG ?? '').split(',').map((word) => word.trim());

/** Whether `word` was among the comma-separated words of `CL4TS_DEBUG` when cl4ts was imported. */
export function debugging(word: string): boolean {
  return words.includes(word);
}

const SHOWN_ELEMENTS = 4;

function show(value: unknown): string {
  if (typeof value === 'bigint') return value < 0n ? String(value) : `0x${value.toString(16)}`;
  if (typeof value === 'string') return JSON.stringify(value);
  if (!ArrayBuffer.isView(value)) return String(value);
  // A DataView has no elements.
  const { length = 0 } = value as Partial<Uint8Array>;
  const elements = Array.from({ length: Math.min(length, SHOWN_ELEMENTS) }, (_, i) => show((value as Uint8Array)[i]));
  if (length > SHOWN_ELEMENTS) elements.push(`${length - SHOWN_ELEMENTS} more`);
  return `${value.constructor.name}[${elements.join(', ')}]`;
}

/** Logs a call that has returned, so that its out-parameters show their answers. */
export function logCall(name: string, args: readonly unknown[], result: unknown): void {
  const codeName = typeof result === 'number' && result < 0 ? ` ${errorNames[result] ?? '(unknown code)'}` : '';
  const outcome = result === undefined ? '' : ` = ${show(result)}${codeName}`;
  process.stderr.write(`cl4ts: ${name}(${args.map(show).join(', ')})${outcome}\n`);
}

/** Makes a command log its calls under `CL4TS_DEBUG=calls`. Otherwise it is returned as it is. */
export function logged(name: string, command: NativeFunction): NativeFunction {
  if (!debugging('calls')) return command;
  return (...args) => {
    const result = command(...args);
    logCall(name, args, result);
    return result;
  };
}
