// What the kernels' sources need to know of an element type.
import {
  type ElementInfo,
  elementInfo,
  type ElementType,
  type HostArray,
  type ScalarName,
  type ScalarOf,
  type StructType,
} from '../index.js';

/** `Lane` for a scalar type, and an array of them for a vector type. */
export type PerLane<T, Lane> = T extends ScalarName ? Lane : Lane[];

/** One element on the host: a number, a bigint for 64-bit integers, an array for a vector, or a struct's bytes. */
export type Value<T extends ElementType> = T extends StructType
  ? Uint8Array
  : PerLane<T, ScalarOf<T> extends 'long' | 'ulong' ? bigint : number>;

/** An element type, as expressions see it. */
export interface Element extends ElementInfo {
  /** Tells it from every other type. */
  readonly key: string;
  /** Its name in expressions, where a `half` is a `float`. */
  readonly valueName: string;
  /** What its components are. A struct is none of these. */
  readonly floating: boolean;
  readonly integer: boolean;
  readonly unsigned: boolean;
  /** The size of one component. */
  readonly scalarBytes: number;
  readonly declaration: string;
}

const elements = new WeakMap<ElementInfo, Element>();

function study(type: ElementType, { name, byteLength, scalar, width, lanes, Array }: ElementInfo): Element {
  const floating = scalar === 'half' || scalar === 'float' || scalar === 'double';
  const declaration = typeof type === 'string' ? '' : type.declaration;
  return {
    name,
    byteLength,
    scalar,
    width,
    lanes,
    Array,
    floating,
    declaration,
    key: declaration || name,
    valueName: scalar === 'half' ? vectorOf('float', width) : name,
    integer: scalar !== undefined && !floating,
    unsigned: scalar?.startsWith('u') ?? false,
    scalarBytes: Array.BYTES_PER_ELEMENT,
  };
}

/** The facts of a type name or a struct. */
export function elementOf(type: ElementType | (string & {})): Element {
  const info = elementInfo(type as ElementType);
  let element = elements.get(info);
  if (!element) elements.set(info, (element = study(type as ElementType, info)));
  return element;
}

/** The type that elements are computed in. */
export function valueOf(element: Element): Element {
  return element.scalar === 'half' ? elementOf(element.valueName) : element;
}

/** The name of a vector type, or of the scalar if `width` is 1. */
export function vectorOf(scalar: string, width: number): string {
  return width === 1 ? scalar : `${scalar}${width}`;
}

const SIGNED = ['char', 'short', 'int', 'long'] as const;
const UNSIGNED = ['uchar', 'ushort', 'uint', 'ulong'] as const;

/** The signed integer type of this many bytes. */
export function signedOf(bytes: number): ScalarName {
  return SIGNED[31 - Math.clz32(bytes)]!;
}

/** The unsigned integer type of this many bytes. */
export function unsignedOf(bytes: number): ScalarName {
  return UNSIGNED[31 - Math.clz32(bytes)]!;
}

/** Whether an integer type's range includes `value`. */
export function inRange({ scalarBytes, unsigned }: Element, value: number | bigint): boolean {
  const count = scalarBytes === 8 ? 2 ** 64 : scalarBytes === 4 ? 2 ** 32 : 1 << (8 * scalarBytes);
  return unsigned ? value >= 0 && value < count : value >= -count / 2 && value < count / 2;
}

/** What OpenCL C calls an integer type's least and greatest values. */
export function limitsOf({ scalar, unsigned }: Element): [least: string, greatest: string] {
  const macro = scalar!.toUpperCase().replace('SHORT', 'SHRT');
  return [unsigned ? '0' : `${macro}_MIN`, `${macro}_MAX`];
}

/** A host array for `length` scalars. */
export function arrayOf(scalar: ScalarName, length: number): HostArray {
  return new (elementInfo(scalar).Array)(length);
}
