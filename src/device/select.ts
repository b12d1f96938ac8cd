import type { CLError } from '../errors/cl-error.js';
import { describeBytes } from '../errors/describe.js';
import { DeviceNotFound } from '../errors/generated/codes.js';
import { checkOptions, list, oneOf, text, wrongKind } from '../errors/options.js';
import { whole } from '../errors/ranges.js';
import type { DeviceState } from './device-state.js';
import { someDevices } from './discovery.js';
import { estimateTflops } from './speed.js';

/** The types that a device can be asked for by. */
export type DeviceKind = 'cpu' | 'gpu' | 'accelerator' | 'custom';

/** Which device to take. It must meet every condition that is given. */
export interface DeviceCriteria {
  /** How to choose among those that do: by estimated TFLOPs (the default), or by memory. */
  readonly prefer?: 'fastest' | 'most_memory';
  /** Its position in `Device.all()`. */
  readonly index?: number;
  /** Its UUID: hexadecimal digits, with or without dashes, or the 16 bytes that Vulkan gives. */
  readonly uuid?: string | Uint8Array;
  /** Its type. */
  readonly type?: DeviceKind;
  /** Part of its name, in any case, or a pattern for it. */
  readonly name?: string | RegExp;
  /** Extensions that it must have. */
  readonly extensions?: readonly string[];
  /** The least memory that it must have, in bytes. */
  readonly minMemory?: number;
}

/** Gives the reason to reject a device, or nothing. */
type Test = (device: DeviceState, index: number) => string | false;

const CALL = 'clGetDeviceIDs';
/** The device types, as a table for `oneOf`. */
export const DEVICE_KINDS = { cpu: 'cpu', gpu: 'gpu', accelerator: 'accelerator', custom: 'custom' } as const;
const SCORES = {
  fastest: (device: DeviceState): number => estimateTflops(device.facts),
  most_memory: (device: DeviceState): number => device.traits.memoryBytes,
};

function hexDigits(uuid: string | Uint8Array): string {
  const digits =
    uuid instanceof Uint8Array ? Buffer.from(uuid).toString('hex') : text(uuid, 'uuid').replaceAll('-', '');
  if (!/^[\da-f]{32}$/i.test(digits)) throw wrongKind('uuid', '32 hexadecimal digits or 16 bytes', uuid);
  return digits.toLowerCase();
}

const TESTS: { [Key in Exclude<keyof DeviceCriteria, 'prefer'>]: (wanted: NonNullable<DeviceCriteria[Key]>) => Test } =
  {
    index(wanted) {
      whole(wanted, 'index', CALL);
      return (_, index) => index !== wanted && `its index is not ${wanted}`;
    },
    uuid(wanted) {
      const digits = hexDigits(wanted);
      return ({ info: { uuid } }) => (uuid ? hexDigits(uuid) !== digits && `its UUID is ${uuid}` : 'it has no UUID');
    },
    type(wanted) {
      oneOf(DEVICE_KINDS, wanted, 'type');
      return ({ facts }) => facts.type !== wanted && `its type is ${facts.type}, not ${wanted}`;
    },
    name(wanted) {
      const part = wanted instanceof RegExp ? undefined : text(wanted, 'name').toLowerCase();
      const fits = (name: string): boolean =>
        part === undefined ? name.search(wanted) >= 0 : name.toLowerCase().includes(part);
      return ({ facts, traits }) =>
        !fits(facts.name) && !fits(traits.displayName) && `its name does not match ${String(wanted)}`;
    },
    extensions(wanted) {
      for (const extension of list(wanted, 'extensions')) text(extension, 'An extension');
      return (device) => {
        const missing = wanted.filter((extension) => !device.offers(extension));
        return missing.length > 0 && `it lacks ${missing.join(' and ')}`;
      };
    },
    minMemory(wanted) {
      whole(wanted, 'minMemory', CALL);
      return ({ traits: { memoryBytes } }) =>
        memoryBytes < wanted && `it has ${describeBytes(memoryBytes)} of memory, less than ${describeBytes(wanted)}`;
    },
  };

/** The best root device that meets `criteria`. `origin` names them in the error. */
export function selectDevice(criteria: DeviceCriteria, origin: string = 'the criteria'): DeviceState {
  checkOptions(criteria, ['prefer', ...Object.keys(TESTS)], 'Device.select');
  const { prefer = 'fastest', ...conditions } = criteria;
  const score = oneOf(SCORES, prefer, 'prefer');
  const given = Object.entries(conditions).filter(([, wanted]) => wanted !== undefined);
  const tests = given.map(([key, wanted]) => TESTS[key as keyof typeof TESTS](wanted as never));
  const failures: CLError[] = [];
  const devices = someDevices(failures);
  const objections = devices.map((device, index) => tests.map((test) => test(device, index)).filter(Boolean));
  const [best] = devices.filter((_, index) => objections[index]!.length === 0).sort((a, b) => score(b) - score(a));
  if (best) return best;
  const lines = devices.map(
    ({ traits }, index) => `  ${index}: ${traits.displayName}: ${objections[index]!.join('; ')}`,
  );
  lines.push(...failures.map(({ message }) => `  Left out, as its driver failed: ${message}`));
  throw new DeviceNotFound(`No device meets ${origin}.\n${lines.join('\n')}`, CALL);
}

/** The device that `CL4TS_DEVICE` names, or else the fastest. */
export function defaultDevice(): DeviceState {
  const choice = process.env.CL4TS_DEVICE?.trim();
  if (!choice) return selectDevice({});
  const origin = `CL4TS_DEVICE=${choice}`;
  if (/^\d+$/.test(choice)) return selectDevice({ index: Number(choice) }, origin);
  const type = choice.toLowerCase();
  return selectDevice(Object.hasOwn(DEVICE_KINDS, type) ? { type: type as DeviceKind } : { name: choice }, origin);
}
