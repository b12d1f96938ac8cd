import type { DeviceState } from '../device/device-state.js';
import { layoutOf } from '../elements/index.js';
import { check, created, status } from '../errors/check.js';
import { describe } from '../errors/describe.js';
import { InvalidSpecId, InvalidValue } from '../errors/generated/codes.js';
import { Unsupported } from '../errors/misuse.js';
import { isRecord, wrongKind } from '../errors/options.js';
import type { ContextState } from '../execution/context-state.js';
import { releasingOnError } from '../ownership/resource.js';
import { cl, extension } from '../raw/commands.js';
import { finish } from './compiler.js';
import { ProgramState } from './program-state.js';
import type { Steps } from './steps.js';

/** Values for a module's specialization constants, by their `SpecId`. Each is checked against the module's own type. */
export type SpecConstants = Readonly<Record<number, number | bigint | boolean | ArrayBufferView>>;

const CALL = 'clCreateProgramWithIL';
const MAGIC = 0x07230203;
const HEADER_WORDS = 5;
/** The specification's limit on the ids of a module. */
const MAX_BOUND = 4_194_303;
const OP = {
  memoryModel: 14,
  entryPoint: 15,
  bool: 20,
  int: 21,
  float: 22,
  specTrue: 48,
  specValue: 50,
  function: 54,
  end: 56,
  decorate: 71,
  label: 248,
};
const SPEC_ID = 1;
const OPENCL_MEMORY_MODEL = 2;
/** The element types that may stand for each SPIR-V type, by opcode and width. Its integers have no sign. */
const ELEMENTS: Record<string, readonly string[]> = {
  [`${OP.bool} undefined`]: ['uchar'],
  [`${OP.int} 8`]: ['uchar', 'char'],
  [`${OP.int} 16`]: ['ushort', 'short'],
  [`${OP.int} 32`]: ['uint', 'int'],
  [`${OP.int} 64`]: ['ulong', 'long'],
  [`${OP.float} 16`]: ['half'],
  [`${OP.float} 32`]: ['float'],
  [`${OP.float} 64`]: ['double'],
};

interface Instruction {
  readonly op: number;
  readonly operands: Uint32Array;
}

/** The instructions of a module. Drivers exit the process on one that is malformed or cut short. */
function parseModule(bytes: Uint8Array<ArrayBuffer>, devices: readonly DeviceState[]): Instruction[] {
  const refuse = (fault: string): never => {
    throw new InvalidValue(`This is no SPIR-V module for OpenCL: ${fault}.`, CALL);
  };
  if (bytes.length % 4 !== 0 || bytes.length < HEADER_WORDS * 4)
    refuse(`it has ${bytes.length} bytes, and not a header and whole words`);
  const words = new Uint32Array(bytes.buffer);
  if (words[0] !== MAGIC) refuse('it lacks the magic number');
  if (words[3] === 0 || words[4] !== 0 || (words[1]! & 0xffff00ff) !== 0x10000) refuse('its header is malformed');
  const minor = (words[1]! >> 8) & 0xff;
  for (const device of devices) {
    const known = device.info.ilVersion;
    if (!known.some((name) => Number(/^SPIR-V_1\.(\d+)/.exec(name)?.[1]) >= minor))
      throw new Unsupported(`${device.toString()} takes ${known.join(', ')}, not SPIR-V_1.${minor}.`, CALL);
  }
  const instructions: Instruction[] = [];
  for (let at = HEADER_WORDS, count = 0; at < words.length; at += count) {
    count = words[at]! >>> 16;
    if (count === 0 || at + count > words.length) refuse(`it is cut short or damaged at word ${at}`);
    instructions.push({ op: words[at]! & 0xffff, operands: words.subarray(at + 1, at + count) });
  }
  const all = (wanted: number): Uint32Array[] =>
    instructions.filter(({ op }) => op === wanted).map(({ operands }) => operands);
  const functions = new Set(all(OP.function).map((operands) => operands[1]));
  if (instructions.at(-1)?.op !== OP.end || all(OP.entryPoint).some((entry) => !functions.has(entry[1])))
    refuse('it is cut short');
  if (words[3]! > MAX_BOUND || [...functions, ...all(OP.label).map(([id]) => id)].some((id) => id! >= words[3]!))
    refuse('its header is malformed');
  if (all(OP.memoryModel)[0]?.[1] !== OPENCL_MEMORY_MODEL) refuse('it was compiled for another API');
  return instructions;
}

