// Conditions that choose between an overload with inferred types and one with plain types.
import type { HasHole } from './text.js';

/** Takes any value, unless `T` waits on a type parameter: then the compiler cannot resolve it, and it takes none. */
export type NotGeneric<T> = T extends infer _Resolved ? unknown : never;

/** Takes any value if some of the text is unknown, and none if it is a literal. */
export type NotLiteral<Text extends string> = HasHole<Text> extends true ? unknown : never;
