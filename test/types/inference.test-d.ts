import { type Context, type KernelSignatures, Program, type Signature } from 'cl4ts';

declare const ctx: Context;
declare const text: string;
declare const count: number;
declare const flag: boolean;

type Same<A, B> = [A, B] extends [B, A] ? true : false;
type Named<K> = { [Name in keyof K as string extends Name ? never : Name]: K[Name] };
type Verdict<K, Expected, Open> = Same<[Named<K>, string extends keyof K ? true : false], [Expected, Open]>;

/** `only` compiles if the program has just these kernels; `atLeast` if it has these and accepts any other name. */
declare function kernels<K extends KernelSignatures>(
  program: Program<K>,
): {
  only<Expected>(...mismatch: Verdict<K, Expected, false> extends true ? [] : [K]): void;
  atLeast<Expected>(...mismatch: Verdict<K, Expected, true> extends true ? [] : [K]): void;
};

// The checks themselves can fail.
const simple = kernels(Program.build(ctx, 'kernel void f(int a) {}'));
simple.only<{ f: ['int a'] }>();
// @ts-expect-error
simple.only<{ f: ['uint a'] }>();
// @ts-expect-error
simple.only<{ f: Signature }>();
// @ts-expect-error
simple.only<{}>();
// @ts-expect-error
simple.atLeast<{ f: ['int a'] }>();

// Spellings.
kernels(
  Program.build(
    ctx,
    `__kernel void a(__global const float *restrict x,float4 __constant*const y, volatile __local int * z) {}
    kernel void b(unsigned int a, unsigned b, unsigned long int c, signed char d, short int e, long unsigned f) {}
    kernel void c(global float x[], const global uchar4 y[ 16 ], global float z[4][4], __private const int n) {}
    kernel void d(void) {} kernel void e( ) {} void kernel g(int pipe){}
    kernel
      void\th\t(
\t\tglobal\tfloat*x   ,                                                   float        a
      )
    {}
    kernel void i(read_only image2d_t a, __write_only image3d_t b, sampler_t c, global void* d, local void* e) {}
    kernel void j(read_only pipe float4 a, queue_t b) {}`,
  ),
).only<{
  a: ['global float* x', 'constant float4* y', 'local int* z'];
  b: ['uint a', 'uint b', 'ulong c', 'char d', 'short e', 'ulong f'];
  c: ['global float* x', 'global uchar4* y', 'unknown z', 'int n'];
  d: [];
  e: [];
  g: ['int pipe'];
  h: ['global float* x', 'float a'];
  i: ['image2d_t a', 'image3d_t b', 'sampler_t c', 'global void* d', 'local void* e'];
  j: ['pipe a', 'queue_t b'];
}>();

// Attributes.
kernels(
  Program.build(
    ctx,
    `__attribute__((reqd_work_group_size(8, 8, 1))) kernel void a(int n) {}
    kernel __attribute__ ((vec_type_hint(float4))) __attribute__((work_group_size_hint((1), (2 * (3)), 1))) void b(int n) {}
    kernel void __attribute__((reqd_work_group_size(1,1,1))) c(global int* __attribute__((aligned(16))) x, int n)
      __attribute__((vec_type_hint(int))) {}`,
  ),
).only<{ a: ['int n']; b: ['int n']; c: ['global int* x', 'int n'] }>();

// Comments, literals, and words that only contain `kernel`.
kernels(
  Program.build(
    ctx,
    `// kernel void a(int old) {} /* opens nothing, it's a line comment
    /* kernel void gone(int n) {
       // */ kernel/**/void a(global float* x /* , int y) { */, // (in, out);
      float b) { printf("kernel void quoted(int n) { /* \\" // \\\\"); char c = '"', d = '\\''; } kernel void b(int n) {}
    /*/ kernel void alsoGone() {} */
    // a comment that goes on \\
    kernel void spliced() {}
    float my_kernel(float kernel_size, int kernels, int subkernel) { return kernel_size / 2; }
    ker\\
nel void c(constant float* kernel_weights) {}`,
  ),
).only<{ a: ['global float* x', 'float b']; b: ['int n']; c: ['constant float* kernel_weights'] }>();

// Files as editors save them.
kernels(
  Program.build(
    ctx,
    '\uFEFF#define T \\\r\n int\r\n// é\r\nkernel void f(\r\n  global int* x,\r\n  T n\r\n)\r\n{}\r\n',
  ),
).only<{ f: ['global int* x', 'unknown n'] }>();
kernels(Program.build(ctx, '// old line ends\rkernel void f(int n) {}')).atLeast<{}>();

// Typedefs widen one parameter.
kernels(
  Program.build(
    ctx,
    `typedef float real; typedef global int* ints; typedef global int shared; struct S { int a; };
    kernel void f(global real* a, real b, ints c, shared* d, struct S e, local struct S* g, uint n) {}`,
  ),
).only<{ f: ['global void* a', 'unknown b', 'unknown c', 'unknown d', 'unknown e', 'local void* g', 'uint n'] }>();

// Prototypes and conditionals: every declaration counts.
kernels(
  Program.build(
    ctx,
    `kernel void a(global int*, int);
    kernel void a(global int* x, int n) {}
    #ifdef cl_khr_fp64
    kernel void b(double x) {}
    #else
    #warning don't expect doubles
    kernel void b(float x, float y) {}
    #endif
    kernel void c(int a
    #if DEBUG
      , global int* log
    #endif
    ) {}`,
  ),
).only<{
  a: ['global int*', 'int'] | ['global int* x', 'int n'];
  b: ['double x'] | ['float x', 'float y'];
  c: Signature;
}>();

