import { kept, koffi } from './koffi.js';
import type { TypeCode } from './types.js';

/** `CL_API_CALL` and `CL_CALLBACK`, which differ from C's default only on 32-bit Windows. */
export const convention = process.platform === 'win32' && process.arch === 'ia32' ? '__stdcall' : '__cdecl';

/** koffi's name for each type code. */
export const nativeTypes: Readonly<Record<TypeCode, string>> = {
  v: 'void',
  i: 'int32_t',
  u: 'uint32_t',
  l: 'uint64_t',
  z: 'size_t',
  p: 'void *',
  s: 'const char *',
};

/** Turns a generated signature into koffi's result and parameter types. */
export function expand(signature: string, pointerType = nativeTypes.p): [result: string, parameters: string[]] {
  const [result, ...parameters] = Array.from(signature, (code) =>
    code === 'p' ? pointerType : nativeTypes[code as TypeCode],
  );
  return [result!, parameters];
}

/** The koffi function type of a generated signature. */
export function functionType(signature: string): ReturnType<typeof koffi.proto> {
  return kept(koffi.proto(convention, null, ...expand(signature)));
}
