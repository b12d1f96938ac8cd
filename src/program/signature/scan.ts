/*
 * The scanner is one tail-recursive loop whose state is plain strings: tuples and nested calls cost the compiler
 * several times as much. Its parameters are:
 *
 *   Line   what is left of the current line
 *   Rest   the lines after it, each ending in a newline
 *   Code   the line so far, without comments and literals, after any unfinished kernel declaration
 *   Facts  what this round has found (see facts.ts)
 *   N      the steps this round has taken
 */
import type { DirectiveFacts } from './facts.js';
import type { Before, Containing, HasHole, Space, Steps, TooMany, WordCharacter } from './text.js';

/** Ends a round before the compiler's recursion limit, with the state to go on from. */
interface Paused<Line, Rest, Code, Facts> {
  line: Line;
  rest: Rest;
  code: Code;
  facts: Facts;
}

type Finished<Facts> = Paused<'', false, '', Facts>;

/** A carriage return that is not the line's last character. */
type LoneReturn = `${string}\r${string}${string}`;

/** Most lines hold nothing that could matter, and are passed over with one test. */
type Notable = Containing<'kernel' | '#' | '/*' | '\\'> | LoneReturn;

type NextLine<Text, Code extends string, Facts, N extends Steps> = N extends TooMany
  ? Paused<'', Text, Code, Facts>
  : Text extends `${infer Line}\n${infer Rest}`
    ? Code extends ''
      ? Line extends Notable
        ? StartLine<Line, Rest, '', Facts, N>
        : NextLine<Rest, '', Facts, `${N}.`>
      : StartLine<Line, Rest, Code, Facts, N>
    : Finished<Facts>;

/** Joins the lines that a backslash continues, and drops the carriage return. */
type StartLine<Line, Rest, Code extends string, Facts, N extends Steps> = N extends TooMany
  ? Paused<Line, Rest, Code, Facts>
  : Line extends Containing<'\\' | '\r'>
    ? Line extends LoneReturn
      ? Finished<'unreadable'>
      : Line extends `${infer Start}${Space | '\r'}`
        ? StartLine<Start, Rest, Code, Facts, `${N}.`>
        : Line extends `${infer Start}\\`
          ? Rest extends `${infer Next}\n${infer Later}`
            ? StartLine<`${Start}${Next}`, Later, Code, Facts, `${N}.`>
            : Finished<Facts>
          : Comments<Line, Rest, Code, Facts, N>
    : Comments<Line, Rest, Code, Facts, N>;

/** Takes the first comment or literal out of the line, if there is one. */
type Comments<Line, Rest, Code extends string, Facts, N extends Steps> = Line extends `${infer Head}/*${infer Comment}`
  ? Head extends Containing<'//' | '"' | "'"> | `${string}/`
    ? Literals<Line, Rest, Code, Facts, N>
    : Comment extends `${string}*/${infer Tail}`
      ? StartLine<Tail, Rest, `${Code}${Head} `, Facts, `${N}.`>
      : Rest extends `${string}*/${infer Tail}\n${infer Later}`
        ? StartLine<Tail, Later, `${Code}${Head} `, Facts, `${N}.`>
        : Finished<'unreadable'>
  : Literals<Line, Rest, Code, Facts, N>;

type Literals<Line, Rest, Code extends string, Facts, N extends Steps> = Line extends `${infer Head}//${string}`
  ? Head extends Containing<'"' | "'">
    ? FirstLiteral<Line, Rest, Code, Facts, N>
    : EndLine<`${Code}${Head}`, Rest, Facts, N>
  : Line extends Containing<'"' | "'">
    ? FirstLiteral<Line, Rest, Code, Facts, N>
    : EndLine<`${Code}${Line & string}`, Rest, Facts, N>;

