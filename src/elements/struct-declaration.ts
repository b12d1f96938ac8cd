import type { Field, Shape, StructShape } from './shape.js';

const ENABLE_HALF = '#ifdef cl_khr_fp16\n#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n#endif\n';

function innermost(shape: Shape): Exclude<Shape, { kind: 'array' }> {
  return shape.kind === 'array' ? innermost(shape.element) : shape;
}

function dimensions(shape: Shape): string {
  return shape.kind === 'array' ? `[${shape.length}]${dimensions(shape.element)}` : '';
}

function isHalf({ shape }: Field): boolean {
  const element = innermost(shape);
  return element.kind === 'builtin' && element.scalar === 'half';
}

function fieldLines({ name, shape }: Field): string[] {
  const element = innermost(shape);
  const declarator = `${name}${dimensions(shape)};`;
  if (element.kind === 'struct') return [`  ${element.name} ${declarator}`];
  const type = element.layout.name;
  if (element.scalar !== 'half') return [`  ${type} ${declarator}`];
  // A bare ushort would compile in arithmetic, and give wrong numbers.
  const storage = `struct { ${type.replace('half', 'ushort')} bits; }`;
  return ['#ifdef cl_khr_fp16', `  ${type} ${declarator}`, '#else', `  ${storage} ${declarator}`, '#endif'];
}

/** The guard depends on the fields, so two different structs of one name fail to compile and never pass for each other. */
function guardedTypedef({ name, fields }: StructShape): string {
  const typedef = [`typedef struct ${name} {`, ...fields.flatMap(fieldLines), `} ${name};`].join('\n');
  // Fetched on demand, to keep it out of start-up.
  const { createHash } = process.getBuiltinModule('node:crypto');
  const guard = `CL4TS_STRUCT_${name}_${createHash('sha256').update(typedef).digest('hex').slice(0, 8)}`;
  return `#ifndef ${guard}\n#define ${guard}\n${fields.some(isHalf) ? ENABLE_HALF : ''}${typedef}\n#endif\n`;
}

/** The typedefs of a struct and of those it contains, each once, innermost first. */
export function declarationOf(root: StructShape): string {
  const typedefs = new Map<string, string>();
  const visited = new Set<StructShape>();
  const visit = (shape: Shape): void => {
    const struct = innermost(shape);
    if (struct.kind !== 'struct' || visited.has(struct)) return;
    visited.add(struct);
    for (const field of struct.fields) visit(field.shape);
    const typedef = guardedTypedef(struct);
    if ((typedefs.get(struct.name) ?? typedef) !== typedef) {
      throw new TypeError(`struct ${root.name}: two different structs in it are named ${struct.name}. Rename one.`);
    }
    typedefs.set(struct.name, typedef);
  };
  visit(root);
  // A directive must start its line, wherever the text is pasted.
  return `\n${[...typedefs.values()].join('')}`;
}
