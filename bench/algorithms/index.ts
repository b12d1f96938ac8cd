// npm run bench:algorithms -- [lane] [--work sort] [--length 1048576] [--data random] [--rounds 3]
// It needs g++ and Boost's headers (Debian's libboost-dev), and installs PyOpenCL with micromamba.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { condaPrefix, type LaneName, lanes, prepareLane } from '../../tools/lanes.js';
import { buildBesideLibrary } from '../published.js';
import { Rival, type Timing } from './rival.js';

const KI = 1024;
const MI = KI * KI;
const BUDGET_MS = 100;

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    work: { type: 'string', multiple: true, default: 'elementwise sum max dot scan filter sort random'.split(' ') },
    data: { type: 'string', multiple: true, default: ['random', 'sorted', 'constant'] },
    length: { type: 'string', multiple: true },
    rounds: { type: 'string', default: '3' },
  },
});
const lane = positionals[0] ?? 'pocl7';
if (!Object.hasOwn(lanes, lane))
  throw new Error(`There is no lane ${lane}. Choose from ${Object.keys(lanes).join(', ')}.`);

const here = (file: string): string => fileURLToPath(new URL(file, import.meta.url));
const folder = mkdtempSync(join(tmpdir(), 'cl4ts-bench-'));
process.on('exit', () => rmSync(folder, { recursive: true, force: true }));

const written = new Set<string>();

/** Writes made-up integers, and the same scaled to floats in [0, 1). Returns the files' name. */
function dataFiles(pattern: string, length: number): string {
  const name = `${pattern}-${length}`;
  if (written.has(name)) return name;
  const uints = new Uint32Array(length).fill(0xc0000000);
  let state = 1;
  if (pattern !== 'constant')
    for (let i = 0; i < length; i++)
      uints[i] = ((state ^= state << 13), (state ^= state >>> 17), (state ^= state << 5));
  if (pattern === 'sorted') uints.sort();
  writeFileSync(join(folder, `${name}.u32`), uints);
  writeFileSync(
    join(folder, `${name}.f32`),
    new Float32Array(length).map((_, i) => (uints[i]! >>> 8) / 2 ** 24),
  );
  written.add(name);
  return name;
}

const prepared = await prepareLane(lane as LaneName);
// One device, with every core.
const env = { ...prepared.env, POCL_DEVICES: undefined };
const python = join(condaPrefix('pyopencl', ['pyopencl']), 'bin/python');
execFileSync('g++', ['-O2', '-w', here('boost.cpp'), '-o', join(folder, 'boost'), '-l:libOpenCL.so.1'], {
  stdio: 'inherit',
});
const own = [prepared.node, join(await buildBesideLibrary('bench-algorithms', [here('own.ts')]), 'own.js')];
using cl4ts = new Rival(own, folder, env);
using boost = new Rival([join(folder, 'boost')], folder, env);
using pyopencl = new Rival([python, '-W', 'ignore', here('pyopencl_rival.py')], folder, env);
using plain = new Rival([...own, 'plain'], folder, env);

/** The best times of cl4ts, the two peers, plain JavaScript and a copy, which take turns. */
async function contest(work: string, length: number, data: string): Promise<Timing[]> {
  const entries = [...[cl4ts, boost, pyopencl, plain].map((rival) => [rival, work] as const), [cl4ts, 'copy'] as const];
  const best: Timing[] = [];
  for (let round = 0; round < Number(options.rounds); round++) {
    for (const [index, [rival, task]] of entries.entries()) {
      const known = best[index];
      // A run of seconds has little noise in it.
      if (known && known.ms > 2000) continue;
      const timing = await rival.time(task, length, data, BUDGET_MS);
      if (!known || timing.ms < known.ms) best[index] = timing;
    }
  }
  return best;
}

console.log('| Work | Length | Data | cl4ts | Boost.Compute | PyOpenCL | JavaScript | Copy | ÷ best peer | ÷ copy |');
console.log('|---|---|---|--:|--:|--:|--:|--:|--:|--:|');
for (const work of options.work) {
  for (const length of options.length?.map(Number) ?? [KI, MI, ...(work === 'sort' ? [4 * MI] : []), 16 * MI]) {
    for (const pattern of work === 'random' ? ['random'] : options.data) {
      const timings = await contest(work, length, dataFiles(pattern, length));
      const [ours, first, second, reference, copy] = timings as [Timing, Timing, Timing, Timing, Timing];
      const off = ({ answer }: Timing, by: number): boolean =>
        Math.abs(answer - reference.answer) > by * reference.answer;
      if (off(ours, 1e-7)) throw new Error(`${work} gave ${ours.answer}, and JavaScript ${reference.answer}.`);
      const cells = timings.map((one) => `${+one.ms.toPrecision(3)}${one !== copy && off(one, 1e-3) ? ' (off)' : ''}`);
      const ratios = [Math.min(first.ms, second.ms), copy.ms].map((ms) => (ours.ms / ms).toFixed(2));
      console.log(`| ${[work, length, pattern, ...cells, ...ratios].join(' | ')} |`);
    }
  }
}
console.log('\nTimes are in ms. (off): the result differs from that of JavaScript by more than 0.1%.');
