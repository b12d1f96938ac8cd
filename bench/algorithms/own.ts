// The side of the benchmark for cl4ts, or with the argument `plain` for plain JavaScript. See rival.ts.
import { readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { Context, DeviceBuffer } from 'cl4ts';
import { dot, elementwise, filter, max, random, scan, sort, sum } from 'cl4ts/algorithms';

interface Contest {
  run: () => number | void;
  reset?: () => void;
  /** What the first run left in its output, if it returns nothing. */
  answer?: () => number;
}

function best({ run, reset, answer }: Contest, budget: number, finish: () => void): string {
  let result: number | void = undefined;
  const time = (): number => {
    reset?.();
    finish();
    const start = performance.now();
    result = run();
    finish();
    return performance.now() - start;
  };
  let least = time();
  const first = answer?.() ?? result ?? 0;
  for (let spent = 0, ms; spent < budget; spent += ms) least = Math.min(least, (ms = time()));
  return `${least} ${first}`;
}

function onDevice(ctx: Context, work: string, floats: Float32Array, uints: Uint32Array, budget: number): string {
  using x = DeviceBuffer.from(ctx, floats);
  using y = DeviceBuffer.from(ctx, floats);
  using u = DeviceBuffer.from(ctx, uints);
  using v = DeviceBuffer.from(ctx, uints);
  const third = (buffer: typeof y | typeof v) => (): number =>
    buffer.read({ offset: Math.floor(x.length / 3), length: 1 })[0]!;
  const contests: Record<string, Contest> = {
    copy: { run: () => x.copyTo(y) },
    elementwise: { run: () => elementwise(y, 'a * x + y', { x, y, a: 2 }), answer: third(y) },
    sum: { run: () => sum(x) },
    max: { run: () => max(x) },
    dot: { run: () => dot(x, y) },
    scan: { run: () => scan(u, { into: v }), answer: third(v) },
    filter: {
      run() {
        using kept = filter(x, 'x > 0.5f');
        return kept.length;
      },
    },
    sort: { reset: () => u.copyTo(v), run: () => sort(v), answer: third(v) },
    random: { run: () => random(y, { seed: 1 }) },
  };
  return best(contests[work]!, budget, () => ctx.queue.finish());
}

/** Loops over typed arrays, which are several times faster than their `map`, `reduce` and `filter`. */
const PLAIN: Record<string, (x: Float32Array, y: Float32Array, u: Uint32Array, v: Uint32Array) => number> = {
  elementwise(x, y) {
    for (let i = 0; i < x.length; i++) y[i]! += 2 * x[i]!;
    return y[Math.floor(y.length / 3)]!;
  },
  sum(x) {
    let total = 0;
    for (let i = 0; i < x.length; i++) total += x[i]!;
    return total;
  },
  max(x) {
    let most = -Infinity;
    for (let i = 0; i < x.length; i++) if (x[i]! > most) most = x[i]!;
    return most;
  },
  dot(x, y) {
    let total = 0;
    for (let i = 0; i < x.length; i++) total += x[i]! * y[i]!;
    return total;
  },
  scan(_x, _y, u, v) {
    for (let i = 0, total = 0; i < u.length; i++) v[i] = total = (total + u[i]!) | 0;
    return v[Math.floor(v.length / 3)]!;
  },
  filter(x, y) {
    let kept = 0;
    for (let i = 0; i < x.length; i++) if (x[i]! > 0.5) y[kept++] = x[i]!;
    return kept;
  },
  sort: (_x, _y, _u, v) => v.sort()[Math.floor(v.length / 3)]!,
  random(_x, y) {
    for (let i = 0; i < y.length; i++) y[i] = Math.random();
    return 0;
  },
};

function onHost(work: string, x: Float32Array, u: Uint32Array, budget: number): string {
  const [y, v] = [x.slice(), u.slice()];
  const reset = work === 'sort' ? (): void => v.set(u) : undefined;
  return best({ run: () => PLAIN[work]!(x, y, u, v), reset }, budget, () => {});
}

using ctx = process.argv[2] === 'plain' ? undefined : Context.create();
for await (const line of createInterface(process.stdin)) {
  const [work, , data, budget] = line.split(' ') as [string, string, string, string];
  const bytes = (suffix: string): ArrayBuffer => new Uint8Array(readFileSync(data + suffix)).buffer;
  const [floats, uints] = [new Float32Array(bytes('.f32')), new Uint32Array(bytes('.u32'))];
  console.log(ctx ? onDevice(ctx, work, floats, uints, +budget) : onHost(work, floats, uints, +budget));
}
