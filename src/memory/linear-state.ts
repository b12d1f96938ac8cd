import { CLError } from '../errors/cl-error.js';
import { type Command, inSequence, issueMarker, type Route } from '../execution/command.js';
import type { EventState } from '../execution/event-state.js';
import { begin } from '../execution/submit.js';
import { allocationError } from './budget.js';
import { type Call, MemoryState } from './memory-state.js';
import { type Direction, fromArray, type HostEnd } from './transfer.js';

/** Receives what a map call returns. */
export interface MapResult {
  address: bigint;
}

const LARGEST_PATTERN = 128;

/** The state of memory that is a run of bytes: a buffer or an SVM allocation. Offsets and sizes here are in bytes. */
export abstract class LinearState extends MemoryState {
  abstract map(flags: number, offset: number, size: number, result: MapResult): Call;
  protected abstract move(direction: Direction, offset: number, size: number, host: HostEnd<unknown>): Call;
  protected abstract repeat(pattern: Uint8Array, offset: number, size: number): Call;
  protected abstract duplicate(target: this, offset: number, targetOffset: number, size: number): Call;

  transfer<T>(direction: Direction, route: Route, offset: number, size: number, host: HostEnd<T>): Command<T> {
    return this.hostCommand(direction, route, size, this.move(direction, offset, size, host), host).at(offset);
  }

  copy(target: this, route: Route, offset: number, targetOffset: number, size: number): Command {
    const overlaps = (): boolean => Math.abs(this.start + offset - (target.start + targetOffset)) < size;
    return this.copyCommand(target, route, size, this.duplicate(target, offset, targetOffset, size), overlaps).at(
      targetOffset,
    );
  }

  /** Repeats `element`, of any size, over a range that holds a whole number of them. */
  fill(route: Route, element: Uint8Array, offset: number, size: number): Command {
    const { length } = element;
    if (length <= LARGEST_PATTERN && (length & (length - 1)) === 0)
      return this.fillWithPattern(route, element, offset, size);
    if (size === 0 || element.every((byte) => byte === element[0]))
      return this.fillWithPattern(route, element.subarray(0, 1), offset, size);
    // Drivers repeat only patterns of 1, 2, 4 ... 128 bytes, so store one element and double it.
    const commands = [this.store(route, element, offset)];
    for (let done = length; done < size; done *= 2)
      commands.push(this.copy(this, route, offset, offset + done, Math.min(done, size - done)));
    // The plain form of a fill does not wait, and stages host memory only for the commands before the last.
    if (size === length)
      commands.push(this.command('clEnqueueMarkerWithWaitList', 'device', route, size, issueMarker).at(offset));
    return inSequence(commands);
  }

  /** The first step of a fill: one element at `offset`. */
  protected store(route: Route, element: Uint8Array, offset: number): Command {
    const host = fromArray(this.context, element);
    const [name, issue] = this.move('upload', offset, element.length, host);
    return this.command(name, 'device', route, element.length, issue, host).at(offset);
  }

  private fillWithPattern(route: Route, pattern: Uint8Array, offset: number, size: number): Command {
    const { fillLimit } = this.context.memoryLimits;
    const commands: Command[] = [];
    for (let done = 0; done === 0 || done < size; done += fillLimit) {
      const piece = Math.min(fillLimit, size - done);
      const [name, issue] = this.repeat(pattern, offset + done, piece);
      commands.push(this.command(name, 'device', route, piece, issue).at(offset + done));
    }
    return inSequence(commands);
  }

  /** Zeroes all of it, ahead of any later command on any queue, and behind none of the caller's. */
  zero(): EventState {
    // The widest pattern that fits is by far the fastest on CPU drivers.
    const width = this.byteLength | LARGEST_PATTERN;
    const event = begin(this.fill(this.context.serviceQueue.route, new Uint8Array(width & -width), 0, this.byteLength));
    this.usage.orderAfter(event);
    event.whenConcluded((error) => {
      if (error) this.usage.guard({ start: this.start, end: this.end, reason: 'could not be zeroed. Make another' });
    });
    event.release();
    return event;
  }

  /** As `zero`, but waits, so that memory which the driver allocates on first use fails now if it is going to. */
  zeroNow(): this {
    try {
      const error = this.zero().wait();
      if (error) throw error;
    } catch (error) {
      throw error instanceof CLError ? allocationError(this.context, this.byteLength, error.code, error.call) : error;
    }
    return this;
  }
}
