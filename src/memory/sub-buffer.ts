import type { Layout } from '../elements/index.js';
import { created, status } from '../errors/check.js';
import { MisalignedSubBufferOffset } from '../errors/generated/codes.js';
import { span } from '../errors/ranges.js';
import { cl } from '../raw/commands.js';
import { CL } from '../raw/generated/constants.js';
import { BufferState } from './buffer-state.js';
import { sizes } from './rect.js';

const CALL = 'clCreateSubBuffer';

const gcd = (a: number, b: number): number => (b === 0 ? a : gcd(b, a % b));

/** The least number of elements that is a multiple of the devices' alignment. */
export function subBufferAlignment(buffer: BufferState, layout: Layout): number {
  const bytes = buffer.context.memoryLimits.subBufferAlignment;
  return bytes / gcd(bytes, layout.byteLength);
}

/** A new buffer over some of `buffer`'s elements. */
export function createSubBuffer(buffer: BufferState, layout: Layout, first: unknown, count: unknown): BufferState {
  const range = span(first, count, buffer.byteLength / layout.byteLength, buffer, CALL);
  const alignment = subBufferAlignment(buffer, layout);
  if (range.offset % alignment !== 0) {
    const detail = `A sub-buffer of ${buffer.toString()} must start at a multiple of ${alignment} elements`;
    throw new MisalignedSubBufferOffset(`${detail} (its subBufferAlignment), but offset is ${range.offset}.`, CALL);
  }
  // OpenCL has neither sub-buffers of sub-buffers nor empty ones. At offset 0, an empty one lies inside no mapping.
  const whole = buffer.parent instanceof BufferState ? buffer.parent : buffer;
  const byteLength = range.length * layout.byteLength;
  const offset = byteLength && buffer.start - whole.start + range.offset * layout.byteLength;
  const region = sizes(0, [offset, byteLength || 1, 0]);
  const handle = cl.clCreateSubBuffer(whole.handle, 0, CL.BUFFER_CREATE_TYPE_REGION, region, status);
  return new BufferState({
    handle: created(handle, CALL, buffer),
    parent: whole,
    byteLength,
    offset,
    flags: buffer.flags,
  });
}
