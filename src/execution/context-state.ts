import type { DeviceState } from '../device/device-state.js';
import { type MemoryLimits, memoryLimitsOf } from '../device/limits.js';
import { OwningCache } from '../ownership/owning-cache.js';
import { type Counter, Resource, type Scope } from '../ownership/resource.js';
import { contextQueries } from '../queries/index.js';
import { ask, type Requirement } from '../queries/query.js';
import { cl } from '../raw/commands.js';
import { CL } from '../raw/generated/constants.js';
import type { Command, Route } from './command.js';
import { createQueue } from './create-queue.js';
import type { EventState } from './event-state.js';
import { drainAtExit, forgetAtExit } from './exit.js';
import { FailedEvents } from './failed-events.js';
import type { GateState } from './gates.js';
import type { Latch } from './latch.js';
import { keepPolling, type Pollable } from './poller.js';
import { QueueState } from './queue-state.js';
import { bySequence, Watchlist } from './watchlist.js';

/** How the driver counts contexts. */
export const contextCounter: Counter = {
  noun: 'Context',
  retain: (handle) => cl.clRetainContext(handle),
  release: (handle) => cl.clReleaseContext(handle),
  count: (handle) => ask(handle, contextQueries.referenceCount),
};

/** How many events a call of `tidy` may ask the driver about, on average. */
const POLLS_PER_TIDY = 16;

/** Told of each command of a context. */
export interface Observer {
  /** Called before the command is enqueued. Throwing refuses it. */
  prepare?(command: Command<unknown>): void;
  /** Called after. It must not throw, or keep `command`, which may be reused. */
  enqueued(command: Command<unknown>, event: EventState): void;
}

/**
 * The one state of a native context, which outlives the `Context` owners. Its default queues and cache refer back to it,
 * so they go when the caller owns nothing in it any more, and not with the last reference.
 */
export class ContextState extends Resource implements Scope, Pollable {
  readonly devices: readonly DeviceState[];
  readonly queues = new Set<QueueState>();
  readonly cache = new OwningCache();
  readonly gates = new Set<GateState>();
  readonly failedEvents = new FailedEvents(this.queues);
  /** The latches that wait only for running commands. */
  readonly armedLatches = new Set<Latch>();
  /** The default on-device queue of each device, which kernels use without an owner. */
  private readonly deviceDefaults = new Map<DeviceState, QueueState>();
  /** Change it through `observe` and `unobserve`. */
  readonly observers = new Set<Observer>();
  /** How many commands have been enqueued. */
  sequence = 0;
  /** How many gates, failed commands and observers there are. While there is any, every command keeps an event. */
  caution = 0;
  /** Whether commands are noted in the `Usage` of their memory, which only gates and shared memory need. */
  tracksUse = false;
  /** The commands that stand behind a gate, oldest first. */
  readonly blockedCommands = new Set<EventState>();
  /** How many reads have yet to be copied to their arrays. */
  deliveries = 0;
  /** How many compilations are running on other threads. */
  compiling = 0;
  allocatedBytes = 0;
  private readonly queueFlags: number;
  private readonly mayBeLost: boolean;
  private defaults: QueueState[] = [];
  private defaultRoute: Route | undefined = undefined;
  private service: QueueState | undefined = undefined;
  /** The watched events that belong to no queue of ours. */
  private readonly strays = new Watchlist(false);
  private watching = false;
  /** Events that have ended and have yet to conclude, newest first. Concluding one may reap again. */
  private readonly ended: EventState[] = [];
  /** How many more calls of `tidy` pass before one reaps. */
  private tidyIn = 0;
  /** Each with the `sequence` at which it was asked for. */
  private readonly deferredReleases: { release: () => void; sequence: number }[] = [];
  private owners = 0;
  private limits: MemoryLimits | undefined = undefined;

  constructor(handle: bigint, devices: readonly DeviceState[], profiling: boolean) {
    super('Context', handle, contextCounter, undefined);
    this.counts.scope = this;
    this.devices = devices.map((device) => device.pin());
    this.queueFlags = profiling ? CL.QUEUE_PROFILING_ENABLE : 0;
    this.mayBeLost = devices.some(({ traits }) => traits.hangsWhenLost);
    drainAtExit(this.register());
  }

  /** How many commands stand behind a gate. */
  get blocked(): number {
    return this.blockedCommands.size;
  }

  get memoryLimits(): MemoryLimits {
    return (this.limits ??= memoryLimitsOf(this.devices));
  }

  /** One queue for each device. */
  get defaultQueues(): readonly QueueState[] {
    for (const device of this.devices.slice(this.defaults.length))
      this.defaults.push(this.newQueue(device, this.queueFlags));
    return this.defaults;
  }

  /** The route of a command with no options. */
  get route(): Route {
    return this.defaultRoute ?? this.findRoute();
  }

