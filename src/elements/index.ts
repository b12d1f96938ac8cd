export { findLayout, SCALAR_NAMES } from './builtin.js';
export { roundToEven } from './half.js';
export { fieldCondition, STRUCT_CLASS } from './layout-condition.js';
export { checkIdentifier } from './identifiers.js';
export { type ElementInfo, elementInfo, elementTypeOf } from './info.js';
export type { Layout } from './layout.js';
export { layoutOf, layoutOfArray } from './lookup.js';
export { SCALARS } from './scalars.js';
export type { FieldType, StructFields, StructInput, StructValue } from './struct-values.js';
export { struct, type StructType } from './struct.js';
export type {
  ElementCheck,
  ElementName,
  ElementOfArray,
  ElementType,
  ElementValue,
  HostArray,
  HostArrayConstructor,
  ScalarName,
  ScalarOf,
  VectorWidth,
} from './types.js';
export { encodedAs, markEncoded } from './struct-layout.js';
