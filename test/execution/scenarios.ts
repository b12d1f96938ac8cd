import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { has, needs } from '../support/capabilities.js';
import { runChild } from '../support/child.js';
import { detailsOf, type Scenarios } from './play.js';

/**
 * Makes a test of each scenario that `file` exports. A fault in any could hang or crash, so they run in a child, which
 * they share until one fails.
 */
export function testScenarios(file: URL, scenarios: Scenarios) {
  const script = `
    import { scenarios } from ${JSON.stringify(fileURLToPath(file))};
    import { play } from './execution/play.js';
    await play(scenarios);`;
  const needsOf = (name: string) => detailsOf(scenarios[name]!).needs ?? [];
  const outcomes = new Map<string, string>();

  async function playFrom(first: string) {
    const names = Object.keys(scenarios).filter((name) => needsOf(name).every(has));
    const args = names.slice(names.indexOf(first));
    const output = await runChild(script, { nodeFlags: ['--expose-gc'], args }).then(
      ({ status, signal, stdout, stderr }) => `${stdout}${stderr}\nended with ${signal ?? status}`,
      (hang: Error) => hang.message,
    );
    const passed = output.match(/^passed \d+ ms: /gm)?.length ?? 0;
    for (const name of args.slice(0, passed)) outcomes.set(name, 'passed');
    if (!output.endsWith('ended with 0') || passed < args.length)
      outcomes.set(args[Math.min(passed, args.length - 1)]!, output.replace(/^passed .*\n/gm, ''));
  }

  for (const name of Object.keys(scenarios)) {
    test(name, async (t) => {
      needs(t, ...needsOf(name));
      if (!outcomes.has(name)) await playFrom(name);
      if (outcomes.get(name) !== 'passed') expect.fail(outcomes.get(name));
    });
  }
}
