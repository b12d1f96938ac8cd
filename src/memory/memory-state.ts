import { MemCopyOverlap } from '../errors/generated/codes.js';
import { flag } from '../errors/options.js';
import { Command, type HostSide, type Issue, type Role, type Route } from '../execution/command.js';
import type { ContextState } from '../execution/context-state.js';
import { Operand } from '../execution/operand.js';
import { commandKeys, type CommandOptions, routeOf } from '../execution/route.js';
import type { Counter } from '../ownership/resource.js';
import { memQueries } from '../queries/index.js';
import { ask } from '../queries/query.js';
import { cl } from '../raw/commands.js';
import { CL } from '../raw/generated/constants.js';
import { memFlags } from '../raw/generated/enums.js';
import { ACCESS_BITS, requireHostAccess } from './access.js';
import type { Direction } from './transfer.js';

/** How the driver counts buffers, images and pipes. */
export const memCounter: Counter = {
  noun: 'MemObject',
  retain: (handle) => cl.clRetainMemObject(handle),
  release: (handle) => cl.clReleaseMemObject(handle),
  count: (handle) => ask(handle, memQueries.referenceCount),
};

/** The access flags of a foreign `cl_mem`. */
export function askAccessFlags(handle: bigint): number {
  return [...ask(handle, memQueries.flags)].reduce((all, name) => all | Number(memFlags[name]), 0) & ACCESS_BITS;
}

/** The options of `migrate`, which moves memory to the device of `queue` ahead of its use. */
export interface MigrateOptions extends CommandOptions {
  /** Move it to the host instead. */
  readonly toHost?: boolean;
  /** Move only the allocation, and leave its contents undefined. */
  readonly discard?: boolean;
}

/** A `clEnqueue*` call that is ready to be made. */
export type Call = readonly [name: string, issue: Issue];

/** What is needed to make the state of any memory. */
export interface MemoryParts {
  readonly handle: bigint;
  /** The context, or the memory that this is a view of. */
  readonly parent: ContextState | Operand;
  readonly byteLength: number;
  readonly offset?: number;
  /** Its `cl_mem_flags`. */
  readonly flags: number;
  /** What it adds to `allocatedBytes`: by default its length, or nothing for a view. */
  readonly charge?: number;
}

const MIGRATE_KEYS = commandKeys('toHost', 'discard');

/** The state of a buffer, image, pipe or SVM allocation. */
export class MemoryState extends Operand {
  readonly flags: number;
  readonly charge: number;

  constructor(kind: string, parts: MemoryParts, counter: Counter | undefined) {
    super(kind, parts.handle, counter, parts.parent, parts.byteLength, parts.offset);
    this.flags = parts.flags;
    this.charge = parts.charge ?? (parts.parent === this.context ? parts.byteLength : 0);
    this.context.allocatedBytes += this.charge;
  }

  // A command on no bytes is no use of the memory, and so is legal even while it is mapped.
  override command<T = void>(
    call: string,
    role: Role,
    route: Route,
    size: number,
    issue: Issue,
    host?: HostSide<T>,
  ): Command<T> {
    if (size === 0) return new Command(call, this, role, route, undefined, host);
    return super.command(call, role, route, size, issue, host);
  }

  /** A read or write, as `direction` says. */
  hostCommand<T>(direction: Direction, route: Route, size: number, [name, issue]: Call, host: HostSide<T>): Command<T> {
    requireHostAccess(this, direction, name);
    return this.command(name, direction, route, size, issue, host);
  }

  /** A copy from this to `target`. `overlaps` is asked only if they share an allocation. */
  copyCommand(target: MemoryState, route: Route, size: number, [name, issue]: Call, overlaps: () => boolean): Command {
    if (size > 0 && target.usage === this.usage && overlaps()) {
      throw new MemCopyOverlap(
        `The source and the target overlap in ${this.toString()}. Copy through a second buffer.`,
        name,
      );
    }
    if (size === 0) return this.command(name, 'device', route, size, issue);
    return this.command(name, 'device', target.use(route, name), size, issue).touching(target, this);
  }

  migration(options: MigrateOptions | undefined): Command {
    const route = routeOf(this.context, options, MIGRATE_KEYS, 'migrate');
    const flags =
      (flag(options?.toHost, 'toHost') ? CL.MIGRATE_MEM_OBJECT_HOST : 0) |
      (flag(options?.discard, 'discard') ? CL.MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED : 0);
    const [name, issue] = this.migrate(flags);
    const command = this.command(name, 'device', route, this.byteLength, issue);
    command.touches = [{ operand: this, writes: false }];
    return command;
  }

  /** `address` is asked for at the time of the call. */
  unmap(address: () => bigint): Call {
    return [
      'clEnqueueUnmapMemObject',
      (q, n, list, event) => cl.clEnqueueUnmapMemObject(q, this.handle, address(), n, list, event),
    ];
  }

  protected migrate(flags: number): Call {
    const objects = BigUint64Array.of(this.handle);
    return [
      'clEnqueueMigrateMemObjects',
      (q, n, list, event) => cl.clEnqueueMigrateMemObjects(q, 1, objects, flags, n, list, event),
    ];
  }

  protected override destroy(): void {
    this.free();
    this.context.allocatedBytes -= this.charge;
  }

  /** Gives the memory back to where it came from. */
  protected free(): void {
    super.destroy();
  }
}
