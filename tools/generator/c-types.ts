import type { TypeCode } from '../../src/raw/types.js';
import type { Registry } from './registry.js';

const BASE_TYPES: Readonly<Record<string, TypeCode>> = {
  void: 'v',
  int: 'i',
  int32_t: 'i',
  'unsigned int': 'u',
  uint32_t: 'u',
  uint64_t: 'l',
  size_t: 'z',
  // From windows.h, in the Direct3D extensions.
  UINT: 'u',
  HANDLE: 'p',
};

/** A C declaration, taken apart. */
export interface Declaration {
  readonly type: string;
  readonly name: string;
  /** What stands between an array's brackets. */
  readonly length?: string;
  /** The parameters of a function pointer. */
  readonly callback?: readonly string[];
}

/** Takes a declaration apart. The name is empty where C leaves it out. */
export function parseDeclaration(text: string): Declaration {
  const callback = /\(CL_CALLBACK ?\* ?(\w+)\) ?\((.*)\)$/.exec(text);
  if (callback) return { type: 'void*', name: callback[1]!, callback: callback[2]!.split(/, ?/) };
  const [, type, name, length] = /^(.*[ *])(\w*)(?:\[(\w*)\])?$/.exec(text)!;
  return { type: type!.replaceAll(' *', '*').trim() + (length === '' ? '*' : ''), name: name!, length };
}

/** How koffi passes a C type. */
export function typeCode(registry: Registry, type: string): TypeCode {
  if (type === 'const char*') return 's';
  if (type.includes('*')) return 'p';
  const bare = type.replace('const ', '');
  const target = registry.typedefs.get(bare);
  const code = target === undefined ? BASE_TYPES[bare] : typeCode(registry, target);
  if (code === undefined) throw new Error(`The C type ${type} is not known. Add it to BASE_TYPES.`);
  return code;
}

/** The TypeScript type of a value going into C. */
export const inputTypes: Readonly<Record<TypeCode, string>> = {
  v: 'void',
  i: 'number',
  u: 'number',
  l: 'number | bigint',
  z: 'number | bigint',
  p: 'Pointer',
  s: 'string | Pointer',
};

/** The TypeScript type of a value coming out of C. */
export const outputTypes: Readonly<Record<TypeCode, string>> = {
  ...inputTypes,
  p: 'bigint | null',
  s: 'string | null',
};
