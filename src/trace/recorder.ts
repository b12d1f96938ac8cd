import { warnOfFailedCleanup } from '../errors/check.js';
import type { CLError } from '../errors/cl-error.js';
import { type Command, onlyOrders } from '../execution/command.js';
import type { ContextState, Observer } from '../execution/context-state.js';
import type { EventState } from '../execution/event-state.js';
import type { QueueState } from '../execution/queue-state.js';
import { enterTwin, keepsTimes, leaveTwin } from '../execution/twin.js';
import { cl } from '../raw/commands.js';
import { CL } from '../raw/generated/constants.js';

/** One command of a trace. Times are milliseconds since the trace started. */
export interface TracedCommand {
  /** `'kernel'`, or the OpenCL call without `clEnqueue`, such as `'ReadBuffer'`. */
  readonly operation: string;
  /** What it worked on, with the label that had at the time: `Kernel saxpy`, `DeviceBuffer "x"`. */
  readonly subject: string;
  /** The queue's label, or else its number in order of first use. */
  readonly queue: string;
  /** The name of the queue's device. */
  readonly device: string;
  /** Work-items for a kernel, and otherwise bytes. */
  readonly size: number;
  /** `'pending'` is for a command that stands behind an unset `UserEvent`. */
  readonly status: 'complete' | 'failed' | 'pending';
  /** When the host enqueued it. */
  readonly queuedMs: number;
  /** When the device began it. Undefined unless it completed on a queue that can keep times. */
  readonly startMs: number | undefined;
  /** How long the device took; undefined when `startMs` is. */
  readonly durationMs: number | undefined;
}

/** What is known of one queue. */
interface Track {
  readonly name: string;
  readonly device: string;
  readonly clock: Clock;
}

/** A device's clock. A call returns after the driver has stamped it, so the least difference seen is the truest. */
interface Clock {
  origin: bigint | undefined;
  offsetMs: number;
}

interface Entry {
  readonly operation: string;
  readonly subject: string;
  readonly size: number;
  readonly track: Track;
  readonly returnedMs: number;
  /** Until the command has concluded. */
  event: EventState | undefined;
  failed: boolean;
  /** From the origin of the track's clock. */
  times: [queued: number, started: number, ended: number] | undefined;
}

const STAGES = [CL.PROFILING_COMMAND_QUEUED, CL.PROFILING_COMMAND_START, CL.PROFILING_COMMAND_END];
const stamp = new BigUint64Array(1);

function readTimes(entry: Entry, event: EventState): void {
  const stamps: bigint[] = [];
  for (const stage of STAGES) {
    if (cl.clGetEventProfilingInfo(event.handle, stage, 8, stamp, 0n) !== 0) return;
    stamps.push(stamp[0]!);
  }
  const { clock } = entry.track;
  const origin = (clock.origin ??= stamps[0]!);
  const [queued, started, ended] = stamps.map((time) => Number(time - origin) / 1e6) as [number, number, number];
  entry.times = [queued, started, ended];
  clock.offsetMs = Math.min(clock.offsetMs, entry.returnedMs - queued);
}

function report({ operation, subject, size, track, returnedMs, event, failed, times }: Entry): TracedCommand {
  const { offsetMs } = track.clock;
  return {
    operation,
    subject,
    queue: track.name,
    device: track.device,
    size,
    status: failed || event?.error ? 'failed' : event ? 'pending' : 'complete',
    queuedMs: times ? times[0] + offsetMs : returnedMs,
    startMs: times && times[1] + offsetMs,
    durationMs: times && times[2] - times[1],
  };
}

// Markers and barriers do no work, and most are the library's own.
const isShown = (command: Command<unknown>): boolean => !onlyOrders(command) && !command.hidden;

/** Keeps the latest commands of a context. */
export class Recorder implements Observer {
  /** How many commands it has seen. */
  count = 0;
  readonly limit: number;
  private readonly context: ContextState;
  private readonly ring: Entry[] = [];
  private readonly began = process.hrtime.bigint();
  private readonly tracks = new WeakMap<QueueState, Track>();
  private readonly clocks = new WeakMap<object, Clock>();
  private readonly names = new Map<string, number>();

  constructor(context: ContextState, limit: number) {
    this.context = context;
    this.limit = limit;
    context.observe(this);
  }

  prepare(command: Command<unknown>): void {
    if (isShown(command)) enterTwin(command.route.queue);
  }

  enqueued(command: Command<unknown>, event: EventState): void {
    if (!isShown(command)) return;
    const { queue } = command.route;
    const entry: Entry = {
      returnedMs: Number(process.hrtime.bigint() - this.began) / 1e6,
      operation: command.call === 'clEnqueueNDRangeKernel' ? 'kernel' : command.call.replace(/^clEnqueue/, ''),
      subject: command.subject.toString(),
      size: command.size,
      track: this.trackOf(queue),
      event,
      failed: false,
      times: undefined,
    };
    this.ring[this.count++ % this.limit] = entry;
    const timed = keepsTimes(queue);
    event.whenConcluded((error: CLError | undefined) => {
      entry.event = undefined;
      entry.failed = error !== undefined;
      if (timed && !error) readTimes(entry, event);
    });
  }

  /** Never waits or throws. */
  stop(): void {
    const { context } = this;
    if (!context.unobserve(this) || context.observers.size > 0) return;
    for (const queue of context.queues) {
      try {
        leaveTwin(queue);
      } catch (error) {
        warnOfFailedCleanup(error);
      }
    }
  }

  /** The commands that it has kept, oldest first, after waiting for all that can end. */
  commands(): TracedCommand[] {
    const oldest = this.count % this.limit;
    const entries = [...this.ring.slice(oldest), ...this.ring.slice(0, oldest)];
    this.context.reap();
    for (const { event } of entries.toReversed()) if (event?.blockers === 0) event.wait();
    return entries.map(report);
  }

  private trackOf(queue: QueueState): Track {
    const known = this.tracks.get(queue);
    if (known) return known;
    const { device, label } = queue;
    const clock = this.clocks.get(device) ?? { origin: undefined, offsetMs: Infinity };
    this.clocks.set(device, clock);
    const stem = label ?? 'queue';
    const number = (this.names.get(stem) ?? 0) + 1;
    this.names.set(stem, number);
    const track = { name: number === 1 && label ? label : `${stem} ${number}`, device: device.facts.name, clock };
    this.tracks.set(queue, track);
    return track;
  }
}
