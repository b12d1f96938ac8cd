import type { HostArray, Layout } from '../elements/index.js';
import { describeBytes } from '../errors/describe.js';
import { InvalidValue } from '../errors/generated/codes.js';
import type { Owner } from '../ownership/owner.js';
import { viewOf } from '../raw/libc.js';
import { isDetached } from './host-array.js';

/** Electron forbids arrays over native memory, so there everything is copied. */
export function viewsAllowed(): boolean {
  return process.versions.electron === undefined;
}

/** Throws if this runtime cannot make one array over so many bytes. */
export function checkViewSize(bytes: number, call: string): void {
  const { MAX_LENGTH } = process.getBuiltinModule('node:buffer').constants;
  if (bytes <= MAX_LENGTH) return;
  throw new InvalidValue(
    `This Node cannot view more than ${describeBytes(MAX_LENGTH)} at once. Use parts, or Node 22.`,
    call,
  );
}

/** While an array can be reached, so can the owners of its memory, which are therefore not garbage-collected. */
const keepers = new WeakMap<ArrayBuffer, Owner[]>();
/** Views that still hold their buffer strongly. A `WeakRef` made now would pin it until the job ends, disposed or not. */
const young = new Set<HostView>();
let weakeningScheduled = false;

function refuseTransfer(): never {
  throw new TypeError('This memory belongs to OpenCL and cannot be transferred. Copy it with slice().');
}

const UNTRANSFERABLE = Object.create(ArrayBuffer.prototype, {
  transfer: { value: refuseTransfer },
  transferToFixedLength: { value: refuseTransfer },
}) as object;

/** A stream takes 8 µs to make, but keeps what it is given, which V8 counts towards its next collection. */
const BYTES_PER_STREAM = 2 ** 20;
const LEAST_CHARGE = 4096;
let sink: ReadableByteStreamController | undefined;
let room = 0;

function detach(buffer: ArrayBuffer): void {
  const { transfer } = ArrayBuffer.prototype as { transfer?: (this: ArrayBuffer, length: number) => void };
  if (transfer) return transfer.call(buffer, 0);
  // Node 20 has no transfer(), but a byte stream detaches what it is given.
  if (!sink) {
    room = BYTES_PER_STREAM;
    // oxlint-disable-next-line no-new
    new ReadableStream({ type: 'bytes', start: (stream) => void (sink = stream) });
  }
  room -= Math.max(LEAST_CHARGE, buffer.byteLength);
  sink!.enqueue(new Uint8Array(buffer, 0, 1));
  if (room <= 0) sink = undefined;
}

/** Native memory as JavaScript sees it: through arrays that are emptied before the memory goes. */
export class HostView {
  private readonly address: bigint;
  private readonly byteLength: number;
  private strong: ArrayBuffer | undefined = undefined;
  private weak: WeakRef<ArrayBuffer> | undefined = undefined;

  constructor(address: bigint, byteLength: number) {
    this.address = address;
    this.byteLength = byteLength;
  }

  private get buffer(): ArrayBuffer | undefined {
    return this.strong ?? this.weak?.deref();
  }

  /** An array over the memory, which keeps `owner` from being garbage-collected. */
  array(layout: Layout, owner: Owner): HostArray {
    if (this.byteLength === 0) return new layout.Array(0);
    const buffer = this.buffer ?? this.open();
    this.keep(owner);
    return new layout.Array(buffer);
  }

  /** Lets the arrays made so far keep `owner` too. */
  keep(owner: Owner): void {
    const { buffer } = this;
    if (!buffer) return;
    const others = keepers.get(buffer)?.filter(({ disposed, lease }) => !disposed && lease !== owner.lease) ?? [];
    keepers.set(buffer, [...others, owner]);
  }

  /** Empties every array. False means that something took the memory from them, and it must never be freed. */
  close(): boolean {
    const { buffer } = this;
    young.delete(this);
    this.strong = this.weak = undefined;
    if (!buffer) return true;
    if (isDetached(buffer)) return false;
    detach(buffer);
    return true;
  }

  private open(): ArrayBuffer {
    this.strong = Object.setPrototypeOf(viewOf(this.address, this.byteLength), UNTRANSFERABLE) as ArrayBuffer;
    young.add(this);
    if (!weakeningScheduled) void Promise.resolve().then(HostView.weaken);
    weakeningScheduled = true;
    return this.strong;
  }

  private static readonly weaken = (): void => {
    weakeningScheduled = false;
    for (const view of young) {
      // One that was taken is kept, as the evidence.
      if (isDetached(view.strong!)) continue;
      [view.weak, view.strong] = [new WeakRef(view.strong!), undefined];
    }
    young.clear();
  };
}
