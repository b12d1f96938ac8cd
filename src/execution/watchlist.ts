import type { EventState } from './event-state.js';

/** Oldest first. */
export const bySequence = (a: EventState, b: EventState): number => a.sequence - b.sequence;

/** The events of one queue that something is waiting for. */
export class Watchlist {
  private events: EventState[] = [];
  private head = 0;
  private sorted = true;
  readonly inOrder: boolean;

  /** If the events end `inOrder`, only the oldest needs asking about, however many there are. */
  constructor(inOrder: boolean) {
    this.inOrder = inOrder;
  }

  get size(): number {
    return this.events.length - this.head;
  }

  /** How many events `takeEnded` asks about in vain. */
  get cost(): number {
    return this.inOrder ? Math.min(1, this.size) : this.size;
  }

  add(event: EventState): void {
    if (this.size > 0 && this.events.at(-1)!.sequence > event.sequence) this.sorted = false;
    this.events.push(event);
  }

  /** The newest event that may yet succeed. */
  lastHealthy(): EventState | undefined {
    this.sort();
    return this.events.findLast((event) => !event.concluded && !event.error);
  }

  /** The events before `later` that stand behind a gate, and may yet succeed. */
  blockedBefore(later: EventState): EventState[] {
    return this.events.filter((event) => event.blockers > 0 && !event.error && event.sequence < later.sequence);
  }

  /** The events that stand behind no gate. */
  unblocked(): EventState[] {
    return this.events.filter((event) => event.blockers === 0);
  }

  /** The newest event that stands behind no gate. */
  lastUnblocked(): EventState | undefined {
    this.sort();
    return this.events.findLast((event) => event.blockers === 0);
  }

  /** Moves the events that have ended to `ended`. */
  takeEnded(ended: EventState[]): void {
    if (this.size === 0) return;
    const take = (event: EventState): boolean => event.concluded || (event.hasEnded() && ended.push(event) > 0);
    if (!this.inOrder) {
      this.events = this.events.filter((event) => !take(event));
      return;
    }
    this.sort();
    while (this.size > 0 && take(this.events[this.head]!)) this.head++;
    if (this.head * 2 >= this.events.length) this.compact();
  }

  private compact(): void {
    this.events = this.events.slice(this.head);
    this.head = 0;
  }

  private sort(): void {
    if (this.sorted) return;
    this.compact();
    this.events.sort(bySequence);
    this.sorted = true;
  }
}
