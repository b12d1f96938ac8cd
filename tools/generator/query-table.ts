/** What the registry and the specification's types do not say about a query. */
export interface QueryNotes {
  /** Its name in TypeScript, where the C name would clash. */
  readonly key?: string;
  /** A C type, or a name in `ANSWERS`, where the specification's type is missing or says too little. */
  readonly type?: string;
  /** Only this extension provides it, whatever the registry says. */
  readonly extension?: string;
  /** It works on every version, whatever the registry says. */
  readonly ungated?: boolean;
  /** The function of src/queries/dependent.ts that answers it. */
  readonly read?: string;
  /** These three are the `Traits` of src/queries/query.ts. Handles and reference counts need not say so. */
  readonly varies?: boolean;
  readonly byHand?: boolean;
  readonly optional?: boolean;
}

/** The queries of one `clGet*Info` command. */
export interface QueryGroup {
  readonly name: string;
  readonly call: string;
  /** The C type of its query names. Every core constant of this type must be in `queries`. */
  readonly cType: string;
  /** What is dropped from each C name. */
  readonly prefix: RegExp;
  /** What is asked, if the queries are properties of a class. */
  readonly subject?: string;
  readonly varies?: boolean;
  /** The core queries that are left out on purpose. */
  readonly omitted?: readonly string[];
  /** By C name, without `CL_`: one line of documentation, perhaps with notes. */
  readonly queries: Readonly<Record<string, string | readonly [string, QueryNotes]>>;
}

const REFERENCES = "The driver's count of references, for finding leaks.";
const CONTEXT = 'The context it belongs to.';
const PROPERTY_LIST = 'The property list it was created with, as C has it; empty if there was none.';
const NUMERIC_VERSION = ['The OpenCL version, as numbers.', { ungated: true, read: 'numericVersion' }] as const;