  private findRoute(): Route {
    return (this.defaultRoute = this.defaultQueues[0]!.route);
  }

  /** A queue that holds none of the caller's work, so that nothing on it waits behind any. */
  get serviceQueue(): QueueState {
    return (this.service ??= this.newQueue(this.devices[0]!));
  }

  /** Blocks until the work on `serviceQueue` has ended. */
  awaitService(): void {
    this.service?.awaitUngated();
  }

  override meets(need: Requirement): boolean {
    return this.devices.every((device) => device.meets(need));
  }

  override require(need: Requirement, what: string): void {
    for (const device of this.devices) device.require(need, what);
  }

  enter(): void {
    this.owners++;
  }

  leave(): void {
    if (--this.owners === 0) this.dropBelongings();
  }

  /** Releases the cache and the library's queues. They are made again if anything asks for them. */
  dropBelongings(): void {
    this.cache.clear();
    const queues = [...this.defaults, this.service];
    this.defaults = [];
    this.defaultRoute = this.service = undefined;
    for (const queue of queues) queue?.release();
    for (const [device, queue] of this.deviceDefaults) if (this.deviceDefaults.delete(device)) queue.unpin();
  }

  observe(observer: Observer): void {
    this.observers.add(observer);
    this.caution++;
  }

  /** Says whether `observer` was observing. */
  unobserve(observer: Observer): boolean {
    if (!this.observers.delete(observer)) return false;
    this.caution--;
    return true;
  }

  /** Polls a pinned event until it concludes. */
  watch(event: EventState): void {
    (event.queue?.watchlist ?? this.strays).add(event);
    this.watching = true;
    keepPolling(this);
  }

  /** Concludes every watched event that has ended, oldest first. Waits call it too, as a program may never yield. */
  reap(): boolean {
    if (this.watching) this.findEnded();
    for (let event = this.ended.pop(); event; event = this.ended.pop()) event.confirm();
    return this.watching;
  }

  /** As `reap`, for callers that only free memory early by it: the more a pass costs, the more calls share one. */
  tidy(): void {
    if (this.tidyIn-- <= 0) this.reap();
  }

  /** Before a blocking wait for the commands up to `sequence`: sets the latches that only the poller otherwise would. */
  forceLatches(sequence: number): void {
    if (this.armedLatches.size === 0) return;
    const due = [...this.armedLatches].filter((latch) => latch.sequence < sequence).sort(bySequence);
    // Each waits in its turn, and must not find the others due.
    for (const latch of due) this.armedLatches.delete(latch);
    for (const latch of due) latch.force();
  }

  /** Keeps an on-device queue alive while it is its device's default. */
  keepAsDefault(queue: QueueState): void {
    const former = this.deviceDefaults.get(queue.device);
    this.deviceDefaults.set(queue.device, queue.pin());
    former?.unpin();
  }

  // The specification leaves a release undefined while a command waits for a user event. It is put off for the commands
  // that wait now, and not for later ones, or a program that always has a gate ahead would never free anything.
  override whenReleasable(release: () => void): void {
    // A release would wait for ever for a device that has gone.
    if (this.mayBeLost && this.devices.some((device) => device.lost)) return;
    if (this.blocked > 0) this.deferredReleases.push({ release, sequence: this.sequence });
    else release();
  }

  /** Runs the releases that no blocked command holds up any more. */
  releaseDeferred(): void {
    const deferred = this.deferredReleases;
    if (deferred.length === 0) return;
    const [oldest] = this.blockedCommands;
    const held = oldest ? deferred.findIndex(({ sequence }) => sequence >= oldest.sequence) : -1;
    for (const { release } of deferred.splice(0, held < 0 ? deferred.length : held)) release();
  }

  protected override destroy(): void {
    forgetAtExit(this);
    this.failedEvents.releaseAll();
    super.destroy();
    for (const device of this.devices) device.unpin();
  }

  /** A new in-order queue, which the caller must release. */
  newQueue(device: DeviceState, flags: number = 0): QueueState {
    return new QueueState(createQueue(this, device, flags), this, device, flags);
  }

  private findEnded(): void {
    const { ended } = this;
    const lists = this.strays.size > 0 ? [this.strays] : [];
    for (const { watchlist } of this.queues) if (watchlist.size > 0) lists.push(watchlist);
    // With several events in no order, a pass may see a command ended and miss one that it waited for.
    let found: number;
    let cost: number;
    do {
      [found, cost] = [ended.length, 0];
      for (const list of lists) {
        list.takeEnded(ended);
        cost += list.cost;
      }
    } while (cost > 0 && found < ended.length && (lists.length > 1 || !lists[0]!.inOrder));
    this.watching = cost > 0;
    this.tidyIn = Math.floor(cost / POLLS_PER_TIDY);
    if (ended.length > 1) ended.sort((a, b) => bySequence(b, a));
  }
}
