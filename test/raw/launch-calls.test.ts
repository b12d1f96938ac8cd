import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Address } from '../../src/raw/launch-calls.js';
import { outputOf, runChild } from '../support/child.js';

test('an address keeps all 64 bits, tagged pointers included', () => {
  const examples: [bigint][] = [[0n], [2n ** 31n], [2n ** 32n], [0xb400_007a_8000_0010n]];
  const keeps = (pointer: bigint) => new Address(pointer).pointer === pointer;
  fc.assert(fc.property(fc.bigInt(0n, 2n ** 64n - 1n), keeps), { seed: 1, examples });
});

// It uses every parameter of both calls.
const LAUNCH = `
  import { Context, DeviceBuffer, localMemory, Program } from 'cl4ts';
  using ctx = Context.create();
  using program = Program.build(ctx, \`kernel void k(global uint* x, local uint* shared, uint n) {
    shared[get_local_id(0)] = n + get_local_size(0); x[get_global_id(0)] = shared[get_local_id(0)]; }\`);
  using k = program.kernel('k');
  using x = DeviceBuffer.create(ctx, 'uint', 5);
  using filled = x.enqueueFill(7);
  using ran = k.enqueue({ global: 4, local: 2, globalOffset: 1, after: [filled] }, x, localMemory('uint', 2), 40);
  console.log(x.read({ after: [ran] }).join());`;

test.each([
  ['by default', {}],
  ['where code generation is forbidden', { nodeFlags: ['--disallow-code-generation-from-strings'] }],
])('a launch passes its pointers as structs %s', async (_, options) => {
  expect(outputOf(await runChild(LAUNCH, options))).toBe('7,42,42,42,42\n');
});

test('CL4TS_DEBUG=calls shows the pointers of a launch', async () => {
  const result = await runChild(LAUNCH, { env: { CL4TS_DEBUG: 'calls' } });
  expect(outputOf(result)).toBe('7,42,42,42,42\n');
  expect(result.stderr).toMatch(/^cl4ts: clSetKernelArg\(0x\w+, 1, 8, 0x0\) = 0$/m);
  expect(result.stderr).toMatch(/^cl4ts: clEnqueueNDRangeKernel\((0x\w+, ){2}1, (0x\w+, ){3}1, 0x\w+, 0x\w+\) = 0$/m);
});
