import { CLError, type Context } from 'cl4ts';
import { assert, layer } from './rig.js';

/** Runs `work` in a new context once for each call that it makes, failing that call. Returns their names, sorted. */
export async function failEachCall(...args: Parameters<typeof sweep>): Promise<string[]> {
  // How often the library polls depends on timing, which can shift a call past its turn in one sweep.
  const names = new Set<string>();
  for (let round = 0; round < 3; round++) for (const name of await sweep(...args)) names.add(name);
  return [...names].sort();
}

async function sweep(check: () => unknown, newContext: () => Context, work: (ctx: Context) => void): Promise<string[]> {
  const failed = new Set<string>();
  // A failed release is reported as a warning.
  process.removeAllListeners('warning');
  // The first run, with no failure, asks the driver all that the library keeps for good.
  for (let nth = 0, call: string | undefined; nth < 2 || call; nth++) {
    {
      using ctx = newContext();
      let thrown: unknown;
      layer.failNth(nth);
      try {
        work(ctx);
      } catch (error) {
        thrown = error;
      }
      call = layer.stopFailing();
      if (thrown) assert.ok(call && thrown instanceof CLError && thrown.code === -5, thrown as Error);
      if (call) failed.add(call);
    }
    await check();
  }
  return [...failed];
}
