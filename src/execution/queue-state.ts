import type { DeviceState } from '../device/device-state.js';
import { check, checkCleanup, driverError, warnOfFailedCleanup } from '../errors/check.js';
import type { CLError } from '../errors/cl-error.js';
import { type Counter, Resource } from '../ownership/resource.js';
import { queueQueries } from '../queries/index.js';
import { ask, type Requirement } from '../queries/query.js';
import { cl } from '../raw/commands.js';
import { CL } from '../raw/generated/constants.js';
import { Address, NULL } from '../raw/launch-calls.js';
import { marker, type Route } from './command.js';
import type { ContextState } from './context-state.js';
import { releaseNativeQueue } from './create-queue.js';
import { type EventState, wouldHang } from './event-state.js';
import { afterWork } from './fence.js';
import { begin } from './submit.js';
import { leaveTwin } from './twin.js';
import { Watchlist } from './watchlist.js';

/** How the driver counts queues. */
export const queueCounter: Counter = {
  noun: 'CommandQueue',
  retain: (handle) => cl.clRetainCommandQueue(handle),
  release: (handle) => cl.clReleaseCommandQueue(handle),
  count: (handle) => ask(handle, queueQueries.referenceCount),
};

/** Some drivers queue without limit. A host that gets twice this many commands ahead waits for the first half. */
const COMMANDS_PER_CHECKPOINT = 12_000;

/** The state of one command queue: how far it has got, and what in it stands behind a gate. */
export class QueueState extends Resource {
  readonly context: ContextState;
  readonly device: DeviceState;
  /** The `cl_command_queue_properties` it was made with. */
  readonly flags: number;
  readonly inOrder: boolean;
  /** The route of a command with no options. */
  readonly route: Route;
  readonly watchlist: Watchlist;
  /** The native queue that commands go to: `handle`, or its profiling twin during a trace. Set them with `aimAt`. */
  target = 0n;
  targetAddress = NULL;
  /** Whether the library alone enqueues to it, and knows all its properties. Only then can it have a twin. */
  ours = true;
  /** The sequence number of the latest command, and the one up to which all are known to have ended. */
  submitted = 0;
  completed = 0;
  /** The sequence number of the latest command that waits for all before it. */
  lastMarker = 0;
  unflushed = false;
  /** A failure that no read or finish has reported yet. */
  failure: CLError | undefined = undefined;
  /** The sequence number up to which a finish has reported failures, so that no read need repeat them. */
  toldUntil = 0;
  /** The commands that were already queued behind one when the driver failed it. */
  private tainted: { after: number; until: number; error: CLError } | undefined = undefined;
  private readonly startsByItself: boolean;
  /** The blocked commands that no later one is known to wait for, and the blocked barrier that all later ones wait for. */
  private readonly blockedTips = new Set<EventState>();
  private blockedBarrier: EventState | undefined = undefined;
  private drainedForRelease = false;
  private sinceCheckpoint = 0;
  private checkpoint: EventState | undefined = undefined;

  constructor(handle: bigint, context: ContextState, device: DeviceState, flags: number) {
    super('CommandQueue', handle, queueCounter, context);
    this.context = context;
    this.device = device;
    this.flags = flags;
    this.inOrder = (flags & CL.QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) === 0;
    this.route = { queue: this, after: [], signal: undefined };
    this.watchlist = new Watchlist(this.inOrder);
    this.aimAt(handle);
    this.startsByItself = device.traits.startsWithoutFlush;
    context.queues.add(this);
    this.register();
  }

  /** Whether kernels, and not the host, enqueue to it. */
  get onDevice(): boolean {
    return (this.flags & CL.QUEUE_ON_DEVICE) !== 0;
  }

  get busy(): boolean {
    return this.completed < this.submitted;
  }

  /** Whether any of its commands stands behind a gate. */
  get gated(): boolean {
    return this.blockedTips.size > 0;
  }

  override meets(need: Requirement): boolean {
    return this.device.meets(need);
  }

  aimAt(target: bigint): void {
    this.target = target;
    this.targetAddress = new Address(target);
  }

  /** Notes that a command has succeeded. */
  reached({ sequence }: EventState): void {
    if ((this.inOrder || sequence === this.lastMarker) && sequence > this.completed) this.completed = sequence;
  }

  /** Notes that the driver has failed a command. It may run the reads behind it all the same. */
  failedAt({ sequence }: EventState, error: CLError): void {
    if (this.inOrder) this.tainted = { after: sequence, until: this.submitted, error };
  }

  /** The failure of a command that was ahead of this one. */
  failureAhead({ sequence }: EventState): CLError | undefined {
    const { tainted } = this;
    return tainted && tainted.after < sequence && sequence <= tainted.until ? tainted.error : undefined;
  }

  override expose(): bigint {
    leaveTwin(this);
    this.ours = false;
    return super.expose();
  }

  /** Gets the latest command moving. One behind a gate is started by `resume`. */
  start(event: EventState | undefined): void {
    if (this.startsByItself === true || (event ? event.blockers > 0 : this.gated && this.inOrder))
      this.unflushed = true;
    else this.flush();
  }

