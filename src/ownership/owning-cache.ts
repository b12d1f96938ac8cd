import { warnOfFailedCleanup } from '../errors/check.js';
import { type Lease, leasingTo } from './lease.js';

/** Values by key, together with the owners that were made for them, which are not counted as the caller's. */
export class OwningCache {
  private readonly entries = new Map<unknown, { value: unknown; leases: Lease[] }>();

  /** The value under `key`, which `create` makes the first time. */
  get<T>(key: unknown, create: () => T): T {
    const known = this.entries.get(key);
    if (known) return known.value as T;
    const leases: Lease[] = [];
    try {
      const value = leasingTo(leases, create);
      this.entries.set(key, { value, leases });
      return value;
    } catch (error) {
      for (const lease of leases) lease.end();
      throw error;
    }
  }

  /** Disposes the value under `key`, and its owners. Never throws. */
  delete(key: unknown): void {
    const entry = this.entries.get(key);
    if (!entry) return;
    this.entries.delete(key);
    try {
      (entry.value as Partial<Disposable> | undefined)?.[Symbol.dispose]?.();
    } catch (error) {
      warnOfFailedCleanup(error);
    }
    for (const lease of entry.leases) lease.end();
  }

  clear(): void {
    for (const key of [...this.entries.keys()].reverse()) this.delete(key);
  }
}
