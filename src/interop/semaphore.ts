import type { DeviceState } from '../device/device-state.js';
import { Device } from '../device/device.js';
import { created, status } from '../errors/check.js';
import { InvalidContext, InvalidDevice } from '../errors/generated/codes.js';
import { Unsupported } from '../errors/misuse.js';
import { checkOptions, chosenKind, oneOf } from '../errors/options.js';
import type { Command } from '../execution/command.js';
import { ContextMember, contextOf } from '../execution/context-member.js';
import type { ContextState } from '../execution/context-state.js';
import type { Context } from '../execution/context.js';
import type { DeviceEvent } from '../execution/event.js';
import { enqueue, performAsync } from '../execution/forms.js';
import { type Async, commandKeys, type CommandOptions, routeOf } from '../execution/route.js';
import { type Claim, claimHandle } from '../ownership/foreign.js';
import { resourceOf } from '../ownership/owner.js';
import { bigUint, listOf, word } from '../queries/formats.js';
import { CL } from '../raw/generated/constants.js';
import { semaphoreHandleTypes } from '../raw/generated/enums.js';
import { callsOf } from './extension-calls.js';
import {
  askSemaphore,
  FD_KINDS,
  semaphoreCounter,
  semaphoreFd,
  type SemaphoreFdKind,
  SemaphoreState,
  type SemaphoreTraits,
} from './semaphore-state.js';

interface OnDevice {
  /** The one device whose queues can use it; by default `ctx.device`. */
  readonly device?: Device;
}

/** The options of `Semaphore.create`. */
export interface SemaphoreOptions extends OnDevice {
  /** The kind of descriptor that `export()` is to give. */
  readonly export?: SemaphoreFdKind;
}

/** A file descriptor for another API's semaphore. It is the driver's once the import returns, and still yours if that throws. */
export type ExternalSemaphore = OnDevice &
  (
    | {
        /** The semaphore itself, from `vkGetSemaphoreFdKHR` on a device with the same UUID. */
        readonly opaqueFd: number;
        readonly syncFd?: undefined;
      }
    | {
        /** One signal, as a Linux sync file; -1 is one that has already come. */
        readonly syncFd: number;
        readonly opaqueFd?: undefined;
      }
  );

const CALL = 'clCreateSemaphoreWithPropertiesKHR';
const KEYS = commandKeys();

function deviceFor(context: ContextState, { device }: OnDevice, method: string): DeviceState {
  const chosen = device === undefined ? context.devices[0]! : resourceOf(device, 'Device', 'device');
  if (!context.devices.includes(chosen))
    throw new InvalidDevice(`${chosen.toString()} is not one of the devices of ${context.toString()}.`, CALL);
  chosen.require({ extension: 'cl_khr_semaphore' }, method);
  return chosen;
}

/** The C value for a kind of descriptor, which the device must be able to import or export. */
function handleType(device: DeviceState, kind: SemaphoreFdKind, way: 'Import' | 'Export', method: string): number {
  const { type, extension } = oneOf(FD_KINDS, kind, 'export');
  device.require({ extension }, method);
  if (device.info[`semaphore${way}HandleTypesKhr`].has(type)) return semaphoreHandleTypes[type];
  throw new Unsupported(`${device.toString()} cannot ${way.toLowerCase()} a semaphore as ${kind}.`, method);
}

function createSemaphore(context: ContextState, traits: SemaphoreTraits, more: readonly number[]): Semaphore {
  const counter = semaphoreCounter(context);
  const devices = context.devices.length > 1 ? [CL.SEMAPHORE_DEVICE_HANDLE_LIST_KHR, traits.device.handle, 0] : [];
  const properties = [CL.SEMAPHORE_TYPE_KHR, CL.SEMAPHORE_TYPE_BINARY_KHR, ...more, ...devices, 0];
  const handle = callsOf(context, CALL)[CALL](context.handle, BigUint64Array.from(properties, BigInt), status);
  return new Semaphore(new SemaphoreState(created(handle, CALL, context), counter, context, traits));
}

/** What a foreign semaphore's property list says of it. */
function traitsOf(context: ContextState, handle: bigint): SemaphoreTraits {
  const entries = askSemaphore(context, handle, CL.SEMAPHORE_PROPERTIES_KHR, listOf(bigUint));
  const values = new Map<number, bigint | undefined>();
  for (let at = 0; entries[at]; at += 2) {
    const name = Number(entries[at]);
    values.set(name, entries[at + 1]);
    const isList = name === CL.SEMAPHORE_DEVICE_HANDLE_LIST_KHR || name === CL.SEMAPHORE_EXPORT_HANDLE_TYPES_KHR;
    if (isList) while (entries[at + 1]) at++;
  }
  const kindWhere = (fits: (type: number) => boolean): SemaphoreFdKind | undefined =>
    (Object.keys(FD_KINDS) as SemaphoreFdKind[]).find((kind) => fits(semaphoreHandleTypes[FD_KINDS[kind].type]));
  const listed = values.get(CL.SEMAPHORE_DEVICE_HANDLE_LIST_KHR);
  return {
    device: context.devices.find((device) => device.handle === listed) ?? context.devices[0]!,
    imported: kindWhere((type) => values.has(type)),
    exports: kindWhere((type) => values.get(CL.SEMAPHORE_EXPORT_HANDLE_TYPES_KHR) === BigInt(type)),
  };
}

