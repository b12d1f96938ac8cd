import type { DeviceFacts } from './facts.js';
import { isArm, VENDORS } from './speed.js';

const GIB = 2 ** 30;

/** How the library treats a device. The rest of the code reads these, and never a vendor's name. */
export interface Traits {
  displayName: string;
  memoryBytes: number;
  maxAllocation: number;
  /** The OpenCL C version that programs are built for. */
  languageVersion: number;
  /** Extensions that work although the driver does not list them. */
  hiddenExtensions: readonly string[];
  buildOptions: readonly string[];
  linkOptions: readonly string[];
  /** Source that goes before a program built with `fastMath`. */
  fastMathPrelude: string;
  /** Memory flags for a buffer larger than the driver says it can allocate. */
  largeBufferFlags: number;
  /** The most bytes that one fill command may cover. */
  fillLimit: number;
  zeroCopy: boolean;
  /** Whether every buffer of a context takes memory on all its devices. */
  replicatesMemory: boolean;
  binaryIsText: boolean;
  maxKernelNameBytes: number;
  /** Whether a parameter may be a `sampler_t` by another name. */
  samplerTypedefs: boolean;
  cachesPrograms: boolean;
  /** What the build log calls the whole source, if it takes no notice of `#line`. */
  logsSourceAs: string | undefined;
  startsWithoutFlush: boolean;
  /** Whether `clFlush` runs the queue to its end. */
  flushWaits: boolean;
  /** Whether images work on the queue of a sub-device. */
  imagesOnSubDevices: boolean;
  /** Whether a command may wait for several events that fail. */
  survivesSeveralFailures: boolean;
  /** Whether it can crash if a command fails just as another that it waits for ends. */
  failureRaces: boolean;
  /** Whether it uses the event of a failed command, without a reference, until all its dependencies have ended. */
  touchesFreedEvents: boolean;
  /** Whether an out-of-order queue needs `clFinish` before its release, even if all its commands have ended. */
  finishBeforeRelease: boolean;
  /** Whether a waiting thread helps with the work, but not from koffi's stack. */
  waitsOnHighStack: boolean;
  /** Whether each buffer gets new pages from Linux, which are small unless huge ones are asked for. */
  wantsHugePages: boolean;
  /** Whether a program may be compiled while another thread uses the context. */
  compilesOnAnyThread: boolean;
  /** Whether releases wait for ever once a device of the platform is lost. */
  hangsWhenLost: boolean;
}

/** A known oddity of some driver, and what is done about it. */
export interface Quirk {
  readonly reason: string;
  readonly when: (facts: DeviceFacts) => boolean;
  readonly effect?: (facts: DeviceFacts) => Partial<Traits>;
  /** Set before any platform is listed, when no device is known yet, unless the user has set them. */
  readonly environment?: Readonly<Record<string, string>>;
}

const gpuOf = (vendorId: number) => (facts: DeviceFacts) => facts.type === 'gpu' && facts.vendorId === vendorId;
const amdGpu = gpuOf(VENDORS.amd);
const intelGpu = gpuOf(VENDORS.intel);
const nvidia = (facts: DeviceFacts): boolean => gpuOf(VENDORS.nvidia)(facts) && /nvidia/i.test(facts.platformName);
const armGpu = (facts: DeviceFacts): boolean => facts.type === 'gpu' && isArm(facts);
const pocl = ({ platformName }: DeviceFacts): boolean => platformName === 'Portable Computing Language';
const remotePocl = (facts: DeviceFacts): boolean => pocl(facts) && facts.version.includes('pocl-remote');
const localPocl = (facts: DeviceFacts): boolean => pocl(facts) && facts.type === 'cpu' && !remotePocl(facts);
const intelCpuRuntime = (facts: DeviceFacts): boolean => facts.type === 'cpu' && /^intel/i.test(facts.platformName);
const intelCpuOnLinux = (facts: DeviceFacts): boolean => intelCpuRuntime(facts) && facts.os === 'linux';
const oclgrind = ({ platformName }: DeviceFacts): boolean => platformName === 'Oclgrind';

function intelMemory(facts: DeviceFacts): number {
  return facts.unifiedMemory
    ? facts.globalMemSize
    : Math.floor(facts.globalMemSize * (facts.os === 'win32' ? 50 / 49 : 20 / 19));
}

