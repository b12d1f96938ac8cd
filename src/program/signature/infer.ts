import type { AnyKernels, Signature } from './arguments.js';
import type { DefineFacts, Fact, MacroKinds } from './facts.js';
import type { Macros, Parameter } from './parameter.js';
import type { Scan } from './scan.js';
import type { Before, Containing, HasHole, IsUnion, Space, Steps, TooMany, WithoutAttributes, Words } from './text.js';

/** Several strings are one source, each on a line of its own, as `Program.build` joins them. */
type Joined<Source, Text extends string = '', N extends Steps = ''> = Source extends string
  ? Source
  : Source extends readonly []
    ? Text
    : N extends TooMany
      ? string
      : Source extends readonly [infer First extends string, ...infer Rest]
        ? // Each part that is one of several strings multiplies the sources to read.
          Joined<Rest, `${Text}${IsUnion<First> extends false ? First : string}\n`, `${N}.`>
        : string;

type OptionOf<Options, Name> = Options extends unknown
  ? Name extends keyof Options
    ? NonNullable<Options[Name]>
    : never
  : never;

type OptionDefineFacts<Name extends string, Value> = Value extends string
  ? DefineFacts<`${Name} ${Value}`> | (HasHole<Value> extends true ? 'unseen text' : never)
  : DefineFacts<`${Name} 1`>;

type DefinesFacts<Defines> = Defines extends unknown
  ? string extends keyof Defines
    ? 'unseen text'
    : {
        [Name in keyof Defines & string]: OptionDefineFacts<Name, Defines[Name]>;
      }[keyof Defines & string]
  : never;

type HeadersFacts<Headers> = Headers extends unknown ? Scan<Headers[keyof Headers]> : never;

type HeaderNames<Headers> = Headers extends unknown ? keyof Headers : never;

/** Any other compiler option may define a macro. */
type FlagsFacts<Flags> = Flags extends readonly (`-cl-${string}` | '-w' | '-Werror' | '-g')[]
  ? Flags[number] extends infer Flag
    ? Flag extends Containing<' '>
      ? 'unseen text'
      : never
    : never
  : 'unseen text';

type FactsOf<Source, Options> =
  | Scan<Joined<Source>>
  | DefinesFacts<OptionOf<Options, 'defines'>>
  | HeadersFacts<OptionOf<Options, 'headers'>>
  | FlagsFacts<OptionOf<Options, 'options'>> extends infer Facts extends Fact
  ? [Extract<Facts, `include:${string}`>] extends [`include:${HeaderNames<OptionOf<Options, 'headers'>> & string}`]
    ? Facts
    : Facts | 'unseen text'
  : never;

type Specifier = 'void' | 'static' | 'inline' | 'extern';

/** Each kernel declaration as `name(parameters)...`, or `false` where the name is not certain. */
type Declarations<Facts, MacroName> = Facts extends `kernel:${infer Text}`
  ? Text extends Containing<'__attribute'>
    ? Declaration<WithoutAttributes<Text>, MacroName>
    : Declaration<Text, MacroName>
  : never;

type Declaration<Text, MacroName> = Text extends `${infer Head}(${infer Tail}`
  ? NameIn<Head> extends infer Name extends string
    ? Name extends MacroName | Specifier | Containing<'@' | ')' | ',' | ';'>
      ? false
      : HasHole<Name> extends true
        ? false
        : `${Name}(${Tail}`
    : false
  : false;

type NameIn<Head> = Head extends ` void ${infer Name}`
  ? Name extends '' | Containing<Space>
    ? LastWord<Name>
    : Name
  : LastWord<Head>;

type LastWord<Text> = Words<Text> extends [...Specifier[], infer Name] ? Name : false;

type MaxParameters = 128;

type ParameterList<Text, M extends Macros, Found extends string[] = []> = Found['length'] extends MaxParameters
  ? Signature
  : (Text extends `${infer First},${infer Rest}` ? [First, Rest] : [Text, false]) extends [infer First, infer Rest]
    ? Parameter<First, M> extends infer Spelled extends string
      ? Rest extends false
        ? [...Found, Spelled]
        : ParameterList<Rest, M, [...Found, Spelled]>
      : Signature
    : never;

type SignatureOf<Declared, M extends Macros> = Declared extends `${string}(${infer List})${string}`
  ? true extends HasHole<List> | (List extends Containing<'(' | '@' | '<' | '&' | '='> ? true : false)
    ? Signature
    : List extends Containing<','>
      ? ParameterList<List, M>
      : Words<List> extends [] | ['void']
        ? []
        : ParameterList<List, M>
  : Signature;

/**
 * A mapped type's values are worked out when used, so only the kernels asked for have their parameters read. An `as`
 * clause would be shorter, but the compiler runs it over every kernel each time it looks at the type.
 */
type Kernels<Found, M extends Macros> = {
  [Name in Before<Found, '('> & string]: SignatureOf<Extract<Found, `${Name}(${string}`>, M>;
} & {};

type FromFacts<
  Facts,
  M extends Macros = Macros<MacroKinds<Facts>, 'unseen text' extends Facts ? true : false>,
> = 'unreadable' extends Facts
  ? AnyKernels
  : Declarations<Facts, keyof M['kinds']> extends infer Found
    ? true extends M['unseen'] | ('more kernels' extends Facts ? true : never) | (false extends Found ? true : never)
      ? // A kernel that was found may be switched off, in favour of one of the same name that was not.
        'conditional' extends Facts
        ? AnyKernels
        : [Found] extends [false]
          ? AnyKernels
          : Kernels<Found, M> & AnyKernels
      : Kernels<Found, M>
    : never;

/**
 * The kernels of a program, read from the types of its source and build options. What is not certain is widened: one
 * parameter, a kernel's whole list, or the set of names.
 */
export type InferKernels<Source, Options = {}> = string extends Source
  ? AnyKernels
  : FromFacts<FactsOf<Source, Options>>;
