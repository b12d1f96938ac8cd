import { execFileSync } from 'node:child_process';
import { DeviceBuffer, InvalidArgValue, InvalidSpecId, InvalidValue, Program, Unsupported } from 'cl4ts';
import { expect, test, type TestContext } from 'vitest';
import { has, needs } from '../support/capabilities.js';
import { childJson, outputOf, runChild } from '../support/child.js';
import { version12Env } from '../support/layer.js';
import { sharedContext } from './rig.js';

const ctx = sharedContext();

/** kernel void k(global int* out, int n) { *out = ON ? BASE + n : 0; }, where ON is constant 1 and BASE constant 7. */
const ASSEMBLY = `
  OpCapability Addresses
  OpCapability Kernel
  OpMemoryModel Physical64 OpenCL
  OpEntryPoint Kernel %k "k"
  OpDecorate %on SpecId 1
  OpDecorate %base SpecId 7
  %void = OpTypeVoid
  %bool = OpTypeBool
  %int = OpTypeInt 32 0
  %pointer = OpTypePointer CrossWorkgroup %int
  %signature = OpTypeFunction %void %pointer %int
  %on = OpSpecConstantTrue %bool
  %base = OpSpecConstant %int 100
  %zero = OpConstant %int 0
  %k = OpFunction %void None %signature
  %out = OpFunctionParameter %pointer
  %n = OpFunctionParameter %int
  %entry = OpLabel
  %sum = OpIAdd %int %base %n
  %result = OpSelect %int %on %sum %zero
  OpStore %out %result
  OpReturn
  OpFunctionEnd`;

function assembled(t: TestContext) {
  needs(t, 'spirv', 'tool:spirv-as');
  return execFileSync('spirv-as', ['--target-env', 'spv1.0', '-o', '-', '-'], { input: ASSEMBLY });
}

function result(program: Program) {
  using kernel = program.kernel('k', { params: ['global int*', 'int'] });
  using out = DeviceBuffer.create(ctx(), 'int', 1);
  kernel.run(1, out, -1);
  return out.read()[0];
}

test('a module runs with its own constants, and with those given', async (t) => {
  const module = assembled(t);
  using plain = Program.fromIL(ctx(), module);
  using negative = await Program.fromILAsync(ctx(), module, { constants: { 7: -5 } });
  using off = Program.fromIL(ctx(), new Uint32Array(Uint8Array.from(module).buffer), { constants: { 1: false } });
  expect([plain, negative, off].map(result)).toEqual([99, -6, 0]);
  expect(Buffer.from(plain.il)).toEqual(module);

  using kernel = plain.kernel('k');
  using out = DeviceBuffer.create(ctx(), 'int', 1);
  expect(() => kernel.run(1, out, 2)).toThrow(InvalidArgValue);
  kernel.run(1, out, Int32Array.of(2));
  expect(out.read()[0]).toBe(102);
});

test('before OpenCL 2.1 a module loads through cl_khr_il_program', async (t) => {
  needs(t, 'layer', 'cl_khr_il_program');
  const script = `
    import { Context, DeviceBuffer, Program } from 'cl4ts';
    using ctx = Context.create();
    using program = Program.fromIL(ctx, Buffer.from('${assembled(t).toString('hex')}', 'hex'));
    using kernel = program.kernel('k', { params: ['global int*', 'int'] });
    using out = DeviceBuffer.create(ctx, 'int', 1);
    kernel.run(1, out, -1);
    console.log(String(out.read()));`;
  const child = await runChild(script, { env: version12Env() });
  expect(outputOf(child).trim()).toBe('99');
  expect(child.stderr).toContain('clCreateProgramWithILKHR(');
});

test('constants are checked against the module', (t) => {
  const module = assembled(t);
  expect(() => Program.fromIL(ctx(), module, { constants: { 2: 1 } })).toThrow(InvalidSpecId);
  for (const constants of [{ 7: 1.5 }, { 7: 2 ** 32 }, { 7: true }, { 1: 1 }, { 7: new Uint8Array(3) }])
    expect(() => Program.fromIL(ctx(), module, { constants } as never)).toThrow(InvalidValue);
});

test('a module that is cut short or has a malformed header is a typed error', async (t) => {
  const outcomes = await childJson(`
    import { Context, Program } from 'cl4ts';
    using ctx = Context.create();
    const module = Buffer.from('${assembled(t).toString('hex')}', 'hex');
    const withWord = (index, value) => { const copy = Buffer.from(module); copy.writeUInt32LE(value, 4 * index); return copy; };
    const cut = Array.from(module, (_, length) => module.subarray(0, length));
    const damaged = [[0, 1], [1, 0], [1, 0x20000], [1, 0x16300], [3, 0], [3, 2], [3, 2 ** 32 - 1], [4, 1], [5, 17], [5, 0xffff0011]];
    const outcomes = [...cut, ...damaged.map(([index, value]) => withWord(index, value))].map((bytes) => {
      try { Program.fromIL(ctx, bytes).dispose(); return 'loaded'; } catch (error) { return error.name; }
    });
    console.log(JSON.stringify([...new Set(outcomes)]));`);
  expect(outcomes).toEqual(['InvalidValue', 'Unsupported']);
});

test('an empty module is refused, as unsupported where the driver takes no SPIR-V', () => {
  expect(() => Program.fromIL(ctx(), new Uint8Array())).toThrow(has('spirv') ? InvalidValue : Unsupported);
});