function encodeConstant(module: readonly Instruction[], id: string, value: unknown): Uint8Array {
  const call = 'clSetProgramSpecializationConstant';
  const ids = module
    .filter(({ op, operands }) => op === OP.decorate && operands[1] === SPEC_ID)
    .map(({ operands }) => operands);
  const target = ids.find((decoration) => String(decoration[2]) === id)?.[0];
  const constant = module.find(({ op, operands }) => op >= OP.specTrue && op <= OP.specValue && operands[1] === target);
  const type = module.find(
    ({ op, operands }) => op >= OP.bool && op <= OP.float && operands[0] === constant?.operands[0],
  );
  const layouts = ELEMENTS[`${type?.op} ${type?.operands[1]}`]?.map(layoutOf);
  if (!layouts)
    throw new InvalidSpecId(
      `The module has no constant ${id}, only: ${ids.map((decoration) => decoration[2]).join(', ') || 'none'}.`,
      call,
    );
  const bytes = new Uint8Array(layouts[0]!.byteLength);
  const isBool = type!.op === OP.bool;
  if (ArrayBuffer.isView(value) && value.byteLength === bytes.length)
    return new Uint8Array(value.buffer, value.byteOffset, bytes.length);
  if (
    isBool === (typeof value === 'boolean') &&
    layouts.some((layout) => layout.write(new DataView(bytes.buffer), 0, isBool ? Number(value) : value))
  )
    return bytes;
  throw new InvalidValue(
    `Constant ${id} takes ${isBool ? 'true or false' : layouts[0]!.takes}, but got ${describe(value)}.`,
    call,
  );
}

/** Builds a program from SPIR-V. */
export function* fromIL(
  context: ContextState,
  devices: readonly DeviceState[],
  il: ArrayBufferView,
  constants: SpecConstants,
  options: string,
): Steps {
  if (!ArrayBuffer.isView(il)) throw wrongKind('The SPIR-V', 'a Uint8Array or Uint32Array', il);
  if (!isRecord(constants)) throw wrongKind('constants', 'an object', constants);
  for (const device of devices) {
    device.require({ version: 210, extension: 'cl_khr_il_program' }, CALL);
    if (device.info.ilVersion.length === 0)
      throw new Unsupported(`${device.toString()} takes no SPIR-V (cl_khr_il_program).`, CALL);
  }
  const bytes = new Uint8Array(new Uint8Array(il.buffer, il.byteOffset, il.byteLength));
  const module = parseModule(bytes, devices);
  const values = Object.entries(constants).map(
    ([id, value]) => [Number(id), encodeConstant(module, id, value)] as const,
  );
  if (values.length > 0) context.require({ version: 220 }, 'clSetProgramSpecializationConstant');
  const create = context.meets({ version: 210 })
    ? cl.clCreateProgramWithIL
    : extension(devices[0]!.platform.handle).clCreateProgramWithILKHR!;
  const program = new ProgramState(
    created(create(context.handle, bytes, bytes.length, status), CALL, context),
    context,
    devices,
  );
  program.fromIL = true;
  releasingOnError(program, () => {
    for (const [id, value] of values) {
      check(
        cl.clSetProgramSpecializationConstant(program.handle, id, value.length, value),
        'clSetProgramSpecializationConstant',
      );
    }
  });
  return yield* finish(program, 'clBuildProgram', options);
}
