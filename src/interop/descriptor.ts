import { fstatSync } from 'node:fs';
import { InvalidValue } from '../errors/generated/codes.js';
import { whole } from '../errors/ranges.js';

/** `value`, which must be an open file descriptor, with room for `bytes` if the system knows its size. */
export function openDescriptor(value: unknown, name: string, call: string, bytes: number = 0): number {
  const fd = whole(value, name, call);
  let size: number;
  try {
    ({ size } = fstatSync(fd));
  } catch (cause) {
    const detail = `${name} is ${fd}, which is not an open file descriptor. Each can be imported only once.`;
    throw Object.assign(new InvalidValue(detail, call), { cause });
  }
  if (size === 0 || size >= bytes) return fd;
  throw new InvalidValue(`The import takes ${bytes} bytes, but the memory behind ${name} has ${size}.`, call);
}
