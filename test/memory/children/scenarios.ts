import { deepStrictEqual } from 'node:assert';
import { setImmediate } from 'node:timers/promises';
import { liveResources } from 'cl4ts';

/** Runs each scenario in turn, naming it first so that a crash or hang can be placed. None may leave an owner. */
export async function runScenarios(scenarios: Record<string, () => unknown>) {
  const before = liveResources();
  for (const [name, scenario] of Object.entries(scenarios)) {
    console.log(name);
    await scenario();
    deepStrictEqual(liveResources(), before);
  }
  console.log(`all ${Object.keys(scenarios).length} passed`);
}

/** Collects garbage and lets finalizers run. */
export async function collectGarbage() {
  for (let round = 0; round < 3; round++) {
    await setImmediate();
    globalThis.gc!();
  }
  await setImmediate();
}