/** Every query that cl4ts knows. */
// prettier-ignore
export const QUERY_GROUPS: readonly QueryGroup[] = [
  {
    name: 'platform', call: 'clGetPlatformInfo', cType: 'cl_platform_info', prefix: /^PLATFORM_/, subject: 'a platform',
    queries: {
      PLATFORM_NAME: 'The name of the platform.',
      PLATFORM_VENDOR: 'Who makes the platform.',
      PLATFORM_VERSION: "The OpenCL version and the vendor's own words, such as 'OpenCL 3.0 PoCL 7.1'.",
      PLATFORM_NUMERIC_VERSION: NUMERIC_VERSION,
      PLATFORM_PROFILE: "'FULL_PROFILE', or 'EMBEDDED_PROFILE' for the reduced one.",
      PLATFORM_EXTENSIONS: ['The extensions that all its devices have.', { type: 'nameSet' }],
      PLATFORM_EXTENSIONS_WITH_VERSION: 'The extensions, each with its version.',
      PLATFORM_HOST_TIMER_RESOLUTION: 'The tick of the host timer in nanoseconds; 0 if there is no such timer.',
      PLATFORM_ICD_SUFFIX_KHR: "The suffix of this vendor's extension commands.",
      PLATFORM_EXTERNAL_MEMORY_IMPORT_HANDLE_TYPES_KHR: 'The kinds of foreign memory that all its devices import.',
      PLATFORM_SEMAPHORE_TYPES_KHR: 'The kinds of semaphore that all its devices have.',
      PLATFORM_SEMAPHORE_IMPORT_HANDLE_TYPES_KHR: 'The kinds of semaphore handle that all its devices import.',
      PLATFORM_SEMAPHORE_EXPORT_HANDLE_TYPES_KHR: 'The kinds of semaphore handle that all its devices export.',
    },
  },
  {
    name: 'device', call: 'clGetDeviceInfo', cType: 'cl_device_info', prefix: /^DEVICE_/, subject: 'a device',
    queries: {
      DEVICE_NAME: 'The name of the device.',
      DEVICE_TYPE: "What kind of device it is: 'cpu', 'gpu', 'accelerator' or 'custom'.",
      DEVICE_VENDOR: 'Who makes the device.',
      DEVICE_VENDOR_ID: "The vendor's PCI id, or the id that Khronos gave it.",
      DEVICE_PLATFORM: 'The platform it belongs to.',
      DEVICE_VERSION: "The OpenCL version and the vendor's own words, such as 'OpenCL 3.0 CUDA'.",
      DEVICE_NUMERIC_VERSION: NUMERIC_VERSION,
      DRIVER_VERSION: "The version of the driver, in the vendor's own form.",
      DEVICE_PROFILE: "'FULL_PROFILE', or 'EMBEDDED_PROFILE' for the reduced one.",
      DEVICE_LATEST_CONFORMANCE_VERSION_PASSED: 'The newest version of the conformance tests that it passed.',
      DEVICE_EXTENSIONS: ['The names of its extensions.', { type: 'nameSet' }],
      DEVICE_EXTENSIONS_WITH_VERSION: 'Its extensions, each with its version.',
      DEVICE_AVAILABLE: ['Whether it can take commands now.', { varies: true }],
      DEVICE_UUID: ['Identifies the device across APIs and processes, in 8-4-4-4-12 form.', { optional: true }],
      DRIVER_UUID: ['Identifies the build of the driver across APIs, in 8-4-4-4-12 form.', { optional: true }],
      DEVICE_LUID_VALID: 'Whether it has a Windows adapter id.',
      DEVICE_LUID: ['The bytes of its Windows adapter id in hexadecimal, if it has one.', { optional: true, read: 'ifLuidValid' }],
      DEVICE_NODE_MASK: ['Its bit among the nodes of a linked Windows adapter, if it has a LUID.', { optional: true, read: 'ifLuidValid' }],

      DEVICE_MAX_COMPUTE_UNITS: 'How many compute units it has. A work-group runs on one.',
      DEVICE_MAX_CLOCK_FREQUENCY: 'Its highest clock rate, in MHz.',
      DEVICE_MAX_WORK_ITEM_DIMENSIONS: 'The most dimensions that a launch may have.',
      DEVICE_MAX_WORK_ITEM_SIZES: 'The largest local size in each dimension.',
      DEVICE_MAX_WORK_GROUP_SIZES: ["OpenCL 3.1's name for `maxWorkItemSizes`.", { ungated: true }],
      DEVICE_MAX_WORK_GROUP_SIZE: 'The most work-items in a work-group. A kernel may allow fewer.',
      DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE: 'Work-groups run best at a multiple of this size.',
      DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT: 'Whether the local size need not divide the global size.',
      DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT: 'Whether kernels have `work_group_reduce_add` and its kin.',
      DEVICE_MAX_NUM_SUB_GROUPS: 'The most sub-groups in a work-group; 0 without sub-groups.',
      DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS: 'Whether one sub-group keeps running while another spins.',
      DEVICE_MAX_PARAMETER_SIZE: 'The most bytes that all the arguments of a kernel may take.',
      DEVICE_PRINTF_BUFFER_SIZE: 'How many bytes of `printf` output one launch can hold.',
      DEVICE_EXECUTION_CAPABILITIES: 'Whether it runs host functions as well as kernels.',
      DEVICE_PREFERRED_VECTOR_WIDTH_CHAR: 'The `char` vector width that the compiler prefers.',
      DEVICE_PREFERRED_VECTOR_WIDTH_SHORT: 'The `short` vector width that the compiler prefers.',
      DEVICE_PREFERRED_VECTOR_WIDTH_INT: 'The `int` vector width that the compiler prefers.',
      DEVICE_PREFERRED_VECTOR_WIDTH_LONG: 'The `long` vector width that the compiler prefers.',
      DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT: 'The `float` vector width that the compiler prefers.',
      DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE: 'The `double` vector width that the compiler prefers; 0 without the type.',
      DEVICE_PREFERRED_VECTOR_WIDTH_HALF: 'The `half` vector width that the compiler prefers; 0 without the type.',
      DEVICE_NATIVE_VECTOR_WIDTH_CHAR: 'How many `char` values one vector instruction takes.',
      DEVICE_NATIVE_VECTOR_WIDTH_SHORT: 'How many `short` values one vector instruction takes.',
      DEVICE_NATIVE_VECTOR_WIDTH_INT: 'How many `int` values one vector instruction takes.',
      DEVICE_NATIVE_VECTOR_WIDTH_LONG: 'How many `long` values one vector instruction takes.',
      DEVICE_NATIVE_VECTOR_WIDTH_FLOAT: 'How many `float` values one vector instruction takes.',
      DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE: 'How many `double` values one vector instruction takes; 0 without the type.',
      DEVICE_NATIVE_VECTOR_WIDTH_HALF: 'How many `half` values one vector instruction takes; 0 without the type.',
      DEVICE_HALF_FP_CONFIG: 'The rounding modes and features of `half` arithmetic.',
      DEVICE_SINGLE_FP_CONFIG: 'The rounding modes and features of `float` arithmetic.',
      DEVICE_DOUBLE_FP_CONFIG: 'The rounding modes and features of `double` arithmetic; empty without the type.',
      DEVICE_INTEGER_DOT_PRODUCT_CAPABILITIES: 'The inputs that the integer `dot` functions take.',
      DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_8BIT: 'Which dot products of 8-bit vectors are accelerated.',
      DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_4x8BIT_PACKED: 'Which dot products of bytes packed in a `uint` are accelerated.',

      DEVICE_ADDRESS_BITS: 'The width of its pointers and of its `size_t`: 32 or 64.',
      DEVICE_ENDIAN_LITTLE: 'Whether it is little-endian.',
      DEVICE_GLOBAL_MEM_SIZE: 'The bytes of global memory.',
      DEVICE_MAX_MEM_ALLOC_SIZE: 'The most bytes in one buffer or image.',
      DEVICE_GLOBAL_MEM_CACHE_TYPE: 'What the cache in front of global memory serves.',
      DEVICE_GLOBAL_MEM_CACHE_SIZE: 'The bytes in the cache in front of global memory.',
      DEVICE_GLOBAL_MEM_CACHELINE_SIZE: 'The bytes in one line of that cache.',
      DEVICE_LOCAL_MEM_TYPE: "'local' for dedicated local memory, 'global' where it is ordinary memory.",
      DEVICE_LOCAL_MEM_SIZE: 'The bytes of local memory that one work-group may use.',
      DEVICE_MAX_CONSTANT_BUFFER_SIZE: 'The most bytes in a `constant` buffer.',
      DEVICE_MAX_CONSTANT_ARGS: 'The most `constant` parameters of one kernel.',
      DEVICE_MAX_GLOBAL_VARIABLE_SIZE: 'The most bytes in one program-scope variable; 0 without such variables.',
      DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE: 'How many bytes of program-scope variables it reaches quickly.',
      DEVICE_MEM_BASE_ADDR_ALIGN: 'The alignment of buffers and sub-buffer offsets, in bits.',
      DEVICE_MIN_DATA_TYPE_ALIGN_SIZE: 'The alignment that suits every built-in type, in bytes.',
      DEVICE_ERROR_CORRECTION_SUPPORT: 'Whether its memory corrects errors.',
      DEVICE_HOST_UNIFIED_MEMORY: 'Whether it shares physical memory with the host.',
      DEVICE_SVM_CAPABILITIES: 'The kinds of shared virtual memory it has; empty for none.',
      DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT: 'Whether a pointer may leave out its address space.',
      DEVICE_ATOMIC_MEMORY_CAPABILITIES: 'The memory orders and scopes of its atomic operations.',
      DEVICE_ATOMIC_FENCE_CAPABILITIES: 'The memory orders and scopes of its fences.',
      DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT: 'The best alignment of SVM atomics, in bytes; 0 for their own size.',
      DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT: 'The best alignment of global atomics, in bytes; 0 for their own size.',
      DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT: 'The best alignment of local atomics, in bytes; 0 for their own size.',

      DEVICE_IMAGE_SUPPORT: 'Whether it has images and samplers.',
      DEVICE_MAX_READ_IMAGE_ARGS: 'The most `read_only` images that one kernel takes.',
      DEVICE_MAX_WRITE_IMAGE_ARGS: 'The most `write_only` images that one kernel takes.',
      DEVICE_MAX_READ_WRITE_IMAGE_ARGS: 'The most writable images that one kernel takes; 0 without `read_write` images.',
      DEVICE_MAX_SAMPLERS: 'The most samplers that one kernel uses.',
      DEVICE_IMAGE2D_MAX_WIDTH: 'The widest 1D or 2D image, in pixels.',
      DEVICE_IMAGE2D_MAX_HEIGHT: 'The tallest 2D image, in pixels.',
      DEVICE_IMAGE3D_MAX_WIDTH: 'The widest 3D image, in pixels.',
      DEVICE_IMAGE3D_MAX_HEIGHT: 'The tallest 3D image, in pixels.',
      DEVICE_IMAGE3D_MAX_DEPTH: 'The deepest 3D image, in pixels.',
      DEVICE_IMAGE_MAX_BUFFER_SIZE: 'The most pixels in a 1D image over a buffer.',
      DEVICE_IMAGE_MAX_ARRAY_SIZE: 'The most images in an image array.',
      DEVICE_IMAGE_PITCH_ALIGNMENT: 'The row alignment of a 2D image over a buffer, in pixels; 0 without such images.',
      DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT: 'The alignment of the memory under such an image, in pixels.',

      DEVICE_PIPE_SUPPORT: 'Whether it has pipes.',
      DEVICE_MAX_PIPE_ARGS: 'The most pipes that one kernel takes; 0 without pipes.',
      DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS: 'The most reservations that a work-item holds on one pipe.',
      DEVICE_PIPE_MAX_PACKET_SIZE: 'The most bytes in a packet of a pipe.',

      DEVICE_QUEUE_PROPERTIES: 'The properties that a host queue may have.',
      DEVICE_QUEUE_ON_HOST_PROPERTIES: ["OpenCL 2.0's name for `queueProperties`.", { ungated: true }],
      DEVICE_PROFILING_TIMER_RESOLUTION: 'The tick of its profiling timer, in nanoseconds.',
      DEVICE_DEVICE_ENQUEUE_CAPABILITIES: 'How kernels can launch kernels; empty if they cannot.',
      DEVICE_QUEUE_ON_DEVICE_PROPERTIES: 'The properties that an on-device queue may have; empty without such queues.',
      DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE: 'The best size of an on-device queue, in bytes.',
      DEVICE_QUEUE_ON_DEVICE_MAX_SIZE: 'The largest on-device queue, in bytes.',
      DEVICE_MAX_ON_DEVICE_QUEUES: 'The most on-device queues in one context.',
      DEVICE_MAX_ON_DEVICE_EVENTS: 'The most live events of one on-device queue.',

      DEVICE_COMPILER_AVAILABLE: 'Whether it can build programs from source.',
      DEVICE_LINKER_AVAILABLE: 'Whether it can link compiled programs.',
      DEVICE_OPENCL_C_VERSION: "The newest OpenCL C that it has in full, such as 'OpenCL C 1.2'.",
      DEVICE_OPENCL_C_ALL_VERSIONS: 'Every version of OpenCL C that it compiles.',
      DEVICE_OPENCL_C_FEATURES: "The optional features of OpenCL C that it has, such as '__opencl_c_fp64'.",
      DEVICE_IL_VERSION: ["The intermediate languages that it loads, such as 'SPIR-V_1.2'; empty for none.", { type: 'names' }],
      DEVICE_ILS_WITH_VERSION: 'The intermediate languages that it loads, with their versions as numbers.',
      DEVICE_SPIRV_EXTENDED_INSTRUCTION_SETS: 'The extended instruction sets that a SPIR-V module may import.',
      DEVICE_SPIRV_EXTENSIONS: 'The extensions that a SPIR-V module may use.',
      DEVICE_SPIRV_CAPABILITIES: 'The capabilities that a SPIR-V module may declare, by number.',
      DEVICE_BUILT_IN_KERNELS: ['The names of the kernels built into it.', { type: 'names' }],
      DEVICE_BUILT_IN_KERNELS_WITH_VERSION: 'The kernels built into it, each with its version.',

      DEVICE_PARENT_DEVICE: 'The device that it was split from; null for a root device.',
      DEVICE_REFERENCE_COUNT: REFERENCES,
      DEVICE_PARTITION_MAX_SUB_DEVICES: 'The most sub-devices that it splits into.',
      DEVICE_PARTITION_PROPERTIES: 'The ways it can be split; empty for none.',
      DEVICE_PARTITION_AFFINITY_DOMAIN: 'The caches and memory nodes that it can be split along.',
      DEVICE_PARTITION_TYPE: ['How it was split from its parent; `undefined` for a root device.', { type: 'partition' }],

      DEVICE_PREFERRED_INTEROP_USER_SYNC: 'Whether memory shared with a graphics API is best synchronised by the application.',
      DEVICE_EXTERNAL_MEMORY_IMPORT_HANDLE_TYPES_KHR: 'The kinds of foreign memory that it imports.',
      DEVICE_SEMAPHORE_TYPES_KHR: 'The kinds of semaphore that it has.',
      DEVICE_SEMAPHORE_IMPORT_HANDLE_TYPES_KHR: 'The kinds of semaphore handle that it imports.',
      DEVICE_SEMAPHORE_EXPORT_HANDLE_TYPES_KHR: 'The kinds of semaphore handle that it exports.',
      DEVICE_PCI_BUS_INFO_KHR: 'Its address on the PCI bus.',
      DEVICE_COMPUTE_CAPABILITY_MAJOR_NV: ["The major number of Nvidia's compute capability.", { type: 'cl_uint' }],
      DEVICE_COMPUTE_CAPABILITY_MINOR_NV: ["The minor number of Nvidia's compute capability.", { type: 'cl_uint' }],
      DEVICE_BOARD_NAME_AMD: ["The product name of an AMD card, whose `name` is its chip's.", { type: 'char[]' }],
      DEVICE_IP_VERSION_INTEL: ["The architecture of an Intel device, in Intel's own packing.", { type: 'cl_uint' }],
    },
  },
  {
    name: 'context', call: 'clGetContextInfo', cType: 'cl_context_info', prefix: /^CONTEXT_/, subject: 'a context',
    queries: {
      CONTEXT_REFERENCE_COUNT: REFERENCES,
      CONTEXT_NUM_DEVICES: 'How many devices it has.',
      CONTEXT_DEVICES: 'Its devices.',
      CONTEXT_PROPERTIES: PROPERTY_LIST,
    },
  },
  {
    name: 'queue', call: 'clGetCommandQueueInfo', cType: 'cl_command_queue_info', prefix: /^QUEUE_/, subject: 'a command queue',
    queries: {
      QUEUE_REFERENCE_COUNT: REFERENCES,
      QUEUE_CONTEXT: CONTEXT,
      QUEUE_DEVICE: 'The device that runs its commands.',
      QUEUE_PROPERTIES: 'Whether it profiles, runs out of order, or lives on the device.',
      QUEUE_PROPERTIES_ARRAY: PROPERTY_LIST,
      QUEUE_SIZE: ['The bytes of an on-device queue; `undefined` for a host queue.', { optional: true, read: 'ifOnDevice' }],
      QUEUE_DEVICE_DEFAULT: ['The default on-device queue of its device, or null.', { varies: true, read: 'nullIfInvalid' }],
    },
  },
  {
    name: 'mem', call: 'clGetMemObjectInfo', cType: 'cl_mem_info', prefix: /^MEM_/, subject: 'a buffer, image or pipe',
    queries: {
      MEM_REFERENCE_COUNT: REFERENCES,
      MEM_CONTEXT: CONTEXT,
      MEM_TYPE: ['Whether it is a buffer, a pipe, or which kind of image.', { key: 'objectType' }],
      MEM_FLAGS: 'The flags it was created with, or inherited.',
      MEM_PROPERTIES: PROPERTY_LIST,
      MEM_SIZE: 'The bytes that the driver holds for it.',
      MEM_HOST_PTR: 'The address of the host memory that it uses in place, borrowed; null if it uses none.',
      MEM_USES_SVM_POINTER: 'Whether that host memory is shared virtual memory.',
      MEM_MAP_COUNT: ['How many mappings of it are open, for debugging.', { varies: true }],
      MEM_ASSOCIATED_MEMOBJECT: 'The memory object that it is a view of, or null.',
      MEM_OFFSET: 'Where a sub-buffer starts in its parent, in bytes; otherwise 0.',
    },
  },
  {
    name: 'image', call: 'clGetImageInfo', cType: 'cl_image_info', prefix: /^IMAGE_/, subject: 'an image',
    queries: {
      IMAGE_FORMAT: 'Its channel order and channel type.',
      IMAGE_ELEMENT_SIZE: 'The bytes in one pixel.',
      IMAGE_ROW_PITCH: 'The bytes from one row to the next.',
      IMAGE_SLICE_PITCH: 'The bytes from one slice, or one image of an array, to the next; otherwise 0.',
      IMAGE_WIDTH: 'Its width in pixels.',
      IMAGE_HEIGHT: 'Its height in pixels; 0 for a 1D image.',
      IMAGE_DEPTH: 'Its depth in pixels; 0 unless it is 3D.',
      IMAGE_ARRAY_SIZE: 'How many images an array has; otherwise 0.',
      IMAGE_BUFFER: 'The buffer that holds its pixels, or null.',
      IMAGE_NUM_MIP_LEVELS: 'How many mipmap levels it was created with.',
      IMAGE_NUM_SAMPLES: 'How many samples for each pixel it was created with.',
    },
  },
  {
    name: 'pipe', call: 'clGetPipeInfo', cType: 'cl_pipe_info', prefix: /^PIPE_/, subject: 'a pipe',
    queries: {
      PIPE_PACKET_SIZE: 'The bytes in one packet.',
      PIPE_MAX_PACKETS: 'How many packets it holds.',
      PIPE_PROPERTIES: PROPERTY_LIST,
    },
  },
  {
    name: 'sampler', call: 'clGetSamplerInfo', cType: 'cl_sampler_info', prefix: /^SAMPLER_/, subject: 'a sampler',
    queries: {
      SAMPLER_REFERENCE_COUNT: REFERENCES,
      SAMPLER_CONTEXT: CONTEXT,
      SAMPLER_NORMALIZED_COORDS: 'Whether coordinates run from 0 to 1 instead of counting pixels.',
      SAMPLER_ADDRESSING_MODE: 'What a read outside the image gives.',
      SAMPLER_FILTER_MODE: 'Whether a read takes the nearest pixel or blends its neighbours.',
      SAMPLER_PROPERTIES: PROPERTY_LIST,
      SAMPLER_MIP_FILTER_MODE: ['How a read blends mipmap levels.', { type: 'cl_filter_mode', extension: 'cl_khr_mipmap_image' }],
      SAMPLER_LOD_MIN: ['The lowest level of detail that it reads.', { type: 'cl_float', extension: 'cl_khr_mipmap_image' }],
      SAMPLER_LOD_MAX: ['The highest level of detail that it reads.', { type: 'cl_float', extension: 'cl_khr_mipmap_image' }],
    },
  },
  {
    name: 'program', call: 'clGetProgramInfo', cType: 'cl_program_info', prefix: /^PROGRAM_/, subject: 'a program',
    queries: {
      PROGRAM_REFERENCE_COUNT: REFERENCES,
      PROGRAM_CONTEXT: CONTEXT,
      PROGRAM_NUM_DEVICES: 'How many devices it is for.',
      PROGRAM_DEVICES: 'The devices it is for.',
      PROGRAM_SOURCE: 'The source that the driver was given; usually empty if it was made another way.',
      PROGRAM_IL: ['A copy of the SPIR-V that it was made from; empty if it was made another way.', { type: 'bytes', varies: true }],
      PROGRAM_BINARY_SIZES: ['The bytes in the binary for each device.', { varies: true, byHand: true }],
      PROGRAM_NUM_KERNELS: ['How many kernels it has, once it is an executable.', { varies: true }],
      PROGRAM_KERNEL_NAMES: ['The names of its kernels, once it is an executable.', { type: 'names', varies: true }],
      PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT: ['Whether program-scope constructors run before its first kernel.', { varies: true }],
      PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT: ['Whether program-scope destructors run when it is destroyed.', { varies: true }],
    },
    // The caller supplies the memory of each binary, so no format can read them.
    omitted: ['PROGRAM_BINARIES'],
  },
  {
    name: 'programBuild', call: 'clGetProgramBuildInfo', cType: 'cl_program_build_info', prefix: /^PROGRAM_(BUILD_)?/,
    queries: {
      PROGRAM_BUILD_STATUS: 'How the last build, compile or link went on the device.',
      PROGRAM_BUILD_OPTIONS: 'The options that it was given.',
      PROGRAM_BUILD_LOG: 'What the compiler said.',
      PROGRAM_BINARY_TYPE: 'Whether the result is a compiled object, a library or an executable.',
      PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE: 'The bytes that its program-scope variables take.',
    },
  },
  {
    name: 'kernel', call: 'clGetKernelInfo', cType: 'cl_kernel_info', prefix: /^KERNEL_/, subject: 'a kernel',
    queries: {
      KERNEL_REFERENCE_COUNT: REFERENCES,
      KERNEL_CONTEXT: CONTEXT,
      KERNEL_PROGRAM: 'The program it is from.',
      KERNEL_FUNCTION_NAME: 'The name of its function.',
      KERNEL_NUM_ARGS: 'How many parameters it has.',
      KERNEL_ATTRIBUTES: 'The contents of the `__attribute__` lists on its declaration.',
    },
  },
  {
    name: 'kernelWorkGroup', call: 'clGetKernelWorkGroupInfo', cType: 'cl_kernel_work_group_info', prefix: /^KERNEL_/,
    queries: {
      KERNEL_WORK_GROUP_SIZE: 'The most work-items in a work-group of this kernel on the device.',
      KERNEL_COMPILE_WORK_GROUP_SIZE: 'Its `reqd_work_group_size`, or three zeros.',
      KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE: 'Its work-groups run best at a multiple of this size.',
      KERNEL_LOCAL_MEM_SIZE: 'The bytes of local memory that it uses, with the arguments last set.',
      KERNEL_PRIVATE_MEM_SIZE: 'The least bytes of private memory that each work-item uses.',
      KERNEL_GLOBAL_WORK_SIZE: 'The largest global size of a built-in kernel. For any other kernel it is an error.',
    },
  },
  {
    name: 'kernelArg', call: 'clGetKernelArgInfo', cType: 'cl_kernel_arg_info', prefix: /^KERNEL_ARG_/,
    queries: {
      KERNEL_ARG_NAME: 'The name of the parameter.',
      KERNEL_ARG_TYPE_NAME: "Its type as declared, without qualifiers, such as 'float4*'.",
      KERNEL_ARG_TYPE_QUALIFIER: 'The qualifiers of what it points to.',
      KERNEL_ARG_ADDRESS_QUALIFIER: "The address space that it points into; 'private' for a value.",
      KERNEL_ARG_ACCESS_QUALIFIER: "How the kernel may use an image or pipe; 'none' for anything else.",
    },
  },
  {
    name: 'event', call: 'clGetEventInfo', cType: 'cl_event_info', prefix: /^EVENT_/, subject: 'an event',
    queries: {
      EVENT_REFERENCE_COUNT: REFERENCES,
      EVENT_CONTEXT: CONTEXT,
      EVENT_COMMAND_QUEUE: 'The queue of its command; null for a user event.',
      EVENT_COMMAND_TYPE: 'The kind of command that it stands for.',
      EVENT_COMMAND_EXECUTION_STATUS: ['A value of `executionStatuses`, or a negative error code.', { varies: true, byHand: true }],
    },
  },
  {
    name: 'profiling', call: 'clGetEventProfilingInfo', cType: 'cl_profiling_info', prefix: /^PROFILING_COMMAND_/, varies: true,
    queries: {
      PROFILING_COMMAND_QUEUED: ["When the command was queued, in nanoseconds of the device's clock.", { type: 'timestamp' }],
      PROFILING_COMMAND_SUBMIT: ['When it was sent to the device.', { type: 'timestamp' }],
      PROFILING_COMMAND_START: ['When it started to run.', { type: 'timestamp' }],
      PROFILING_COMMAND_END: ['When it ended.', { type: 'timestamp' }],
      PROFILING_COMMAND_COMPLETE: ['When it and the kernels that it launched had all ended.', { type: 'timestamp' }],
    },
  },
];