/** Every workaround, in the order in which they apply. */
export const QUIRKS: readonly Quirk[] = [
  {
    reason: 'The OpenCL C version string of an OpenCL 3.0 device may say 1.2, so the highest listed version is used.',
    when: ({ languageVersion, languageVersions }) => Math.max(...languageVersions) > languageVersion,
    effect: ({ languageVersions }) => ({ languageVersion: Math.max(...languageVersions) }),
  },
  {
    reason: 'The device shares memory with the host, so mirrored buffers need no copy.',
    when: ({ unifiedMemory }) => unifiedMemory,
    effect: () => ({ zeroCopy: true }),
  },
  {
    reason: 'fp16 works from compute capability 6.0 and driver 520, although it is not advertised.',
    when: (facts) =>
      nvidia(facts) && (facts.computeCapability ?? 0) >= 60 && Number.parseInt(facts.driverVersion) >= 520,
    effect: () => ({ hiddenExtensions: ['cl_khr_fp16'] }),
  },
  {
    reason: 'A context over several GPUs takes memory on all of them, so the smallest one sets the limit.',
    when: nvidia,
    effect: () => ({ replicatesMemory: true }),
  },
  {
    reason: 'clEnqueueFillBuffer is reported to fail on large buffers, so fills go in pieces of 1 GiB.',
    when: nvidia,
    effect: () => ({ fillLimit: GIB }),
  },
  {
    reason: 'The program binary is PTX text, which the driver reads up to a NUL, so one is added.',
    when: nvidia,
    effect: () => ({ binaryIsText: true }),
  },
  {
    reason: 'Discrete GPUs report less memory than they have.',
    when: (facts) => intelGpu(facts) && !facts.unifiedMemory,
    effect: (facts) => ({ memoryBytes: intelMemory(facts) }),
  },
  {
    reason: 'Buffers above 4 GiB need a build option and a memory flag.',
    when: (facts) => intelGpu(facts) && intelMemory(facts) > 4 * GIB && /^intel/i.test(facts.platformName),
    effect: (facts) => ({
      buildOptions: ['-cl-intel-greater-than-4GB-buffer-required'],
      largeBufferFlags: 1 << 23,
      maxAllocation: intelMemory(facts),
    }),
  },
  {
    reason: 'The device is named after its architecture; the board name is the one it is sold under.',
    when: (facts) => amdGpu(facts) && Boolean(facts.boardName),
    effect: ({ boardName }) => ({ displayName: boardName }),
  },
  {
    reason: 'One buffer may take only part of the memory, unless a variable lifts the limit.',
    when: amdGpu,
    environment: { GPU_SINGLE_ALLOC_PERCENT: '100' },
  },
  {
    reason: 'One buffer may take only part of the memory, unless a variable lifts the limit.',
    when: intelCpuRuntime,
    environment: { CL_CONFIG_CPU_FORCE_MAX_MEM_ALLOC_SIZE: '17179869183GB' },
  },
  {
    reason: 'fma is very slow. With `fastMath` it becomes a multiplication and an addition, which round twice.',
    when: armGpu,
    effect: () => ({ fastMathPrelude: '#define fma(a, b, c) ((a) * (b) + (c))\n' }),
  },
  {
    reason: 'CL_MEM_USE_HOST_PTR is broken, so mirrored buffers copy.',
    when: armGpu,
    effect: () => ({ zeroCopy: false }),
  },
  {
    reason: 'The driver caches compiled programs itself.',
    when: (facts) => pocl(facts) || nvidia(facts) || intelGpu(facts) || /^(apple|rusticl)/i.test(facts.platformName),
    effect: () => ({ cachesPrograms: true }),
  },
  {
    reason: 'A linked program has parameter information only if the linker is asked for it too.',
    when: pocl,
    effect: () => ({ linkOptions: ['-cl-kernel-arg-info'] }),
  },
  {
    reason: 'A kernel whose name is too long for a file aborts its first launch, so such a name is refused.',
    when: (facts) => pocl(facts) && Number.parseInt(facts.driverVersion) < 7,
    effect: () => ({ maxKernelNameBytes: 230 }),
  },
  {
    reason: 'Image commands crash on the queue of a sub-device, so they are refused there.',
    when: pocl,
    effect: () => ({ imagesOnSubDevices: false }),
  },
  {
    reason: 'A command is freed once for each event in its wait list that fails, so it waits for only one that can.',
    when: intelCpuRuntime,
    effect: () => ({ survivesSeveralFailures: false }),
  },
  {
    reason: "A thread that waits on koffi's stack takes no share of the work, so it waits on another.",
    when: intelCpuOnLinux,
    effect: () => ({ waitsOnHighStack: true }),
  },
  {
    reason:
      'Every buffer gets new pages, which are slow to touch first, so a large uninitialised one asks for huge pages.',
    when: intelCpuOnLinux,
    effect: () => ({ wantsHugePages: true }),
  },
  {
    reason: 'A thread deadlocks if an out-of-order queue is released just as a kernel ends, so clFinish comes first.',
    when: intelCpuRuntime,
    effect: () => ({ finishBeforeRelease: true }),
  },
  {
    reason: 'It aborts if one dependency of a command ends just as the last other fails, so a marker repeats that one.',
    when: localPocl,
    effect: () => ({ failureRaces: true }),
  },
  {
    reason: 'It touches the event of a failed command when a dependency ends, so the event is kept until well after.',
    when: (facts) => localPocl(facts) && Number.parseInt(facts.driverVersion) < 7,
    effect: () => ({ touchesFreedEvents: true }),
  },
  {
    reason: 'Once a server is lost, a release on any remote device waits for ever, so nothing more is released.',
    when: remotePocl,
    effect: () => ({ hangsWhenLost: true }),
  },
  {
    reason: 'A sampler parameter declared through a typedef crashes the launch, so it is refused.',
    when: pocl,
    effect: () => ({ samplerTypedefs: false }),
  },
  {
    reason: 'Commands start as soon as they are queued, so no flush follows each.',
    when: (facts) => (pocl(facts) && facts.type === 'cpu') || intelCpuRuntime(facts),
    effect: () => ({ startsWithoutFlush: true }),
  },
  {
    reason: 'The build log takes no notice of #line, so its places are translated to those in your files.',
    when: oclgrind,
    effect: () => ({ logsSourceAs: 'input.cl' }),
  },
  {
    reason:
      "A context's compiler is corrupted if two threads use it, so the Async forms compile on the calling thread.",
    when: oclgrind,
    effect: () => ({ compilesOnAnyThread: false }),
  },
  {
    reason: 'clFlush runs the whole queue, and so hangs behind an unset user event.',
    when: oclgrind,
    effect: () => ({ flushWaits: true }),
  },
];

