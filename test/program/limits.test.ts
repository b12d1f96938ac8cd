import { expect, test } from 'vitest';
import { childJson } from '../support/child.js';

test('statements just under the limit build and run, blocking or not', async () => {
  const results = await childJson(`
    import { Context, DeviceBuffer, Program } from 'cl4ts';
    using ctx = Context.create();
    const sum = (terms) => '1' + '+y'.repeat(terms);
    const statements = [
      'out[1] = ' + sum(9990) + ';',
      'out[2] = ' + '(int)'.repeat(995) + 'y;',
      'out[3] = ' + '~'.repeat(994) + 'y;',
      'out[4] = ' + '(int)'.repeat(490) + '(' + sum(5000) + ');',
      'out[5] = ' + 'x = '.repeat(4990) + 'y;',
    ];
    const source = (name) => 'kernel void ' + name + '(global int* out) { int x, y = out[0] + 1; ' + statements.join('') + '}';
    const results = [];
    for (const program of [Program.build(ctx, source('a'), { options: ['-w'] }), await Program.buildAsync(ctx, source('b'), { options: ['-w'] })]) {
      using owned = program;
      using kernels = program.kernels();
      using out = DeviceBuffer.create(ctx, 'int', 6);
      kernels[0].run(1, out);
      results.push([...out.read()]);
    }
    console.log(JSON.stringify(results));`);
  expect(results).toEqual(Array(2).fill([0, 9991, 1, 1, 5001, 1]));
});

test('statements that would overflow the stack are refused', async () => {
  const messages = await childJson<string[]>(`
    import { Context, Program } from 'cl4ts';
    using ctx = Context.create();
    const messages = [];
    for (const statement of ['x = y' + '+y'.repeat(200_000), 'x = ' + '(int)'.repeat(9000) + 'y']) {
      const source = 'kernel void k(int x, int y) { ' + statement + '; }';
      try { Program.build(ctx, source); } catch (error) { messages.push(String(error)); }
      await Program.compileAsync(ctx, source).catch((error) => messages.push(String(error)));
    }
    try { Program.build(ctx, ' '.repeat(2 ** 25 + 1)); } catch (error) { messages.push(String(error)); }
    console.log(JSON.stringify(messages));`);
  const pair = ['Build', 'Compile'].map((verb) =>
    expect.stringMatching(`^${verb}ProgramFailure: .*limit is 10000 operators`),
  );
  expect(messages).toEqual([...pair, ...pair, expect.stringMatching(/^InvalidValue: .*longer than 33554432/)]);
});
