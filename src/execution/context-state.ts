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
import type { GateState } from './gates.js';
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

/** Told of each command as it is enqueued. */
export type Observer = (command: Command<unknown>, event: EventState) => void;

/**
 * The one state of a native context, which outlives the `Context` owners. Its default queues and cache refer back to it,
 * so they go when the caller owns nothing in it any more, and not with the last reference.
 */
export class ContextState extends Resource implements Scope, Pollable {
  readonly devices: readonly DeviceState[];
  readonly queues = new Set<QueueState>();
  readonly cache = new OwningCache();
  readonly gates = new Set<GateState>();
  /** Each must add one to `caution` while it is here. */
  readonly observers = new Set<Observer>();
  /** How many commands have been enqueued. */
  sequence = 0;
  /** How many gates, failed commands and observers there are. While there is any, every command keeps an event. */
  caution = 0;
  /** How many commands stand behind a gate. */
  blocked = 0;
  /** How many reads have yet to be copied to their arrays. */
  deliveries = 0;
  /** How many compilations are running on other threads. */
  compiling = 0;
  allocatedBytes = 0;
  private readonly queueFlags: number;
  private defaults: QueueState[] = [];
  private defaultRoute: Route | undefined = undefined;
  private service: QueueState | undefined = undefined;
  /** The watched events that belong to no queue of ours. */
  private readonly strays = new Watchlist(false);
  private watching = false;
  private deferredReleases: (() => void)[] = [];
  private owners = 0;
  private limits: MemoryLimits | undefined = undefined;

  constructor(handle: bigint, devices: readonly DeviceState[], profiling: boolean) {
    super('Context', handle, contextCounter, undefined);
    this.scope = this;
    this.devices = devices.map((device) => device.pin());
    this.queueFlags = profiling ? CL.QUEUE_PROFILING_ENABLE : 0;
    drainAtExit(this.register());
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
    return (this.defaultRoute ??= this.defaultQueues[0]!.route);
  }

  /** A queue that holds none of the caller's work, so that nothing on it waits behind any. */
  get serviceQueue(): QueueState {
    return (this.service ??= this.newQueue(this.devices[0]!));
  }

  override meets(need: Requirement): boolean {
    return this.devices.every((device) => device.meets(need));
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
  }

  /** Polls a pinned event until it concludes. */
  watch(event: EventState): void {
    (event.queue?.watchlist ?? this.strays).add(event);
    this.watching = true;
    keepPolling(this);
  }

  /** Concludes every watched event that has ended. Waits and allocations call it too, as a program may never yield. */
  reap(): boolean {
    if (!this.watching) return false;
    const ended: EventState[] = [];
    let [lists, left, found] = [0, 0, -1];
    // With several lists, a pass may see a command ended and miss one that it waited for. Oldest must conclude first.
    while (found < ended.length && (found < 0 || lists > 1)) {
      [lists, left, found] = [0, 0, ended.length];
      for (const { watchlist } of [{ watchlist: this.strays }, ...this.queues]) {
        if (watchlist.size > 0) lists++;
        watchlist.takeEnded(ended);
        left += watchlist.size;
      }
    }
    this.watching = left > 0;
    for (const event of ended.sort(bySequence)) event.confirm();
    return this.watching;
  }

  // The specification leaves any release undefined while a command waits for a user event.
  override whenReleasable(release: () => void): void {
    if (this.blocked > 0) this.deferredReleases.push(release);
    else release();
  }

  /** Notes that `count` commands no longer stand behind a gate. */
  unblocked(count: number): void {
    this.blocked -= count;
    if (this.blocked > 0) return;
    const releases = this.deferredReleases;
    this.deferredReleases = [];
    for (const release of releases) release();
  }

  protected override destroy(): void {
    forgetAtExit(this);
    super.destroy();
    for (const device of this.devices) device.unpin();
  }

  /** A new in-order queue, which the caller must release. */
  newQueue(device: DeviceState, flags: number = 0): QueueState {
    return new QueueState(createQueue(this, device, flags), this, device, flags);
  }
}