  flush(): void {
    if (this.device.traits.flushWaits && this.gated) return;
    // What is queued has no other way to start, so a driver that refuses is asked again, and the error still reported.
    const code = cl.clFlush(this.target);
    this.unflushed = code !== 0 && cl.clFlush(this.target) !== 0;
    if (code !== 0) throw driverError(code, 'clFlush', this);
  }

  /** Blocks until the queue is empty, and throws any failure that it carries. */
  finish(): void {
    if (this.gated) this.context.reap();
    if (this.gated) throw wouldHang('clFinish');
    this.drain();
    this.throwFailure('finish');
  }

  /** Blocks until all that does not stand behind a gate has ended, as far as the library has events to tell by. */
  awaitUngated(): void {
    if (this.gated) this.watchlist.lastUnblocked()?.wait();
    else if (this.busy) this.drain();
  }

  private drain(): void {
    this.context.forceLatches(this.submitted);
    // Only a wait for an event can be made on the high stack.
    if (!(this.busy && this.device.traits.waitsOnHighStack && this.awaitMarker()))
      check(cl.clFinish(this.target), 'clFinish', this);
    this.completed = this.submitted;
    this.context.reap();
  }

  /** Says whether all went well. */
  private awaitMarker(): boolean {
    const event = begin(marker(this.route));
    const error = event.wait();
    event.release();
    return !error;
  }

  /** Throws, once, the failure of an earlier command. */
  throwFailure(by: 'download' | 'finish'): void {
    if (this.gated) this.context.tidy();
    const { failure } = this;
    if (!failure) return;
    this.failure = undefined;
    if (by === 'finish') this.toldUntil = this.submitted;
    throw failure;
  }

  /** Keeps the host from queueing without bound. Call it before each command of a form that may block. */
  throttle(): void {
    if (++this.sinceCheckpoint >= COMMANDS_PER_CHECKPOINT) this.passCheckpoint();
  }

  private passCheckpoint(): void {
    this.sinceCheckpoint = 0;
    if (this.checkpoint?.blockers === 0) this.checkpoint.wait();
    this.context.reap();
    if (!this.busy) return;
    this.checkpoint = begin(marker(this.route));
    this.checkpoint.watch();
    this.checkpoint.release();
  }

  /** The gates and blocked commands that a new command would wait for. */
  blockersOf(after: readonly EventState[], waitsForAll: boolean): EventState[] {
    const implied =
      this.inOrder || waitsForAll ? [...this.blockedTips] : this.blockedBarrier ? [this.blockedBarrier] : [];
    // A marker that has failed no longer stands for the commands before it.
    const failed = this.inOrder ? undefined : implied.find((event) => event.error);
    const uncovered = failed ? this.watchlist.blockedBefore(failed) : [];
    return [...after.filter((event) => event.blockers > 0), ...implied, ...uncovered];
  }

  block(event: EventState, waitsForAll: boolean, holdsBack: boolean): void {
    if (this.inOrder || waitsForAll) this.blockedTips.clear();
    this.blockedTips.add(event);
    if (holdsBack) this.blockedBarrier = event;
  }

  unblock(event: EventState): void {
    this.unflushed = true;
    this.blockedTips.delete(event);
    if (this.blockedBarrier === event) this.blockedBarrier = undefined;
  }

  /** Starts a command that no gate holds back, in a queue where others may be. Call it oldest first. Never throws. */
  resume(event: EventState): void {
    try {
      // Such a flush would run into the next gate, and skip what is ahead of a failure. A wait runs just this command.
      if (!this.device.traits.flushWaits) return this.unflushed ? this.flush() : undefined;
      if (event.waitInDriver() !== CL.SUCCESS) event.waitInDriver();
    } catch (error) {
      warnOfFailedCleanup(error);
    }
  }

  /** Counts it as busy if foreign code can enqueue to it. */
  assumeForeignWork(): void {
    if (!this.ours && !this.onDevice) this.submitted = ++this.context.sequence;
  }

  private get needsLastFinish(): boolean {
    return !this.inOrder && !this.onDevice && this.device.traits.finishBeforeRelease;
  }

  // Releasing a busy queue blocks on some drivers, and the exit hook must still find it.
  protected override linger(): void {
    if (this.drainedForRelease) return;
    if (this.needsLastFinish) this.assumeForeignWork();
    const queues = this.onDevice ? [...this.context.queues] : [this];
    if (!queues.some((queue) => queue.busy)) return;
    this.pin();
    afterWork(queues, () => {
      this.drainedForRelease = true;
      this.unpin();
    });
  }

  protected override destroy(): void {
    this.context.queues.delete(this);
    // It is empty by now, so this waits only for the driver's threads to let go of it.
    if (this.needsLastFinish) checkCleanup(cl.clFinish(this.handle), 'clFinish', this);
    if (this.target !== this.handle) releaseNativeQueue(this, this.target);
    super.destroy();
  }
}
