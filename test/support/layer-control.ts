// For child processes started with `layerEnv()`. Its state is the process's, and so is shared with Workers.
import koffi from 'koffi';
import type { LayerReport } from './layer.js';

const library = koffi.load(process.env.OPENCL_LAYERS!);
const judging: () => boolean = library.func('bool layer_judging()');
const report: () => string = library.func('const char *layer_report()');
const count: (handle: bigint) => number = library.func('int layer_count(uintptr_t)');
const failNth: (n: number, code: number) => void = library.func('void layer_fail_nth(long, int)');
const failedCall: () => string | null = library.func('const char *layer_failed_call()');
const callCount: () => number = library.func('long layer_call_count()');
const callName: (index: number) => string = library.func('const char *layer_call_name(long)');
const clearViolations: () => void = library.func('void layer_clear_violations()');

/** A layer that the loader ignored would otherwise find every program faultless. */
function judged<T>(answer: T): T {
  if (!judging()) throw new Error('No OpenCL call has passed through the layer.');
  return answer;
}

export const layer = {
  report: (): LayerReport => judged(JSON.parse(report())),
  /** The number of live objects of each kind that has any: `{}` when all is released. */
  live: (): LayerReport['live'] => layer.report().live,
  violations: (): string[] => layer.report().violations,
  clearViolations,
  /** The references that the process holds to one handle: creates and retains, less releases. */
  count: (handle: bigint): number => judged(count(handle)),

  /** Makes the Nth call from now, counting from 1, fail with `code`. The default is CL_OUT_OF_RESOURCES. */
  failNth: (n: number, code = -5): void => failNth(n, code),
  /** Ends `failNth`, and names the command that it failed; `undefined` if there were fewer than N calls. */
  stopFailing(): string | undefined {
    const name = failedCall() ?? undefined;
    failNth(0, 0);
    return judged(name);
  },

  /** The number of calls so far. */
  callCount,
  /** The commands called since `callCount()` returned `start`. */
  callsSince: (start: number): string[] =>
    judged(Array.from({ length: callCount() - start }, (_, index) => callName(start + index))),
  /** The commands that `action` calls: `[]` when it reaches no driver. */
  calls(action: () => unknown): string[] {
    const start = callCount();
    action();
    return layer.callsSince(start);
  },
};