type FirstLiteral<Line, Rest, Code extends string, Facts, N extends Steps> =
  Before<Line, "'"> extends Containing<'"'>
    ? Line extends `${infer Head}"${infer Tail}`
      ? Head extends `${string}#${string}include${string}`
        ? InLiteral<Tail, '"', Rest, `${Code}${Head}<${Before<Tail, '"'>}>`, Facts, N>
        : InLiteral<Tail, '"', Rest, `${Code}${Head}""`, Facts, N>
      : never
    : Line extends `${infer Head}'${infer Tail}`
      ? InLiteral<Tail, "'", Rest, `${Code}${Head}""`, Facts, N>
      : never;

type InLiteral<Line, Quote extends string, Rest, Code extends string, Facts, N extends Steps> =
  AfterLiteral<Line, Quote> extends infer Tail extends string
    ? StartLine<Tail, Rest, Code, Facts, `${N}.`>
    : Finished<'unreadable'>;

/** A literal that is never closed, as in `#warning don't`, ends with its line. */
type AfterLiteral<Text, Quote extends string, N extends Steps = ''> = N extends TooMany
  ? false
  : Text extends `${infer Content}${Quote}${infer Tail}`
    ? Content extends `${string}\\${infer Escaped}`
      ? `${Escaped}${Quote}${Tail}` extends `${infer _First}${infer Unread}`
        ? AfterLiteral<Unread, Quote, `${N}.`>
        : ''
      : Tail
    : '';

type EndLine<Code, Rest, Facts, N extends Steps> = Code extends `${infer Head}#${infer Directive}`
  ? NextLine<Rest, Head extends `kernel${string}` ? `${Head}@ ` : '', Facts | DirectiveFacts<Directive>, `${N}.`>
  : Keywords<Code, Rest, Facts, N>;

/** Notes the first kernel that the code declares. If its declaration goes on, the code is carried to the next line. */
type Keywords<Code, Rest, Facts, N extends Steps> = Code extends `${infer Head}kernel${infer Tail}`
  ? IsKeyword<Head, Tail> extends false
    ? AfterKeyword<Tail, Rest, Tail extends `_exec${' ' | '('}${string}` ? Facts | 'more kernels' : Facts, N>
    : Tail extends `${infer Declaration}{${string}`
      ? AfterKeyword<Tail, Rest, Facts | `kernel:${Declaration}`, N>
      : Tail extends `${infer Declaration};${string}`
        ? AfterKeyword<Tail, Rest, Facts | `kernel:${Declaration}`, N>
        : NextLine<Rest, `kernel${Tail} `, Facts, `${N}.`>
  : NextLine<Rest, '', Facts, `${N}.`>;

type AfterKeyword<Code, Rest, Facts, N extends Steps> =
  Code extends Containing<'kernel'> ? StartLine<'', Rest, Code, Facts, `${N}.`> : NextLine<Rest, '', Facts, `${N}.`>;

type IsKeyword<Head, Tail> = Tail extends `${infer Next}${string}`
  ? Next extends WordCharacter
    ? false
    : Head extends '' | '__' | `${string} ${'' | '__'}`
      ? true
      : (Head extends `${infer Start}__` ? Start : Head) extends `${string}${WordCharacter}`
        ? false
        : true
  : true;

/** Enough for some 6,000 lines of ordinary code. A source that needs more is unreadable. */
type MaxRounds = 70;

type Rounds<State, Facts = never, Done extends 0[] = []> =
  State extends Paused<infer Line, infer Rest, infer Code extends string, infer Found>
    ? Rest extends false
      ? Facts | Found
      : Done['length'] extends MaxRounds
        ? 'unreadable'
        : Rounds<StartLine<Line, Rest, Code, never, ''>, Facts | Found, [...Done, 0]>
    : 'unreadable';

/** Other ways to write `#` and `\`, and the end of a comment split over two lines. */
type Exotic = '??=' | '??/' | '%:define' | '%:include' | `*\\${'' | '\r'}\n/`;

/** The facts of a source. The `;` added to it ends a last declaration whose body is a macro. */
export type Scan<Source> = Source extends string
  ? Source extends Containing<Exotic>
    ? 'unreadable'
    : Rounds<Paused<'', `${Source}\n\n;\n`, '', never>> | (HasHole<Source> extends true ? 'unseen text' : never)
  : never;
