import { BufferPool, type Context, type Kernel, Program } from 'cl4ts';

const SOURCE = `
  kernel void mark_primes(global uchar* marks, uint first) {
    uint n = first + get_global_id(0);
    bool prime = n == 2 || (n > 2 && n % 2 == 1);
    for (uint d = 3; prime && d <= n / d; d += 2) prime = n % d != 0;
    marks[get_global_id(0)] = prime;
  }`;

/** An abort stops a wait, not a command. So work goes in slices, between which others get their turn too. */
const SLICE = 32_768;

/** Counts primes for any number of callers at once, with one kernel. */
export class PrimeCounter implements Disposable {
  readonly #kernel: Kernel<['global uchar* marks', 'uint first']>;
  readonly #pool: BufferPool;

  constructor(ctx: Context) {
    using program = Program.build(ctx, SOURCE);
    using kernel = program.kernel('mark_primes');
    this.#pool = BufferPool.create(ctx, { maxBytes: 64 * SLICE });
    this.#kernel = kernel.move();
  }

  /** The device memory that waits for the next caller. */
  get idleBytes(): number {
    return this.#pool.idleBytes;
  }

  /** How many primes there are from `from` up to, but not including, `to`. */
  async count(from: number, to: number, signal: AbortSignal): Promise<number> {
    // On an abort this is disposed under a running kernel, which is safe: the pool waits before it reuses the memory.
    using marks = this.#pool.take('uchar', SLICE, { uninitialized: true });
    let primes = 0;
    for (let first = from; first < to; first += SLICE) {
      const length = Math.min(SLICE, to - first);
      // A kernel keeps no arguments between launches, so callers cannot disturb each other.
      this.#kernel.run(length, marks, first);
      for (const mark of await marks.readAsync({ length, signal })) primes += mark;
    }
    return primes;
  }

  [Symbol.dispose](): void {
    this.#kernel.dispose();
    this.#pool.dispose();
  }
}
