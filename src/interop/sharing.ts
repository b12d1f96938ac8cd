import { InvalidMemObject } from '../errors/generated/codes.js';
import { wrongKind } from '../errors/options.js';
import type { Issue } from '../execution/command.js';
import type { ContextState } from '../execution/context-state.js';
import type { EventState } from '../execution/event-state.js';
import type { Guard, Usage } from '../execution/usage.js';
import type { DeviceBuffer } from '../memory/buffer.js';
import type { DeviceImage } from '../memory/image.js';
import type { Call, MemoryState } from '../memory/memory-state.js';
import { Owner } from '../ownership/owner.js';
import { sizeArray } from '../raw/pointers.js';
import { type Calls, callsOf } from './extension-calls.js';

/** A buffer or image from one of the `import` functions, or a view of one. */
export type SharedMemory = DeviceBuffer | DeviceImage;

const HANDOVERS = {
  external: { acquire: 'clEnqueueAcquireExternalMemObjectsKHR', release: 'clEnqueueReleaseExternalMemObjectsKHR' },
  gl: { acquire: 'clEnqueueAcquireGLObjects', release: 'clEnqueueReleaseGLObjects' },
} as const;

type Api = keyof typeof HANDOVERS;
type End = 'acquire' | 'release';

/** The two commands that pass one kind of shared memory between OpenCL and the other API. */
export class Handover {
  readonly api: Api;
  private readonly calls: Calls<(typeof HANDOVERS)[Api][End]>;

  /** Make it before the import, after which nothing may fail. */
  constructor(context: ContextState, api: Api) {
    this.api = api;
    this.calls = callsOf(context, HANDOVERS[api].acquire, HANDOVERS[api].release);
  }

  call(end: End, shares: readonly Share[]): Call {
    const name = HANDOVERS[this.api][end];
    const handles = sizeArray(shares.map(({ memory }) => memory.handle));
    const issue: Issue = (q, n, list, event) => this.calls[name](q, handles.length, handles, n, list, event);
    return [name, issue];
  }
}

const shares = new WeakMap<Usage, Share>();

/** An allocation that OpenCL shares with another API. While that API has it, this guards all of it. */
export class Share implements Guard {
  readonly start = 0;
  readonly end = Infinity;
  readonly reason = 'is shared with another API, and is not acquired. Use it inside `using held = acquire([...])`';
  readonly memory: MemoryState;
  readonly handover: Handover;

  constructor(memory: MemoryState, handover: Handover) {
    this.memory = memory;
    this.handover = handover;
  }

  get acquired(): boolean {
    return !this.memory.usage.guards.includes(this);
  }

  set acquired(acquired: boolean) {
    if (acquired) this.memory.usage.lift(this);
    else this.memory.usage.guard(this);
  }
}

/** Marks newly imported memory as shared, and as not acquired. */
export function share<M extends MemoryState>(memory: M, handover: Handover): M {
  const made = new Share(memory, handover);
  made.acquired = false;
  shares.set(memory.usage, made);
  return memory;
}

/** The allocation behind `value`, which must be usable shared memory. */
export function shareOf(value: SharedMemory, name: string, call: string): Share {
  if (!(value instanceof Owner) || (value.kind !== 'DeviceBuffer' && value.kind !== 'DeviceImage'))
    throw wrongKind(name, 'a DeviceBuffer or a DeviceImage', value);
  const found = shares.get(value.resource.usage);
  if (found) return found;
  throw new InvalidMemObject(`${name} is ${value.toString()}, which was not imported from another API.`, call);
}

/** Flushes a command that the other API may wait for, as no OpenCL call need follow. A gate does so when it opens. */
export function flushForOthers(event: EventState): void {
  if (event.blockers === 0) event.queue!.resume(event);
}
