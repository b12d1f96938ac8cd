// How each C type of answer is decoded. Results are frozen, because they are cached and shared.
import { CL } from '../raw/generated/constants.js';
import {
  channelOrders,
  channelTypes,
  deviceTypes,
  partitionProperties,
  type DeviceType,
  type PartitionProperty,
} from '../raw/generated/enums.js';
import { structs } from '../raw/generated/structs.js';
import { POINTER_BYTES, stringAt } from '../raw/pointers.js';
import { unpackVersion, type Version } from '../raw/version.js';
import type { DotProductAcceleration, ImageFormat, NamedVersion, Partition, PciBusInfo } from './answers.js';
import type { Format } from './query.js';

type Fixed<T> = Required<Format<T>>;
type Names<Name extends string> = Readonly<Record<Name, number>>;

function fixed<T>(byteLength: number, decode: (bytes: Buffer) => T): Fixed<T> {
  return { byteLength, decode };
}

function map<From, To>({ byteLength, decode }: Format<From>, convert: (value: From) => To): Format<To> {
  return { byteLength, decode: (bytes) => convert(decode(bytes)) };
}

function refuseChange(): never {
  throw new TypeError('The answer to a query is read-only. Copy it first, with new Set(answer).');
}

/** `Object.freeze` alone leaves a set's contents open to change. */
function frozenSet<T>(values: Iterable<T>): ReadonlySet<T> {
  const refusal = { value: refuseChange };
  return Object.freeze(Object.defineProperties(new Set(values), { add: refusal, delete: refusal, clear: refusal }));
}

/** The name of an enum's value. One that the registry does not know is given in hexadecimal. */
export function nameOf<Name extends string>(names: Names<Name>, value: number): Name {
  for (const name in names) if (names[name] === value) return name;
  return `0x${(value >>> 0).toString(16)}` as Name;
}

export const int = fixed(4, (bytes) => bytes.readInt32LE());
export const uint = fixed(4, (bytes) => bytes.readUInt32LE());
export const float = fixed(4, (bytes) => bytes.readFloatLE());
export const bool = fixed(4, (bytes) => bytes.readUInt32LE() !== 0);
/** A 64-bit size or count. */
export const ulong = fixed(8, (bytes) => bytes.readUInt32LE() + bytes.readUInt32LE(4) * 2 ** 32);
export const bigUint = fixed(8, (bytes) => bytes.readBigUInt64LE());
export const size = POINTER_BYTES === 8 ? ulong : uint;
/** An `intptr_t`, or a pointer that is never NULL. */
export const word = POINTER_BYTES === 8 ? bigUint : fixed(4, (bytes) => BigInt(bytes.readUInt32LE()));
export const pointer: Format<bigint | null> = map(word, (address) => address || null);
export const version: Format<Version> = map(uint, (packed) => Object.freeze(unpackVersion(packed)));
export const blob: Format<Uint8Array> = { decode: (bytes) => new Uint8Array(bytes) };

export const text: Format<string> = {
  decode: (bytes) => bytes.toString('utf8', 0, bytes.includes(0) ? bytes.indexOf(0) : undefined),
};
/** Names with spaces or semicolons between. */
export const nameList: Format<readonly string[]> = map(text, (names) => Object.freeze(names.match(/[^\s;]+/g) ?? []));
export const nameSet: Format<ReadonlySet<string>> = map(nameList, frozenSet);

/** An array, of any length unless one is given. */
export function listOf<T>(element: Format<T>, length?: number): Format<readonly T[]> {
  const stride = element.byteLength!;
  return {
    byteLength: length && length * stride,
    decode: (bytes) =>
      Object.freeze(
        Array.from({ length: length ?? bytes.length / stride }, (_, i) => element.decode(bytes.subarray(i * stride))),
      ),
  };
}

/** An array whose order means nothing. */
export function setOf<T>(element: Format<T>): Format<ReadonlySet<T>> {
  return map(listOf(element), frozenSet);
}

/** An enum. */
export function oneOf<Name extends string>(names: Names<Name>): Format<Name> {
  return map(int, (value) => nameOf(names, value));
}

/** A bitfield. */
export function flags<Name extends string>(names: Names<Name>): Format<ReadonlySet<Name>> {
  return map(bigUint, (bits) => frozenSet((Object.keys(names) as Name[]).filter((name) => bits & BigInt(names[name]))));
}

export const stringPointer: Format<string> = map(word, stringAt);
export const luid = fixed(CL.LUID_SIZE, (bytes) => bytes.toString('hex', 0, CL.LUID_SIZE));
export const uuid = fixed(CL.UUID_SIZE, (bytes) =>
  bytes.toString('hex', 0, CL.UUID_SIZE).replace(/(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-'),
);

/** A simulator claims every type at once. It runs on the CPU, so that comes first. */
export const deviceType: Format<DeviceType> = map(
  flags(deviceTypes),
  (types) => (['cpu', 'gpu', 'accelerator', 'custom'] as const).find((type) => types.has(type)) ?? 'default',
);

export const namedVersion: Format<NamedVersion> = fixed(4 + CL.NAME_VERSION_MAX_NAME_SIZE, (bytes) => {
  const fields = structs.cl_name_version.decode(bytes);
  return Object.freeze({ name: fields.name, version: Object.freeze(unpackVersion(fields.version)) });
});

export const imageFormat: Format<ImageFormat> = map(listOf(uint, 2), ([order, type]) =>
  Object.freeze({ channelOrder: nameOf(channelOrders, order!), channelType: nameOf(channelTypes, type!) }),
);

export const pciBusInfo: Format<PciBusInfo> = map(listOf(uint, 4), (fields) =>
  Object.freeze({ domain: fields[0]!, bus: fields[1]!, device: fields[2]!, function: fields[3]! }),
);

export const dotProductAcceleration: Format<DotProductAcceleration> = map(listOf(bool, 6), (fields) =>
  Object.freeze({
    signed: fields[0]!,
    unsigned: fields[1]!,
    mixedSignedness: fields[2]!,
    accumulatingSaturatingSigned: fields[3]!,
    accumulatingSaturatingUnsigned: fields[4]!,
    accumulatingSaturatingMixedSignedness: fields[5]!,
  }),
);

/** In both partition queries a zero ends the list, and may be all there is. */
const partitionList = map(listOf(size), (values) =>
  values.slice(0, values.includes(0) ? values.indexOf(0) : undefined),
);

export const partitionSchemes: Format<ReadonlySet<PartitionProperty>> = map(partitionList, (values) =>
  frozenSet(values.map((value) => nameOf(partitionProperties, value))),
);

export const partition: Format<Partition | undefined> = map(partitionList, ([property, ...values]) =>
  property === undefined
    ? undefined
    : Object.freeze({ property: nameOf(partitionProperties, property), values: Object.freeze(values) }),
);