function claimSemaphore(context: ContextState, handle: bigint, claim: Claim): Semaphore {
  const need = { extension: 'cl_khr_semaphore' };
  (context.devices.find((device) => device.meets(need)) ?? context).require(need, 'Wrapping a semaphore');
  const counter = semaphoreCounter(context);
  const state = claimHandle<SemaphoreState>(handle, claim, {
    kind: 'Semaphore',
    counter,
    vet(_, known) {
      const owner = known?.context.handle ?? askSemaphore(context, handle, CL.SEMAPHORE_CONTEXT_KHR, word);
      if (owner !== context.handle)
        throw new InvalidContext('The handle is that of a Semaphore in another context.', 'clGetSemaphoreInfoKHR');
    },
    study() {
      const traits = traitsOf(context, handle);
      return () => new SemaphoreState(handle, counter, context, traits);
    },
  });
  state.shared = true;
  return new Semaphore(state);
}

/** A binary semaphore, which orders a queue's commands with another API's. Each wait uses up one signal. */
export class Semaphore extends ContextMember<SemaphoreState> {
  /** The name of the class. */
  declare readonly kind: 'Semaphore';

  /** A new semaphore, not signalled. You own it. */
  static create(ctx: Context, options: SemaphoreOptions = {}): Semaphore {
    const method = 'Semaphore.create';
    const context = contextOf(ctx);
    checkOptions(options, ['device', 'export'], method);
    const device = deviceFor(context, options, method);
    const exports = options.export;
    if (exports === undefined) return createSemaphore(context, { device }, []);
    const types = [CL.SEMAPHORE_EXPORT_HANDLE_TYPES_KHR, handleType(device, exports, 'Export', method), 0];
    return createSemaphore(context, { device, exports }, types);
  }

  /** A semaphore for another API's. You own it. */
  static import(ctx: Context, source: ExternalSemaphore): Semaphore {
    const method = 'Semaphore.import';
    const context = contextOf(ctx);
    checkOptions(source, ['device', ...Object.keys(FD_KINDS)], method);
    const imported = chosenKind(source, FD_KINDS, method);
    const device = deviceFor(context, source, method);
    const property = [handleType(device, imported, 'Import', method), semaphoreFd(imported, source[imported], CALL)];
    return createSemaphore(context, { device, imported }, property);
  }

  /** Wraps a foreign `cl_semaphore_khr`, adding a reference. You own the result. */
  static fromHandle(ctx: Context, handle: bigint): Semaphore {
    return claimSemaphore(contextOf(ctx), handle, 'retain');
  }

  /** Wraps a foreign `cl_semaphore_khr`, taking over your reference unless it throws. You own the result. */
  static adopt(ctx: Context, handle: bigint): Semaphore {
    return claimSemaphore(contextOf(ctx), handle, 'adopt');
  }

  /** The device whose queues can use it, borrowed. Commands go to that device's default queue. */
  get device(): Device {
    return new Device(this.resource.traits.device, this);
  }

  /** Whether it is signalled at this moment. */
  get signalled(): boolean {
    const { context, handle } = this.resource;
    return askSemaphore(context, handle, CL.SEMAPHORE_PAYLOAD_KHR, bigUint) !== 0n;
  }

  /** The kind of descriptor that `export()` gives, if it can be exported. */
  get exportKind(): SemaphoreFdKind | undefined {
    return this.resource.traits.exports;
  }

  /**
   * A new file descriptor, which you own. A sync fd takes the place of a wait: it needs a signal to have been enqueued,
   * uses that up, and may be -1 if the signal has already come.
   */
  export(): number {
    return this.resource.export();
  }

  /** Gives a semaphore that was imported from a sync fd its next one. That is the driver's unless this throws. */
  reimport(source: { readonly syncFd: number }): void {
    checkOptions(source, ['syncFd'], 'reimport');
    this.resource.reimport(source.syncFd);
  }

  /** Makes the queue wait for a signal. The host does not: this returns once the wait is queued. */
  wait(options?: CommandOptions): void {
    this.enqueueWait(options).dispose();
  }

  /** As `wait`; it resolves when the signal has come. */
  waitAsync(options?: Async<CommandOptions>): Promise<void> {
    return performAsync(() => this.command(false, options, 'waitAsync'));
  }

  /** As `wait`, with an event that you own. */
  enqueueWait(options?: CommandOptions): DeviceEvent {
    return enqueue(this.command(false, options, 'wait'));
  }

  /** Makes the queue signal it. It returns once the signal is queued and flushed. */
  signal(options?: CommandOptions): void {
    this.enqueueSignal(options).dispose();
  }

  /** As `signal`; it resolves when the signal has been given. */
  signalAsync(options?: Async<CommandOptions>): Promise<void> {
    return performAsync(() => this.command(true, options, 'signalAsync'));
  }

  /** As `signal`, with an event that you own. */
  enqueueSignal(options?: CommandOptions): DeviceEvent {
    return enqueue(this.command(true, options, 'signal'));
  }

  /** @internal */
  protected summary(): object {
    const { imported, exports } = this.resource.traits;
    return { imported, exports };
  }

  private command(signals: boolean, options: Async<CommandOptions> | undefined, method: string): Command {
    const state = this.resource;
    return state.command(signals, routeOf(state.context, options, KEYS, method, state.route));
  }
}
