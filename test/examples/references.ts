// What the examples should compute, worked out on the host by other means.

export function product(a: ArrayLike<number>, b: ArrayLike<number>, m: number, n: number, k: number): number[] {
  return Array.from({ length: m * n }, (_, at) => {
    let sum = 0;
    for (let i = 0; i < k; i++) sum += a[Math.floor(at / n) * k + i]! * b[i * n + (at % n)]!;
    return sum;
  });
}

/** The whole square of the Gaussian, in one pass and in doubles. */
export function blurred(data: Uint8Array, width: number, height: number, sigma: number): number[] {
  const radius = Math.ceil(3 * sigma);
  const clamp = (value: number, size: number) => Math.max(0, Math.min(size - 1, value));
  return Array.from({ length: width * height }, (_, at) => {
    const colour = [0, 0, 0];
    let [alpha, total] = [0, 0];
    for (let dy = -radius; dy <= radius; dy++) {
      for (let dx = -radius; dx <= radius; dx++) {
        const from = 4 * (clamp(Math.floor(at / width) + dy, height) * width + clamp((at % width) + dx, width));
        const weight = Math.exp(-(dx * dx + dy * dy) / (2 * sigma * sigma));
        total += weight;
        alpha += weight * data[from + 3]!;
        for (const channel of [0, 1, 2]) colour[channel]! += weight * data[from + 3]! * data[from + channel]!;
      }
    }
    return [...colour.map((sum) => (alpha > 0 ? sum / alpha : 0)), alpha / total];
  }).flat();
}

export function greatestDifference(actual: ArrayLike<number>, expected: ArrayLike<number>): number {
  if (actual.length !== expected.length) return Infinity;
  return Array.from(expected).reduce((most, value, i) => Math.max(most, Math.abs(value - actual[i]!)), 0);
}

/** By the sieve of Eratosthenes. */
export function primesBetween(from: number, to: number): number {
  const composite = new Uint8Array(to - from);
  for (let d = 2; d * d < to; d++) {
    for (let n = Math.max(d * d, Math.ceil(from / d) * d); n < to; n += d) composite[n - from] = 1;
  }
  return composite.filter((mark, i) => !mark && from + i >= 2).length;
}

/** The last line of the all-devices example. Each chain is followed only until it meets a known one. */
export function collatzAnswer(limit: number): string {
  const steps = new Uint32Array(limit + 1);
  let [longest, total] = [1, 0];
  for (let start = 2; start <= limit; start++) {
    let [n, count] = [start, 0];
    for (; n >= start; count++) n = n % 2 ? 3 * n + 1 : n / 2;
    total += steps[start] = count + steps[n]!;
    if (steps[start]! > steps[longest]!) longest = start;
  }
  return `The longest chain starts at ${longest} and has ${steps[longest]} steps; all have ${total}.`;
}

/** How many numbers each device did, from the output of the all-devices example. */
export function shares(stdout: string): number[] {
  return [...stdout.matchAll(/did (\d+) numbers/g)].map((match) => Number(match[1]));
}
