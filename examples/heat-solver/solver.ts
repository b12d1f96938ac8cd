import { type BoundKernel, type Context, DeviceBuffer, Program } from 'cl4ts';

const SOURCE = `
  kernel void diffuse(global const float* now, global float* next, float rate) {
    size_t x = get_global_id(0), y = get_global_id(1), width = get_global_size(0), i = y * width + x;
    bool rim = x == 0 || y == 0 || x == width - 1 || y == get_global_size(1) - 1;
    next[i] = rim ? now[i] : now[i] + rate * (now[i - 1] + now[i + 1] + now[i - width] + now[i + width] - 4 * now[i]);
  }`;

/** The steps that are queued between two reports of progress. */
const BATCH = 200;

/** A plate whose rim keeps its first temperatures. */
export interface Plate {
  width: number;
  height: number;
  /** The diffusivity times the time step, over the square of a cell's size. Above 0.25 the method is unstable. */
  rate: number;
  temperature(x: number, y: number): number;
}

/** The options of `advance`. */
export interface AdvanceOptions {
  signal?: AbortSignal;
  onProgress?: (stepsDone: number) => void;
}

/** One of the two fields, with the launch that computes the other from it. */
interface Phase {
  field: DeviceBuffer<'float'>;
  step: BoundKernel;
}

/** Solves the heat equation by explicit finite differences. It owns all that it uses: dispose it. */
export class HeatSolver implements Disposable {
  readonly #phases: readonly [Phase, Phase];
  #steps = 0;

  /** The context may be disposed afterwards: the solver's objects keep it alive. */
  constructor(ctx: Context, plate: Plate) {
    const { width, height, rate } = plate;
    if (!(rate > 0 && rate <= 0.25)) throw new RangeError('rate must be above 0, and at most 0.25.');
    const start = Float32Array.from({ length: width * height }, (_, i) =>
      plate.temperature(i % width, Math.floor(i / width)),
    );

    // If a line throws, `using` releases what came before it. Only at the end does ownership move into the solver.
    using program = Program.build(ctx, SOURCE);
    using diffuse = program.kernel('diffuse');
    using even = DeviceBuffer.from(ctx, start);
    using odd = DeviceBuffer.create(ctx, 'float', start.length);
    using forth = diffuse.bind([width, height], even, odd, rate);
    using back = diffuse.bind([width, height], odd, even, rate);
    this.#phases = [
      { field: even.move(), step: forth.move() },
      { field: odd.move(), step: back.move() },
    ];
  }

  /** How many steps have been queued. */
  get steps(): number {
    return this.#steps;
  }

  /** The temperatures after those steps, row by row. It is borrowed: `retain()` it to outlive the solver. */
  get field(): DeviceBuffer<'float'> {
    return this.#phase.field.borrow();
  }

  /** Takes `count` steps, leaving the event loop free. After an abort, `steps` says how far it got. */
  async advance(count: number, { signal, onProgress }: AdvanceOptions = {}): Promise<void> {
    for (let done = 0; done < count;) {
      signal?.throwIfAborted();
      for (const end = Math.min(count, done + BATCH); done < end; done++, this.#steps++) this.#phase.step.run();
      await this.field.context.queue.finishAsync({ signal });
      onProgress?.(done);
    }
  }

  [Symbol.dispose](): void {
    for (const { field, step } of this.#phases) {
      field.dispose();
      step.dispose();
    }
  }

  get #phase(): Phase {
    return this.#phases[this.#steps % 2]!;
  }
}
