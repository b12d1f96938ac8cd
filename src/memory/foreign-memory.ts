import { InvalidMemObject } from '../errors/generated/codes.js';
import { claimMember, contextOf } from '../execution/context-member.js';
import type { Context } from '../execution/context.js';
import type { Claim } from '../ownership/foreign.js';
import { memQueries } from '../queries/index.js';
import { ask } from '../queries/query.js';
import { BufferState } from './buffer-state.js';
import { askAccessFlags, memCounter, type MemoryParts, type MemoryState } from './memory-state.js';

/** How to wrap one kind of foreign `cl_mem`. */
export interface ForeignMemory<R extends MemoryState> {
  readonly kind: string;
  /** What the object's type must start with. */
  readonly objectType: 'buffer' | 'image' | 'pipe';
  /** Throws if an object of this size will not do. */
  vet?(byteLength: number): void;
  /** Asks the driver whatever else the state needs, and returns a step that makes it and cannot fail. */
  study(handle: bigint): (parts: MemoryParts) => R;
}

/** The buffer that a foreign sub-buffer or image is a view of, if any, with one reference for the caller. */
function claimParent(ctx: Context, handle: bigint): BufferState | undefined {
  const parent = ask(handle, memQueries.associatedMemobject);
  if (!parent || ask(parent, memQueries.objectType) !== 'buffer') return undefined;
  return claimMemory(ctx, parent, 'retain', FOREIGN_BUFFER);
}

/** The state for a foreign `cl_mem`, with one reference for the caller. */
export function claimMemory<R extends MemoryState>(
  ctx: Context,
  handle: bigint,
  claim: Claim,
  foreign: ForeignMemory<R>,
): R {
  const context = contextOf(ctx);
  let parent: BufferState | undefined;
  try {
    return claimMember<R>(context, handle, claim, memQueries.context, {
      kind: foreign.kind,
      counter: memCounter,
      vet: (_, known) => known && foreign.vet?.(known.byteLength),
      study() {
        const type = ask(handle, memQueries.objectType);
        if (!type.startsWith(foreign.objectType)) {
          throw new InvalidMemObject(
            `The handle is that of a ${type}, not of a ${foreign.kind}.`,
            'clGetMemObjectInfo',
          );
        }
        const [byteLength, offset, flags] = [
          ask(handle, memQueries.size),
          ask(handle, memQueries.offset),
          askAccessFlags(handle),
        ];
        foreign.vet?.(byteLength);
        const make = foreign.study(handle);
        parent = claimParent(ctx, handle);
        return () => make({ handle, parent: parent ?? context, byteLength, offset, flags });
      },
    });
  } finally {
    parent?.release();
  }
}

/** How to wrap a foreign buffer. */
export const FOREIGN_BUFFER: ForeignMemory<BufferState> = {
  kind: 'DeviceBuffer',
  objectType: 'buffer',
  study: () => (parts) => new BufferState(parts),
};
