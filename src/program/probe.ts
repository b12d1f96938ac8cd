// Drivers report a typedef by its name alone, so the library asks the compiler what it stands for, with empty kernels that
// are added to the program's source and never run: each answer is in the type of a parameter. That costs a build, and so
// waits for the first argument that needs it.
import {
  fieldCondition,
  findLayout,
  type Layout,
  SCALAR_NAMES,
  STRUCT_CLASS,
  type StructType,
} from '../elements/index.js';
import { CompilerError } from '../errors/cl-error.js';
import { Unsupported } from '../errors/misuse.js';
import { build } from './build.js';
import { codeOf, mayDeclareField } from './c-text.js';
import { recordOf } from './cache.js';
import { fromSource, link } from './compiler.js';
import type { Answer, ProgramState } from './program-state.js';
import { runSteps } from './steps.js';

/** What a type name stands for: a built-in type, a struct or something else of a known size, or what could not be found. */
export type ResolvedType =
  | { readonly is: 'builtin'; readonly layout: Layout }
  | { readonly is: 'struct' | 'other'; readonly byteLength: number }
  | { readonly is: 'unknown' };

const PROBE = 'cl4ts_probe';

/** The program again, with `extra` after the source of its part number `index`. */
function rebuild({ context, recipes, linked, devices }: ProgramState, index: number, extra: string): ProgramState {
  const quiet = recipes.map((recipe, at) => ({
    ...recipe,
    text: at === index ? recipe.text + extra : recipe.text,
    options: `${recipe.options.replace('-Werror', '')} -w`,
  }));
  if (!linked) return runSteps(build(context, quiet[0]!));
  const parts: ProgramState[] = [];
  try {
    for (const recipe of quiet) parts.push(runSteps(fromSource(context, recipe, 'clCompileProgram')));
    return runSteps(link(context, parts, devices, ''));
  } finally {
    for (const part of parts) part.release();
  }
}

/** A kernel whose parameter points to an array one longer than the value of `expression`. */
function probeKernel(expression: string, index: number): string {
  return `__kernel void ${PROBE}${index}(__global char (*cl4ts_answer)[1 + (${expression})]) {}\n`;
}

function answerOf(probe: ProgramState, index: number): number | undefined {
  const length = /\[(\d+)\]/.exec(recordOf(probe, `${PROBE}${index}`)?.params?.[0]?.type ?? '')?.[1];
  return length === undefined ? undefined : Number(length) - 1;
}

/** The part that defines a kernel. Where a macro hides the definition, it is one that mentions the name, if only one does. */
function partsDefining({ recipes, linked }: ProgramState, kernelName: string): number[] {
  if (!linked) return [...recipes.keys()];
  const code = recipes.map(({ text }) => codeOf(text));
  const matching = (pattern: string): number[] => [...code.keys()].filter((at) => new RegExp(pattern).test(code[at]!));
  const found = [matching(`\\bvoid\\s+${kernelName}\\s*\\([^;{]*\\{`), matching(`\\b${kernelName}\\b`)];
  return found.find(({ length }) => length === 1) ?? [];
}

/** Evaluates constant expressions where the source that names `kernelName` ends. False if they do not compile. */
function evaluate(program: ProgramState, kernelName: string, expressions: readonly string[]): boolean {
  // A program may rename a built-in type with a macro. Unsigned names are left, as a driver's own may be macros.
  const undefine = SCALAR_NAMES.filter((name) => !name.startsWith('u'))
    .map((name) => `#undef ${name}\n`)
    .join('');
  const extra = `\n\n${undefine}#line 1 "<probe>"\n${expressions.map(probeKernel).join('')}`;
  for (const index of partsDefining(program, kernelName)) {
    let probe: ProgramState;
    try {
      probe = rebuild(program, index, extra);
    } catch (error) {
      if (!(error instanceof CompilerError)) throw error;
      // Each expression has a line of its own.
      const blamed = expressions[Number(/<probe>:(\d+)/.exec(error.log)?.[1]) - 1];
      if (blamed) program.probed.set(kernelKey(program, kernelName, blamed), null);
      continue;
    }
    try {
      for (const [at, expression] of expressions.entries())
        program.probed.set(kernelKey(program, kernelName, expression), answerOf(probe, at));
      return true;
    } finally {
      probe.release();
    }
  }
  return false;
}

/** Linked parts may each mean something else by one name. */
function kernelKey(program: ProgramState, kernelName: string, expression: string): string {
  return program.linked ? `${kernelName} ${expression}` : expression;
}

