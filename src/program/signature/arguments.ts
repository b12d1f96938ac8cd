import type { ElementName, ElementType, ElementValue, ScalarName, ScalarOf } from '../../elements/index.js';
import type { Parameter } from './parameter.js';
import type { IsUnion } from './text.js';
import type { ImageType } from './vocabulary.js';

/** A kernel's parameters as OpenCL C declares them, such as `['global float* x', 'uint n']`. */
export type Signature = readonly string[];

/**
 * A program's kernels by name, such as `{ scale: ['global float* x', 'float factor'] }`. It has no index signature,
 * because checking against one would make the compiler read the parameters of every kernel.
 */
export type KernelSignatures = object;

/** Kernels of any name and signature. */
export interface AnyKernels {
  readonly [name: string]: Signature;
}

/** Any `DeviceBuffer`, `MirroredBuffer` or `SvmBuffer`. */
export interface AnyBuffer {
  readonly kind: 'DeviceBuffer' | 'MirroredBuffer' | 'SvmBuffer';
  readonly type: ElementType;
}

/** A buffer of the scalar `S` or of its vectors, or one whose element type is not known until it runs. */
export interface BufferOf<S extends ScalarName> extends AnyBuffer {
  readonly elementCheck?: { holds(scalar: S): void };
}

/** Any `localMemory(...)`. */
export interface AnyLocalMemory {
  readonly kind: 'LocalMemory';
  readonly type: ElementType;
}

/** A `localMemory(...)` of the scalar `S` or of its vectors. */
export interface LocalMemoryOf<S extends ScalarName> extends AnyLocalMemory {
  readonly elementCheck?: { holds(scalar: S): void };
}

/** An object of the class named `Kind`. */
export interface InstanceOf<Kind extends string> {
  readonly kind: Kind;
}

/** Whatever some kernel parameter can take. */
export type KernelArgument =
  | number
  | bigint
  | readonly (number | bigint)[]
  | ArrayBufferView
  | AnyBuffer
  | null
  | AnyLocalMemory
  | InstanceOf<'DeviceImage' | 'Sampler' | 'Pipe' | 'CommandQueue'>;

type ValueArgument<Type> = Type extends ElementName
  ? ElementValue<Type>
  : Type extends ImageType
    ? InstanceOf<'DeviceImage'>
    : Type extends 'sampler_t'
      ? InstanceOf<'Sampler'>
      : Type extends 'pipe'
        ? InstanceOf<'Pipe'>
        : // Before OpenCL C 2.0, a program can call a struct of its own `queue_t`.
          Type extends 'queue_t'
          ? InstanceOf<'CommandQueue'> | Uint8Array
          : KernelArgument;

type SpelledArgument<Spelled> = Spelled extends `${infer AddressSpace} ${infer Target}*${string}`
  ? AddressSpace extends 'local'
    ? Target extends ElementName
      ? LocalMemoryOf<ScalarOf<Target>>
      : AnyLocalMemory
    : (Target extends ElementName ? BufferOf<ScalarOf<Target>> : AnyBuffer) | null
  : ValueArgument<Spelled extends `${infer Type} ${string}` ? Type : Spelled>;

/** Reading a parameter again leaves an inferred one as it is, and lets one written by hand have any spelling. */
type Standard<Declaration> = Declaration extends `pipe ${infer Name}`
  ? Parameter<`pipe int ${Name}`>
  : Parameter<Declaration>;

type ArgumentOf<Declaration> = string extends Declaration ? KernelArgument : SpelledArgument<Standard<Declaration>>;

type NameOf<Declaration> =
  Standard<Declaration> extends infer Spelled
    ? Spelled extends `${string}* ${infer Name}`
      ? Name
      : Spelled extends `${string}*`
        ? string
        : Spelled extends `${string} ${infer Name}`
          ? Name
          : string
    : never;

/** The arguments that a kernel with the parameters `P` takes. */
export type ArgumentsOf<P extends Signature> = { -readonly [Index in keyof P]: ArgumentOf<P[Index]> };

type IndexOf<Key> = Key extends `${infer Index extends number}` ? Index : number;

// `P extends infer Q` hides P from the compiler's variance check, so that classes using these types stay assignable
// to their plain forms.

/** The names and indices of the parameters `P`. */
export type ParamKey<P> = P extends infer Q extends Signature
  ? { [Index in keyof Q]: NameOf<Q[Index]> | IndexOf<Index> }[number]
  : never;

/** What the parameter with the name or index `Key` takes. */
export type ArgumentFor<P, Key> = P extends infer Q extends Signature
  ? {
      [Index in keyof Q]: [Key & (NameOf<Q[Index]> | IndexOf<Index>)] extends [never] ? never : ArgumentOf<Q[Index]>;
    }[number]
  : never;

/** The names of the kernels `K`; any string if it lists none. */
export type KernelName<K> = K extends infer Kernels
  ? ([keyof Kernels] extends [never] ? string : keyof Kernels) & string
  : never;

/**
 * The parameters of the kernel `Name`. Several names widen: after a misspelt one, `Name` is all of them, and reading
 * every kernel would be slow.
 */
export type ParamsOf<K, Name> = K extends infer Kernels
  ? true extends IsUnion<Name>
    ? Signature
    : Name extends keyof Kernels
      ? Kernels[Name] extends infer P extends Signature
        ? P
        : Signature
      : Signature
  : never;
