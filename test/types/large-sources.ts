const repeat = (count: number, make: (index: number) => string): string =>
  Array.from({ length: count }, (_, index) => make(index)).join('\n');

const PARAMS = 'global const float* restrict x, global float* y, float a';

/** Sources of about `lines` lines, each hard on one part of inference. All declare `k0(x, y, a)`. */
export function largeSources(lines: number): Record<string, string> {
  const k0 = `\nkernel void k0(${PARAMS}) {}`;
  return {
    typical: repeat(
      lines / 20,
      (k) => `/* Kernel ${k}: scales x,
 * and adds it to y. */
#define STEP_${k} (${k} * 2)
__kernel __attribute__((reqd_work_group_size(64, 1, 1)))
void k${k}(__global const float* restrict x, // the input
        __global float* y,
        const float a) {
${repeat(12, (i) => `    y[get_global_id(0) + ${i}] += a * x[get_global_id(0) + STEP_${k}] / ${i + 1}.0f; // term ${k}.${i}`)}
}`,
    ),
    comments:
      repeat(
        lines,
        (i) => `/* kernel void old${i}(int a) { */ constant char c${i}[] = "/* \\" ${i}"; // it's kernel ${i}`,
      ) + k0,
    documented: repeat(
      lines / 10,
      (k) => `/**\n${repeat(4, (i) => ` * Line ${i} about kernel ${k}, which isn't "simple".`)}\n */
// kernel void k${k}(int old) {
kernel void k${k}(${PARAMS}, /* optional */ uint count${k}) { // see kernel ${k}
  y[0] = a * x[${k}]; /* the first */
}`,
    ).replace(', /* optional */ uint count0', ''),
    kernels: repeat(lines, (k) => `kernel void k${k}(${PARAMS}) { y[${k}] = a * x[${k}]; }`),
    macros: repeat(lines, (i) => `#define CONSTANT_${i} ${i}`) + k0,
  };
}

/** A module that builds the source and launches `k0`, and that compiles only if inference is as exact as expected. */
export function moduleUsing(source: string, expected: 'exact' | 'widened'): string {
  const rejected = expected === 'exact' ? '// @ts-expect-error' : '';
  return `import { type Context, Program } from 'cl4ts';
declare const ctx: Context;
const program = Program.build(ctx, ${JSON.stringify(source)});
program.kernel('k0').run(1, null, null, 2);
${rejected}
program.kernel('k0').run(1, 2, null, 2);
${rejected}
program.kernel('missing');
export const plain: Program = program;
`;
}
