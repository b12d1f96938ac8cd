import { ENUMS } from './enums.js';

/** An answer's `Format` in src/queries/formats.ts, as source text, and its TypeScript type. */
export type Answer = readonly [format: string, type: string];

export const HANDLE_TYPE = /^cl_(platform_id|device_id|context|command_queue|mem|program)(\[\])?$/;

/** By C type, or by a name that the query table gives where the C type says too little. */
const ANSWERS: Readonly<Record<string, Answer>> = {
  'char[]': ['f.text', 'string'],
  'const char*': ['f.stringPointer', 'string'],
  'void*': ['f.pointer', 'bigint | null'],
  cl_bool: ['f.bool', 'boolean'],
  cl_int: ['f.int', 'number'],
  cl_uint: ['f.uint', 'number'],
  cl_float: ['f.float', 'number'],
  cl_ulong: ['f.ulong', 'number'],
  size_t: ['f.size', 'number'],
  'size_t[3]': ['f.listOf(f.size, 3)', 'readonly number[]'],
  cl_version: ['f.version', 'Version'],
  cl_name_version: ['f.namedVersion', 'NamedVersion'],
  cl_image_format: ['f.imageFormat', 'ImageFormat'],
  cl_device_type: ['f.deviceType', 'DeviceType'],
  cl_device_pci_bus_info_khr: ['f.pciBusInfo', 'PciBusInfo'],
  cl_device_integer_dot_product_acceleration_properties: ['f.dotProductAcceleration', 'DotProductAcceleration'],
  'cl_uchar[CL_UUID_SIZE]': ['f.uuid', 'string'],
  'cl_uchar[CL_LUID_SIZE]': ['f.luid', 'string'],
  'cl_device_id[]': ['f.listOf(f.word)', 'readonly bigint[]'],
  'cl_device_partition_property[]': ['f.partitionSchemes', 'ReadonlySet<PartitionProperty>'],
  cl_context_properties: ['f.word', 'bigint'],
  cl_pipe_properties: ['f.word', 'bigint'],
  cl_queue_properties: ['f.bigUint', 'bigint'],
  cl_mem_properties: ['f.bigUint', 'bigint'],
  cl_sampler_properties: ['f.bigUint', 'bigint'],
  bytes: ['f.blob', 'Uint8Array'],
  names: ['f.nameList', 'readonly string[]'],
  nameSet: ['f.nameSet', 'ReadonlySet<string>'],
  partition: ['f.partition', 'Partition | undefined'],
  timestamp: ['f.bigUint', 'bigint'],
};

/** How an answer of this C type is decoded. */
export function answerOf(cType: string): Answer {
  const known = ANSWERS[cType];
  if (known) return known;
  if (cType.endsWith('[]')) {
    const [format, type] = answerOf(cType.slice(0, -2));
    return format.startsWith('f.oneOf')
      ? [`f.setOf(${format})`, `ReadonlySet<${type}>`]
      : [`f.listOf(${format})`, `readonly ${type}[]`];
  }
  if (HANDLE_TYPE.test(cType)) return ANSWERS['void*']!;
  const names = ENUMS.find((candidate) => cType === candidate.cType || cType === `${candidate.cType}_khr`);
  if (names === undefined) throw new Error(`No format decodes ${cType}. Add it to ANSWERS.`);
  const { table, union } = names;
  return names.isBitfield ? [`f.flags(e.${table})`, `ReadonlySet<${union}>`] : [`f.oneOf(e.${table})`, union];
}
