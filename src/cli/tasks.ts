// What the command asks of the drivers. Each task runs in a process of its own, and returns what JSON can carry.
import { defaultDevice } from '../device/select.js';
import { CLError, Context, Device, DeviceBuffer, Owner, Program } from '../index.js';
import { deviceQueries, platformQueries } from '../queries/index.js';
import { openLibrary } from '../raw/koffi.js';
import { library } from '../raw/loader.js';
import { messageOf } from './text.js';

/** A device in brief. */
export interface FoundDevice {
  name: string;
  platform: string;
  platformVersion: string;
  driverVersion: string;
  type: string;
  estimatedTflops: number;
  memoryBytes: number;
  fp64: boolean;
  fp16: boolean;
  /** Whether `Context.create()` takes it. */
  default: boolean;
}

/** The devices, in the order of `Device.all()`. */
export interface Survey<Description> {
  devices: Description[];
  /** Why `Context.create()` would fail to choose one. */
  problem?: string;
}

function surveyWith<T>(describe: (device: Device, index: number) => T): Survey<T & { default: boolean }> {
  let chosen: bigint | undefined;
  let problem: string | undefined;
  try {
    chosen = defaultDevice().handle;
  } catch (error) {
    problem = messageOf(error);
  }
  const devices = Device.all().map((one, index) => ({ ...describe(one, index), default: one.handle === chosen }));
  return { devices, problem };
}

function plain(value: unknown): unknown {
  if (typeof value === 'bigint') return String(value);
  if (typeof value !== 'object' || value === null) return value;
  if (Symbol.iterator in value) return Array.from(value as Iterable<unknown>, plain);
  return Object.fromEntries(Object.entries(value).map(([key, member]) => [key, plain(member)]));
}

/** The properties of a device or platform that its driver answers. */
function answers(owner: object, keys: readonly string[]): Record<string, unknown> {
  const entries = keys.flatMap((key): [string, unknown][] => {
    try {
      const value: unknown = Reflect.get(owner, key);
      return value instanceof Owner ? [] : [[key, plain(value)]];
    } catch (error) {
      if (error instanceof CLError) return [];
      throw error;
    }
  });
  return Object.fromEntries(entries);
}

const DERIVED: readonly Extract<keyof Device, string>[] = [
  'displayName',
  'estimatedTflops',
  'memoryBytes',
  'fp64',
  'fp16',
  'workarounds',
];

export const tasks = {
  /** The file of the OpenCL loader. */
  loader(): string {
    library();
    const { sharedObjects } = process.report.getReport() as { sharedObjects: string[] };
    const file = sharedObjects.find((path) => /[\\/](lib)?OpenCL[^\\/]*$/.test(path));
    return process.env.CL4TS_LIBRARY || (file ?? "the system's");
  },

  /** Throws the system's reason if a driver's library cannot be opened. */
  open(path: string): true {
    openLibrary(path);
    return true;
  },

  survey(): Survey<FoundDevice> {
    return surveyWith(({ displayName, platform, driverVersion, type, estimatedTflops, memoryBytes, fp64, fp16 }) => ({
      name: displayName,
      platform: platform.name,
      platformVersion: platform.version,
      driverVersion,
      type,
      estimatedTflops,
      memoryBytes,
      fp64,
      fp16,
    }));
  },

  /** Every device with all its queries. */
  describe(): Survey<object> {
    return surveyWith((device, index) => ({
      index,
      ...answers(device, [...DERIVED, ...Object.keys(deviceQueries)]),
      platform: answers(device.platform, Object.keys(platformQueries)),
    }));
  },

  /** Builds and runs a kernel on one device, and throws unless every result is right. */
  async trial(index: number): Promise<true> {
    using ctx = Context.create({ device: { index } });
    using program = Program.build(ctx, 'kernel void scale(global int* x, int a) { x[get_global_id(0)] *= a; }');
    using scale = program.kernel('scale');
    const input = Int32Array.from({ length: 256 }, (_, i) => i + 1);
    using x = DeviceBuffer.from(ctx, input);
    scale.run(x.length, x, 3);
    const output = await x.readAsync();
    const wrong = input.findIndex((value, i) => output[i] !== 3 * value);
    if (wrong >= 0) throw new Error(`A kernel computed 3 * ${input[wrong]} as ${output[wrong]}.`);
    return true;
  },
};

/** The tasks by name. */
export type Tasks = typeof tasks;