/** The traits of a device, after the workarounds that apply to it. */
export function traitsOf(facts: DeviceFacts): Traits {
  const traits: Traits = {
    displayName: facts.name.trim(),
    memoryBytes: facts.globalMemSize,
    maxAllocation: facts.maxMemAllocSize,
    languageVersion: facts.languageVersion,
    hiddenExtensions: [],
    buildOptions: [],
    linkOptions: [],
    fastMathPrelude: '',
    largeBufferFlags: 0,
    fillLimit: Infinity,
    zeroCopy: false,
    replicatesMemory: false,
    binaryIsText: false,
    maxKernelNameBytes: Infinity,
    samplerTypedefs: true,
    cachesPrograms: false,
    logsSourceAs: undefined,
    startsWithoutFlush: false,
    flushWaits: false,
    imagesOnSubDevices: true,
    survivesSeveralFailures: true,
    failureRaces: false,
    touchesFreedEvents: false,
    finishBeforeRelease: false,
    waitsOnHighStack: false,
    wantsHugePages: false,
    compilesOnAnyThread: true,
    hangsWhenLost: false,
  };
  for (const quirk of QUIRKS) if (quirk.when(facts)) Object.assign(traits, quirk.effect?.(facts));
  return traits;
}

/** Sets the variables that drivers read as they load, keeping any that the user has set. */
export function prepareEnvironment(env: Record<string, string | undefined>): void {
  for (const [name, value] of QUIRKS.flatMap(({ environment = {} }) => Object.entries(environment)))
    env[name] ??= value;
}
