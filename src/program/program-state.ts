import type { DeviceState } from '../device/device-state.js';
import { InvalidKernelName, InvalidProgramExecutable } from '../errors/generated/codes.js';
import type { ContextState } from '../execution/context-state.js';
import { type Counter, Resource } from '../ownership/resource.js';
import { programBuildQueries, programQueries } from '../queries/index.js';
import { ask, query } from '../queries/query.js';
import { cl } from '../raw/commands.js';
import { placeOf } from './includes.js';
import type { ParamInfo } from './params.js';
import type { Recipe } from './recipe.js';

/** How the driver counts programs. */
export const programCounter: Counter = {
  noun: 'Program',
  retain: (handle) => cl.clRetainProgram(handle),
  release: (handle) => cl.clReleaseProgram(handle),
  count: (handle) => ask(handle, programQueries.referenceCount),
};

/** What a binary loses of a kernel. */
export interface KernelRecord {
  readonly params: readonly ParamInfo[] | undefined;
  readonly attributes: string;
}

/** What a program that came from the cache can no longer ask its driver. */
export interface Remembered {
  /** For each device. */
  readonly logs: readonly string[];
  readonly kernels: ReadonlyMap<string, KernelRecord>;
}

/** The value of a constant expression: null if it does not compile, undefined if the compiler did not say. */
export type Answer = number | null | undefined;

/** The state of a program. */
export class ProgramState extends Resource {
  readonly context: ContextState;
  /** The devices that it was built for. */
  readonly devices: readonly DeviceState[];
  /** The sources that went into it, as far as they are known. */
  recipes: readonly Recipe[] = [];
  /** Whether it was linked from `recipes`, and not built from one. */
  linked = false;
  /** Whether it came from SPIR-V, where integers have no sign, so that the driver's type names are guesses. */
  fromIL = false;
  /** The names of its kernels, if they are built into the devices. */
  builtIn: readonly string[] | undefined = undefined;
  remembered: Remembered | undefined = undefined;
  /** The answers to expressions that were evaluated in the scope of its source. */
  readonly probed = new Map<string, Answer>();

  constructor(handle: bigint, context: ContextState, devices: readonly DeviceState[]) {
    super('Program', handle, programCounter, context);
    this.context = context;
    this.devices = devices;
  }

  /** The text of its files, by the names that diagnostics give them. */
  get files(): ReadonlyMap<string, string> {
    return new Map(this.recipes.flatMap(({ files }) => [...files]));
  }

  logFor(device: DeviceState): string {
    if (!this.devices.includes(device)) return '';
    if (this.remembered) return this.remembered.logs[this.devices.indexOf(device)]!;
    const log = query(this, programBuildQueries.log, device.handle);
    const [recipe] = this.recipes;
    if (!recipe || this.linked) return log;
    return log.replace(/([\w.]+):(\d+)(?=:)/g, (place, file: string, line: string) =>
      file === device.traits.logsSourceAs ? (placeOf(recipe.text, Number(line)) ?? place) : place,
    );
  }

  /** Throws if the driver would abort as it generates the code of one of these kernels. */
  checkKernelNames(names: readonly string[], call: string): void {
    const most = this.devices[0]!.traits.maxKernelNameBytes;
    const name = names.find((one) => Buffer.byteLength(one) > most);
    if (name) throw new InvalidKernelName(`This driver takes names of up to ${most} bytes. Shorten ${name}.`, call);
  }

  /** The names of its kernels. Throws unless it is an executable. */
  get kernelNames(): readonly string[] {
    if (this.builtIn) return this.builtIn;
    const type = query(this, programBuildQueries.binaryType, this.devices[0]!.handle);
    if (type === 'compiled_object' || type === 'library') {
      const detail = `${this.toString()} is a ${type.replace('_', ' ')}. Make an executable of it with Program.link.`;
      throw new InvalidProgramExecutable(detail, 'clCreateKernel');
    }
    try {
      return query(this, programQueries.kernelNames);
    } catch (error) {
      // Some drivers take an executable with no kernels for none at all.
      if (error instanceof InvalidProgramExecutable && type === 'executable') return [];
      throw error;
    }
  }
}
