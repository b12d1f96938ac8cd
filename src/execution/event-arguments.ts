// The native memory for the last arguments of every `clEnqueue*` call.
import { addressOf } from '../raw/pointers.js';
import type { EventState } from './event-state.js';

/** An array of `cl_event`. */
class Handles {
  values!: BigUint64Array;
  address = 0n;

  constructor(capacity: number) {
    this.allocate(capacity);
  }

  /** Returns how many it now holds. An event of the library's own may have ended and gone since it was listed. */
  pack(events: readonly EventState[]): number {
    if (events.length > this.values.length) this.allocate(events.length * 2);
    let count = 0;
    for (const event of events) if (event.alive) this.values[count++] = event.handle;
    return count;
  }

  private allocate(capacity: number): void {
    this.values = new BigUint64Array(capacity);
    this.address = addressOf(this.values);
  }
}

/** What a command waits for. */
export const waitList = new Handles(16);
/** Where the driver leaves a command's event. */
export const eventOut = new Handles(1);
