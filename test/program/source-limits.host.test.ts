import { BuildProgramFailure } from 'cl4ts';
import { expect, test } from 'vitest';
import { checkSourceLimits } from '../../src/program/source-limits.js';

const check = (source: string) => () => checkSourceLimits(source, BuildProgramFailure, 'clBuildProgram');
const inKernel = (body: string) => `kernel void k(global int* out) {\n${body}\n}`;
const MANY = 12_000;

test.each(
  Object.entries({
    sum: `x = y${' + y'.repeat(MANY)};`,
    'sum across directives': `x = y${'\n#line 1\n+ y'.repeat(MANY)};`,
    'sum of nested sums': `x = ((y${'+y'.repeat(6000)})${'+y'.repeat(6000)});`,
    commas: `${'x++, '.repeat(MANY)}x;`,
    'commas in brackets': `x = (y${', y'.repeat(MANY)});`,
    prefixes: `x = ${'- '.repeat(1100)}y;`,
    casts: `x = ${'(int)-'.repeat(600)}y;`,
    'casts to a typedef': `x = ${'(T)'.repeat(1100)}y;`,
    ternaries: `x = ${'y ? 1 : '.repeat(2100)}0;`,
    'else if': `${'if (y == 1) x = 1; else '.repeat(2100)};`,
    'else if with braces': `${'if (y) { x = 1; } else '.repeat(2100)};`,
    loops: `${'for (;;) '.repeat(2100)};`,
    assignments: `${'x += '.repeat(MANY)}y;`,
    subscripts: `x = v${'[0]'.repeat(1100)};`,
    swizzles: `x = v${'.yx'.repeat(MANY)};`,
    brackets: `#if ${'('.repeat(1100)}1${')'.repeat(1100)}\n#endif`,
    macro: `#define SUM y${' + \\\ny'.repeat(MANY)}`,
  }),
)('too deep: %s', (_, body) => {
  expect(check(inKernel(body))).toThrow(/too deep/);
});

test.each(
  Object.entries({
    table: `constant float t[] = {${'-1.5e-3f, '.repeat(MANY)}};`,
    'table of rows': `constant float4 t[][1] = {${'{ (float4)(1, -2, 3, 4) }, '.repeat(MANY)}};`,
    'one long row': `constant int t[][${MANY}] = {{${'1, '.repeat(MANY)}}};`,
    'compound literal': inKernel(`f((int[]){${'1, '.repeat(MANY)}});`),
    'table in a macro': `#define T(x) {${'x + 1, \\\n'.repeat(MANY)}}`,
    enum: `enum E {${'A = 1 << 2, '.repeat(MANY)}};`,
    statements: inKernel('x = -x * (float)y[1] + 1;\n'.repeat(MANY)),
    'statement macros': inKernel('ROUND(a + 1, b)\n'.repeat(MANY)),
    branches: inKernel('if (x) { x = 1; } else if (y) x = 2; else x = 3;\n'.repeat(MANY)),
    functions: 'int f(int* x) { return *x + 1; }\n'.repeat(MANY),
    macros: '#define A(x) ((x) + 1)\n'.repeat(MANY),
    cases: inKernel(`switch (x) { ${'case -1: '.repeat(MANY)} break; }`),
    'sum of casts and members': inKernel(`x = 0${' + (float)v.x * -(y)'.repeat(4000)};`),
    'else if': inKernel(`${'if (y == 1 && x < 2) { x = 1; } else '.repeat(1900)};`),
    'comments and strings': `/* ${'~'.repeat(MANY)} */ constant char s[] = "${'('.repeat(MANY)}";`,
  }),
)('large but shallow: %s', (_, source) => {
  expect(check(source)).not.toThrow();
});
