import type { DeviceState } from '../device/device-state.js';
import { check, created, status } from '../errors/check.js';
import { InvalidBinary, InvalidValue } from '../errors/generated/codes.js';
import { list, wrongKind } from '../errors/options.js';
import type { ContextState } from '../execution/context-state.js';
import { releasingOnError } from '../ownership/resource.js';
import { programBuildQueries, programQueries } from '../queries/index.js';
import { query } from '../queries/query.js';
import { cl } from '../raw/commands.js';
import { CL } from '../raw/generated/constants.js';
import { addressOf } from '../raw/pointers.js';
import { isWhole } from './binary-formats.js';
import { finish, handlesOf } from './compiler.js';
import { ProgramState } from './program-state.js';
import type { Steps } from './steps.js';

const CALL = 'clCreateProgramWithBinary';

const addressesOf = (arrays: readonly Uint8Array[]): BigUint64Array => BigUint64Array.from(arrays, addressOf);

/** The driver's binary for each device that the program was built for. */
export function binariesOf(program: ProgramState): Uint8Array[] {
  if (query(program, programBuildQueries.binaryType, program.devices[0]!.handle) === 'executable')
    program.checkKernelNames(program.kernelNames, 'clGetProgramInfo');
  // The driver lists every device of the context, built for or not.
  const listed = query(program, programQueries.devices);
  const binaries = query(program, programQueries.binarySizes).map((size) => new Uint8Array(size));
  const addresses = addressesOf(binaries);
  check(
    cl.clGetProgramInfo(program.handle, CL.PROGRAM_BINARIES, addresses.byteLength, addresses, null),
    'clGetProgramInfo',
    program,
  );
  return program.devices.map(
    ({ handle }, index) => binaries[listed.indexOf(handle)] ?? binaries[index] ?? binaries[0]!,
  );
}

function checkedBinary(binary: Uint8Array, device: DeviceState): Uint8Array {
  if (!(binary instanceof Uint8Array)) throw wrongKind('A binary', 'a Uint8Array', binary);
  // Drivers trust the lengths inside a binary, and read past its end.
  if (!isWhole(binary, device.traits.binaryIsText)) {
    throw new InvalidBinary(
      `The binary for ${device.toString()} is cut short or damaged. Build the program from source again.`,
      CALL,
    );
  }
  return device.traits.binaryIsText && binary.at(-1) !== 0 ? Buffer.concat([binary, Buffer.of(0)]) : binary;
}

/** Loads one binary for each device. An executable is built; an object or library is left for linking. */
export function* fromBinaries(
  context: ContextState,
  devices: readonly DeviceState[],
  given: readonly Uint8Array[],
  options: string,
): Steps {
  if (list(given, 'binaries').length !== devices.length) {
    throw new InvalidValue(
      `There are ${given.length} binaries for ${devices.length} devices. Give one for each.`,
      CALL,
    );
  }
  const binaries = Array.from(given, (binary, index) => checkedBinary(binary, devices[index]!));
  const lengths = BigUint64Array.from(binaries, ({ length }) => BigInt(length));
  const handle = cl.clCreateProgramWithBinary(
    context.handle,
    ...handlesOf(devices),
    lengths,
    addressesOf(binaries),
    null,
    status,
  );
  // Naming them here also keeps them from being collected during the call.
  const subject = `the binary of ${binaries.map(({ length }) => length).join(' or ')} bytes`;
  const program = new ProgramState(created(handle, CALL, subject), context, devices);
  const type = releasingOnError(program, () => query(program, programBuildQueries.binaryType, devices[0]!.handle));
  return type === 'compiled_object' || type === 'library' ? program : yield* finish(program, 'clBuildProgram', options);
}
