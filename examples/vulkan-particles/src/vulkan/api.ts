// Vulkan's commands, without the prefix, allocators or array lengths. They return their output and throw their errors.
import koffi from 'koffi';
import { loadLibrary } from '../library.js';
import type { Handle, Pointer } from './field.js';
import { errorNames } from './generated/constants.js';
import { commands } from './generated/layouts.js';
import type { Commands } from './generated/types.js';
import { blank, completeFields, koffiType } from './marshal.js';

export type { Handle } from './field.js';
export { VK } from './generated/constants.js';
export { chain, chained } from './marshal.js';

export class VulkanError extends Error {
  constructor(
    readonly code: number,
    call: string,
  ) {
    super(`${call} failed with ${errorNames[code] ?? code}.`);
  }
}

type Command = (...args: unknown[]) => unknown;

function bind(name: string, lookUp: (symbol: string) => bigint | null): Command {
  const { fallible, params } = commands[name]!;
  const symbol = `vk${name[0]!.toUpperCase()}${name.slice(1)}`;
  const address = lookUp(symbol);
  if (!address) throw new Error(`The Vulkan driver has no ${symbol}.`);
  const types = params.map((param) => (param.out ? 'void *' : koffiType(param)));
  const native: (...args: unknown[]) => number = koffi.decode(address, koffi.proto(fallible ? 'int' : 'void', types));
  const inputs = params.filter(
    ({ name, out }) => !out && name !== 'pAllocator' && !params.some(({ count }) => count === name),
  );
  const [result, length] = params.filter(({ out }) => out).reverse();

  return (...args) => {
    const values = completeFields(params, Object.fromEntries(inputs.map(({ name }, index) => [name, args[index]])));
    const call = (): void => {
      const code = native(...params.map(({ name }) => values[name] ?? null));
      if (code < 0) throw new VulkanError(code, symbol);
    };
    if (!result) return call();

    // A command that lists things is asked how many first. One that makes a batch is only ever used to make one.
    const count = Uint32Array.of(1);
    if (length) {
      values[length.name] = count;
      call();
    }
    const type = result.type + '*'.repeat(result.pointers! - 1);
    const bytes = blank(type, count[0]!, args[inputs.length] as Pointer);
    values[result.name] = bytes;
    call();
    const items = Array.from({ length: count[0]! }, (_, index) =>
      koffi.decode(bytes, index * koffi.sizeof(type), type),
    );
    return length ? items : items[0];
  };
}

/** The commands of `instance`, or those that need none. Each is looked up when first used. */
export function commandsOf(instance: Handle | null): Commands {
  const loader = loadLibrary('Vulkan', { linux: 'libvulkan.so.1', darwin: 'libvulkan.1.dylib', win32: 'vulkan-1.dll' });
  const lookUp = loader.func('void *vkGetInstanceProcAddr(void *instance, const char *name)');
  const bound: Record<string, Command> = {};
  const get = (_: unknown, name: string): Command => (bound[name] ??= bind(name, (symbol) => lookUp(instance, symbol)));
  return new Proxy(bound, { get }) as unknown as Commands;
}
