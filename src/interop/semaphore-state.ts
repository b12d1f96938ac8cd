import type { DeviceState } from '../device/device-state.js';
import { check } from '../errors/check.js';
import { InvalidCommandQueue, InvalidOperation, InvalidSemaphoreKhr } from '../errors/generated/codes.js';
import { alsoAfter, Command, type Issue, type Route } from '../execution/command.js';
import type { ContextState } from '../execution/context-state.js';
import { type EventState, wouldHang } from '../execution/event-state.js';
import { type Counter, Resource } from '../ownership/resource.js';
import { uint } from '../queries/formats.js';
import type { Format } from '../queries/query.js';
import { CL } from '../raw/generated/constants.js';
import { semaphoreHandleTypes } from '../raw/generated/enums.js';
import { sizeArray } from '../raw/pointers.js';
import { openDescriptor } from './descriptor.js';
import { askExtension, callsOf } from './extension-calls.js';
import { flushForOthers } from './sharing.js';

/** The kinds of file descriptor that stand for a semaphore. */
export const FD_KINDS = {
  opaqueFd: { type: 'opaque_fd_khr', extension: 'cl_khr_external_semaphore_opaque_fd' },
  syncFd: { type: 'sync_fd_khr', extension: 'cl_khr_external_semaphore_sync_fd' },
} as const;

/** An opaque fd is the semaphore itself, for good; a sync fd is one signal of it. */
export type SemaphoreFdKind = keyof typeof FD_KINDS;

/** `value`, which must be a descriptor of this kind. */
export function semaphoreFd(kind: SemaphoreFdKind, value: unknown, call: string): number {
  return kind === 'syncFd' && value === -1 ? value : openDescriptor(value, kind, call);
}

/** Answers a `clGetSemaphoreInfoKHR` query. */
export function askSemaphore<T>(context: ContextState, handle: bigint, param: number, format: Format<T>): T {
  const call = 'clGetSemaphoreInfoKHR';
  const getInfo = callsOf(context, call)[call];
  return askExtension(call, format, (...answer) => getInfo(handle, param, ...answer));
}

/** How the driver of `context` counts semaphores. */
export function semaphoreCounter(context: ContextState): Counter {
  const calls = callsOf(context, 'clRetainSemaphoreKHR', 'clReleaseSemaphoreKHR');
  return {
    noun: 'SemaphoreKHR',
    retain: calls.clRetainSemaphoreKHR,
    release: calls.clReleaseSemaphoreKHR,
    count: (handle) => askSemaphore(context, handle, CL.SEMAPHORE_REFERENCE_COUNT_KHR, uint),
  };
}

/** What a semaphore was made for. */
export interface SemaphoreTraits {
  readonly device: DeviceState;
  readonly imported?: SemaphoreFdKind | undefined;
  readonly exports?: SemaphoreFdKind | undefined;
}

/** The state of a binary semaphore. */
export class SemaphoreState extends Resource {
  readonly context: ContextState;
  readonly traits: SemaphoreTraits;
  /** Whether anyone else can wait and signal, so that the order of the two cannot be checked. */
  shared: boolean;
  /** Whether it will be signalled once the commands so far have run. */
  private signalled: boolean;
  private lastSignal: EventState | undefined = undefined;
  /** The commands that may yet fail, or have. */
  private readonly unsettled = new Set<EventState>();

  constructor(handle: bigint, counter: Counter, context: ContextState, traits: SemaphoreTraits) {
    super('Semaphore', handle, counter, context);
    this.context = context;
    this.traits = traits;
    this.shared = traits.imported === 'opaqueFd';
    this.signalled = traits.imported === 'syncFd';
  }

  /** The route of a command with no options: the default queue of its device. */
  get route(): Route {
    const { context } = this;
    return context.defaultQueues[context.devices.indexOf(this.traits.device)]!.route;
  }

  command(signals: boolean, start: Route): Command {
    const name = signals ? 'clEnqueueSignalSemaphoresKHR' : 'clEnqueueWaitSemaphoresKHR';
    const { device } = this.traits;
    if (start.queue.device !== device)
      throw new InvalidCommandQueue(`${this.toString()} works only on queues of ${device.toString()}.`, name);
    this.requireSignalled(!signals, name);
    const call = callsOf(this.context, name)[name];
    const issue: Issue = (q, n, list, event) => call(q, 1, sizeArray([this.handle]), null, n, list, event);
    // Through the event, the library sees a wait that stands behind a user event on another queue.
    const { lastSignal } = this;
    const route = !signals && lastSignal && !lastSignal.concluded ? alsoAfter(start, lastSignal) : start;
    return new Command(name, this, 'device', route, issue, { queued: (event) => this.queued(signals, event) });
  }

  export(): number {
    const call = 'clGetSemaphoreHandleForTypeKHR';
    const { device, exports } = this.traits;
    if (!exports) {
      const fix = "Make it with Semaphore.create(ctx, { export: 'opaqueFd' }), or 'syncFd'";
      throw new InvalidOperation(`${this.toString()} cannot be exported. ${fix}.`, call);
    }
    if (exports === 'syncFd') {
      this.requireSignalled(true, call);
      if (this.lastSignal?.blockers) throw wouldHang(call);
    }
    const fd = new Int32Array(1);
    const type = semaphoreHandleTypes[FD_KINDS[exports].type];
    check(callsOf(this.context, call)[call](this.handle, device.handle, type, fd.byteLength, fd, null), call, this);
    if (exports === 'syncFd') this.signalled = false;
    else this.shared = true;
    return fd[0]!;
  }

  reimport(syncFd: unknown): void {
    const call = 'clReImportSemaphoreSyncFdKHR';
    if (this.traits.imported !== 'syncFd')
      throw new InvalidSemaphoreKhr(
        `${this.toString()} was not imported from a syncFd, so it cannot take another.`,
        call,
      );
    check(callsOf(this.context, call)[call](this.handle, null, semaphoreFd('syncFd', syncFd, call)), call, this);
    this.signalled = true;
    this.lastSignal = undefined;
    this.unsettled.clear();
  }

  /** Refuses what would hang, or what the specification leaves undefined. */
  private requireSignalled(wanted: boolean, call: string): void {
    for (const { error } of this.unsettled) {
      if (!error) continue;
      const detail = `A wait or signal of ${this.toString()} failed, so its state is unknown. Make a new one.`;
      throw Object.assign(new InvalidOperation(detail, call), { cause: error });
    }
    if (this.shared || this.exposed || this.signalled === wanted) return;
    const source = this.traits.imported === 'syncFd' ? 'Give it another syncFd with reimport()' : 'Enqueue a signal';
    const detail = wanted
      ? `has no signal on its way, so a wait would never end. ${source} first`
      : 'is binary, and its last signal has not been waited for. Enqueue a wait first';
    throw new InvalidOperation(`${this.toString()} ${detail}.`, call);
  }

  private queued(signals: boolean, event: EventState): void {
    this.signalled = signals;
    this.unsettled.add(event);
    // The specification has the driver keep a semaphore for its commands; this does not rely on it.
    this.pin();
    event.whenConcluded((error) => {
      if (!error) this.unsettled.delete(event);
      this.unpin();
    });
    if (!signals) return;
    this.lastSignal = event;
    flushForOthers(event);
  }
}
