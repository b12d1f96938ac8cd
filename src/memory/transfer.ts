import type { Triple } from '../errors/ranges.js';
import type { Ending, HostSide } from '../execution/command.js';
import type { ContextState } from '../execution/context-state.js';
import type { EventState } from '../execution/event-state.js';
import { libc } from '../raw/libc.js';
import { addressOf } from '../raw/pointers.js';
import type { Pointer } from '../raw/types.js';
import { returnStage, type Stage, takeStage } from './staging.js';

/** Which way data moves. */
export type Direction = 'upload' | 'download';

/** A box within linear memory. Everything is in bytes but the numbers of rows and slices. */
export interface Rows {
  readonly origin: Triple;
  readonly size: Triple;
  readonly rowPitch: number;
  readonly slicePitch: number;
  /** Where the first row starts, and the last ends. */
  readonly start: number;
  readonly end: number;
}

/** The byte offset of each row, in rising order. */
export function* rowStarts({ size, rowPitch, slicePitch, start }: Rows): Generator<number, void> {
  for (let z = 0; z < size[2]; z++) for (let y = 0; y < size[1]; y++) yield start + z * slicePitch + y * rowPitch;
}

/** The host's end of a read or write. The driver must be given `pointer` as it is at the time of the call. */
export interface HostEnd<T> extends HostSide<T> {
  readonly pointer: Pointer;
}

/** A transfer with a JavaScript array, which the driver touches only during a blocking call. */
class ArrayTransfer<A extends ArrayBufferView, T = void> implements HostEnd<T> {
  pointer: Pointer;
  private readonly context: ContextState;
  private readonly direction: Direction;
  private readonly array: A;
  private readonly byteLength: number;
  private readonly rows: Rows | undefined;
  private staged: Stage | undefined = undefined;
  private lost = false;

  /** It covers the whole array, or only `rows` of it. */
  constructor(context: ContextState, direction: Direction, array: A, rows?: Rows) {
    this.context = context;
    this.direction = direction;
    this.array = this.pointer = array;
    this.byteLength = rows?.end ?? array.byteLength;
    this.rows = rows;
  }

  stage(mayBlock: boolean): void {
    this.context.tidy();
    this.staged = takeStage(this.byteLength, mayBlock);
    this.pointer = this.staged.address;
    if (this.direction === 'upload') this.copy(this.staged.address, this.array);
    else this.context.deliveries++;
  }

  queued(event: EventState): void {
    if (this.staged) this.staged.event = event;
  }

  end(ending: Ending): void {
    const { staged } = this;
    if (!staged) return;
    if (this.direction === 'download') {
      this.context.deliveries--;
      this.lost = this.array.byteLength < this.byteLength;
      if (ending === 'done' && !this.lost) this.copy(this.array, staged.address);
    }
    returnStage(staged);
  }

  result(): T {
    if (this.lost) throw new TypeError('The array was transferred or shrunk while it was being read into.');
    return (this.direction === 'download' ? this.array : undefined) as T;
  }

  private copy(target: A | bigint, source: A | bigint): void {
    const { rows } = this;
    if (!rows) return libc.memcpy(target, source, this.byteLength);
    // What lies between the rows is not ours to touch.
    const [to, from] = [target, source].map((end) => (typeof end === 'bigint' ? end : addressOf(end)));
    for (const start of rowStarts(rows)) libc.memcpy(to! + BigInt(start), from! + BigInt(start), rows.size[0]);
  }
}

/** The host's end of a write from `array`. */
export function fromArray(context: ContextState, array: ArrayBufferView, rows?: Rows): HostEnd<void> {
  return new ArrayTransfer(context, 'upload', array, rows);
}

/** The host's end of a read that fills `array` and gives it back. */
export function intoArray<A extends ArrayBufferView>(context: ContextState, array: A, rows?: Rows): HostEnd<A> {
  return new ArrayTransfer<A, A>(context, 'download', array, rows);
}

/** As `intoArray`, for an array of the library's own, which nobody misses if it is emptied meanwhile. */
export function intoOwnArray(context: ContextState, array: ArrayBufferView, rows?: Rows): HostEnd<void> {
  return Object.assign(new ArrayTransfer(context, 'download', array, rows), { result: undefined });
}
