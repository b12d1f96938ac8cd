// The child's half of scenarios.ts.
import assert from 'node:assert/strict';
import { writeSync } from 'node:fs';
import { inspect } from 'node:util';
import { LeakCheck } from 'cl4ts';
import type { Capability } from '../support/capabilities.js';
import { createRig, pause, type Rig } from './rig.js';

type Body = (rig: Rig) => unknown;

/** A test body, or one with what it needs. `leaks` is for those that drop owners on purpose. */
export type Scenario = Body | { needs?: Capability[]; leaks?: boolean; run: Body };
export type Scenarios = Record<string, Scenario>;

export const detailsOf = (scenario: Scenario) => (typeof scenario === 'function' ? { run: scenario } : scenario);

/** Runs the scenarios named on the command line, with a line of output for each that passes, until one fails. */
export async function play(scenarios: Scenarios) {
  const rig = createRig();
  const warnings: string[] = [];
  process.on('warning', (warning) => warnings.push(warning.message));
  for (const name of process.argv.slice(2)) {
    const { run, leaks } = detailsOf(scenarios[name]!);
    const started = performance.now();
    try {
      using _ = leaks ? undefined : LeakCheck.start();
      await run(rig);
      rig.ctx.queue.finish();
      while (rig.ctx.allocatedBytes > 0) pause(1);
      await new Promise(setImmediate);
      if (leaks) warnings.length = 0;
      assert.deepEqual(warnings, []);
    } catch (error) {
      writeSync(2, inspect((error as { suppressed?: unknown }).suppressed ?? error));
      process.exit(1);
    }
    writeSync(1, `passed ${Math.round(performance.now() - started)} ms: ${name}\n`);
  }
}
