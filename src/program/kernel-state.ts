import type { DeviceState } from '../device/device-state.js';
import { check, driverError } from '../errors/check.js';
import type { CLError } from '../errors/cl-error.js';
import { describe } from '../errors/describe.js';
import { InvalidArgValue, InvalidKernelArgs, InvalidProgramExecutable } from '../errors/generated/codes.js';
import { UseAfterDispose } from '../errors/misuse.js';
import { Command, type Issue, type Route } from '../execution/command.js';
import type { ContextState } from '../execution/context-state.js';
import { createSvm, type SvmState } from '../memory/svm-state.js';
import { type Counter, Resource } from '../ownership/resource.js';
import { kernelQueries } from '../queries/index.js';
import { ask } from '../queries/query.js';
import { cl } from '../raw/commands.js';
import { CL } from '../raw/generated/constants.js';
import { Address, launchCalls } from '../raw/launch-calls.js';
import { aliasIn, slotFor } from './accept.js';
import { LaunchLimits } from './launch-limits.js';
import { declarationOf, type ParamInfo } from './params.js';
import type { ProgramState } from './program-state.js';
import { NDRange } from './range.js';
import type { Slot } from './slot.js';

/** How the driver counts kernels. */
export const kernelCounter: Counter = {
  noun: 'Kernel',
  retain: (handle) => cl.clRetainKernel(handle),
  release: (handle) => cl.clReleaseKernel(handle),
  count: (handle) => ask(handle, kernelQueries.referenceCount),
};

const CALL = 'clEnqueueNDRangeKernel';

/** What is known of a kernel's parameters. */
export interface Signature {
  readonly name: string;
  /** One for each parameter: what its arguments are checked against, if anything. */
  readonly params: readonly (ParamInfo | undefined)[];
  /** Whether `params` are as declared, and not partly unknown. */
  readonly declared: boolean;
}

/**
 * The state of a kernel, and the path of a launch: check every argument, send those that changed, describe the command.
 * That path compares with `true` and `undefined`, which takes V8 one instruction, where a truth test takes ten.
 */
export class KernelState extends Resource {
  readonly context: ContextState;
  readonly program: ProgramState;
  readonly signature: Signature;
  readonly slots: readonly Slot[];
  /** Those that may ask for local memory. */
  private readonly localSlots: readonly Slot[];
  /** For launches that bring no range of their own. */
  readonly range = new NDRange();
  /** Whether foreign code has the handle, and so may have set arguments of its own. */
  argumentsShared = false;
  /** The arguments of the bound kernel that the slots hold, if they do, and none can change by itself. */
  heldArgs: readonly unknown[] | undefined = undefined;
  private readonly address: Address;
  private allLimits: readonly LaunchLimits[] | undefined = undefined;
  private lastLimits: LaunchLimits | undefined = undefined;
  /** One command serves every launch, so that none allocates. It is submitted before the next is described. */
  private command: Command | undefined = undefined;
  private launched = this.range;
  private reachesSvm = false;
  private placeholder: SvmState | undefined = undefined;

  constructor(handle: bigint, program: ProgramState, signature: Signature) {
    super('Kernel', handle, kernelCounter, program);
    this.context = program.context;
    this.program = program;
    this.signature = signature;
    this.address = new Address(handle);
    const aliases = signature.params.flatMap((param) => (param && aliasIn(param)) ?? []);
    this.slots = signature.params.map((param, index) =>
      slotFor({ program, kernelName: signature.name, param, aliases }, index),
    );
    this.localSlots = this.slots.filter(({ index }) => (signature.params[index]?.addressSpace ?? 'local') === 'local');
  }

  override expose(): bigint {
    this.argumentsShared = true;
    return super.expose();
  }

  limitsOn(device: DeviceState): LaunchLimits {
    return this.lastLimits?.device === device ? this.lastLimits : this.findLimits(device);
  }

  private findLimits(device: DeviceState): LaunchLimits {
    this.allLimits ??= this.program.devices.map((one) => new LaunchLimits(this, one));
    const limits = this.allLimits.find((one) => one.device === device);
    if (limits) return (this.lastLimits = limits);
    const fix = 'Pass { queue } for one of the devices of its program.';
    throw new InvalidProgramExecutable(`${this.toString()} was not built for ${device.toString()}. ${fix}`, CALL);
  }

  /** Checks one argument and readies it, without telling the driver. */
  accept(index: number, value: unknown): void {
    this.acceptFrom(index, [value], false);
  }

  /** The same for all the arguments of a launch. `fixed` ones are a bound kernel's own copies. */
  acceptAll(args: readonly unknown[], fixed: boolean): void {
    if (args.length !== this.slots.length) throw this.wrongCount(args.length);
    this.acceptFrom(0, args, fixed);
  }

  private acceptFrom(first: number, args: readonly unknown[], fixed: boolean): void {
    const { slots } = this;
    this.heldArgs = undefined;
    for (let index = 0; index < args.length; index++) {
      const slot = slots[first + index]!;
      const value = args[index];
      try {
        if (slot.takeCommon(value) === true || slot.take(value, fixed)) continue;
      } catch (error) {
        throw this.inArgument(slot, error);
      }
      throw this.refusal(slot, value);
    }
  }

