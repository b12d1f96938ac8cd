import type { ElementName } from '../../elements/index.js';
import type { IsUnion } from './text.js';

/** Words that say nothing about what a parameter takes. */
export type Qualifier =
  | 'const'
  | 'volatile'
  | 'restrict'
  | '__const'
  | '__restrict'
  | '__restrict__'
  | 'register'
  | 'struct'
  | 'union'
  | 'enum'
  | `${'' | '__'}${'private' | 'read_only' | 'write_only' | 'read_write'}`;

export type AddressSpaceWord = `${'' | '__'}${'global' | 'constant' | 'local'}`;

export type ImageType =
  | `image1d${'' | '_array' | '_buffer'}_t`
  | `image2d${'' | '_array'}${'' | '_msaa'}${'' | '_depth'}_t`
  | 'image3d_t';

/** Words of OpenCL C that name a type, or part of one. */
export type TypeWord = ElementName | ImageType | 'sampler_t' | 'void' | 'signed' | 'unsigned';

type Sized = 'char' | 'short' | 'long';

/** The one name for a set of type words, such as `uint` for `unsigned` and `int`; `unknown` if there is none. */
export type TypeNamed<Set extends string> = [Set] extends [Sized | 'int' | 'signed' | 'unsigned']
  ? `${'unsigned' extends Set ? 'u' : ''}${[Set & Sized] extends [never] ? 'int' : Set & Sized}`
  : IsUnion<Set> extends false
    ? Set
    : 'unknown';
