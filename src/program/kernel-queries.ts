import type { DeviceState } from '../device/device-state.js';
import { check } from '../errors/check.js';
import { InvalidValue } from '../errors/generated/codes.js';
import { Unsupported } from '../errors/misuse.js';
import { type Extent, triple, whole } from '../errors/ranges.js';
import type { QueueState } from '../execution/queue-state.js';
import { kernelWorkGroupQueries } from '../queries/index.js';
import { query } from '../queries/query.js';
import { cl, extension } from '../raw/commands.js';
import { CL } from '../raw/generated/constants.js';
import type { KernelState } from './kernel-state.js';
import type { NDRange } from './range.js';

/** How a kernel can run on one device. */
export interface WorkGroupInfo {
  /** The most work-items in a work-group. */
  readonly workGroupSize: number;
  /** The kernel's `reqd_work_group_size`, or three zeros. */
  readonly compileWorkGroupSize: readonly number[];
  /** Work-groups run best at a multiple of this size. */
  readonly preferredWorkGroupSizeMultiple: number;
  /** The bytes of local memory that the kernel declares itself, without its arguments. */
  readonly localMemSize: number;
  /** The least bytes of private memory that each work-item uses. */
  readonly privateMemSize: number;
  /** The largest global size of a built-in kernel; undefined for any other. */
  readonly globalWorkSize: readonly number[] | undefined;
}

/** How one device divides a kernel's work-groups into sub-groups. */
export interface SubGroupInfo {
  /** The work-items in the largest sub-group of a work-group of the given size. */
  readonly maxSubGroupSize: number;
  /** The sub-groups in a work-group of that size. */
  readonly subGroupCount: number;
  /** The most sub-groups in any work-group of the kernel; undefined before OpenCL 2.1. */
  readonly maxNumSubGroups: number | undefined;
  /** The number that the kernel's source requires, or 0; undefined before OpenCL 2.1. */
  readonly compileNumSubGroups: number | undefined;
}

export function workGroupInfo(kernel: KernelState, device: DeviceState): WorkGroupInfo {
  const queries = kernelWorkGroupQueries;
  const { handle } = device;
  return {
    localMemSize: kernel.limitsOn(device).ownLocalBytes,
    workGroupSize: query(kernel, queries.workGroupSize, handle),
    compileWorkGroupSize: query(kernel, queries.compileWorkGroupSize, handle),
    preferredWorkGroupSizeMultiple: query(kernel, queries.preferredWorkGroupSizeMultiple, handle),
    privateMemSize: query(kernel, queries.privateMemSize, handle),
    globalWorkSize: kernel.program.builtIn ? query(kernel, queries.globalWorkSize, handle) : undefined,
  };
}

const SUB_GROUP_CALL = 'clGetKernelSubGroupInfo';

function askSubGroups(
  kernel: KernelState,
  device: DeviceState,
  name: number,
  input: readonly number[],
  answers: number,
): number[] {
  device.require({ version: 210, extension: 'cl_khr_subgroups' }, SUB_GROUP_CALL);
  const core = device.version >= 210;
  if (core && device.info.maxNumSubGroups === 0)
    throw new Unsupported(`${device.toString()} has no sub-groups.`, SUB_GROUP_CALL);
  const ask = core ? cl.clGetKernelSubGroupInfo : extension(device.platform.handle).clGetKernelSubGroupInfoKHR!;
  const [given, answer] = [BigUint64Array.from(input, BigInt), new BigUint64Array(answers)];
  const code = ask(
    kernel.handle,
    device.handle,
    name,
    given.byteLength,
    input.length > 0 ? given : null,
    answer.byteLength,
    answer,
    null,
  );
  check(code, SUB_GROUP_CALL, kernel);
  return Array.from(answer, Number);
}

export function subGroupInfo(kernel: KernelState, device: DeviceState, local: Extent): SubGroupInfo {
  const size = triple(local, 'local', SUB_GROUP_CALL, 1).slice(0, typeof local === 'number' ? 1 : local.length);
  if (size.includes(0)) throw new InvalidValue('local cannot be 0.', SUB_GROUP_CALL);
  const ask = (name: number, input: readonly number[] = []): number => askSubGroups(kernel, device, name, input, 1)[0]!;
  const core = device.version >= 210;
  return {
    maxSubGroupSize: ask(CL.KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE, size),
    subGroupCount: ask(CL.KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE, size),
    maxNumSubGroups: core ? ask(CL.KERNEL_MAX_NUM_SUB_GROUPS) : undefined,
    compileNumSubGroups: core ? ask(CL.KERNEL_COMPILE_NUM_SUB_GROUPS) : undefined,
  };
}

export function localSizeForSubGroups(kernel: KernelState, device: DeviceState, count: number): number[] | undefined {
  device.require({ version: 210 }, SUB_GROUP_CALL);
  const wanted = whole(count, 'count', SUB_GROUP_CALL, InvalidValue, 1);
  const size = askSubGroups(kernel, device, CL.KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT, [wanted], 3);
  return size[0] ? size : undefined;
}

const SUGGEST_CALL = 'clGetKernelSuggestedLocalWorkSize';

/** Throws `Unsupported` unless the device can suggest a local size. */
export function requireSuggestions(device: DeviceState): void {
  device.require({ version: 310, extension: 'cl_khr_suggested_local_work_size' }, SUGGEST_CALL);
}

/** The kernel's arguments must have been sent. */
export function suggestedLocalSize(kernel: KernelState, queue: QueueState, range: NDRange): number[] {
  const { device } = queue;
  // Loaders that predate OpenCL 3.1 lack the core command, so the extension comes first.
  const suggest =
    extension(device.platform.handle).clGetKernelSuggestedLocalWorkSizeKHR ?? cl.clGetKernelSuggestedLocalWorkSize;
  const answer = new BigUint64Array(range.dimensions);
  const offset = range.hasOffset ? range.offsetPointer : null;
  check(
    suggest(queue.handle, kernel.handle, range.dimensions, offset, range.globalAddress.pointer, answer),
    SUGGEST_CALL,
    kernel,
  );
  return Array.from(answer, Number);
}
