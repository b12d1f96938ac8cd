import { type ChildProcessByStdio, spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import type { Readable, Writable } from 'node:stream';

/** The least time of some runs, and a number from the first one's result by which to check it. */
export interface Timing {
  readonly ms: number;
  readonly answer: number;
}

/**
 * A process that reads lines of `work length data budget`, where `data` names two files in its folder, `.f32` and
 * `.u32`. It runs the work once, then again until `budget` ms are spent, and writes a line of `ms answer`.
 */
export class Rival implements Disposable {
  readonly #child: ChildProcessByStdio<Writable, Readable, null>;
  readonly #lines: AsyncIterator<string>;

  constructor(command: readonly string[], cwd: string, env: NodeJS.ProcessEnv) {
    this.#child = spawn(command[0]!, command.slice(1), { cwd, env, stdio: ['pipe', 'pipe', 'inherit'] });
    this.#lines = createInterface(this.#child.stdout)[Symbol.asyncIterator]();
  }

  async time(work: string, length: number, data: string, budget: number): Promise<Timing> {
    this.#child.stdin.write(`${work} ${length} ${data} ${budget}\n`);
    const { value, done } = await this.#lines.next();
    if (done) throw new Error(`${this.#child.spawnargs.join(' ')} ended during ${work} of ${data}.`);
    const [ms, answer] = value.split(' ').map(Number) as [number, number];
    return { ms, answer };
  }

  [Symbol.dispose](): void {
    this.#child.stdin.end();
  }
}
