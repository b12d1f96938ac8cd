// What the children of these tests stand on. They run under the layer.
import assert from 'node:assert/strict';
import { Context, Device, type Owner, Program } from 'cl4ts';
import { cl } from 'cl4ts/raw';
import { layer } from '../support/layer-control.js';
import { kindsOn } from './kinds.js';
import { SOURCE } from './supplier.js';

export const root = Device.select();
export const available = new Map(kindsOn(root));

/** The library's warnings, which are collected and not printed. */
export const warnings: string[] = [];
process.emitWarning = (warning) => void warnings.push(String(warning));

/** Adds a reference behind the library's back, as foreign code would. */
export function retainRaw(noun: string, handle: bigint): bigint {
  assert.equal((cl as any)[`clRetain${noun}`](handle), 0);
  return handle;
}

export function releaseRaw(noun: string, handle: bigint): void {
  assert.equal((cl as any)[`clRelease${noun}`](handle), 0);
}

/**
 * A context and a built program that only foreign references keep. Wrapping them gives each trial a fresh library
 * state, which must go away again entirely, at no cost in compiling.
 */
export const shared = (() => {
  using ctx = Context.create({ device: root });
  using program = Program.build(ctx, SOURCE);
  return { context: retainRaw('Context', ctx.handle), program: retainRaw('Program', program.handle) };
})();

/** While a promise is pending the poller hurries, for every context, so waiting on this one speeds up the clean-up. */
const pacemaker = Context.create({ device: root });
await pacemaker.queue.finishAsync();

/** How long clean-up may take. A run that is expected to leak sets it low. */
export const patience = { ms: Number(process.env.CL4TS_TEST_PATIENCE_MS ?? 20_000) };

/** Runs `check` until it passes: clean-up follows the work that is still queued. */
export async function eventually(check: () => void): Promise<void> {
  const deadline = Date.now() + patience.ms;
  for (;;) {
    try {
      return check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
    await pacemaker.queue.finishAsync();
  }
}

/** Takes note of what is live. The result waits until just that is live again. */
export function baseline(): () => Promise<void> {
  const state = () => ({ ...layer.report(), shared: [layer.count(shared.context), layer.count(shared.program)] });
  layer.clearViolations();
  const before = state();
  return () => eventually(() => assert.deepEqual(state(), before));
}

/** The owners in what an action gave. */
export function ownersIn(result: unknown): Owner[] {
  return [result].flat().filter((value: any) => typeof value?.retain === 'function') as Owner[];
}

/** Lets go of the stage, and gives the layer's last word. */
export async function leaveStage() {
  pacemaker.dispose();
  releaseRaw('Program', shared.program);
  releaseRaw('Context', shared.context);
  return layer.report();
}
