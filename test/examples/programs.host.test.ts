// Each example as a user runs it, and under a leak check.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { pathToFileURL } from 'node:url';
import { PNG } from 'pngjs';
import { expect, test, vi, type TestContext } from 'vitest';
import { needs } from '../support/capabilities.js';
import { compileScript, outputOf, runChild, runFolder } from '../support/child.js';
import { blurred, collatzAnswer, greatestDifference, primesBetween, product, shares } from './references.js';

/** CLBlast compiles a great many kernels for its one call. */
const TIME_LIMIT_MS = 180_000;

async function leakChecked(name: string): Promise<string> {
  const main = await compileScript(new URL(`../../examples/${name}/main.ts`, import.meta.url));
  return `
    import { LeakCheck } from 'cl4ts';
    using check = LeakCheck.start();
    const main = ${JSON.stringify(pathToFileURL(main))};
    await import(main);`;
}

async function example(name: string, args: string[] = []) {
  return outputOf(await runChild(await leakChecked(name), { args, timeoutMs: TIME_LIMIT_MS }));
}

/** Starts an example that runs until `interrupt`, which resolves to the rest of its output. */
async function start(t: TestContext, name: string, ...args: string[]) {
  const child = spawn(process.execPath, [await compileScript(await leakChecked(name)), ...args]);
  t.onTestFinished(() => void child.kill('SIGKILL'));
  const interrupt = async () => {
    child.kill('SIGINT');
    const [stdout, stderr, [status]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'exit')]);
    return { status, stdout, stderr };
  };
  return { child, interrupt };
}

test.concurrent('vector-add adds, and times each step', async () => {
  const stdout = await example('vector-add');
  expect(stdout).toContain(`0, 3, 6, 9, ... ${3 * 999_999}`);
  expect(stdout.match(/^ {2}(upload|add|download) +\d+\.\d+ ms$/gm)).toHaveLength(3);
});

test.concurrent('matrix-multiply multiplies with the tile that it timed as fastest', async () => {
  const n = 37;
  const stdout = await example('matrix-multiply', [String(n)]);
  const timings = [...stdout.matchAll(/tile +(\d+): +([\d.]+) ms/g)].map(([, tile, ms]) => ({ tile, ms: Number(ms) }));
  expect(timings.length).toBeGreaterThan(1);
  expect(timings[0]!.ms).toBe(Math.min(...timings.map(({ ms }) => ms)));
  const matrix = (period: number) => Array.from({ length: n * n }, (_, i) => i % period);
  const sum = product(matrix(7), matrix(5), n, n, n).reduce((total, element) => total + element);
  expect(stdout).toContain(`With tile ${timings[0]!.tile}, the elements of the product sum to ${sum}.`);
});

test.concurrent('image-filter turns a PNG into a blurred PNG', async (t) => {
  needs(t, 'images');
  const [input, output] = [join(runFolder, 'café in.png'), join(runFolder, 'café out.png')];
  const png = new PNG({ width: 31, height: 20 });
  png.data.forEach((_, i) => (png.data[i] = i % 4 === 3 ? 255 : i * 37));
  // Without an alpha channel, as most photographs are saved.
  writeFileSync(input, PNG.sync.write(png, { colorType: 2 }));
  await example('image-filter', [input, output, '2']);
  const result = PNG.sync.read(readFileSync(output));
  expect([result.width, result.height]).toEqual([31, 20]);
  expect(greatestDifference(result.data, blurred(png.data, 31, 20, 2))).toBeLessThan(0.6);

  writeFileSync(input, 'GIF89a');
  await expect(example('image-filter', [input, output])).rejects.toThrow('café in.png cannot be read as a PNG file');
});

test.concurrent('heat-solver shows its progress, and on Ctrl-C draws how far it got', async (t) => {
  needs(t, 'linux');
  const { child, interrupt } = await start(t, 'heat-solver', '1000000000');
  expect(String(await once(child.stderr, 'data'))).toContain('Step 200 of 1000000000');
  const { status, stdout } = await interrupt();
  expect(status).toBe(0);
  expect(stdout).toMatch(/^After \d+00 steps/);
  // The left edge is held hot, and the right one cold.
  expect(stdout.match(/^\|@.{62} \|$/gm)).toHaveLength(16);
});

test.concurrent('http-service answers concurrent requests, and drops one whose client left', async (t) => {
  needs(t, 'linux');
  const { child, interrupt } = await start(t, 'http-service', '0');
  const origin = /http:\/\/127\.0\.0\.1:\d+/.exec(String(await once(child.stdout, 'data')))![0];
  const get = async (path: string, signal?: AbortSignal) => (await fetch(origin + path, { signal })).json();
  const stats = (expected: object) =>
    vi.waitFor(async () => expect(await get('/stats')).toMatchObject(expected), 30_000);

  const hangUp = new AbortController();
  const endless = get(`/primes?to=${2 ** 32}`, hangUp.signal).catch((error: Error) => error.name);
  await stats({ active: 1 });
  const ranges = [[0, 0], [0, 3], [2 ** 32 - 300, 2 ** 32], ...[1, 2, 3, 4, 5, 6].map((i) => [i * 999, i * 30_011])];
  const answers = await Promise.all(ranges.map(([from, to]) => get(`/primes?from=${from}&to=${to}`)));
  expect(answers).toEqual(ranges.map(([from, to]) => ({ from, to, primes: primesBetween(from!, to!) })));

  hangUp.abort();
  expect(await endless).toBe('AbortError');
  await stats({ active: 0, answered: ranges.length, cancelled: 1, idleBytes: expect.toSatisfy((bytes) => bytes > 0) });
  for (const query of ['', 'to=-1', 'to=1.5', 'from=5&to=4', `to=${2 ** 32 + 1}`]) {
    expect((await fetch(`${origin}/primes?${query}`)).status).toBe(400);
  }

  const cutShort = get(`/primes?to=${2 ** 32}`).catch((error: Error) => error.name);
  await stats({ active: 1 });
  expect(await interrupt()).toMatchObject({ status: 0, stderr: '' });
  expect(await cutShort).toBe('TypeError');
});

test.concurrent('clblast computes with our buffers and queue', { timeout: TIME_LIMIT_MS }, async (t) => {
  needs(t, 'clblast');
  const counting = (first: number, length: number) => Array.from({ length }, (_, i) => first + i);
  const expected = product(counting(1, 6), counting(7, 12), 2, 4, 3).map((element) => 2 * element + 100);
  const rows = (await example('clblast')).trim().split('\n').slice(1);
  expect(rows.flatMap((row) => row.split(' ').map(Number))).toEqual(expected);
});

test.concurrent('all-devices gives each device a share, and their answers add up', async () => {
  const limit = 600_001;
  const stdout = await example('all-devices', [String(limit)]);
  expect(stdout).toContain(collatzAnswer(limit));
  const done = shares(stdout);
  expect(done).toHaveLength(stdout.match(/is at work/g)!.length);
  expect(done).not.toContain(0);
  expect(done.reduce((sum, share) => sum + share)).toBe(limit);
});
