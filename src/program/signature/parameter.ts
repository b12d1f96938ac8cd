import type { ElementName, ScalarName } from '../../elements/index.js';
import type { Steps, TooMany, Words } from './text.js';
import type { AddressSpaceWord, Qualifier, TypeNamed, TypeWord } from './vocabulary.js';

/** What is known of a program's macros. */
export interface Macros<Kinds = unknown, Unseen = boolean> {
  /** `type` or `other`, by name. */
  readonly kinds: Kinds;
  /** Whether there may be more, in text that we cannot see. */
  readonly unseen: Unseen;
}

type MacrosAmong<Word, M extends Macros> = Word extends keyof M['kinds'] ? M['kinds'][Word] : never;

/** An array parameter is a pointer. */
type BracketsAsStars<Text, N extends Steps = ''> = N extends TooMany
  ? false
  : Text extends `${infer Head}[${string}]${infer Rest}`
    ? BracketsAsStars<`${Head}*${Rest}`, `${N}.`>
    : Text;

/** A parameter's words, sorted. `Others` are the words that OpenCL C does not define: a typedef, the name. */
type Sort<
  List,
  AddressSpace extends string = '',
  Types extends string = never,
  Stars extends string = '',
  Others extends string[] = [],
> = List extends [infer Word extends string, ...infer Rest]
  ? Word extends Qualifier
    ? Sort<Rest, AddressSpace, Types, Stars, Others>
    : Word extends '*'
      ? Sort<Rest, AddressSpace, Types, `${Stars}*`, Others>
      : Word extends AddressSpaceWord
        ? Sort<Rest, Word extends `__${infer Plain}` ? Plain : Word, Types, Stars, Others>
        : Word extends TypeWord
          ? Others extends []
            ? Sort<Rest, AddressSpace, Types | Word, Stars, Others>
            : false
          : // Before OpenCL C 2.0, `pipe` can be a name.
            [Word, Types, Others, Rest] extends ['pipe', never, [], [string, string, ...string[]]]
            ? ['', 'pipe', '', LastOf<Rest>]
            : Sort<Rest, AddressSpace, Types, Stars, [...Others, Word]>
  : [Types] extends [never]
    ? Others extends [infer Typedef, ...infer Name extends [] | [string]]
      ? [AddressSpace, Typedef extends 'queue_t' ? Typedef : 'unknown', Stars, Name]
      : false
    : Others extends [] | [string]
      ? [AddressSpace, TypeNamed<Types>, Stars, Others]
      : false;

type LastOf<List> = List extends [...unknown[], infer Last] ? [Last] : [];

type Named<Type extends string, Name> = Name extends [infer Word extends string] ? `${Type} ${Word}` : Type;

type PointerType<AddressSpace extends string, Target, Stars, Unseen> = AddressSpace extends ''
  ? 'unknown'
  : [Target, Stars, Unseen] extends [ElementName, '*', false]
    ? `${AddressSpace} ${Target & string}*`
    : Stars extends '*'
      ? `${AddressSpace} void*`
      : 'unknown';

/** Unseen text may hold `#define float double`, which changes what arrays a vector takes, and nothing for a scalar. */
type ValueType<Type, Unseen> = [Unseen, Type] extends [true, Exclude<ElementName, ScalarName>] ? 'unknown' : Type;

type Spell<Sorted, Unseen> = Sorted extends [infer AddressSpace extends string, infer Type, infer Stars, infer Name]
  ? Stars extends ''
    ? // Bare unknown words may be unseen macros for whole lists of parameters.
      [Unseen, Type] extends [true, 'unknown']
      ? false
      : Named<ValueType<Type, Unseen> & string, Name>
    : Named<PointerType<AddressSpace, Type, Stars, Unseen>, Name>
  : false;

/** With a macro in it, only the parameter's name is known: its last word, brackets aside. */
type WithTypeMacro<List extends string[], M extends Macros> = List extends [...infer Start extends string[], '*']
  ? WithTypeMacro<Start, M>
  : List extends [string, ...string[], infer Name extends string]
    ? [MacrosAmong<Name, M>] extends [never]
      ? [Exclude<List[number], TypeWord | Qualifier | AddressSpaceWord | '*' | keyof M['kinds'] | Name>] extends [never]
        ? `unknown ${Name}`
        : false
      : false
    : false;

/**
 * One parameter in its standard spelling, such as `global float* x`, with `void*` or `unknown` where the type is not
 * certain. `false` if it may not be exactly one parameter.
 */
export type Parameter<Text, M extends Macros = Macros<{}, false>> =
  Words<BracketsAsStars<Text>> extends infer List extends string[]
    ? [MacrosAmong<List[number], M>] extends [never]
      ? Spell<Sort<List>, M['unseen']>
      : 'other' extends MacrosAmong<List[number], M>
        ? false
        : WithTypeMacro<List, M>
    : false;
