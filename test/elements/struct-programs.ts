import { fieldCondition, type FieldType, struct, type StructType } from '../../src/elements/index.js';
import { fieldsOf } from './arbitraries.js';

/** An OpenCL C expression, and the value that the host expects of it. */
export type Claim = readonly [expression: string, expected: number];

/** True if the program's type has the size and all the fields of `type`. */
function layoutCondition(type: StructType, name: string): string {
  return [`(sizeof(${name}) == ${type.byteLength})`, ...type.fields.map((field) => fieldCondition(field, name))].join(
    ' & ',
  );
}

/** The size and offsets of a random struct, and the condition that recognises it. */
export function layoutClaims(type: StructType): Claim[] {
  return [
    [`sizeof(${type.name})`, type.byteLength],
    [layoutCondition(type, type.name), 1],
    ...fieldsOf(type).map(([name]): Claim => [`__builtin_offsetof(${type.name}, ${name})`, type.offsetOf(name)]),
  ];
}

/** Statements that copy a value member by member, so that the device reads and writes at its own offsets. */
export function copyMembers(type: FieldType, path: string): string {
  if (typeof type === 'string') return `to${path} = from${path};`;
  if (!('length' in type))
    return fieldsOf(type)
      .map(([name, field]) => copyMembers(field, `${path}.${name}`))
      .join('\n');
  return Array.from({ length: type[1] }, (_, i) => copyMembers(type[0], `${path}[${i}]`)).join('\n');
}

const Body = struct('Body', { at: 'float4', id: 'int', tag: ['char', 2], inner: struct('Inner', { h: 'half' }) });

/** Typedefs as a user might write them, and whether each is `Body`. */
const BY_HAND = [
  ['float4 at; int id; char tag[2]; struct { ushort h; } inner;', 1],
  ['float at[4] __attribute__((aligned(16))); const int id; signed char tag[2]; struct { ushort h; } inner;', 1],
  ['float4 at; int id; char2 tag; struct { ushort h; } inner;', 1],
  ['int4 at; int id; char tag[2]; struct { ushort h; } inner;', 0],
  ['float4 at; uint id; char tag[2]; struct { ushort h; } inner;', 0],
  ['float4 at; int id; short tag; struct { ushort h; } inner;', 0],
  ['float4 at; int id; char tag[2]; struct { short h; } inner;', 0],
  ['float4 at; char tag[2]; struct { ushort h; } inner; int id;', 0],
  ['float4 at; int id; char tag[2]; struct { ushort h; } inner; float4 more;', 0],
] as const;

export const byHand = {
  source: BY_HAND.map(([members], i) => `typedef struct { ${members} } Hand${i};`).join('\n'),
  claims: BY_HAND.map(([, same], i): Claim => [layoutCondition(Body, `Hand${i}`), same]),
};
