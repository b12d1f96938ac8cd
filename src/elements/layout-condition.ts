import { findLayout } from './builtin.js';
import type { Field, Shape } from './shape.js';
import type { ScalarName } from './types.js';

/** What `__builtin_classify_type` gives for a struct. */
export const STRUCT_CLASS = 12;

/** The operators are bitwise because compilers warn of logical ones between constants, some straight to stderr. */
function combine(conditions: string[], operator: '&' | '|'): string {
  return `((${conditions.join(`) ${operator} (`)}))`;
}

/** The C types that hold just `count` adjacent scalars. */
function spellings(scalar: ScalarName, count: number): string[] {
  const names = scalar === 'char' ? ['char', 'signed char'] : [scalar];
  const types = names.flatMap((name) => (count === 1 ? [name, `${name}[1]`] : [`${name}[${count}]`]));
  for (const width of count === 4 ? [3, 4] : [count]) {
    if (!findLayout(`${scalar}${width}`)) continue;
    // Devices without cl_khr_fp16 have no names for vectors of half.
    types.push(scalar === 'half' ? `half __attribute__((ext_vector_type(${width})))` : `${scalar}${width}`);
  }
  return types;
}

function holdsScalars(member: string, scalar: ScalarName, count: number): string {
  const isHalf = scalar === 'half';
  const types = [...spellings(scalar, count), ...(isHalf ? spellings('ushort', count) : [])];
  const tests = types.map((type) => `__builtin_types_compatible_p(__typeof__(${member}), ${type})`);
  // Without cl_khr_fp16, a declaration wraps a half's bits in a struct.
  if (isHalf) tests.push(`__builtin_classify_type(${member}) == ${STRUCT_CLASS}`);
  return combine(tests, '|');
}

function memberConditions(typeName: string, path: string, shape: Shape, offset: number): string[] {
  const member = `((${typeName}*)0)->${path}`;
  const placed = [`__builtin_offsetof(${typeName}, ${path}) == ${offset}`, `sizeof(${member}) == ${shape.byteLength}`];
  if (shape.kind === 'builtin') return [...placed, holdsScalars(member, shape.scalar, shape.layout.lanes)];
  if (shape.kind === 'struct') {
    return placed.concat(
      shape.fields.flatMap((field) =>
        memberConditions(typeName, `${path}.${field.name}`, field.shape, offset + field.offset),
      ),
    );
  }
  const { element, length } = shape;
  // Comparing the whole type gives false, where a subscript would not compile, if the member is no array.
  if (element.kind === 'builtin' && element.layout.width === 1 && element.scalar !== 'half') {
    return [...placed, holdsScalars(member, element.scalar, length)];
  }
  return [...placed, ...memberConditions(typeName, `${path}[0]`, element, offset)];
}

/**
 * An OpenCL C constant expression, true if the program's type `typeName` has a field of this name, offset, size and
 * scalar types. It does not compile if the name is missing.
 */
export function fieldCondition({ name, shape, offset }: Field, typeName: string): string {
  return combine(memberConditions(typeName, name, shape, offset), '&');
}
