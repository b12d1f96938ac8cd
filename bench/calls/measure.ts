import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { layerEnv } from '../../test/support/layer.js';
import type { Case, Group } from './cases.js';
import { type CommandLine, compare, Contender, type Entry, median } from './contender.js';
import type { Programs } from './prepare.js';

/** Nanoseconds for one case; NaN where a peer lacks it. */
export interface Measurement {
  readonly cl4ts: number;
  readonly pyopencl: number;
  readonly c: number;
  readonly koffi: number;
  /** Of the peer that the case's target names. */
  readonly reference: number;
}

/** Times the cases of a group, with one process for each contender throughout. */
export async function measureGroup(
  { contenders }: Programs,
  env: NodeJS.ProcessEnv,
  group: Group,
): Promise<Map<Case, Measurement>> {
  const under = group.noop ? { ...env, ...layerEnv({ noop: true }) } : env;
  using cl4ts = new Contender(contenders.cl4ts, under);
  using pyopencl = new Contender(contenders.pyopencl, under);
  using c = new Contender(contenders.c, under);
  using koffi = new Contender(contenders.koffi, under);
  // For the cases that are measured against another of our own.
  using second = new Contender(contenders.cl4ts, under);
  const results = new Map<Case, Measurement>();
  for (const one of group.cases) {
    const { name, size = 0, target } = one;
    const peers = { pyopencl, c, cl4ts: second };
    const peer = (key: keyof typeof peers): Entry =>
      key === target.peer
        ? { contender: peers[key], name: target.name ?? name, size: target.size ?? size }
        : { contender: peers[key], name, size };
    const entries = [
      { contender: cl4ts, name, size },
      peer('pyopencl'),
      peer('c'),
      { contender: koffi, name, size },
      ...(target.peer === 'cl4ts' ? [peer('cl4ts')] : []),
    ];
    const [ours, python, native, bare, own] = (await compare(entries)) as [number, number, number, number, number];
    results.set(one, {
      cl4ts: ours,
      pyopencl: python,
      c: native,
      koffi: bare,
      reference: { pyopencl: python, c: native, cl4ts: own }[target.peer],
    });
  }
  return results;
}

async function timeToFirstResult([command, ...args]: CommandLine, env: NodeJS.ProcessEnv): Promise<number> {
  const start = performance.now();
  const child = spawn(command, args, { env, stdio: ['ignore', 'pipe', 'inherit'] });
  const closed = once(child, 'close');
  const [output] = await Promise.race([once(child.stdout, 'data'), closed]);
  const elapsed = performance.now() - start;
  if (String(output).trim() !== '1') throw new Error(`${args.join(' ')} gave ${String(output)}.`);
  await closed;
  return elapsed;
}

/** The median milliseconds from starting each script to its first result, with warm caches. */
export async function measureStart(
  { starters }: Programs,
  env: NodeJS.ProcessEnv,
): Promise<Record<keyof Programs['starters'], number>> {
  const samples = { cl4ts: [] as number[], pyopencl: [] as number[], koffi: [] as number[] };
  for (let round = 0; round < 15; round++) {
    for (const name of ['cl4ts', 'pyopencl', 'koffi'] as const)
      samples[name].push(await timeToFirstResult(starters[name], env));
  }
  return { cl4ts: median(samples.cl4ts), pyopencl: median(samples.pyopencl), koffi: median(samples.koffi) };
}
