import { debugging, logCall, logged } from './debug.js';
import { extensionsThrough } from './extensions.js';
import { coreSignatures, type CoreCommands } from './generated/core.js';
import type { ExtensionCommands } from './generated/extensions.js';
import { exported, library, type Library } from './loader.js';
import { convention, expand } from './signature.js';
import type { NativeFunction } from './types.js';

/** The name of a core command. */
export type CommandName = keyof CoreCommands;

/** A command bound with `uintptr_t`: its pointers and handles are integers, and NULL is 0. */
export type WithIntegerPointers<Command> = Command extends (...args: infer Args) => infer Result
  ? (
      ...args: { [I in keyof Args]: null extends Args[I] ? number | bigint : Args[I] }
    ) => null extends Result ? number | bigint : Result
  : never;

type KoffiFunction = ReturnType<Library['func']>;

function bind(name: CommandName, pointerType?: string): KoffiFunction {
  if (exported(name) === null) {
    throw new Error(`The OpenCL library has no ${name}: it is older than the OpenCL version that added this command.`);
  }
  return library().func(convention, name, ...expand(coreSignatures[name], pointerType));
}

/** Binds a core command afresh. With `uintptr_t` it takes addresses as plain numbers. */
export function bindCommand<Name extends CommandName>(name: Name, pointerType: 'void *'): CoreCommands[Name];
export function bindCommand<Name extends CommandName>(
  name: Name,
  pointerType: 'void *' | 'uintptr_t',
): WithIntegerPointers<CoreCommands[Name]>;
export function bindCommand(name: CommandName, pointerType: string): unknown {
  return logged(name, bind(name, pointerType));
}

/** A stand-in that binds its command when first called, and leaves the bound function in its place. */
function bindOnFirstUse(name: CommandName): NativeFunction {
  let bound: NativeFunction | undefined;
  const standIn: NativeFunction = (...args) => {
    bound ??= logged(name, bind(name));
    if (slots[name] === standIn) slots[name] = bound;
    return bound(...args);
  };
  return standIn;
}

// Assigning this many keys one by one would turn the object into a hash table; fromEntries does not.
const slots: Record<string, NativeFunction> = Object.fromEntries(
  (Object.keys(coreSignatures) as CommandName[]).map((name) => [name, bindOnFirstUse(name)]),
);

/**
 * The core commands, as in C: nothing is checked, and errors come back as codes. The first call loads the library
 * and may throw `LoaderNotFound`; calling a command that the library lacks throws an `Error`.
 */
export const cl = slots as unknown as CoreCommands;

const asyncCommands = new Map<CommandName, KoffiFunction>();
/** The arguments of running calls, held so that their memory is not collected under the driver. */
const inFlight = new Set<unknown>();

/**
 * Runs a core command on libuv's thread pool. It is meant for compiling: a call that waits takes a thread from `fs`
 * and `dns`, and delays exit. Typed arrays must not be resized or transferred until the promise settles.
 */
export function callAsync<Name extends CommandName>(
  name: Name,
  ...args: Parameters<CoreCommands[Name]>
): Promise<ReturnType<CoreCommands[Name]>> {
  return new Promise((resolve, reject) => {
    if (!asyncCommands.has(name)) asyncCommands.set(name, bind(name));
    asyncCommands.get(name)!.async(...args, (error: Error | null, result: ReturnType<CoreCommands[Name]>) => {
      inFlight.delete(args);
      if (error) return reject(error);
      if (debugging('calls')) logCall(name, args, result);
      resolve(result);
    });
    inFlight.add(args);
  });
}

/** The extension commands of a platform, each resolved on first use. One that the platform lacks is `undefined`. */
export const extension: (platform: bigint) => ExtensionCommands = extensionsThrough(cl);
