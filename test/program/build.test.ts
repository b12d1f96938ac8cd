import { join, relative } from 'node:path';
import { pathToFileURL } from 'node:url';
import { inspect } from 'node:util';
import * as cl4ts from 'cl4ts';
import { BuildProgramFailure, InvalidBuildOptions, Program } from 'cl4ts';
import { expect, test } from 'vitest';
import { has } from '../support/capabilities.js';
import { folderOf, output, sharedContext, thrown, writing } from './rig.js';

const ctx = sharedContext();
const failure = (build: () => unknown) => thrown<BuildProgramFailure>(build);
const errorPlaces = ({ diagnostics }: BuildProgramFailure) =>
  diagnostics.filter(({ severity }) => severity === 'error').map(({ file, line }) => `${file}:${line}`);

test('a build that succeeds has a status, options, a log and its source', () => {
  const strings = ['// no line end', '#warning mind the gap', writing('__LINE__')];
  using program = Program.build(ctx(), strings, { options: ['-cl-mad-enable'] });
  expect(output(program)).toEqual([3]);
  expect([program.buildStatus(), program.binaryType(), program.numKernels]).toEqual(['success', 'executable', 1]);
  expect(program.buildOptions()).toContain('-cl-mad-enable');
  expect(program.buildLog()).toMatch(/<source>:2:.*mind the gap/);
  expect(program.diagnostics()).toMatchObject([{ file: '<source>', line: 2, severity: 'warning' }]);
  expect(program.source).toBe(strings.join('\n'));
  expect(inspect(program)).toBe("Program { kernels: [ 'k' ] }");
  expect(() => program.kernel('K')).toThrow(/no kernel "K". Did you mean "k"/);
  expect(() => program.kernel('b')).toThrow(/no kernel "b". Its kernels/);
});

test('a program with no kernel says so', () => {
  using program = Program.build(ctx(), '' as string);
  using all = program.kernels();
  expect([all.length, program.numKernels]).toEqual([0, 0]);
  expect(() => program.kernel('k')).toThrow(/It has none/);
});

test('defines and headers keep their spaces, quotes and accents', () => {
  const source = `#include "it's là/a b.h"\n${writing('sizeof(TEXT)', 'SUM * 2', 'TWICE(3)', '1-NEGATIVE', 'ON', 'BIG >> 40', 'NESTED', 'UNSET')}`;
  using program = Program.build(ctx(), source, {
    defines: {
      TEXT: '"é \\" -D x"',
      SUM: '(1 + 2)',
      'TWICE(x)': '2 * x',
      NEGATIVE: -1,
      ON: true,
      BIG: 1n << 42n,
      UNSET: undefined,
    },
    headers: { "it's là/a b.h": '#include "../c.h"\nenum { UNSET = 9 };', 'c.h': '\uFEFF#define NESTED 7\r\n' },
  });
  expect(output(program, 8)).toEqual([10, 6, 6, 2, 1, 4, 7, 9]);
});

test.each([{ A: '1\n#error' }, { A: '1 \\' }, { A: '/* open' }, { 'A B': 1 }, { '-DA': 1 }])(
  'the define %j is refused by name',
  (defines) => {
    const error = thrown(() => Program.build(ctx(), '', { defines }));
    expect(error).toBeInstanceOf(InvalidBuildOptions);
    expect(error.message).toContain(Object.keys(defines)[0]);
  },
);

test('files build as people save them, with includes beside them and in includeDirs', async () => {
  const folder = folderOf(
    {
      'main.cl': `\uFEFF#include "sub dir/a.h"\r\n#include <once.h>\r\n#define LONG 1 + \\\r\n  2\r\n${writing('A', 'once()', 'LONG', '__LINE__')}`,
      'sub dir/a.h': Buffer.from('// caf\xe9\r\n#include "../inc/once.h"\r\n#define A 5 // no line end', 'latin1'),
      'inc/once.h': '\uFEFF#pragma once\rint once(void) { return 6; }\r',
    },
    `l'été "x" `,
  );
  // The header is reached by a relative path and by an absolute one.
  const options = { includeDirs: [pathToFileURL(join(folder, 'inc'))] };
  using program = Program.buildFile(ctx(), relative('.', join(folder, 'main.cl')), options);
  expect(output(program, 4)).toEqual([5, 6, 3, 5]);
  using again = await Program.buildFileAsync(ctx(), pathToFileURL(join(folder, 'main.cl')), options);
  expect(again.kernelNames).toEqual(['k']);
});

