/**
 * Every loop over text counts its steps and stops in time, because the compiler reports an error after 1,000 calls.
 * The count is a row of dots, which costs the compiler less than a tuple.
 */
export type Steps = string;

type Ten<Text extends string> = `${Text}${Text}${Text}${Text}${Text}${Text}${Text}${Text}${Text}${Text}`;

/** The most steps that any one loop takes. A step may be several calls. */
export type TooMany = Ten<Ten<'.'>>;

export type Space = ' ' | '\t' | '\v' | '\f' | '\uFEFF' | '\u00A0';

// prettier-ignore
type Letter =
  | 'a' | 'b' | 'c' | 'd' | 'e' | 'f' | 'g' | 'h' | 'i' | 'j' | 'k' | 'l' | 'm'
  | 'n' | 'o' | 'p' | 'q' | 'r' | 's' | 't' | 'u' | 'v' | 'w' | 'x' | 'y' | 'z';

export type WordCharacter = Letter | Uppercase<Letter> | `${0 | 1 | 2 | 3 | 4 | 5 | 6 | 7 | 8 | 9}` | '_';

/** Matches text that contains any of `Part`. */
export type Containing<Part extends string> = `${string}${Part}${string}`;

/** Whether some of the text is unknown: it is `string`, or a template with a `${...}` hole. */
export type HasHole<Text extends string> = {} extends Record<Text, 0> ? true : false;

/** The text before the first `Mark`, or all of it. */
export type Before<Text, Mark extends string> = Text extends `${infer Head}${Mark}${string}` ? Head : Text;

/** The words of the text, with `*` as a word of its own; `false` if there are too many. */
export type Words<Text, Found extends string[] = [], N extends Steps = ''> = N extends TooMany
  ? false
  : Text extends `        ${infer Rest}`
    ? Words<Rest, Found, `${N}.`>
    : Text extends `${Space}${infer Rest}`
      ? Words<Rest, Found, `${N}.`>
      : Text extends ''
        ? Found
        : Text extends `*${infer Rest}`
          ? Words<Rest, [...Found, '*'], `${N}.`>
          : FirstWord<Text> extends infer Word extends string
            ? Text extends `${Word}${infer Rest}`
              ? Words<Rest, [...Found, Word], `${N}.`>
              : false
            : false;

type FirstWord<Text> = Before<Before<Before<Text, ' '>, '\t'>, '*'>;

/** Given the text after a `(`, the text after its `)`; `false` if there is none. */
type AfterGroup<Text, N extends Steps = ''> = N extends TooMany
  ? false
  : Text extends `${infer Inside})${infer Rest}`
    ? Inside extends `${string}(${infer Nested}`
      ? AfterGroup<`${Nested}${Rest}`, `${N}.`>
      : Rest
    : false;

/** The text without its `__attribute__((...))`; `false` if that cannot be done. */
export type WithoutAttributes<Text, N extends Steps = ''> = N extends TooMany
  ? false
  : Text extends `${infer Head}__attribute${string}(${infer Group}`
    ? AfterGroup<Group> extends infer Rest extends string
      ? WithoutAttributes<`${Head} ${Rest}`, `${N}.`>
      : false
    : Text;

/** Whether `T` has more than one member. */
export type IsUnion<T, Whole = T> = T extends unknown ? ([Whole] extends [T] ? false : true) : never;
