import type { Subject } from '../errors/check.js';
import { cl } from '../raw/commands.js';
import type { EventState } from './event-state.js';
import type { QueueState } from './queue-state.js';
import type { Span } from './span.js';
import type { Usage } from './usage.js';

/** Where a command goes, and what it waits for. */
export interface Route {
  readonly queue: QueueState;
  readonly after: readonly EventState[];
  readonly signal: AbortSignal | undefined;
}

/** The same route, waiting for `event` too. */
export function alsoAfter(route: Route, event: EventState): Route {
  return { queue: route.queue, after: [...route.after, event], signal: route.signal };
}

/**
 * What a command does, which decides whether its plain form blocks and what its failure means. `'device'` changes
 * device memory; `'upload'` does so from the host; `'download'` shows device memory to the host; `'order'` only orders
 * other commands; `'finish'` tells the host that all before it went well.
 */
export type Role = 'device' | 'upload' | 'download' | 'order' | 'finish';

/** Makes the `clEnqueue*` call and returns its code. `blocking` is a `cl_bool`. */
export type Issue = (queue: bigint, waitCount: number, waitList: bigint, event: bigint, blocking: number) => number;

/** How a command with a host side ended: with data that is wanted, with data that no longer is, or with none. */
export type Ending = 'done' | 'unwanted' | 'failed';

/** The part of a command that touches host memory. */
export interface HostSide<T> {
  /** Called before a form that returns early, after which the driver must not touch any JavaScript array. */
  stage?(mayBlock: boolean): void;
  /** Called when such a form has enqueued the command. */
  queued?(event: EventState): void;
  /** Called once, when the driver is done with the command or never took it. Must not throw. */
  end?(ending: Ending): void;
  /** What the command gives its caller, after it ended as `'done'`. */
  result?(): T;
}

/** Memory that a command works on, if any. */
export interface Touch {
  readonly operand: (Span & { readonly usage: Usage }) | undefined;
  readonly writes: boolean;
  /** Whether it is known to leave some of it alone. */
  readonly partly?: boolean;
}

const NO_TOUCHES: readonly Touch[] = [];

/** One command, described once; `forms.ts` derives its plain, promise and event forms. */
export class Command<T = void> {
  readonly call: string;
  readonly subject: Subject;
  readonly role: Role;
  route: Route;
  /** Undefined if there is nothing to do; the command then only takes its place in the order. */
  issue: Issue | undefined;
  readonly host: HostSide<T> | undefined;
  /** Bytes moved, or work-items launched, for traces. */
  size = 0;
  touches = NO_TOUCHES;
  /** Where in its first touch its `size` bytes start, if they are one run. */
  offset: number | undefined = undefined;
  /** Whether it is the library's own, and of no interest in a trace. */
  hidden = false;
  /** Commands to enqueue first. Each waits for the one before it, and this waits for the last. */
  before: readonly Command<unknown>[] | undefined = undefined;
  /** Whether, in an out-of-order queue, it waits for all earlier commands, and whether all later ones wait for it. */
  waitsForAll = false;
  holdsBack = false;

  constructor(call: string, subject: Subject, role: Role, route: Route, issue: Issue | undefined, host?: HostSide<T>) {
    this.call = call;
    this.subject = subject;
    this.role = role;
    this.route = route;
    this.issue = issue;
    this.host = host;
  }

  /** Notes the command's size. One of size 0 does nothing, where the driver would refuse it. */
  sized(size: number): this {
    this.size = size;
    if (size === 0) this.issue = undefined;
    return this;
  }

  /** Notes its `offset`. */
  at(offset: number): this {
    this.offset = offset;
    return this;
  }

  /** The bytes that it keeps within, of one of its touches that has an operand. */
  spanOf(touch: Touch): Span {
    const operand = touch.operand!;
    if (this.offset === undefined || touch !== this.touches[0]) return operand;
    return { start: operand.start + this.offset, end: operand.start + this.offset + this.size };
  }

  /** Notes the memory that it works on, as its role says, and any that it only reads. */
  touching(operand: NonNullable<Touch['operand']>, source?: Touch['operand']): this {
    this.touches = [
      {
        operand,
        writes: this.role === 'device' || this.role === 'upload',
        partly: this.size < operand.end - operand.start,
      },
      { operand: source, writes: false },
    ];
    return this;
  }
}

/** The last of `commands`, each of which waits for the one before it. */
export function inSequence(commands: readonly Command[]): Command {
  const last = commands.at(-1)!;
  if (commands.length > 1) last.before = commands.slice(0, -1);
  return last;
}

/** Whether the driver gets `command` as a marker or a barrier. */
export function onlyOrders({ issue, holdsBack }: Command<unknown>): boolean {
  return !issue || issue === issueMarker || holdsBack;
}

/** The call behind a marker. */
export const issueMarker: Issue = (queue, count, list, event) =>
  cl.clEnqueueMarkerWithWaitList(queue, count, list, event);

/** A command that ends when those in `route.after` have, or, if there are none, all that are in the queue. */
export function marker(route: Route, role: 'order' | 'finish' = 'order'): Command {
  const command = new Command('clEnqueueMarkerWithWaitList', route.queue, role, route, issueMarker);
  command.waitsForAll = route.after.length === 0;
  return command;
}

/** A marker that every later command of the queue waits for. */
export function barrier(route: Route): Command {
  const issue: Issue = (queue, count, list, event) => cl.clEnqueueBarrierWithWaitList(queue, count, list, event);
  const command = new Command('clEnqueueBarrierWithWaitList', route.queue, 'order', route, issue);
  command.waitsForAll = route.after.length === 0;
  command.holdsBack = true;
  return command;
}
