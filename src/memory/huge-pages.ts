// Intel's CPU runtime gets new pages from the system for every buffer, and the first kernel then spends most of its time
// on a page fault for each 4 KiB.
import { inSequence } from '../execution/command.js';
import { begin } from '../execution/submit.js';
import { CL } from '../raw/generated/constants.js';
import { libc } from '../raw/libc.js';
import { hostMay } from './access.js';
import type { LinearState } from './linear-state.js';

const HUGE_PAGE_BYTES = 2 * 1024 * 1024;
const MADV_HUGEPAGE = 14;

/** Asks Linux for huge pages for a large, untouched buffer. Only a map tells its address, and that need not be waited for. */
export function preferHugePages(buffer: LinearState): void {
  const { context, byteLength } = buffer;
  if (byteLength < HUGE_PAGE_BYTES || !context.memoryLimits.wantsHugePages || !hostMay(buffer, 'upload')) return;
  context.tidy();
  const { route } = context.serviceQueue;
  const region = { address: 0n };
  const calls = [buffer.map(CL.MAP_WRITE_INVALIDATE_REGION, 0, byteLength, region), buffer.unmap(() => region.address)];
  const commands = calls.map(([name, issue]) => buffer.command(name, 'order', route, byteLength, issue));
  for (const command of commands) command.hidden = true;
  const event = begin(inSequence(commands));
  buffer.usage.orderAfter(event);
  event.release();
  // It is only advice, and the system may refuse it.
  libc.madvise(region.address, byteLength, MADV_HUGEPAGE);
}
