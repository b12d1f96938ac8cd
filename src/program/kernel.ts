import type { DeviceState } from '../device/device-state.js';
import { type Device, deviceAmong } from '../device/device.js';
import { InvalidArgIndex, KernelArgInfoNotAvailable } from '../errors/generated/codes.js';
import { type Extent, whole } from '../errors/ranges.js';
import type { Command } from '../execution/command.js';
import { ContextMember, contextOf } from '../execution/context-member.js';
import type { Context } from '../execution/context.js';
import type { DeviceEvent } from '../execution/event.js';
import { enqueue, perform, performAsync } from '../execution/forms.js';
import { type Async, commandKeys, routeOf } from '../execution/route.js';
import { registerOwners, wrap } from '../ownership/owner.js';
import { defineQueries, type KernelInfo, kernelQueries } from '../queries/index.js';
import { BoundKernel } from './bound-kernel.js';
import { type BindOptions, BoundState } from './bound-state.js';
import { instantiate } from './create-kernel.js';
import { claimKernel } from './foreign-program.js';
import * as queries from './kernel-queries.js';
import type { KernelState } from './kernel-state.js';
import { declarationOf, type KernelParam, type ParamInfo } from './params.js';
import type { Program } from './program.js';
import { isOptions, type LaunchOptions, type LaunchRange, SIZE_KEYS, svmOf } from './range.js';
import type { ArgumentsOf, Signature } from './signature/index.js';

const LAUNCH_KEYS = commandKeys(...SIZE_KEYS, 'svm');

function launch(kernel: KernelState, range: LaunchRange, args: readonly unknown[]): Command {
  const { route } = kernel.context;
  if (!kernel.range.repeats(range, route.queue.device)) return launchAnew(kernel, range, args);
  kernel.acceptAll(args, false);
  return kernel.launch(kernel.range, route, undefined);
}

function launchAnew(kernel: KernelState, range: LaunchRange, args: readonly unknown[]): Command {
  const options = isOptions(range) ? range : undefined;
  const route = routeOf(kernel.context, options, LAUNCH_KEYS, 'kernel.run');
  kernel.range.set(options ? options.global : range, options, kernel.limitsOn(route.queue.device).required);
  kernel.acceptAll(args, false);
  return kernel.launch(kernel.range, route, options && svmOf(kernel.context, options));
}

// oxlint-disable-next-line no-unused-vars -- a merged declaration must repeat the type parameter
export interface Kernel<P extends Signature = Signature> extends KernelInfo {}

/** One kernel function of a program. It remembers no arguments between launches, and checks each against its parameter. */
export class Kernel<P extends Signature = Signature> extends ContextMember<KernelState> {
  /** Wraps a foreign `cl_kernel`, adding a reference. You own the result. */
  static fromHandle(ctx: Context, handle: bigint): Kernel {
    return new Kernel(claimKernel(contextOf(ctx), handle, 'retain'));
  }

  /** Wraps a foreign `cl_kernel`, taking over your reference unless it throws. You own the result. */
  static adopt(ctx: Context, handle: bigint): Kernel {
    return new Kernel(claimKernel(contextOf(ctx), handle, 'adopt'));
  }

  /** The name of its function. */
  get name(): string {
    return this.resource.signature.name;
  }

  /** The program that it is from, borrowed. */
  get program(): Program {
    return wrap(this.resource.program, this);
  }

  /** Its parameters. Throws `KernelArgInfoNotAvailable` if the driver has no record of them, and none were given. */
  get params(): readonly KernelParam[] {
    return this.#declared().map(({ name, type, addressSpace }) => ({ name, type, addressSpace }));
  }

  /** One parameter with its qualifiers, and its `declaration` in OpenCL C. */
  paramInfo(index: number): ParamInfo & { readonly declaration: string } {
    const call = 'clGetKernelArgInfo';
    const param = this.#declared()[whole(index, 'index', call, InvalidArgIndex)];
    if (!param) throw new InvalidArgIndex(`${this.toString()} has no parameter ${index}.`, call);
    return { ...param, qualifiers: new Set(param.qualifiers), declaration: declarationOf(param) };
  }

  /** Queues a launch over `range`, and returns at once. */
  run(range: LaunchRange, ...args: ArgumentsOf<P>): void {
    perform(launch(this.#state(), range, args));
  }

  /** As `run`; resolves when the launch is done. */
  runAsync(range: LaunchRange<Async<LaunchOptions>>, ...args: ArgumentsOf<P>): Promise<void> {
    return performAsync(() => launch(this.#state(), range, args));
  }

  /** As `run`. You own the event. */
  enqueue(range: LaunchRange, ...args: ArgumentsOf<P>): DeviceEvent {
    return enqueue(launch(this.#state(), range, args));
  }

  /** A launch that can be repeated. It retains the kernel and its arguments; some may be left to `set`. You own it. */
  bind(range: LaunchRange<BindOptions>, ...args: Partial<ArgumentsOf<P>>): BoundKernel<P> {
    return new BoundKernel(BoundState.create(this.resource, range, args));
  }

  /** A new kernel object for the same function, such as one whose `handle` goes to another thread. You own it. */
  clone(): Kernel<P> {
    // clCloneKernel would copy the last arguments, which may since have been released.
    const { program, signature } = this.resource;
    return new Kernel(instantiate(program, signature.name, () => signature));
  }

  /** How it can run on a device; by default the first that it was built for. */
  workGroupInfo(device?: Device): queries.WorkGroupInfo {
    return queries.workGroupInfo(this.resource, this.#device(device));
  }

  /** How a device divides a work-group of size `local` into sub-groups. */
  subGroupInfo(local: Extent, device?: Device): queries.SubGroupInfo {
    return queries.subGroupInfo(this.resource, this.#device(device), local);
  }

  /** A local size that gives `count` sub-groups on a device; undefined if there is none. */
  localSizeForSubGroups(count: number, device?: Device): readonly number[] | undefined {
    return queries.localSizeForSubGroups(this.resource, this.#device(device), count);
  }

  /** The local size that the driver would choose for this launch. Nothing is queued. */
  suggestedLocalSize(range: LaunchRange, ...args: ArgumentsOf<P>): readonly number[] {
    const kernel = this.resource;
    for (const device of kernel.program.devices) queries.requireSuggestions(device);
    return queries.suggestedLocalSize(kernel, launch(kernel, range, args).route.queue, kernel.range);
  }

  /** @internal */
  protected summary(): object {
    const { params, declared } = this.resource.signature;
    return declared ? { params: this.#declared().map(declarationOf) } : { numArgs: params.length };
  }

  #state(): KernelState {
    return this.lease.live === true && this.held.counts.alive === true ? this.held : this.resource;
  }

  #device(device: Device | undefined): DeviceState {
    return deviceAmong(this.resource.program.devices, device, 'clGetKernelWorkGroupInfo');
  }

  #declared(): readonly ParamInfo[] {
    const { params, declared } = this.resource.signature;
    if (declared) return params as readonly ParamInfo[];
    const detail = `The driver has no record of the parameters of ${this.toString()}.`;
    throw new KernelArgInfoNotAvailable(
      `${detail} Give them with program.kernel(name, { params }).`,
      'clGetKernelArgInfo',
    );
  }
}

defineQueries(Kernel.prototype, kernelQueries);
registerOwners({ Kernel });