  /** The command for a launch with the arguments just accepted. Nothing reaches the driver unless they and the range are right. */
  launch(range: NDRange, start: Route, svm: readonly SvmState[] | undefined): Command {
    const { device } = start.queue;
    if (range.checkedFor !== device) this.checkLimits(range, device);
    if (this.argumentsShared === true) this.forgetSent();
    let route = this.sendArguments(start);
    const command = (this.command ??= this.newCommand(route));
    if (svm !== undefined || this.reachesSvm === true || this.placeholder !== undefined)
      route = this.declareSvm(route, svm ?? []);
    this.launched = range;
    command.route = route;
    command.issue = this.issue;
    return command.sized(range.items);
  }

  wrongCount(given: number): InvalidKernelArgs {
    const { length } = this.slots;
    const list = this.signature.declared
      ? ` (${this.signature.params.map((param) => declarationOf(param!)).join(', ')})`
      : '';
    const count = `${length} argument${length === 1 ? '' : 's'}`;
    return new InvalidKernelArgs(
      `${this.toString()} takes its range and then ${count}${list}, but got ${given}.`,
      CALL,
    );
  }

  describeParam(index: number): string {
    const { params, declared } = this.signature;
    return `Argument ${index}${declared ? ` (${declarationOf(params[index]!)})` : ''} of ${this.toString()}`;
  }

  override toString(): string {
    return `Kernel ${this.signature.name}${this.label === undefined ? '' : ` ${JSON.stringify(this.label)}`}`;
  }

  protected override destroy(): void {
    super.destroy();
    this.placeholder?.release();
  }

  private newCommand(route: Route): Command {
    const command = new Command(CALL, this, 'device', route, undefined);
    command.touches = this.slots;
    return command;
  }

  private inArgument(slot: Slot, error: unknown): unknown {
    if (error instanceof UseAfterDispose) error.message += ` ${this.describeParam(slot.index)} was given it.`;
    return error;
  }

  private refusal({ index, takes }: Slot, value: unknown): InvalidArgValue {
    return new InvalidArgValue(
      `${this.describeParam(index)} takes ${takes}, but got ${describe(value)}.`,
      'clSetKernelArg',
    );
  }

  private unsendable({ index, isSvm }: Slot, code: number): CLError {
    return driverError(code, isSvm ? 'clSetKernelArgSVMPointer' : 'clSetKernelArg', this.describeParam(index));
  }

  private checkLimits(range: NDRange, device: DeviceState): void {
    let localBytes = 0;
    for (const slot of this.localSlots) localBytes += slot.localBytes;
    this.limitsOn(device).check(range, localBytes);
    // Local memory may differ from one launch to the next.
    if (this.localSlots.length === 0) range.checkedFor = device;
  }

  private forgetSent(): void {
    for (const slot of this.slots) slot.unsent = 1;
  }

  /** Notes the use of each argument's memory, and sends those that have changed. */
  private sendArguments(start: Route): Route {
    const { slots, address } = this;
    let route = start;
    for (let index = 0; index < slots.length; index++) {
      const slot = slots[index]!;
      if (slot.operand !== undefined) route = slot.operand.use(route, CALL);
      if (slot.unsent === 0) continue;
      const code =
        slot.isSvm === true
          ? cl.clSetKernelArgSVMPointer(this.handle, index, slot.operand!.handle)
          : launchCalls.clSetKernelArg(address, index, slot.size, slot.address).code;
      if (code !== 0) throw this.unsendable(slot, code);
      slot.unsent = 0;
    }
    return route;
  }

  private readonly issue: Issue = (_queue, waitCount, waitList, event) => {
    const range = this.launched;
    return launchCalls.clEnqueueNDRangeKernel(
      this.command!.route.queue.targetAddress,
      this.address,
      range.dimensions,
      range.hasOffset === true ? range.offsetPointer : 0,
      range.globalAddress,
      range.hasLocal === true ? range.localPointer : 0,
      waitCount,
      waitCount === 0 ? 0 : waitList,
      event === 0n ? 0 : event,
    ).code;
  };

  /** Tells the driver which SVM the launch reaches through pointers. */
  private declareSvm(start: Route, svm: readonly SvmState[]): Route {
    if (svm.length === 0 && !this.reachesSvm) return this.placeholder?.use(start, CALL) ?? start;
    this.command!.touches = [...this.slots, ...svm.map((operand) => ({ operand, writes: true }))];
    // Drivers refuse an empty list, and the last one may name memory that has been freed since.
    const reached =
      svm.length > 0 ? svm : [(this.placeholder ??= createSvm(this.context, 0, CL.MEM_READ_WRITE, false))];
    const route = reached.reduce((joined, memory) => memory.use(joined, CALL), start);
    const pointers = BigUint64Array.from(reached, ({ handle }) => handle);
    check(
      cl.clSetKernelExecInfo(this.handle, CL.KERNEL_EXEC_INFO_SVM_PTRS, pointers.byteLength, pointers),
      'clSetKernelExecInfo',
      this,
    );
    this.reachesSvm = svm.length > 0;
    return route;
  }
}
