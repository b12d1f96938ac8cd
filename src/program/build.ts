import type { ContextState } from '../execution/context-state.js';
import { keyOf, load, store } from './cache.js';
import { fromSource } from './compiler.js';
import type { Recipe } from './recipe.js';
import type { Steps } from './steps.js';

/** Builds an executable, from the program cache if it can. Nothing that goes wrong with the cache fails the build. */
export function* build(context: ContextState, recipe: Recipe): Steps {
  const key = keyOf(recipe);
  try {
    if (key) return yield* load(context, key, recipe);
  } catch {
    // Missing, damaged or refused by the driver: it is built again, and replaced.
  }
  const program = yield* fromSource(context, recipe, 'clBuildProgram');
  try {
    if (key) store(key, program);
  } catch {
    // The folder is full or read-only.
  }
  return program;
}
