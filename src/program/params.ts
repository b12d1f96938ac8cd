import { CLError } from '../errors/cl-error.js';
import { describe } from '../errors/describe.js';
import { InvalidValue } from '../errors/generated/codes.js';
import { text } from '../errors/options.js';
import { kernelArgQueries, kernelQueries } from '../queries/index.js';
import { ask } from '../queries/query.js';
import { CL } from '../raw/generated/constants.js';
import type { AccessQualifier, AddressQualifier, TypeQualifier } from '../raw/generated/enums.js';

/** One parameter of a kernel, as it is declared. */
export interface KernelParam {
  /** Its name; empty if it was given by hand without one. */
  readonly name: string;
  /** Its type without qualifiers, such as `'float*'` or the name of a typedef. */
  readonly type: string;
  /** Where a pointer points; `'private'` for a value. */
  readonly addressSpace: AddressQualifier;
}

/** A parameter with its qualifiers. */
export interface ParamInfo extends KernelParam {
  /** How the kernel uses an image or pipe; `'none'` for anything else. */
  readonly access: AccessQualifier;
  /** The qualifiers of what it points to, or `'pipe'`. */
  readonly qualifiers: ReadonlySet<TypeQualifier>;
}

/** One spelling for each built-in type. */
function standardType(type: string): string {
  return type
    .replace(/\s+\*/g, '*')
    .replace(/\b(short|long) int\b/, '$1')
    .replace(/\bunsigned(?: (char|short|int|long))?\b/, (_, name: string = 'int') => `u${name}`)
    .replace(/\bsigned(?: (char|short|int|long))?\b/, (_, name: string = 'int') => name);
}

/** What the driver says of a kernel's parameters; nothing if it kept no record of them. */
export function askParams(kernel: bigint): ParamInfo[] | undefined {
  try {
    const params = Array.from({ length: ask(kernel, kernelQueries.numArgs) }, (_, index) => ({
      name: ask(kernel, kernelArgQueries.name, index),
      type: standardType(ask(kernel, kernelArgQueries.typeName, index)),
      addressSpace: ask(kernel, kernelArgQueries.addressQualifier, index),
      access: ask(kernel, kernelArgQueries.accessQualifier, index),
      qualifiers: new Set(ask(kernel, kernelArgQueries.typeQualifier, index)),
    }));
    return params.every(({ type }) => type !== '') ? params : undefined;
  } catch (error) {
    if (error instanceof CLError && error.code === CL.KERNEL_ARG_INFO_NOT_AVAILABLE) return undefined;
    throw error;
  }
}

const SPACES: readonly string[] = ['global', 'local', 'constant', 'private'];
const ACCESSES: readonly string[] = ['read_only', 'write_only', 'read_write'];
const QUALIFIERS: readonly string[] = ['const', 'restrict', 'volatile', 'pipe'];
const KEYWORDS = [...SPACES, ...ACCESSES, ...QUALIFIERS];

/** Reads a declaration such as `'global const float* x'`. The name may be left out. */
export function parseParam(declaration: string): ParamInfo {
  const spaced = text(declaration, 'An entry of params')
    .replaceAll('*', ' * ')
    .replace(/\[\d*\]\s*$/, ' * ');
  const words = spaced
    .split(/\s+/)
    .filter(Boolean)
    .map((word) => (KEYWORDS.includes(word.replace(/^__/, '')) ? word.replace(/^__/, '') : word));
  const pointer = words.includes('*');
  const named = standardType(words.filter((word) => word !== '*' && !KEYWORDS.includes(word)).join(' '));
  const [, type, name = ''] = /^((?:(?:struct|union|enum) )?\w+)(?: (\w+))?$/.exec(named) ?? [];
  const space = words.find((word) => SPACES.includes(word)) as AddressQualifier | undefined;
  if (!type || (pointer && (space ?? 'private') === 'private')) {
    throw new InvalidValue(
      `${describe(declaration)} is not a parameter such as 'global float* x' or 'uint'.`,
      'clCreateKernel',
    );
  }
  return {
    name,
    type: pointer ? `${type}*` : type,
    addressSpace: space ?? 'private',
    access: (words.find((word) => ACCESSES.includes(word)) as AccessQualifier | undefined) ?? 'none',
    qualifiers: new Set(words.filter((word) => QUALIFIERS.includes(word)) as TypeQualifier[]),
  };
}

/** The parameter as OpenCL C would declare it. */
export function declarationOf({ name, type, addressSpace, access, qualifiers }: ParamInfo): string {
  const pointer = type.endsWith('*');
  const constant = qualifiers.has('const') && pointer && addressSpace !== 'constant';
  const words = [
    pointer && addressSpace,
    access !== 'none' && access,
    constant && 'const',
    qualifiers.has('pipe') && 'pipe',
    type,
    name,
  ];
  return words.filter(Boolean).join(' ');
}

/** The type of a value, or what a pointer points to, as OpenCL C. A typedef may hide the pointer itself. */
export function targetOf({ type, addressSpace, access, qualifiers }: ParamInfo): string {
  if (type.endsWith('*')) return type.slice(0, -1);
  const isPointer = addressSpace !== 'private' && access === 'none' && !qualifiers.has('pipe') && !type.endsWith('_t');
  return isPointer ? `__typeof__(*(${type})0)` : type;
}