// Macros in parameters.
kernels(
  Program.build(
    ctx,
    `#define TILE 16
    #define REAL float
    # define  double float
    #define PAIR int a, int b
    #define ALIAS PAIR
    #define MORE /* a comment
      of two lines */ , int b
    #define NOTHING
    #define IN(name) global const float* name
    kernel void a(global REAL* x, global double* y, local int z[TILE], int n) {}
    kernel void b(PAIR) {}
    kernel void c(ALIAS, int n) {}
    kernel void d(int a MORE) {}
    kernel void e(NOTHING) {}
    kernel void f(IN(x), int n) {}`,
  ),
).only<{
  a: ['unknown x', 'unknown y', 'local int* z', 'int n'];
  b: Signature;
  c: Signature;
  d: Signature;
  e: Signature;
  f: Signature;
}>();

// Macros that make or name kernels.
type AndF = { f: ['int n'] };
kernels(
  Program.build(ctx, '#define MAKE(name) \\\n kernel void name() {}\nMAKE(g)\nkernel void f(int n) {}'),
).atLeast<AndF>();
kernels(Program.build(ctx, '#define NAME g\nkernel void NAME() {}\nkernel void f(int n) {}')).atLeast<AndF>();
kernels(Program.build(ctx, '#define N(a) a\nkernel void N(g)() {}\nkernel void f(int n) {}')).atLeast<AndF>();
kernels(Program.build(ctx, '#define HINT\nkernel HINT void g() {}\nkernel void f(int n) {}')).atLeast<AndF>();
kernels(Program.build(ctx, '__kernel_exec(1, int) void g() {}\nkernel void f(int n) {}')).atLeast<AndF>();
kernels(Program.build(ctx, '#define BODY {}\nkernel void f(int n) BODY')).only<AndF>();
kernels(
  Program.build(ctx, '#define K kernel\n#if 1\nK void f() {}\n#else\nkernel void f(int n) {}\n#endif'),
).atLeast<{}>();
kernels(Program.build(ctx, '#if 1\nkernel void f(\n#else\nkernel void g(\n#endif\nint n) {}')).only<{
  f: Signature;
  g: Signature;
}>();

// Options.
const typed = 'kernel void f(global T* x, global float* y) {}';
const plain = 'kernel void f(global float* y, float a) {}';
type Exact = { f: ['global float* y', 'float a'] };
type Loose = { f: ['global void* y', 'float a'] };
kernels(Program.build(ctx, typed, { defines: { T: 'int' } })).only<{ f: ['unknown x', 'global float* y'] }>();
kernels(Program.build(ctx, typed, { defines: { T: 'int* w, global int' } })).only<{ f: Signature }>();
kernels(Program.build(ctx, plain, { defines: { TILE: count }, options: ['-cl-mad-enable'] })).only<Exact>();
kernels(Program.build(ctx, plain, { defines: { f: 'g' } })).atLeast<{}>();
kernels(Program.build(ctx, plain, { defines: { T: text } })).atLeast<Loose>();
kernels(Program.build(ctx, plain, { defines: {} as Record<string, number> })).atLeast<Loose>();
kernels(Program.build(ctx, plain, { options: ['-Dfloat=double'] })).atLeast<Loose>();
kernels(Program.build(ctx, plain, { options: [text] })).atLeast<Loose>();

// Headers.
const including = `#include "a.h"\n${plain}`;
kernels(Program.build(ctx, including, { headers: { 'a.h': 'kernel void g() {}' } })).only<Exact & { g: [] }>();
kernels(Program.build(ctx, including, { headers: { 'a.h': '#define float double' } })).only<{
  f: ['unknown y', 'unknown a'];
}>();
kernels(Program.build(ctx, including, { headers: { 'a.h': text } })).atLeast<Loose>();
kernels(Program.build(ctx, including, { headers: { 'a.h': '#include <b.h>' } })).atLeast<Loose>();
kernels(Program.build(ctx, including, { includeDirs: ['include'] })).atLeast<Loose>();
kernels(Program.build(ctx, '#include "a.h"\nkernel void f(IN OUT) {} kernel void g(int n MORE) {}')).atLeast<{
  f: Signature;
  g: Signature;
}>();

// Holes.
kernels(Program.build(ctx, text)).atLeast<{}>();
kernels(Program.build(ctx, `${text}\n${plain}`)).atLeast<Loose>();
kernels(Program.build(ctx, `${text} ${plain}`)).atLeast<Loose>();
kernels(Program.build(ctx, `#define N ${count}\n${plain}`)).atLeast<Loose>();
kernels(Program.build(ctx, `kernel void f(global float* y, float a) { y[${count}] = ${text}; }`)).atLeast<Loose>();
kernels(Program.build(ctx, `kernel void f(global ${text}* y) {}`)).atLeast<{ f: Signature }>();
kernels(Program.build(ctx, `kernel void f(${text}) {}`)).atLeast<{ f: Signature }>();
kernels(Program.build(ctx, `kernel void f_${text}(int n) {}`)).atLeast<{}>();
kernels(Program.build(ctx, `#define ${text} 1\n${plain}`)).atLeast<{}>();
kernels(Program.build(ctx, `${text} void f(int n) {}`)).atLeast<{}>();

// Several strings, and a choice of strings.
kernels(Program.build(ctx, ['#define T int\n', typed])).only<{ f: ['unknown x', 'global float* y'] }>();
kernels(Program.build(ctx, [text, plain])).atLeast<Loose>();
kernels(Program.build(ctx, [plain] as string[])).atLeast<{}>();
kernels(Program.build(ctx, flag ? 'kernel void f(int n) {}' : 'kernel void g() {}')).only<AndF & { g: [] }>();
