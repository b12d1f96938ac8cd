// Runs random programs under the layer, and prints a verdict. Its argument is `Plan` as JSON.
import fc from 'fast-check';
import { allowance, repertoire, runProgram, type Step, tally, weights } from './random-program.js';
import { leaveStage } from './stage.js';

export interface Plan {
  seed: number;
  programs: number;
  /** How many programs may be compiled. */
  builds?: number;
  /** Look for a shorter program that fails too. */
  shrink?: boolean;
  /** Print each step, to find the one that crashes or hangs. */
  log?: boolean;
  /** Steps to run first, as `log` printed them. */
  replay?: Step[];
}

const { seed, programs, builds = 0, shrink = false, log = false, replay }: Plan = JSON.parse(process.argv[2]!);
Object.assign(allowance, { builds, log });

const verb = fc.constantFrom(...Object.entries(weights).flatMap(([name, weight]) => Array(weight).fill(name)));
const choices = fc.array(fc.noBias(fc.nat(5039)), { minLength: 7, maxLength: 7 });
const program = fc.array(fc.tuple(fc.noBias(verb), fc.noShrink(choices)), { maxLength: 200, size: 'max' });

let operations = 0;
let first: unknown;
const property = fc.asyncProperty(fc.noBias(program), async (steps: Step[]) => {
  operations += steps.length;
  if (log) console.error(`program: ${JSON.stringify(steps)}`);
  await runProgram(steps).catch((error) => {
    // What one failure leaves behind can spoil the programs that shrinking tries, so the first is reported too.
    first ??= error;
    throw error;
  });
});
const details = await fc.check(property, {
  seed,
  numRuns: programs,
  examples: replay ? [[replay]] : [],
  endOnFailure: !shrink,
});

const failure = details.failed ? [...new Set([first, details.errorInstance])].join('\n\nShrunk: ') : undefined;
const untried = repertoire.filter((name) => !tally[name]);
console.log(JSON.stringify({ failure, operations, untried, end: failure ? undefined : await leaveStage() }));
