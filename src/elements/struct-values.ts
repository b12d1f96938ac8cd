import type { StructType } from './struct.js';
import type { ElementName, ElementType, ElementValue, HostArray, ScalarName, ScalarOf } from './types.js';

/** The type of a field: an element type, or `[type, length]` for an array. */
export type FieldType = ElementType | readonly [FieldType, number];

/** A struct's fields by name, in the order they lie in memory. */
export interface StructFields {
  readonly [name: string]: FieldType;
}

type FieldInput<T> = T extends ElementName
  ? ElementValue<T>
  : T extends readonly [infer Element, number]
    ? readonly FieldInput<Element>[] | (Element extends ScalarName ? HostArray<Element> : never)
    : T extends StructType<infer F>
      ? StructInput<F>
      : never;

/** What `encode` takes for a struct with the fields `F`. */
export type StructInput<F> = { readonly [Name in keyof F]: string extends Name ? unknown : FieldInput<F[Name]> };

type Decoded<T> = ScalarOf<T> extends 'long' | 'ulong' ? bigint : number;

interface Vectors<Lane> {
  2: [Lane, Lane];
  3: [Lane, Lane, Lane];
  4: [Lane, Lane, Lane, Lane];
  8: [...Vectors<Lane>[4], ...Vectors<Lane>[4]];
  16: [...Vectors<Lane>[8], ...Vectors<Lane>[8]];
}

type FieldValue<T> = T extends ScalarName
  ? Decoded<T>
  : T extends `${ScalarOf<T>}${infer Width extends keyof Vectors<0>}`
    ? Vectors<Decoded<T>>[Width]
    : T extends readonly [infer Element, number]
      ? FieldValue<Element>[]
      : T extends StructType<infer F>
        ? StructValue<F>
        : never;

/** What `decode` gives for a struct with the fields `F`. */
export type StructValue<F> = { -readonly [Name in keyof F]: string extends Name ? unknown : FieldValue<F[Name]> };
