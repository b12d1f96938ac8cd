import type { DeviceState } from '../device/device-state.js';
import { Device, deviceAmong } from '../device/device.js';
import type { Diagnostic } from '../errors/cl-error.js';
import { checkOptions } from '../errors/options.js';
import { ContextMember, contextOf } from '../execution/context-member.js';
import type { Context } from '../execution/context.js';
import type { Async } from '../execution/route.js';
import { type OwnedList, ownedList } from '../ownership/owned-list.js';
import { registerOwners } from '../ownership/owner.js';
import { defineQueries, programBuildQueries, type ProgramInfo, programQueries } from '../queries/index.js';
import { query, type Query } from '../queries/query.js';
import type { BinaryType, BuildStatus } from '../raw/generated/enums.js';
import { binariesOf } from './binaries.js';
import { createKernel } from './create-kernel.js';
import { parseLog } from './diagnostics.js';
import { claimProgram } from './foreign-program.js';
import { Kernel } from './kernel.js';
import * as origins from './origins.js';
import type { ILOptions, LinkOptions, Origin, Source } from './origins.js';
import type { ProgramState } from './program-state.js';
import type { BuildOptions, ProgramOptions } from './recipe.js';
import type {
  InferKernels,
  KernelName,
  KernelSignatures,
  NotGeneric,
  NotLiteral,
  ParamsOf,
  Signature,
} from './signature/index.js';
import { runSteps, runStepsAsync } from './steps.js';

/** The options of `program.kernel`. */
export interface KernelOptions {
  /** Its parameters, such as `['global float*', 'uint']`, for where the driver has no record of them. */
  readonly params?: readonly string[];
}

function make<K extends KernelSignatures, I, O>(
  origin: Origin<I, O>,
  ctx: Context,
  input: I,
  options: O = {} as O,
): Program<K> {
  const context = contextOf(ctx);
  checkOptions(options, origin.keys, origin.method);
  return new Program(runSteps(origin.steps(context, input, options)));
}

async function makeAsync<K extends KernelSignatures, I, O>(
  origin: Origin<I, O>,
  ctx: Context,
  input: I,
  options = {} as Async<O>,
): Promise<Program<K>> {
  const context = contextOf(ctx);
  checkOptions(options, [...origin.keys, 'signal'], `${origin.method}Async`);
  return new Program(await runStepsAsync(context, origin.steps(context, input, options), options));
}

// oxlint-disable-next-line no-unused-vars -- a merged declaration must repeat the type parameter
export interface Program<K extends KernelSignatures = KernelSignatures> extends Omit<
  ProgramInfo,
  'source' | 'numDevices' | 'kernelNames' | 'numKernels'
> {}

/** Compiled OpenCL C. `K` lists its kernels, as inferred from a string literal. */
export class Program<K extends KernelSignatures = KernelSignatures> extends ContextMember<ProgramState> {
  /** Builds an executable from source. You own it. */
  static build<const S extends Source, const O extends BuildOptions = {}>(
    this: NotGeneric<InferKernels<S, O>>,
    ctx: Context,
    source: S,
    options?: O,
  ): Program<InferKernels<S, O>>;
  /** Builds an executable from source that depends on a type parameter, so that nothing is inferred. You own it. */
  static build(ctx: Context, source: Source, options?: BuildOptions): Program;
  static build(ctx: Context, source: Source, options?: BuildOptions): Program {
    return make(origins.BUILD, ctx, source, options);
  }

  /** As `build`, with the compiler on another thread. You own the program. */
  static buildAsync<const S extends Source, const O extends Async<BuildOptions> = {}>(
    this: NotGeneric<InferKernels<S, O>>,
    ctx: Context,
    source: S,
    options?: O,
  ): Promise<Program<InferKernels<S, O>>>;
  /** As `build`, with the compiler on another thread. You own the program. */
  static buildAsync(ctx: Context, source: Source, options?: Async<BuildOptions>): Promise<Program>;
  static buildAsync(ctx: Context, source: Source, options?: Async<BuildOptions>): Promise<Program> {
    return makeAsync(origins.BUILD, ctx, source, options);
  }

  /** Builds a UTF-8 file, whose includes are also sought beside it. You own the program. */
  static buildFile<K extends KernelSignatures = KernelSignatures>(
    ctx: Context,
    file: string | URL,
    options?: BuildOptions,
  ): Program<K> {
    return make(origins.BUILD_FILE, ctx, file, options);
  }

  /** As `buildFile`, with the compiler on another thread. You own the program. */
  static buildFileAsync<K extends KernelSignatures = KernelSignatures>(
    ctx: Context,
    file: string | URL,
    options?: Async<BuildOptions>,
  ): Promise<Program<K>> {
    return makeAsync(origins.BUILD_FILE, ctx, file, options);
  }

  /** Compiles source to an object, for `link`. You own it. */
  static compile(ctx: Context, source: Source, options?: BuildOptions): Program {
    return make(origins.COMPILE, ctx, source, options);
  }

  /** As `compile`, on another thread. You own the program. */
  static compileAsync(ctx: Context, source: Source, options?: Async<BuildOptions>): Promise<Program> {
    return makeAsync(origins.COMPILE, ctx, source, options);
  }

  /** Links objects and libraries into an executable, or a library. You own it. */
  static link(ctx: Context, programs: readonly Program[], options?: LinkOptions): Program {
    return make(origins.LINK, ctx, programs, options);
  }

  /** As `link`, on another thread. The inputs may be disposed meanwhile. You own the program. */
  static linkAsync(ctx: Context, programs: readonly Program[], options?: Async<LinkOptions>): Promise<Program> {
    return makeAsync(origins.LINK, ctx, programs, options);
  }

