import type { Before, Containing, HasHole, Space, Steps, TooMany, Words } from './text.js';
import type { AddressSpaceWord, Qualifier, TypeWord } from './vocabulary.js';

/**
 * Scanning a source gives a union of facts. Unions merge for free, so headers, options and each side of a conditional
 * expression are scanned apart.
 */
export type Fact =
  /** What follows a `kernel` keyword, up to the body. An `@` stands for each directive within it. */
  | `kernel:${string}`
  /** A macro's name and body. */
  | `define:${string}`
  | `include:${string}`
  /** There is an `#if` of some kind. */
  | 'conditional'
  /** There may be kernels besides those found. */
  | 'more kernels'
  /** The compiler will see text that we cannot, which may hold kernels and macros. */
  | 'unseen text'
  /** Nothing is certain. */
  | 'unreadable';

/** What follows from a macro's definition: its name, then its body. */
export type DefineFacts<Definition extends string> =
  Definition extends Containing<'kernel' | '##'> ? `define:${Definition}` | 'more kernels' : `define:${Definition}`;

/** What follows from a directive, given its text after the `#`. */
export type DirectiveFacts<Text, N extends Steps = ''> = Text extends `define${Space}${infer Definition}`
  ? Definition extends `${Space}${string}`
    ? N extends TooMany
      ? 'unreadable'
      : DirectiveFacts<`define${Definition}`, `${N}.`>
    : DefineFacts<Definition>
  : Text extends `${Space}${infer Rest}`
    ? N extends TooMany
      ? 'unreadable'
      : DirectiveFacts<Rest, `${N}.`>
    : Text extends `if${string}`
      ? 'conditional'
      : Text extends `${'include' | 'import'}${string}`
        ? Text extends `${string}<${infer Name}>${string}`
          ? `include:${Name}`
          : 'unseen text'
        : never;

type MacroName<Definition> = Definition extends `${infer Name} ${string}`
  ? Name extends Containing<'\t' | '('>
    ? Before<Before<Name, '\t'>, '('>
    : Name
  : Before<Before<Definition, '\t'>, '('>;

type TypeMacroWord = TypeWord | Qualifier | AddressSpaceWord | '*';

/** `type` for a macro that stands for part of one parameter at most; `other` for one that could be anything. */
type MacroKind<Definition> = Definition extends string
  ? true extends HasHole<Definition> | (Definition extends Containing<'('> ? true : false)
    ? 'other'
    : Words<Definition> extends [string, ...TypeMacroWord[]]
      ? 'type'
      : 'other'
  : never;

type Definitions<Facts> = Facts extends `define:${infer Definition}` ? Definition : never;

/** The kind of each macro, by name. Only those that a parameter uses are ever worked out. */
export type MacroKinds<Facts, Defined = Definitions<Facts>> = {
  [Name in MacroName<Defined> & string]: MacroKind<Extract<Defined, Name | `${Name}${' ' | '\t' | '('}${string}`>>;
};