test('a file that cannot be read is named', () => {
  const folder = folderOf({ 'wide.cl': Buffer.from('\uFEFFkernel', 'utf16le') });
  expect(() => Program.buildFile(ctx(), join(folder, 'wide.cl'))).toThrow(/wide.cl is not UTF-8/);
  expect(() => Program.buildFile(ctx(), join(folder, 'absent.cl'))).toThrow(/ENOENT.*absent.cl/);
  expect(() => Program.buildFile(ctx(), folder)).toThrow(`${folder} is not a file`);
});

test('an include whose name is a macro is found beside the file, or refused by name', () => {
  const files = { 'main.cl': `#include NAME\n${writing('A')}`, 'a.h': '#define A 4' };
  const build = (prefix: string) =>
    Program.buildFile(ctx(), join(folderOf(files, prefix), 'main.cl'), { defines: { NAME: '"a.h"' } });
  expect(() => build('a space')).toThrow(/a space.*has a space or a quote/);
  using program = build('plain');
  expect(output(program)).toEqual([4]);
});

test('__has_include sees headers, and files in any folder', () => {
  const source = `#ifndef __has_include
    #define __has_include(name) 0
    #endif
    #define HAS_B __has_include(<b.h>)
    #if defined(__has_include) && __has_include( \\
      "a.h" /* ) */ ) && HAS_B && !__has_include("absent.h")
    ${writing('__LINE__')}
    #endif`;
  const file = join(folderOf({ 'main.cl': source, 'a.h': '' }, 'a space'), 'main.cl');
  using program = Program.buildFile(ctx(), file, { headers: { 'b.h': '' } });
  expect(output(program)).toEqual([7]);
  expect(() => Program.build(ctx(), '#if __has_include(NAME)\n#endif', { headers: { 'b.h': '' } })).toThrow(
    /gives __has_include a macro/,
  );
});

test('a stray word in options is refused, and the value of an option is not', () => {
  for (const options of [['-I', '/tmp/my dir'], ['-D', 'X=1', 'fast'], ['-DX="a b"'], ['-w\tfast'], ['-'], ['--']])
    expect(() => Program.build(ctx(), '', { options })).toThrow(/stray word.*includeDirs/);
  expect(() => Program.compile(ctx(), '', { options: ['-D'] })).toThrow(/-D, which needs a value/);
  using program = Program.build(ctx(), writing('X + Y'), { options: ['-D', 'X=1', '', '-D Y=2'] });
  expect(output(program)).toEqual([3]);
});

test('headers follow the preprocessor: conditions, guards, cycles and templates', () => {
  const headers = {
    'a.h': '#if !defined(A_H)\n#define A_H\n#include "b.h"\nint a(void) { return b() + 1; }\n#endif',
    'b.h': '#ifndef B_H\n#define B_H\n#include "a.h"\nint b(void) { return 1; }\n#endif',
    'self.h':
      '#ifndef NAME\n#define NAME one\n#include "self.h"\n#undef NAME\n#define NAME two\n#include "self.h"\n#else\nint NAME(void) { return __LINE__; }\n#endif',
  };
  const source = `#if 0\n#include "a.h"\n#include "absent.h"\n#else\n/* #include "x.h" */\n#include "a.h"\n#endif\n#include "self.h"\n${writing('a()', 'one() + two()', '__LINE__')}`;
  using program = Program.build(ctx(), source, { headers });
  expect(output(program, 3)).toEqual([2, 16, 9]);
  expect(() => Program.build(ctx(), '#include "x.h"', { headers: { 'x.h': '#include "x.h"' } })).toThrow(
    /x.h includes itself/,
  );
});

test('a web of guarded headers under a condition does not grow exponentially', () => {
  const header = (n: number) =>
    `#ifndef H${n}\n#define H${n}\n${[n - 1, n - 2].map((m) => (m < 0 ? '' : `#include "${m}.h"\n`)).join('')}#endif`;
  const headers = Object.fromEntries(Array.from({ length: 60 }, (_, n) => [`${n}.h`, header(n)]));
  using program = Program.compile(ctx(), '#if 1\n#include "59.h"\n#endif\n#ifndef H0\n#error\n#endif', { headers });
  expect(program.buildStatus()).toBe('success');
});

