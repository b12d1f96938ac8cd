import { findLayout } from '../elements/index.js';
import { created, status } from '../errors/check.js';
import { InvalidKernelArgs, InvalidKernelName } from '../errors/generated/codes.js';
import { list, suggest, text } from '../errors/options.js';
import { kernelQueries } from '../queries/index.js';
import { ask } from '../queries/query.js';
import { cl } from '../raw/commands.js';
import { KernelState, type Signature } from './kernel-state.js';
import { askParams, declarationOf, type ParamInfo, parseParam, targetOf } from './params.js';
import type { ProgramState } from './program-state.js';

const CALL = 'clCreateKernel';

/** Keeps the kind of a parameter, which a driver can tell from SPIR-V, and drops the type, which it cannot. */
function kindOnly(param: ParamInfo): ParamInfo {
  if (param.type.endsWith('_t') || param.access !== 'none') return param;
  return { ...param, type: param.addressSpace === 'private' ? '?' : 'void*' };
}

/** Whether two accounts of a parameter cannot both be right. A typedef may stand for anything of its address space. */
function contradicts(a: ParamInfo, b: ParamInfo): boolean {
  const isBuiltin = (param: ParamInfo): boolean => findLayout(targetOf(param)) !== undefined;
  // Drivers disagree on the address space of images and pipes.
  if (
    [a, b].some(
      ({ type, access, qualifiers }) => access !== 'none' || qualifiers.has('pipe') || type.startsWith('image'),
    )
  )
    return false;
  return a.addressSpace !== b.addressSpace || (isBuiltin(a) && isBuiltin(b) && a.type !== b.type);
}

/** What is known of a native kernel's parameters: from the driver or the cache if possible, and else as `given`. */
export function signatureOf(
  program: ProgramState,
  handle: bigint,
  name: string,
  given?: readonly ParamInfo[],
): Signature {
  const known = program.remembered?.kernels.get(name)?.params ?? askParams(handle);
  const count = known?.length ?? ask(handle, kernelQueries.numArgs);
  if (given && given.length !== count)
    throw new InvalidKernelArgs(`params lists ${given.length}, but ${name} has ${count}.`, CALL);
  const sure = program.fromIL ? known?.map(kindOnly) : known;
  const wrong = given && sure ? given.findIndex((param, index) => contradicts(param, sure[index]!)) : -1;
  if (wrong >= 0) {
    const [ours, theirs] = [given!, known!].map((params) => declarationOf(params[wrong]!));
    throw new InvalidKernelArgs(`params[${wrong}] is '${ours}', but ${name} declares '${theirs}'.`, CALL);
  }
  const declared = (program.fromIL ? undefined : known) ?? given;
  if (declared) return { name, params: declared, declared: true };
  return { name, params: sure ?? Array.from({ length: count }), declared: count === 0 };
}

/** A new kernel, with the signature that `describe` gives for its handle. */
export function instantiate(program: ProgramState, name: string, describe: (handle: bigint) => Signature): KernelState {
  const handle = created(cl.clCreateKernel(program.handle, name, status), CALL, program);
  try {
    const kernel = new KernelState(handle, program, describe(handle));
    const record = program.remembered?.kernels.get(name);
    if (record) (kernel.answers ??= new Map()).set(kernelQueries.attributes, record.attributes);
    return kernel;
  } catch (error) {
    program.whenReleasable(() => cl.clReleaseKernel(handle));
    throw error;
  }
}

/** A new kernel of the program. `declarations` stand in for parameter information that the driver lacks. */
export function createKernel(program: ProgramState, name: string, declarations?: readonly string[]): KernelState {
  const given = declarations === undefined ? undefined : Array.from(list(declarations, 'params'), parseParam);
  const names = program.kernelNames;
  if (!names.includes(text(name, 'The name of a kernel'))) {
    const known =
      names.length > 0 ? `Its kernels are ${names.join(', ')}.` : 'It has none: mark a function with `kernel`.';
    throw new InvalidKernelName(`${program.toString()} has no kernel "${name}".${suggest(name, names)} ${known}`, CALL);
  }
  program.checkKernelNames([name], CALL);
  return instantiate(program, name, (handle) => signatureOf(program, handle, name, given));
}
