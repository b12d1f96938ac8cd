import { check } from '../errors/check.js';
import { Unsupported } from '../errors/misuse.js';
import type { ContextState } from '../execution/context-state.js';
import type { Format } from '../queries/query.js';
import { extension } from '../raw/commands.js';
import type { ExtensionCommands } from '../raw/generated/extensions.js';
import { sizeArray } from '../raw/pointers.js';
import type { Pointer } from '../raw/types.js';

/** Extension commands that are known to be there. */
export type Calls<Name extends keyof ExtensionCommands> = Required<Pick<ExtensionCommands, Name>>;

/** The named commands of the context's platform. The caller must already have required their extension. */
export function callsOf<Name extends keyof ExtensionCommands>(context: ContextState, ...names: Name[]): Calls<Name> {
  const commands = extension(context.devices[0]!.platform.handle);
  const missing = names.find((name) => !commands[name]);
  if (missing) throw new Unsupported(`The driver of ${context.toString()} does not provide ${missing}.`, missing);
  return commands as Calls<Name>;
}

/** Answers a query of an extension's `clGet*Info`, given the call with all but its last three arguments filled in. */
export function askExtension<T>(
  call: string,
  format: Format<T>,
  getInfo: (size: number, value: Pointer, sizeOut: Pointer) => number,
): T {
  const size = sizeArray([format.byteLength ?? 0]);
  if (format.byteLength === undefined) check(getInfo(0, null, size), call);
  const bytes = Buffer.alloc(Number(size[0]));
  if (bytes.length > 0) check(getInfo(bytes.length, bytes, null), call);
  return format.decode(bytes);
}