test("a failure shows each offending line at the user's own file and line", () => {
  const folder = folderOf({
    'main.cl':
      '#ifdef NEVER\r\n#include "é b.h"\r\n#else\r\nconstant int a = first;\r\n#endif\r\n/* two\r\nlines */ #include "é b.h"\r\nconstant int c = /* é */ third;\r\nconstant int d = BAD;',
    'é b.h': '#pragma once\n\nconstant int b = second;',
  });
  const [main, header] = [join(folder, 'main.cl'), join(folder, 'é b.h')];
  const error = failure(() => Program.buildFile(ctx(), main, { defines: { A: 1, BAD: 'fourth_name' } }));
  expect(error).toBeInstanceOf(BuildProgramFailure);
  expect([...new Set(errorPlaces(error))]).toEqual([`${main}:4`, `${header}:3`, `${main}:8`, `${main}:9`]);
  expect(error.message).toContain(`  8 | constant int c = /* é */ third;\n    | ${' '.repeat(25)}^`);
  expect(error.logs).toEqual([{ device: ctx().device.name, log: error.log }]);
  expect(error.log).toContain(`${header}:3:`);
});

test('a missing header, a bad define and a bad option are each shown', () => {
  expect(failure(() => Program.build(ctx(), '\n#include "absent.h"')).message).toContain('2 | #include "absent.h"');
  expect(failure(() => Program.build(ctx(), '', { defines: { A: '##' } })).message).toContain('| #define A ##');
  expect(failure(() => Program.build(ctx(), writing('1'), { options: ['-nonsense'] })).message).toContain('-nonsense');
});

test('source that only OpenCL C 1.2 allows builds, and its own mistakes are the ones reported', () => {
  const legacy = 'int get(private int* p) { return *p; }\nint pass(int* p) { return get(p); }\n';
  using program = Program.build(ctx(), `${legacy}kernel void k(global int* out) { int x = 3; *out = pass(&x); }`);
  expect(output(program)).toEqual([3]);
  expect(errorPlaces(failure(() => Program.build(ctx(), legacy + writing('undeclared_name'))))).toEqual(['<source>:3']);
});

test('the newest language, fp64, fp16 and 64-bit atomics need no option or pragma', () => {
  const { device } = ctx();
  const atomics = device.extensions.has('cl_khr_int64_base_atomics');
  const source = `kernel void k(global int* out) {
    out[0] = __OPENCL_C_VERSION__ >= 200;
    out[1] = ${device.fp64 ? '(1.0 + 0x1p-40) - 1.0 > 0' : 1};
    out[2] = ${device.fp16 ? '(half)(out[3] + 2049) == (half)2048' : 1};
    ${atomics ? 'atom_add((volatile global long*)(out + 4), 1L << 32);' : 'out[5] = 1;'}
  }`;
  using program = Program.build(ctx(), source, { options: ['-Werror'] });
  expect(output(program, 6)).toEqual([Number(has('opencl-2.0')), 1, 1, 0, 0, 1]);
  expect(program.buildOptions()).not.toMatch(/fast|mad/);
});

test('the compiler comes back after it is unloaded', () => {
  ctx().platform.unloadCompiler();
  using program = Program.build(ctx(), writing('8'), { fastMath: true });
  expect(output(program)).toEqual([8]);
  expect(program.buildOptions()).toContain('-cl-fast-relaxed-math');
});

test('arguments of the wrong kind are refused', () => {
  const build = Program.build.bind(Program) as (...args: unknown[]) => unknown;
  for (const source of [undefined, 5, [5], 'a\0b', Buffer.from('x')])
    expect(() => build(ctx(), source)).toThrow(TypeError);
  expect(() => build(ctx(), Buffer.from('x'))).toThrow(/must be a string.*'utf8'/);
  for (const options of [
    { define: {} },
    { options: '-w' },
    { headers: { a: 1 } },
    { includeDirs: 'x' },
    { defines: { A: null } },
    { signal: undefined },
  ])
    expect(() => build(ctx(), '', options)).toThrow(TypeError);
  expect(() => build(ctx(), '', { devices: [] })).toThrow(cl4ts.InvalidValue);
});

test('no-break spaces are spaces in code, and stay in literals', () => {
  const source = 'typedef int T; kernel void k(global T* x) { *x = sizeof(" "); }'.replaceAll(' ', '\u00A0');
  using program = cl4ts.Program.build(ctx(), source);
  using kernel = program.kernel('k');
  using x = cl4ts.DeviceBuffer.create(ctx(), 'int', 1);
  kernel.run(1, x);
  expect(x.read()[0]).toBe(3);
});
