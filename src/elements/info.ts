import { layoutOf, layoutOfArray } from './lookup.js';
import { encodedAs } from './struct-layout.js';
import type { ElementType, HostArray, HostArrayConstructor, ScalarName } from './types.js';

/** How elements of one type lie in memory, for code that works on any type. */
export interface ElementInfo {
  /** The OpenCL C name. */
  readonly name: string;
  /** `sizeof` on the device. */
  readonly byteLength: number;
  /** The type of each component; undefined for a struct. */
  readonly scalar: ScalarName | undefined;
  /** Its components: 3 for `float3`, 1 for a scalar or a struct. */
  readonly width: number;
  /** Its entries in a host array: 4 for `float3`, `byteLength` for a struct. */
  readonly lanes: number;
  /** The class of that array. */
  readonly Array: HostArrayConstructor;
}

/** The facts of an element type: the same object at every call. */
export function elementInfo(type: ElementType): ElementInfo {
  return layoutOf(type);
}

/** The element type that host data implies: the struct that encoded it, or else the typed array's scalar. */
export function elementTypeOf(data: HostArray): ElementType {
  return (encodedAs(data) ?? layoutOfArray(data)).type;
}
