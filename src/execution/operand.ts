import { InvalidOperation } from '../errors/generated/codes.js';
import { type Counter, Resource } from '../ownership/resource.js';
import { alsoAfter, Command, type HostSide, type Issue, type Role, type Route } from './command.js';
import type { ContextState } from './context-state.js';
import { afterWork } from './fence.js';
import { overlap } from './span.js';
import { Usage } from './usage.js';

/** The state of anything that a command can work on, or a kernel take as an argument. */
export abstract class Operand extends Resource {
  readonly context: ContextState;
  readonly usage: Usage;
  /** The bytes of the allocation that it covers. */
  readonly start: number;
  readonly end: number;

  /** An operand whose `parent` is another is a view of that one's allocation, from `offset` on. */
  constructor(
    kind: string,
    handle: bigint,
    counter: Counter | undefined,
    parent: ContextState | Operand,
    byteLength: number,
    offset: number = 0,
  ) {
    super(kind, handle, counter, parent);
    const whole = parent instanceof Operand ? parent : undefined;
    this.context = whole?.context ?? (parent as ContextState);
    this.usage = whole?.usage ?? new Usage();
    this.start = (whole?.start ?? 0) + offset;
    this.end = this.start + byteLength;
  }

  get byteLength(): number {
    return this.end - this.start;
  }

  override get footprint(): number {
    return this.byteLength;
  }

  /** Checks that a command may use this, and notes that it does. The command must take the route that comes back. */
  use(route: Route, call: string): Route {
    return this.usage.clearFor === route.queue ? route : this.useChecked(route, call);
  }

  private useChecked(route: Route, call: string): Route {
    for (const guard of this.usage.guards) {
      if (overlap(guard, this)) throw new InvalidOperation(`${this.toString()} ${guard.reason}.`, call);
    }
    return this.useUnguarded(route);
  }

  /** As `use`, for the commands that raise and lift guards. */
  useUnguarded(route: Route): Route {
    const { usage } = this;
    const { queue } = route;
    if (!usage.queues.includes(queue)) usage.queues = [...usage.queues.filter(({ alive }) => alive), queue];
    if (usage.pending.length > 0) this.context.tidy();
    usage.clearFor = usage.guards.length + usage.pending.length === 0 ? queue : undefined;
    let joined = route;
    for (const event of usage.pending) {
      if (!event.error && !(event.queue === queue && queue.inOrder)) joined = alsoAfter(joined, event);
    }
    return joined;
  }

  /** A command on this, of `size` bytes. */
  command<T = void>(
    call: string,
    role: Role,
    route: Route,
    size: number,
    issue: Issue,
    host?: HostSide<T>,
  ): Command<T> {
    return new Command(call, this, role, this.use(route, call), issue, host).sized(size).touching(this);
  }

  // Foreign code cannot know of the library's own commands, so they end before it gets the handle.
  override expose(): bigint {
    for (const event of this.usage.pending) if (event.blockers === 0) event.wait();
    this.usage.escaped = true;
    return super.expose();
  }

  /** Before it is freed: if it has escaped, counts all that is now in the context's queues as using it. */
  protected suspectEveryQueue(): void {
    const { usage, context } = this;
    if (!usage.escaped) return;
    usage.escaped = false;
    usage.queues = [...context.queues].filter(({ onDevice }) => !onDevice);
    for (const queue of usage.queues) if (queue.exposed) queue.submitted = ++context.sequence;
  }

  /** For the `linger` of what the driver does not keep alive for its commands: pins it until they have ended. */
  protected outlastCommands(): void {
    const queues = this.usage.takeQueues();
    if (queues.length === 0) return;
    this.pin();
    afterWork(queues, (drained) => drained && this.unpin());
  }
}
