import { warnOfFailedCleanup } from '../errors/check.js';
import { InvalidOperation } from '../errors/generated/codes.js';
import { alsoAfter, Command, marker, type Route } from '../execution/command.js';
import type { ContextState } from '../execution/context-state.js';
import type { EventState } from '../execution/event-state.js';
import type { QueueState } from '../execution/queue-state.js';
import { begin } from '../execution/submit.js';
import { MappingState } from '../memory/mapping.js';
import { Resource } from '../ownership/resource.js';
import { flushForOthers, type Share } from './sharing.js';

const ATTEMPTS = 3;

/** The command for one end of an acquisition. Later commands on the memory wait for it, whatever their queue. */
function handOver(
  end: 'acquire' | 'release',
  shares: readonly Share[],
  start: Route,
  queued: (event: EventState) => void,
): Command {
  const first = shares[0]!;
  const [name, issue] = first.handover.call(end, shares);
  const route = shares.reduce((joined, { memory }) => memory.useUnguarded(joined), start);
  return new Command(name, first.memory, 'device', route, issue, {
    queued(event) {
      for (const share of shares) {
        share.acquired = end === 'acquire';
        share.memory.usage.queues = [route.queue];
        share.memory.usage.orderAfter(event);
      }
      queued(event);
    },
  });
}

/** The state of one turn that OpenCL has with some shared memory. Its end enqueues the release. */
export class AcquisitionState extends Resource {
  readonly context: ContextState;
  readonly shares: readonly Share[];
  /** The acquire command's. */
  readonly event: EventState;
  readonly queue: QueueState;
  released = false;

  private constructor(shares: readonly Share[], event: EventState, queue: QueueState) {
    super('Acquisition', event.handle, undefined, queue.context);
    this.context = queue.context;
    this.shares = shares;
    this.event = event.pin();
    this.queue = queue.pin();
    for (const { memory } of shares) memory.pin();
  }

  /** Enqueues the acquire. The caller must release the state or hand it on. */
  static begin(shares: readonly Share[], route: Route): AcquisitionState {
    let state: AcquisitionState | undefined;
    try {
      const keep = (event: EventState): unknown => (state = new AcquisitionState(shares, event, route.queue));
      begin(handOver('acquire', shares, route, keep)).release();
      return state!;
    } catch (error) {
      // The command may have been queued, and only its flush have failed.
      state?.release();
      throw error;
    }
  }

  /** The release, for `submit` to enqueue at once. The events it is to wait for last only as long as that call. */
  releasing<T>(start: Route, submit: (command: Command) => T): T {
    if (this.released) throw new InvalidOperation(`${this.toString()} has already been released.`, 'release');
    const markers: EventState[] = [];
    try {
      for (const queue of new Set(this.shares.flatMap(({ memory }) => memory.usage.queues))) {
        const ordered = queue === start.queue && queue.inOrder;
        if (!ordered && queue.alive && queue.busy) markers.push(begin(marker(queue.route)));
      }
      const route = markers.filter(({ error }) => !error).reduce(alsoAfter, start);
      return submit(
        handOver('release', this.shares, route, (event) => {
          this.released = true;
          flushForOthers(event);
        }),
      );
    } finally {
      for (const event of markers) event.release();
    }
  }

  /** Throws if the host still has any of the memory mapped. */
  requireUnmapped(): void {
    if (this.released) return;
    for (const { memory } of this.shares) {
      const [guard] = memory.usage.guards;
      if (guard) throw new InvalidOperation(`${memory.toString()} ${guard.reason}.`, 'release');
    }
  }

  override expose(): bigint {
    return this.event.expose();
  }

  // An unmap is a command too, so the release must come after it.
  protected override linger(): void {
    if (this.released) return;
    for (const { memory } of this.shares) {
      for (const guard of memory.usage.guards) if (guard instanceof MappingState) guard.dependents.push(this.pin());
    }
  }

  protected override destroy(): void {
    // Nothing else can give the memory back, so a driver that refuses is asked again.
    for (let attempt = 1; attempt <= ATTEMPTS && !this.released; attempt++) {
      try {
        this.releasing(this.queue.route, (command) => begin(command).release());
      } catch (error) {
        if (attempt === ATTEMPTS) warnOfFailedCleanup(error);
      }
    }
    for (const { memory } of this.shares) memory.unpin();
    this.event.unpin();
    this.queue.unpin();
  }
}
