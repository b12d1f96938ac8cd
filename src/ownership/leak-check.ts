import { nameErrors } from '../errors/cl-error.js';
import { describeBytes } from '../errors/describe.js';
import { debugging } from '../raw/debug.js';
import { latestSerial, leakObservers, type Lease, leasesSince, type LiveResource } from './lease.js';

const MOST_LISTED = 20;

function describeLeaks(leaks: readonly LiveResource[]): string {
  const lines = leaks.slice(0, MOST_LISTED).map(({ kind, label, byteLength, stack }) => {
    const words = [kind, label !== undefined && JSON.stringify(label), byteLength && `(${describeBytes(byteLength)})`];
    return `  ${words.filter(Boolean).join(' ')}${stack ? `, made\n${stack}` : ''}`;
  });
  if (leaks.length > MOST_LISTED) lines.push(`  and ${leaks.length - MOST_LISTED} more`);
  return `${leaks.length} ${leaks.length === 1 ? 'owner was' : 'owners were'} never disposed:\n${lines.join('\n')}`;
}

/** Thrown by a `LeakCheck` that found owners which were never disposed. */
export class LeakError extends Error {
  /** The owners, oldest first. */
  readonly leaks: readonly LiveResource[];

  /** Lists `leaks` in the message. */
  constructor(leaks: readonly LiveResource[]) {
    super(describeLeaks(leaks));
    this.leaks = leaks;
  }
}
nameErrors({ LeakError });

/** The caller's owners that are not disposed, oldest first. Queued work, idle pool memory and caches do not count. */
export function liveResources(): LiveResource[] {
  return leasesSince(0).map((lease) => lease.report());
}

/** Checks that every owner made while it runs is disposed. It records creation stacks, which takes microseconds each. */
export class LeakCheck implements Disposable {
  readonly #since = latestSerial();
  readonly #collected: Lease[] = [];
  readonly #observe = (lease: Lease): void => {
    if (lease.serial > this.#since) this.#collected.push(lease);
  };

  private constructor() {
    leakObservers.add(this.#observe);
  }

  /** Starts a check. You own it: disposing it gives the verdict. */
  static start(): LeakCheck {
    return new LeakCheck();
  }

  /** Ends the check, and throws a `LeakError` if an owner made since the start is live or was garbage-collected. */
  dispose(): void {
    if (!leakObservers.delete(this.#observe)) return;
    const leaks = [...new Set([...this.#collected, ...leasesSince(this.#since)])];
    if (leaks.length > 0) throw new LeakError(leaks.sort((a, b) => a.serial - b.serial).map((lease) => lease.report()));
  }

  /** The same as `dispose`. */
  [Symbol.dispose](): void {
    this.dispose();
  }
}

if (debugging('leaks')) {
  const check = LeakCheck.start();
  process.once('exit', () => {
    try {
      check.dispose();
    } catch (error) {
      process.stderr.write(`cl4ts: ${(error as LeakError).message}\n`);
    }
  });
}
