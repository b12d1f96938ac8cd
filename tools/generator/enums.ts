import { literal } from './constants.js';
import { key } from './names.js';
import type { Registry } from './registry.js';

/** How one C enum or bitfield is named in TypeScript. */
export interface EnumNames {
  readonly cType: string;
  /** The table from name to value. */
  readonly table: string;
  /** The union of the names. */
  readonly union: string;
  /** What is dropped from each constant's name, after `CL_`. */
  readonly prefix: string;
  readonly isBitfield: boolean;
}

const enumeration = (cType: string, table: string, union: string, prefix = ''): EnumNames => ({
  cType,
  table,
  union,
  prefix,
  isBitfield: false,
});
const bitfield = (...names: Parameters<typeof enumeration>): EnumNames => ({
  ...enumeration(...names),
  isBitfield: true,
});

// prettier-ignore
export const ENUMS: readonly EnumNames[] = [
  bitfield('cl_device_type', 'deviceTypes', 'DeviceType', 'DEVICE_TYPE_'),
  bitfield('cl_device_fp_config', 'fpCapabilities', 'FpCapability', 'FP_'),
  bitfield('cl_device_exec_capabilities', 'execCapabilities', 'ExecCapability', 'EXEC_'),
  bitfield('cl_device_svm_capabilities', 'svmCapabilities', 'SvmCapability', 'DEVICE_SVM_'),
  bitfield('cl_device_atomic_capabilities', 'atomicCapabilities', 'AtomicCapability', 'DEVICE_ATOMIC_'),
  bitfield('cl_device_device_enqueue_capabilities', 'deviceEnqueueCapabilities', 'DeviceEnqueueCapability', 'DEVICE_QUEUE_'),
  bitfield('cl_device_integer_dot_product_capabilities', 'dotProductCapabilities', 'DotProductCapability', 'DEVICE_INTEGER_DOT_PRODUCT_'),
  bitfield('cl_device_affinity_domain', 'affinityDomains', 'AffinityDomain', 'DEVICE_AFFINITY_DOMAIN_'),
  bitfield('cl_command_queue_properties', 'queueProperties', 'QueueProperty', 'QUEUE_'),
  bitfield('cl_mem_flags', 'memFlags', 'MemFlag', 'MEM_'),
  bitfield('cl_map_flags', 'mapFlags', 'MapFlag', 'MAP_'),
  bitfield('cl_mem_migration_flags', 'migrationFlags', 'MigrationFlag', 'MIGRATE_MEM_OBJECT_'),
  bitfield('cl_kernel_arg_type_qualifier', 'typeQualifiers', 'TypeQualifier', 'KERNEL_ARG_TYPE_'),
  enumeration('cl_device_mem_cache_type', 'memCacheTypes', 'MemCacheType'),
  enumeration('cl_device_local_mem_type', 'localMemTypes', 'LocalMemType'),
  enumeration('cl_device_partition_property', 'partitionProperties', 'PartitionProperty', 'DEVICE_PARTITION_'),
  enumeration('cl_channel_order', 'channelOrders', 'ChannelOrder'),
  enumeration('cl_channel_type', 'channelTypes', 'ChannelType'),
  enumeration('cl_mem_object_type', 'memObjectTypes', 'MemObjectType', 'MEM_OBJECT_'),
  enumeration('cl_addressing_mode', 'addressingModes', 'AddressingMode', 'ADDRESS_'),
  enumeration('cl_filter_mode', 'filterModes', 'FilterMode', 'FILTER_'),
  enumeration('cl_build_status', 'buildStatuses', 'BuildStatus', 'BUILD_'),
  enumeration('cl_program_binary_type', 'binaryTypes', 'BinaryType', 'PROGRAM_BINARY_TYPE_'),
  enumeration('cl_kernel_arg_address_qualifier', 'addressQualifiers', 'AddressQualifier', 'KERNEL_ARG_ADDRESS_'),
  enumeration('cl_kernel_arg_access_qualifier', 'accessQualifiers', 'AccessQualifier', 'KERNEL_ARG_ACCESS_'),
  enumeration('cl_command_type', 'commandTypes', 'CommandType', 'COMMAND_'),
  enumeration('command execution status', 'executionStatuses', 'ExecutionStatus'),
  enumeration('cl_external_memory_handle_type_khr', 'externalMemoryHandleTypes', 'ExternalMemoryHandleType', 'EXTERNAL_MEMORY_HANDLE_'),
  enumeration('cl_external_semaphore_handle_type_khr', 'semaphoreHandleTypes', 'SemaphoreHandleType', 'SEMAPHORE_HANDLE_'),
  enumeration('cl_semaphore_type', 'semaphoreTypes', 'SemaphoreType', 'SEMAPHORE_TYPE_'),
];

/** Constants whose type the registry does not give. */
const UNMARKED: Readonly<Record<string, string>> = {
  CL_DEVICE_PARTITION_BY_NAMES_INTEL: 'cl_device_partition_property',
};

function emitEnum({ constants }: Registry, { cType, table, union, prefix }: EnumNames): string {
  const members = [...constants.values()]
    .filter(({ name }) => name.startsWith(`CL_${prefix}`) && !name.endsWith('_LIST_END'))
    .filter(
      ({ name, groups }) => UNMARKED[name] === cType || groups.some((group) => `${group} `.startsWith(`${cType} `)),
    )
    .map(({ name, value }) => `  ${key(name.slice(`CL_${prefix}`.length).toLowerCase())}: ${literal(value)},`);
  if (members.length === 0) throw new Error(`The registry has no constants of ${cType}.`);
  return `
/** The values of \`${cType}\`, by name. */
export const ${table} = {
${members.join('\n')}
} as const;
/** A \`${cType}\`: its C name in lower case, without \`CL_${prefix}\`. */
export type ${union} = keyof typeof ${table};
`;
}

export function emitEnums(registry: Registry): string {
  return ENUMS.map((names) => emitEnum(registry, names)).join('');
}
