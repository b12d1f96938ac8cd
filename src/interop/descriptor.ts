import { fstatSync } from 'node:fs';
import { InvalidValue } from '../errors/generated/codes.js';
import { whole } from '../errors/ranges.js';

/** The one key of `kinds` that `options` has a value for. */
export function chosenKind<Kind extends string>(
  options: Partial<Record<NoInfer<Kind>, unknown>>,
  kinds: Readonly<Record<Kind, unknown>>,
  method: string,
): Kind {
  const names = Object.keys(kinds) as Kind[];
  const given = names.filter((name) => options[name] !== undefined);
  if (given.length !== 1) throw new TypeError(`${method} takes exactly one of ${names.join(', ')}.`);
  return given[0]!;
}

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