  /** Loads what `binaries` gave, one for each device. Binaries are code: load only your own. You own the program. */
  static fromBinaries(ctx: Context, binaries: readonly Uint8Array[], options?: ProgramOptions): Program {
    return make(origins.BINARIES, ctx, binaries, options);
  }

  /** As `fromBinaries`, on another thread. You own the program. */
  static fromBinariesAsync(
    ctx: Context,
    binaries: readonly Uint8Array[],
    options?: Async<ProgramOptions>,
  ): Promise<Program> {
    return makeAsync(origins.BINARIES, ctx, binaries, options);
  }

  /** Builds an executable from a SPIR-V module. You own it. */
  static fromIL(ctx: Context, spirv: Uint8Array | Uint32Array, options?: ILOptions): Program {
    return make(origins.IL, ctx, spirv, options);
  }

  /** As `fromIL`, on another thread. You own the program. */
  static fromILAsync(ctx: Context, spirv: Uint8Array | Uint32Array, options?: Async<ILOptions>): Promise<Program> {
    return makeAsync(origins.IL, ctx, spirv, options);
  }

  /** A program of some of `device.builtInKernels`. You own it. */
  static fromBuiltInKernels(
    ctx: Context,
    names: readonly string[],
    options: Pick<ProgramOptions, 'devices'> = {},
  ): Program {
    return new Program(origins.builtInProgram(contextOf(ctx), names, options));
  }

  /** Wraps a foreign `cl_program`, adding a reference. You own the result. */
  static fromHandle(ctx: Context, handle: bigint): Program {
    return new Program(claimProgram(contextOf(ctx), handle, 'retain'));
  }

  /** Wraps a foreign `cl_program`, taking over your reference unless it throws. You own the result. */
  static adopt(ctx: Context, handle: bigint): Program {
    return new Program(claimProgram(contextOf(ctx), handle, 'adopt'));
  }

  /** The devices that it was built for, borrowed. */
  get devices(): readonly Device[] {
    return this.resource.devices.map((device) => new Device(device, this));
  }

  /** How many devices it was built for. */
  get numDevices(): number {
    return this.resource.devices.length;
  }

  /** The names of its kernels. */
  get kernelNames(): readonly string[] {
    return this.resource.kernelNames;
  }

  /** How many kernels it has. */
  get numKernels(): number {
    return this.kernelNames.length;
  }

  /** The source as it was given, without its headers; usually empty if it was made another way. */
  get source(): string {
    const program = this.resource;
    return (program.linked ? undefined : program.recipes[0]?.source) ?? query(program, programQueries.source);
  }

  /** The driver's binary for each of `devices`: PTX text on Nvidia. The arrays are yours. */
  get binaries(): Uint8Array[] {
    return binariesOf(this.resource);
  }

  /** The size of each of `binaries`. */
  get binarySizes(): number[] {
    return this.binaries.map(({ length }) => length);
  }

  /** One of its kernels, by a name that is not known until run time. You own it, and it keeps the program alive. */
  kernel<Name extends string>(name: Name & NotLiteral<Name>, options?: KernelOptions): Kernel;
  /** One of its kernels. You own it, and it keeps the program alive. */
  kernel<Name extends KernelName<K>>(name: Name, options?: KernelOptions): Kernel<ParamsOf<K, Name>>;
  kernel<P extends Signature>(name: string, options: KernelOptions = {}): Kernel<P> {
    checkOptions(options, ['params'], 'program.kernel');
    return new Kernel(createKernel(this.resource, name, options.params));
  }

  /** All its kernels. You own the list. */
  kernels(): OwnedList<Kernel> {
    return ownedList(this.kernelNames, (name) => new Kernel(createKernel(this.held, name)));
  }

  /** What the compiler said for a device, warnings included; by default the first that it was built for. */
  buildLog(device?: Device): string {
    return this.resource.logFor(this.#device(device));
  }

  /** The messages of `buildLog` that point into the source. */
  diagnostics(device?: Device): Diagnostic[] {
    return parseLog(this.buildLog(device), this.held.files.keys());
  }

  /** How the build went for a device: `'none'` for one that it was not built for. */
  buildStatus(device?: Device): BuildStatus {
    return this.resource.devices.includes(this.#device(device))
      ? this.#ask(programBuildQueries.status, device)
      : 'none';
  }

  /** The options that the driver was given for a device. */
  buildOptions(device?: Device): string {
    return this.#ask(programBuildQueries.options, device);
  }

  /** Whether it is an object, a library or an executable for a device. */
  binaryType(device?: Device): BinaryType {
    return !this.resource.devices.includes(this.#device(device))
      ? 'none'
      : this.#ask(programBuildQueries.binaryType, device);
  }

  /** The bytes that its program-scope variables take on a device. Needs OpenCL 2.0. */
  globalVariableTotalSize(device?: Device): number {
    return this.#ask(programBuildQueries.globalVariableTotalSize, device);
  }

  /** @internal */
  protected summary(): object {
    const type = this.binaryType();
    return type === 'executable' ? { kernels: this.kernelNames } : { type };
  }

  #device(device: Device | undefined): DeviceState {
    const { devices, context } = this.resource;
    return deviceAmong(device === undefined ? devices : context.devices, device, 'clGetProgramBuildInfo');
  }

  #ask<T>(buildQuery: Query<T>, device: Device | undefined): T {
    return query(this.resource, buildQuery, this.#device(device).handle);
  }
}

defineQueries(Program.prototype, programQueries);
registerOwners({ Program });
