import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Context, DeviceBuffer, Program } from 'cl4ts';
import { expect, test } from 'vitest';
import { root } from '../../tools/entries.js';
import { outputOf, runProcess } from '../support/child.js';
import { cl4ts, folderWith } from './command.js';

/** As Notepad saves it. */
const saved = (...lines: string[]) => `\uFEFF${lines.join('\r\n')}`;

const KERNELS = saved(
  '#include "pair.h"',
  '#warning café',
  'kernel void scale(global REAL* x, const unsigned int n) { x[get_global_id(0)] *= n * FACTOR + ON; }',
  'kernel void many(constant Pair* p, Pair q, local int4* l, read_only image2d_t i, sampler_t s, float2 v) {}',
  'kernel void none() {}',
);

const USAGE = `
import { type Context, type DeviceBuffer, type DeviceImage, type Kernel, localMemory, Program, type Sampler } from 'cl4ts';
import type { Kernels } from './out/kernels.js';
declare const ctx: Context, floats: DeviceBuffer<'float'>, ints: DeviceBuffer<'int'>, image: DeviceImage, sampler: Sampler;

const program = Program.buildFile<Kernels>(ctx, 'kernels.cl');
const scale = program.kernel('scale');
scale.run(1, floats, 2);
scale.bind(1, floats).set('n', 3);
program.kernel('many').run(1, ints, new Uint8Array(8), localMemory('int4', 1), image, sampler, [1, 2]);
program.kernel('none').run(1);
export const plain: Kernel = scale;

// @ts-expect-error: no such kernel
program.kernel('scael');
// @ts-expect-error: the wrong element type
scale.run(1, ints, 2);
// @ts-expect-error: too few
scale.run(1, floats);
// @ts-expect-error: too many
program.kernel('none').run(1, 2);
// @ts-expect-error: no such parameter
scale.bind(1, floats).set('m', 3);
// @ts-expect-error: the image and the sampler are swapped
program.kernel('many').run(1, ints, new Uint8Array(8), localMemory('int4', 1), sampler, image, [1, 2]);
`;

test('build prints warnings and signatures, and writes a binary that runs and types that check', async () => {
  const config = {
    extends: join(root, 'tsconfig.json'),
    compilerOptions: { rootDir: root },
    include: ['*.ts'],
    exclude: [],
  };
  const folder = folderWith({
    'my kernels.cl': KERNELS,
    'in clude/pair.h': 'typedef struct { int a, b; } Pair;',
    'usage.ts': USAGE,
    'tsconfig.json': JSON.stringify(config),
  });
  const inputs = ['my kernels.cl', '-I', 'in clude', '-DREAL=float', '-D', 'FACTOR=(2 == 2) * 10', '--define', 'ON'];
  const result = await cl4ts(['build', ...inputs, '-o', 'out/k.bin', '--types', 'out/kernels.d.ts'], {}, folder);
  expect(outputOf(result).trim().split('\n').toSorted()).toEqual([
    'kernel void many(constant Pair* p, Pair q, local int4* l, read_only image2d_t i, sampler_t s, float2 v)',
    'kernel void none()',
    'kernel void scale(global float* x, uint n)',
  ]);
  expect(result.stderr.match(/^my kernels\.cl:.*/gm)).toEqual(['my kernels.cl:2:2: warning: café']);

  using ctx = Context.create();
  using program = Program.fromBinaries(ctx, [readFileSync(join(folder, 'out/k.bin'))]);
  using scale = program.kernel('scale', { params: ['global float*', 'uint'] });
  using x = DeviceBuffer.from(ctx, Float32Array.of(1, 2));
  scale.run(2, x, 3);
  expect([...x.read()]).toEqual([31, 62]);

  const tsc = join(root, 'node_modules/typescript/bin/tsc');
  expect(await runProcess(process.execPath, [tsc, '-p', folder])).toMatchObject({ status: 0, stdout: '' });
});

test.concurrent('build places each error in its own file, and writes nothing', async () => {
  const folder = folderWith({
    'a.cl': saved('#include "b.h"', 'kernel void a() {', '  /* é€ */ int x = lost;', '}'),
    'b.h': '\nint f() { return absent; }',
  });
  const { status, stdout, stderr } = await cl4ts(['build', 'a.cl', '--types', 'a.d.ts'], {}, folder);
  expect({ status, stdout }).toEqual({ status: 1, stdout: '' });
  expect(stderr).toMatch(/^b\.h:2:18: error: .*'absent'\na\.cl:3:20: error: .*'lost'$/m);
  expect(existsSync(join(folder, 'a.d.ts'))).toBe(false);
});

test.concurrent.for([
  [['missing.cl'], /missing\.cl/],
  [['a.cl', '-o', './a.cl'], /different files/],
  [['a.cl', '-o', 'b', '--types', 'b'], /different files/],
  [['a.cl', '--device', 'abacus'], /meets --device abacus/],
  [['a.cl', '--option=-no-such-option'], /no-such-option/],
  [['a.cl', '-D', '1st'], /'1st' is not a name/],
] as const)('build %j fails with the cause', async ([args, cause]) => {
  const folder = folderWith({ 'a.cl': 'kernel void a() {}' });
  const result = await cl4ts(['build', ...args], {}, folder);
  expect(result).toMatchObject({ status: 1, stderr: expect.stringMatching(cause) });
  expect(readFileSync(join(folder, 'a.cl'), 'utf8')).toBe('kernel void a() {}');
});
