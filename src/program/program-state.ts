import type { DeviceState } from '../device/device-state.js';
import type { ContextState } from '../execution/context-state.js';
import { type Counter, Resource } from '../ownership/resource.js';
import { programBuildQueries, programQueries } from '../queries/index.js';
import { ask, query } from '../queries/query.js';
import { cl } from '../raw/commands.js';
import type { ParamInfo } from './params.js';
import type { Recipe } from './recipe.js';

/** How the driver counts programs. */
export const programCounter: Counter = {
  noun: 'Program',
  retain: (handle) => cl.clRetainProgram(handle),
  release: (handle) => cl.clReleaseProgram(handle),
  count: (handle) => ask(handle, programQueries.referenceCount),
};

/** What a program that came from the cache can no longer ask its driver. */
export interface Remembered {
  /** For each device. */
  readonly logs: readonly string[];
  readonly params: ReadonlyMap<string, readonly ParamInfo[] | undefined>;
}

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
  builtIn = false;
  remembered: Remembered | undefined = undefined;
  /** The answers to expressions that were evaluated in the scope of its source. */
  readonly probed = new Map<string, number | undefined>();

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
    return this.remembered?.logs[this.devices.indexOf(device)] ?? query(this, programBuildQueries.log, device.handle);
  }
}
