import { createRequire } from 'node:module';
import shared from 'koffi';

/** koffi runs C on stacks of its own, and a driver's compiler recurses deeply. This is the most koffi allows. */
const STACK_BYTES = 16 * 1024 * 1024;

/**
 * Loads koffi's addon a second time. Its settings belong to one instance and freeze when that instance opens a
 * library, so on the shared one we could neither count on setting ours nor leave the application's alone.
 */
function privateInstance(): typeof shared {
  const modules = createRequire(process.execPath).cache;
  // By a member, as a loader that turns modules into CommonJS hands us a copy of the exports.
  const isKoffi = (path: string): boolean => path.endsWith('.node') && modules[path]?.exports?.sizeof === shared.sizeof;
  const addonPath = Object.keys(modules).find(isKoffi);
  if (addonPath === undefined)
    throw new Error('cl4ts cannot find the koffi addon. In a bundle, mark koffi as external.');
  const addon = { exports: {} as typeof shared };
  process.dlopen(addon, addonPath);
  addon.exports.config({ sync_stack_size: STACK_BYTES, async_stack_size: STACK_BYTES, resident_async_pools: 1 });
  return addon.exports;
}

/** The library's own koffi instance. Types made by another instance mean nothing to it; addresses are shared. */
export const koffi: typeof shared = privateInstance();

/** A shared library that koffi has opened. */
export type Library = ReturnType<typeof koffi.load>;

const keptObjects: unknown[] = [];

/** Keeps a library or a type from being garbage-collected, at which Bun crashes. */
export function kept<T>(object: T): T {
  keptObjects.push(object);
  return object;
}

/** Opens a shared library for good; `null` is the process itself. */
export function openLibrary(path: string | null): Library {
  return kept(koffi.load(path));
}
