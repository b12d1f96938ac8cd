import { status } from '../errors/check.js';
import { volume } from '../errors/ranges.js';
import { type Command, inSequence, type Issue, type Route } from '../execution/command.js';
import type { ContextState } from '../execution/context-state.js';
import { releasingOnError } from '../ownership/resource.js';
import { cl } from '../raw/commands.js';
import { CL } from '../raw/generated/constants.js';
import type { Pointer } from '../raw/types.js';
import { hostMay } from './access.js';
import { allocated, makeRoom, withZeros } from './budget.js';
import { preferHugePages } from './huge-pages.js';
import { LinearState, type MapResult } from './linear-state.js';
import { type Call, memCounter, type MemoryParts } from './memory-state.js';
import { rowsOverlap, shifted, sizes } from './rect.js';
import { type Direction, type HostEnd, type Rows, rowStarts } from './transfer.js';

/** The state of a buffer. */
export class BufferState extends LinearState {
  constructor(parts: MemoryParts) {
    super('DeviceBuffer', parts, memCounter);
  }

  map(flags: number, offset: number, size: number, result: MapResult): Call {
    return [
      'clEnqueueMapBuffer',
      (q, n, list, event, blocking) => {
        result.address =
          cl.clEnqueueMapBuffer(q, this.handle, blocking, flags, offset, size, n, list, event, status) ?? 0n;
        return status[0]!;
      },
    ];
  }

  transferRect<T>(direction: Direction, route: Route, here: Rows, there: Rows, host: HostEnd<T>): Command<T> {
    const name = direction === 'upload' ? 'clEnqueueWriteBufferRect' : 'clEnqueueReadBufferRect';
    const call: Call = [
      name,
      (q, n, list, event, blocking) =>
        cl[name](q, this.handle, blocking, ...rectArguments(here, there), host.pointer, n, list, event),
    ];
    return this.hostCommand(direction, route, volume(here.size), call, host);
  }

  copyRect(target: BufferState, route: Route, from: Rows, to: Rows): Command {
    const name = 'clEnqueueCopyBufferRect';
    const [source, sink] = [this.addressed, target.addressed];
    const [here, there] = [shifted(from, this.start - source.start), shifted(to, target.start - sink.start)];
    const issue: Issue = (q, n, list, event) =>
      cl.clEnqueueCopyBufferRect(q, source.handle, sink.handle, ...rectArguments(here, there), n, list, event);
    const overlaps = (): boolean => rowsOverlap(from, this.start, to, target.start);
    const command = this.copyCommand(target, route, volume(from.size), [name, issue], overlaps);
    if (!command.issue || target.usage !== this.usage) return command;
    if (source === sink && here.rowPitch === there.rowPitch && here.slicePitch === there.slicePitch) return command;
    // Within one allocation, drivers take only grids of one shape.
    const targets = [...rowStarts(to)];
    return inSequence(
      Array.from(rowStarts(from), (start, row) => this.copy(target as this, route, start, targets[row]!, from.size[0])),
    );
  }

  /** The buffer to name in copies of boxes and images. Some CPU drivers crash on a sub-buffer there, and none needs one. */
  get addressed(): BufferState {
    return this.parent instanceof BufferState && this.context.memoryLimits.onHost ? this.parent : this;
  }

  protected move(direction: Direction, offset: number, size: number, host: HostEnd<unknown>): Call {
    const upload = direction === 'upload';
    return [
      upload ? 'clEnqueueWriteBuffer' : 'clEnqueueReadBuffer',
      (q, n, list, event, blocking) =>
        (upload ? cl.clEnqueueWriteBuffer : cl.clEnqueueReadBuffer)(
          q,
          this.handle,
          blocking,
          offset,
          size,
          host.pointer,
          n,
          list,
          event,
        ),
    ];
  }

  protected repeat(pattern: Uint8Array, offset: number, size: number): Call {
    return [
      'clEnqueueFillBuffer',
      (q, n, list, event) =>
        cl.clEnqueueFillBuffer(q, this.handle, pattern, pattern.length, offset, size, n, list, event),
    ];
  }

  // A fill is legal where a write is not, so there the element comes from a buffer of its own.
  protected override store(route: Route, element: Uint8Array, offset: number): Command {
    if (hostMay(this, 'upload')) return super.store(route, element, offset);
    const { length } = element;
    let source: BufferState | undefined;
    const issue: Issue = (...args) => source!.duplicate(this, 0, offset, length)[1](...args);
    return this.command('clEnqueueCopyBuffer', 'device', route, length, issue, {
      stage: () => void (source = createBuffer(this.context, length, CL.MEM_READ_ONLY, element)),
      end: () => source?.release(),
    }).at(offset);
  }

  protected duplicate(target: BufferState, offset: number, targetOffset: number, size: number): Call {
    return [
      'clEnqueueCopyBuffer',
      (q, n, list, event) =>
        cl.clEnqueueCopyBuffer(q, this.handle, target.handle, offset, targetOffset, size, n, list, event),
    ];
  }
}

function rectArguments(here: Rows, there: Rows): [Pointer, Pointer, Pointer, number, number, number, number] {
  const [origin, otherOrigin, size] = [sizes(0, here.origin), sizes(1, there.origin), sizes(2, here.size)];
  return [origin, otherOrigin, size, here.rowPitch, here.slicePitch, there.rowPitch, there.slicePitch];
}

/** A new `cl_mem` of `bytes`. OpenCL has no empty buffers, so an empty one has a byte that nothing can reach. */
export function allocateBuffer(context: ContextState, bytes: number, flags: number, host: Pointer = 0n): bigint {
  const call = 'clCreateBuffer';
  makeRoom(context, bytes, call);
  const { largeBuffer, largeBufferFlags } = context.memoryLimits;
  const handle =
    bytes === 0
      ? cl.clCreateBuffer(context.handle, flags & ~(CL.MEM_COPY_HOST_PTR | CL.MEM_USE_HOST_PTR), 1, 0n, status)
      : cl.clCreateBuffer(context.handle, flags | (bytes > largeBuffer ? largeBufferFlags : 0), bytes, host, status);
  return allocated(context, handle, bytes, call);
}

/** A new buffer, a copy of `source` or else uninitialised. */
export function createBuffer(context: ContextState, byteLength: number, flags: number, source?: Pointer): BufferState {
  const handle = allocateBuffer(context, byteLength, source ? flags | CL.MEM_COPY_HOST_PTR : flags, source);
  const buffer = new BufferState({ handle, parent: context, byteLength, flags });
  if (!source) releasingOnError(buffer, () => preferHugePages(buffer));
  return buffer;
}

/** From this size on, a device with memory of its own fills faster than the host can send it zeros. */
const FILL_FROM_BYTES = 256 * 1024;

/** A new buffer of zeros, which every queue sees. */
export function createZeroedBuffer(context: ContextState, bytes: number, flags: number): BufferState {
  // On a CPU even a fill on a queue of its own would wait, for the threads that run the caller's kernels.
  if (bytes < FILL_FROM_BYTES || context.memoryLimits.onHost) {
    makeRoom(context, bytes, 'clCreateBuffer');
    return withZeros(bytes, (zeros) => createBuffer(context, bytes, flags, zeros));
  }
  const buffer = createBuffer(context, bytes, flags);
  return releasingOnError(buffer, () => buffer.zeroNow());
}
