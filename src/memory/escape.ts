// Once a handle or address has left the library, commands that it never saw may use the memory.
import type { Operand, Usage } from '../execution/operand.js';

const escaped = new WeakSet<Usage>();

/** Notes that foreign code, or a kernel following a pointer, can reach the allocation behind `operand`. */
export function noteEscape({ usage }: Operand): void {
  escaped.add(usage);
}

/** Whether the allocation behind `operand` has escaped, through any view of it. */
export function hasEscaped({ usage }: Operand): boolean {
  return escaped.has(usage);
}

/** Before an allocation is freed: if it has escaped, counts all that is now in the context's queues as using it. */
export function suspectEveryQueue({ usage, context }: Operand): void {
  if (!escaped.delete(usage)) return;
  usage.queues = [...context.queues].filter(({ onDevice }) => !onDevice);
  for (const queue of usage.queues) if (queue.exposed) queue.submitted = ++context.sequence;
}
