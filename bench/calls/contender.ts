import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';

/** A program and its arguments. */
export type CommandLine = readonly [string, ...string[]];

/** A process that times one batch of an operation for each request. */
export class Contender implements Disposable {
  readonly #child;
  readonly #answers: AsyncIterator<string>;

  constructor([command, ...args]: CommandLine, env: NodeJS.ProcessEnv) {
    this.#child = spawn(command, args, { env, stdio: ['pipe', 'pipe', 'inherit'] });
    this.#answers = createInterface({ input: this.#child.stdout })[Symbol.asyncIterator]();
  }

  /** Nanoseconds per iteration; NaN for an operation that it does not have. */
  async time(name: string, size: number, iterations: number): Promise<number> {
    this.#child.stdin.write(`${name} ${size} ${iterations}\n`);
    const answer = await this.#answers.next();
    if (answer.done) throw new Error(`${this.#child.spawnfile} ended during ${name}.`);
    return Number(answer.value);
  }

  [Symbol.dispose](): void {
    this.#child.kill('SIGKILL');
  }
}

/** One contender's part in a comparison. */
export interface Entry {
  readonly contender: Contender;
  readonly name: string;
  readonly size: number;
}

const BATCH_NS = 20e6;
const WARM_UP_NS = 200e6;
const ROUNDS = 15;

/** Warms an entry up, and returns how many iterations fill a batch; 0 if it lacks the operation. */
async function calibrate({ contender, name, size }: Entry): Promise<number> {
  let iterations = 2;
  if (Number.isNaN(await contender.time(name, size, iterations))) return 0;
  for (let spent = 0; spent < WARM_UP_NS;) {
    const each = await contender.time(name, size, iterations);
    spent += each * iterations;
    iterations = 2 * Math.ceil(Math.min(iterations * 4, BATCH_NS / each / 2));
  }
  return iterations;
}

export function median(values: readonly number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1] ?? Number.NaN;
}

/** The median nanoseconds per iteration of each entry. They take turns, so that noise falls on all alike. */
export async function compare(entries: readonly Entry[]): Promise<number[]> {
  const counts: number[] = [];
  for (const entry of entries) counts.push(await calibrate(entry));
  const samples = entries.map((): number[] => []);
  for (let round = 0; round < ROUNDS; round++) {
    for (const [index, { contender, name, size }] of entries.entries()) {
      if (counts[index]! > 0) samples[index]!.push(await contender.time(name, size, counts[index]!));
    }
  }
  return samples.map(median);
}
