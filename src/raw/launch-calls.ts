// The commands of a launch. koffi converts each number through Node-API, at 4 to 9 ns, but packs and unpacks a small
// struct in JavaScript, at 2. So pointers and codes travel as structs, which a 64-bit ABI puts in the same registers.
import { bindCommand } from './commands.js';
import { debugging } from './debug.js';
import { coreSignatures } from './generated/core.js';
import { kept, koffi } from './koffi.js';
import { library } from './loader.js';
import { POINTER_BYTES } from './pointers.js';
import { expand, nativeTypes } from './signature.js';
import type { NativeFunction } from './types.js';

/** A pointer as a launch takes it: in halves, which V8 keeps unboxed. */
export class Address {
  readonly low: number;
  readonly high: number;

  constructor(pointer: bigint) {
    this.low = Number(BigInt.asIntN(32, pointer));
    this.high = Number(BigInt.asIntN(32, pointer >> 32n));
  }

  get pointer(): bigint {
    return (BigInt(this.high >>> 0) << 32n) | BigInt(this.low >>> 0);
  }
}

/** The null pointer. */
export const NULL = new Address(0n);

/** A pointer that is mostly null, and so no `Address`: koffi packs only three structs of one type in JavaScript. */
type Optional = bigint | 0;

/** The commands of a launch. */
interface LaunchCalls {
  clSetKernelArg(kernel: Address, index: number, size: number, value: Address): { readonly code: number };
  clEnqueueNDRangeKernel(
    queue: Address,
    kernel: Address,
    dimensions: number,
    offset: Optional,
    global: Address,
    local: Optional,
    waitCount: number,
    waitList: Optional,
    event: Optional,
  ): { readonly code: number };
}

/** Which parameters are an `Address`. */
const ADDRESSES = { clSetKernelArg: [0, 3], clEnqueueNDRangeKernel: [0, 1, 4] };

function withStructs(name: keyof LaunchCalls): NativeFunction {
  const [result, parameters] = expand(coreSignatures[name], 'uintptr_t');
  const address = kept(koffi.struct({ low: nativeTypes.i, high: nativeTypes.i }));
  // The counts are small, and koffi takes a signed one faster.
  const packed = parameters.map((type, index) =>
    ADDRESSES[name].includes(index) ? address : type === nativeTypes.u ? nativeTypes.i : type,
  );
  return library().func(name, kept(koffi.struct({ code: result })), packed);
}

/** The same without structs: for a 32-bit process, which returns them differently, and for the log of calls. */
function withPointers(name: keyof LaunchCalls): NativeFunction {
  const command = bindCommand(name, 'uintptr_t') as NativeFunction;
  return (...args) => ({ code: command(...args.map((arg) => (arg instanceof Address ? arg.pointer : arg))) });
}

function bindOnFirstUse<Name extends keyof LaunchCalls>(name: Name): LaunchCalls[Name] {
  const standIn: NativeFunction = (...args) => {
    const bound = POINTER_BYTES === 8 && !debugging('calls') ? withStructs(name) : withPointers(name);
    Reflect.set(launchCalls, name, bound);
    return bound(...args);
  };
  return standIn as LaunchCalls[Name];
}

/** The commands of a launch. */
export const launchCalls: LaunchCalls = {
  clSetKernelArg: bindOnFirstUse('clSetKernelArg'),
  clEnqueueNDRangeKernel: bindOnFirstUse('clEnqueueNDRangeKernel'),
};
