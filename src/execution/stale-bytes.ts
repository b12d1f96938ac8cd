import type { EventState } from './event-state.js';
import { overlap, type Span } from './span.js';

/** Bytes that the command of `event` failed to write. */
interface Stale extends Span {
  readonly event: EventState;
}

const untold = ({ event }: Stale): boolean => event.sequence > event.queue!.toldUntil;

/** The bytes of one allocation that commands behind a gate failed to write, until a read has reported that. */
export class StaleBytes {
  private spans: Stale[] = [];

  add({ start, end }: Span, event: EventState): void {
    const last = this.spans.at(-1);
    // One failure often takes many writes of neighbouring bytes with it.
    if (
      last &&
      last.event.error === event.error &&
      last.event.queue === event.queue &&
      start <= last.end &&
      last.start <= end
    ) {
      this.spans[this.spans.length - 1] = { start: Math.min(start, last.start), end: Math.max(end, last.end), event };
      return;
    }
    this.overwrite({ start, end });
    this.spans.push({ start, end, event });
  }

  /** Forgets these bytes, which have been written again. */
  overwrite(span: Span): void {
    if (!this.spans.some((stale) => overlap(stale, span))) return;
    this.spans = this.spans.filter(untold).flatMap((stale) => {
      if (!overlap(stale, span)) return stale;
      return [
        { ...stale, end: span.start },
        { ...stale, start: span.end },
      ].filter(({ start, end }) => start < end);
    });
  }

  /** Forgets the failures that a read of `span` meets, and returns one that no finish has reported. */
  take(span: Span): EventState | undefined {
    const met = this.spans.filter((stale) => overlap(stale, span));
    if (met.length > 0) this.spans = this.spans.filter((stale) => !overlap(stale, span));
    return met.find(untold)?.event;
  }
}
