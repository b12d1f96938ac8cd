import { type ElementType, type Layout, layoutOf } from '../elements/index.js';
import { status } from '../errors/check.js';
import { InvalidPipeSize } from '../errors/generated/codes.js';
import { Unsupported } from '../errors/misuse.js';
import { whole } from '../errors/ranges.js';
import { ContextMember, contextOf } from '../execution/context-member.js';
import type { Context } from '../execution/context.js';
import { defineQueries, type MemInfo, memQueries, type PipeInfo, pipeQueries } from '../queries/index.js';
import { cl } from '../raw/commands.js';
import { CL } from '../raw/generated/constants.js';
import { allocated, makeRoom } from './budget.js';
import { claimMemory, type ForeignMemory } from './foreign-memory.js';
import { memCounter, type MemoryParts, MemoryState } from './memory-state.js';

const CALL = 'clCreatePipe';

/** The state of a pipe. */
export class PipeState extends MemoryState {
  /** The type of its packets, which the driver cannot tell of a foreign pipe. */
  readonly layout: Layout | undefined;

  constructor(parts: MemoryParts, layout?: Layout) {
    super('Pipe', parts, memCounter);
    this.layout = layout;
  }
}

const FOREIGN_PIPE: ForeignMemory<PipeState> = {
  kind: 'Pipe',
  objectType: 'pipe',
  study: () => (parts) => new PipeState(parts),
};

export interface Pipe extends MemInfo, PipeInfo {}

/** A first-in, first-out line of packets from one kernel to another. The host cannot read or write it. */
export class Pipe extends ContextMember<PipeState> {
  /** The name of the class. */
  declare readonly kind: 'Pipe';

  /** A new, empty pipe with room for `maxPackets` packets of `type`. You own it. */
  static create(ctx: Context, type: ElementType, maxPackets: number): Pipe {
    const context = contextOf(ctx);
    const layout = layoutOf(type);
    const packetSize = layout.byteLength;
    const byteLength = whole(maxPackets, 'maxPackets', CALL, InvalidPipeSize, 1) * packetSize;
    context.require({ version: 200 }, CALL);
    for (const device of context.devices) {
      const { info } = device;
      if (device.version >= 300 && !info.pipeSupport) throw new Unsupported(`${device.toString()} has no pipes.`, CALL);
      if (packetSize > info.pipeMaxPacketSize || maxPackets >= 2 ** 32) {
        throw new InvalidPipeSize(
          `A pipe holds fewer than 2^32 packets, of at most ${info.pipeMaxPacketSize} bytes.`,
          CALL,
        );
      }
    }
    makeRoom(context, byteLength, CALL);
    const pipe = cl.clCreatePipe(context.handle, 0, packetSize, maxPackets, null, status);
    const handle = allocated(context, pipe, byteLength, CALL);
    return new Pipe(new PipeState({ handle, parent: context, byteLength, flags: CL.MEM_READ_WRITE }, layout));
  }

  /** Wraps a foreign pipe, adding a reference. You own the result. */
  static fromHandle(ctx: Context, handle: bigint): Pipe {
    return new Pipe(claimMemory(ctx, handle, 'retain', FOREIGN_PIPE));
  }

  /** Wraps a foreign pipe, taking over your reference unless it throws. You own the result. */
  static adopt(ctx: Context, handle: bigint): Pipe {
    return new Pipe(claimMemory(ctx, handle, 'adopt', FOREIGN_PIPE));
  }

  /** @internal */
  protected summary(): object {
    const { layout } = this.resource;
    return { ...(layout && { type: layout.name }), packetSize: this.packetSize, maxPackets: this.maxPackets };
  }
}

defineQueries(Pipe.prototype, pipeQueries);
defineQueries(Pipe.prototype, memQueries);