/** The values of `expressions`. `others` are evaluated in the same build, if they compile, to save a later one. */
function valuesOf(
  program: ProgramState,
  kernelName: string,
  expressions: readonly string[],
  others: readonly string[] = [],
): Answer[] {
  const keys = expressions.map((expression) => kernelKey(program, kernelName, expression));
  if (!keys.every((key) => program.probed.has(key))) {
    const open = others.filter((other) => !program.probed.has(kernelKey(program, kernelName, other)));
    const together = [...new Set([...expressions, ...open])];
    const found =
      evaluate(program, kernelName, together) ||
      (together.length > expressions.length && evaluate(program, kernelName, expressions));
    if (!found) for (const key of keys) program.probed.set(key, program.probed.get(key));
  }
  return keys.map((key) => program.probed.get(key));
}

function builtinNames({ devices }: ProgramState): string[] {
  const has = (extension: string): boolean => devices.every((device) => device.offers(extension));
  const scalars = SCALAR_NAMES.filter((name) => name !== 'half' && (name !== 'double' || has('cl_khr_fp64')));
  const withVectors = (scalar: string): string[] => ['', 2, 3, 4, 8, 16].map((width) => `${scalar}${width}`);
  return [...scalars.flatMap(withVectors), ...(has('cl_khr_fp16') ? withVectors('half') : ['half']), 'signed char'];
}

/** The layout of a built-in type, or of one that the host sees as such. */
export function builtinLayout(type: string): Layout | undefined {
  return findLayout(type === 'bool' ? 'uchar' : type.replace(/^atomic_|^signed /, ''));
}

/** What `type` stands for in the program. `siblings` are the other names that the kernel uses. */
export function resolveType(
  program: ProgramState,
  kernelName: string,
  type: string,
  siblings: readonly string[],
): ResolvedType {
  const names = builtinNames(program);
  const questions = (name: string): string[] => [
    names.map((builtin, index) => `__builtin_types_compatible_p(${name}, ${builtin}) * ${index + 1}`).join(' | '),
    `sizeof(${name})`,
    `__builtin_classify_type(*(__typeof__(${name})*)0)`,
  ];
  const [builtin, byteLength, typeClass] = valuesOf(program, kernelName, questions(type), siblings.flatMap(questions));
  if (builtin) return { is: 'builtin', layout: builtinLayout(names[builtin - 1]!)! };
  if (typeof byteLength === 'number') return { is: typeClass === STRUCT_CLASS ? 'struct' : 'other', byteLength };
  const { samplerTypedefs } = program.devices[0]!.traits;
  if (!samplerTypedefs && valuesOf(program, kernelName, [`__builtin_types_compatible_p(${type}, sampler_t)`])[0]) {
    const detail = `This driver crashes on a sampler declared as ${type}. Write sampler_t in the parameters of ${kernelName}.`;
    throw new Unsupported(detail, 'clSetKernelArg');
  }
  return { is: 'unknown' };
}

/** Whether the source holds the struct's own declaration under the name `type`, which settles it with no probe. */
export function declares(program: ProgramState, type: string, struct: StructType): boolean {
  return type === struct.name && !program.linked && program.recipes[0]?.text.includes(struct.declaration) === true;
}

/** A field of `struct` that the program surely lacks. A probe for it would fail, which some compilers tell stderr. */
function absentField({ recipes }: ProgramState, struct: StructType): string | undefined {
  if (recipes.some(({ incomplete }) => incomplete)) return undefined;
  const code = recipes.map(({ text, options }) => `${codeOf(text)}\n${options}`).join('\n');
  return struct.fields.find(({ name }) => !mayDeclareField(code, name))?.name;
}

/** How the fields of `struct` differ from those of the program's struct `type`, if they do. */
export function fieldMismatch(
  program: ProgramState,
  kernelName: string,
  type: string,
  struct: StructType,
): string | undefined {
  const absent = absentField(program, struct);
  if (absent) return `the kernel's has no field ${absent}`;
  const { fields } = struct;
  const answers = valuesOf(
    program,
    kernelName,
    fields.map((field) => fieldCondition(field, type)),
  );
  const missing = fields[answers.indexOf(null)];
  if (missing)
    return `the kernel's has no field ${missing.name}${missing.shape.kind === 'builtin' ? '' : ' with the same members'}`;
  const unlike = fields[answers.indexOf(0)];
  if (unlike) return `the kernel's field ${unlike.name} has another type, or is not at byte ${unlike.offset}`;
  return answers.includes(undefined) ? 'the compiler could not compare their fields' : undefined;
}
