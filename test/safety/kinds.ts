// Every owning class, with all the ways to make and use it. The balance model, the fault sweep and the ownership table
// each run all of it, so a new class joins the three by one entry in `kinds`.
import {
  type BoundKernel,
  BufferPool,
  BuildProgramFailure,
  CommandQueue,
  Context,
  Device,
  DeviceBuffer,
  DeviceEvent,
  DeviceImage,
  Kernel,
  type Mapping,
  MirroredBuffer,
  Pipe,
  Program,
  Sampler,
  SvmBuffer,
  UserEvent,
} from 'cl4ts';
import { type Actions, BYTES, forms, type Kind, kind, LENGTH, SOURCE, type Supplier } from './supplier.js';

const ITEMS = 16;
const IMAGE = { channelOrder: 'rgba', channelType: 'unsigned_int32', width: 8, height: 8 } as const;
const RECT = { size: [4, 4], rowPitch: 16 } as const;
const TINY = 'kernel void tiny(global uint* out) { *out = 1; }';

const hasImages = (device: Device) => device.imageSupport;
const since2 = (device: Device) => !device.version.includes('OpenCL 1.');
const hasSvm = (device: Device) => since2(device) && device.svmCapabilities.size > 0;
const buffer = (s: Supplier, slot = 0) => s.get<DeviceBuffer<'uint'>>('DeviceBuffer', slot);
const image = (s: Supplier, slot = 0) => s.get<DeviceImage<'unsigned_int32'>>('DeviceImage', slot);
const svm = (s: Supplier) => s.get<SvmBuffer<'uint'>>('SvmBuffer');
const mirror = (s: Supplier, slot = 0) => s.get<MirroredBuffer<'uint'>>('MirroredBuffer', slot);
const queue = (s: Supplier) => s.route.queue ?? s.ctx.queue;
const event = (s: Supplier) => s.get<DeviceEvent>('DeviceEvent');
const program = (s: Supplier) => s.get<Program>('Program');
const kernel = (s: Supplier) => s.get<Kernel>('Kernel');
const bound = (s: Supplier) => s.get<BoundKernel>('BoundKernel');
const range = (s: Supplier) => ({ global: ITEMS, ...s.route });

/** The commands that buffers, SVM and images have in common. */
function transfers(name: string): Actions {
  const memory = (s: Supplier, slot = 0) => s.get<DeviceBuffer<'uint'>>(name, slot);
  return {
    ...forms('write', (s) => [memory(s), new Uint32Array(LENGTH).fill(9), s.route]),
    ...forms('fill', (s) => [memory(s), 5, s.route]),
    ...forms('copyTo', (s) => [memory(s), memory(s, 1), s.route]),
    read: (s) => memory(s).read(s.route),
    readAsync: (s) => memory(s).readAsync(s.route),
    enqueueRead: (s) => memory(s).enqueueRead(s.output(), s.route),
    ...forms('migrate', (s) => [memory(s), s.route]),
  };
}

function launchOnce(s: Supplier, name: string, ...args: any[]): void {
  using one = program(s).kernel(name);
  one.run({ global: 1, ...s.route }, ...args);
}

export const kinds: Record<string, Kind> = {
  Context: kind<Context>({
    noun: 'Context',
    wrap: (claim, _, handle) => Context[claim](handle),
    make: {
      create: (s) => Context.create({ device: s.root }),
      'create, profiling': (s) => Context.create({ device: s.root, profiling: true }),
      'create on a sub-device': (s) => s.has('Device') && Context.create({ device: s.get<Device>('Device') }),
    },
    lend: { queue: (ctx) => ctx.queue, device: (ctx) => ctx.device },
    use: {
      cached: (s) => s.ctx.cached('scratch', () => DeviceBuffer.create(s.ctx, 'uint', LENGTH)).fill(1, s.route),
      evict: (s) => s.ctx.evict('scratch'),
    },
  }),

  Device: kind<Device>({
    available: (device) => device.partitionMaxSubDevices > 1,
    noun: 'Device',
    wrap: (claim, _, handle) => Device[claim](handle),
    make: {
      'partition, keeping one': (s) => {
        using parts = s.root.partition({ equally: 1 });
        return parts[0]!.retain();
      },
      partition: (s) => s.root.partition({ counts: [1, 1] }),
    },
  }),

  CommandQueue: kind<CommandQueue>({
    noun: 'CommandQueue',
    wrap: (claim, ctx, handle) => CommandQueue[claim](ctx, handle),
    make: {
      create: (s) => CommandQueue.create(s.ctx),
      'create, out of order': (s) =>
        s.root.queueOnHostProperties.has('out_of_order_exec_mode_enable') &&
        CommandQueue.create(s.ctx, { outOfOrder: true, profiling: true }),
    },
    lend: { device: (one) => one.device },
    use: {
      flush: (s) => queue(s).flush(),
      finish: (s) => queue(s).finish(),
      finishAsync: (s) => queue(s).finishAsync(),
    },
  }),

  DeviceEvent: kind<DeviceEvent>({
    noun: 'Event',
    wrap: (claim, ctx, handle) => DeviceEvent[claim](ctx, handle),
    make: {
      enqueueMarker: (s) => s.ctx.queue.enqueueMarker(),
      'enqueueMarker after': (s) => queue(s).enqueueMarker({ after: s.route.after }),
      enqueueBarrier: (s) => queue(s).enqueueBarrier({ after: s.route.after }),
    },
    lend: { queue: (one) => one.queue },
    use: {
      status: (s) => typeof event(s).status,
      wait: (s) => event(s).wait(),
      waitAsync: (s) => event(s).waitAsync(),
      waitAll: (s) => DeviceEvent.waitAll([event(s), s.get('DeviceEvent', 1)]),
      waitAllAsync: (s) => DeviceEvent.waitAllAsync([event(s), s.get('DeviceEvent', 1)]),
    },
  }),

  UserEvent: kind<UserEvent>({
    noun: 'Event',
    wrap: (claim, ctx, handle) => UserEvent[claim](ctx, handle),
    make: { create: (s) => UserEvent.create(s.ctx) },
    use: {
      complete: (s) => s.get<UserEvent>('UserEvent').complete(),
      fail: (s) => s.get<UserEvent>('UserEvent').fail(),
    },
  }),

  DeviceBuffer: kind<DeviceBuffer>({
    noun: 'MemObject',
    bytes: [BYTES, BYTES],
    wrap: (claim, ctx, handle) => DeviceBuffer[claim](ctx, handle, 'uint'),
    fits: (one) => one.type === 'uint',
    make: {
      from: (s) => DeviceBuffer.from(s.ctx, s.data()),
      create: (s) => DeviceBuffer.create(s.ctx, 'uint', LENGTH),
      'create, pinned': (s) => DeviceBuffer.create(s.ctx, 'uint', LENGTH, { pinned: true }),
      'pool.take': (s) => s.get<BufferPool>('BufferPool').take('uint', LENGTH),
      reinterpret: (s) => buffer(s).reinterpret('uint'),
    },
    views: { subBuffer: (s) => buffer(s).subBuffer(0) },
    lend: { associatedMemObject: (one) => one.associatedMemObject },
    use: {
      ...transfers('DeviceBuffer'),
      ...forms('writeRect', (s) => [buffer(s), new Uint32Array(16).fill(3), { ...RECT, ...s.route }]),
      ...forms('copyRectTo', (s) => [buffer(s), buffer(s, 1), { ...RECT, ...s.route }]),
      readRect: (s) => buffer(s).readRect({ ...RECT, ...s.route }),
      readRectAsync: (s) => buffer(s).readRectAsync({ ...RECT, ...s.route }),
      enqueueReadRect: (s) => buffer(s).enqueueReadRect(s.output(), { ...RECT, ...s.route }),
    },
  }),

  Mapping: kind<Mapping>({
    views: {
      'buffer.map': (s) => buffer(s).map(s.route),
      'buffer.mapAsync': (s) => buffer(s).mapAsync({ access: 'read', ...s.route }),
      'image.map': (s) => s.has('DeviceImage') && image(s).map(s.route),
      'image.mapAsync': (s) => s.has('DeviceImage') && image(s).mapAsync(s.route),
      'svm.map': (s) => s.has('SvmBuffer') && svm(s).map(s.route),
      'svm.mapAsync': (s) => s.has('SvmBuffer') && svm(s).mapAsync(s.route),
    },
  }),

  DeviceImage: kind<DeviceImage>({
    available: hasImages,
    noun: 'MemObject',
    bytes: [BYTES, BYTES],
    wrap: (claim, ctx, handle) => DeviceImage[claim](ctx, handle),
    fits: (one) => one.buffer === null,
    make: {
      from: (s) => DeviceImage.from(s.ctx, s.data(), IMAGE),
      create: (s) => DeviceImage.create(s.ctx, IMAGE),
    },
    lend: { buffer: (one) => one.buffer },
    use: {
      ...transfers('DeviceImage'),
      ...forms('copyFrom', (s) => [image(s), buffer(s), s.route]),
      'copyTo a buffer': (s) => image(s).copyTo(buffer(s), s.route),
    },
  }),

  Sampler: kind<Sampler>({
    available: hasImages,
    noun: 'Sampler',
    wrap: (claim, ctx, handle) => Sampler[claim](ctx, handle),
    make: { create: (s) => Sampler.create(s.ctx) },
    use: { 'as an argument': (s) => launchOnce(s, 'sample', buffer(s), image(s), s.get('Sampler')) },
  }),

  SvmBuffer: kind<SvmBuffer>({
    available: hasSvm,
    bytes: [BYTES, BYTES],
    wrap: (claim, ctx, handle) => SvmBuffer[claim](ctx, handle, 'uint'),
    make: {
      create: (s) => SvmBuffer.create(s.ctx, 'uint', LENGTH),
      from: (s) => SvmBuffer.from(s.ctx, s.data()),
      'create, fine': (s) =>
        s.root.svmCapabilities.has('fine_grain_buffer') && SvmBuffer.create(s.ctx, 'uint', LENGTH, { grain: 'fine' }),
    },
    use: {
      ...transfers('SvmBuffer'),
      'as an argument': (s) => kernel(s).run(range(s), svm(s), buffer(s), 1),
      'reached by pointer': (s) => kernel(s).run({ ...range(s), svm: [svm(s)] }, buffer(s), buffer(s, 1), 1),
    },
  }),

  Pipe: kind<Pipe>({
    available: (device) => since2(device) && device.maxPipeArgs > 0,
    noun: 'MemObject',
    bytes: [BYTES, BYTES],
    wrap: (claim, ctx, handle) => Pipe[claim](ctx, handle),
    make: { create: (s) => Pipe.create(s.ctx, 'uint', LENGTH) },
    use: { 'as an argument': (s) => launchOnce(s, 'feed', s.get('Pipe')) },
  }),

  MirroredBuffer: kind<MirroredBuffer>({
    bytes: [0, 2 * BYTES],
    make: {
      from: (s) => MirroredBuffer.from(s.ctx, s.data()),
      'from, copying': (s) => MirroredBuffer.from(s.ctx, s.data(), { zeroCopy: false }),
      'create, in planes': (s) => MirroredBuffer.create(s.ctx, 'uint', [16, 8], { planes: 2, initial: 4 }),
    },
    lend: { device: (one) => (one.hasDevice ? one.device : null) },
    use: {
      ...mirrorCommands(0, ''),
      ...mirrorCommands(1, ', copying'),
      'as an argument': (s) => kernel(s).run(range(s), mirror(s), buffer(s), 1),
    },
  }),

  BufferPool: kind<BufferPool>({
    make: {
      create: (s) => BufferPool.create(s.ctx),
      'create, small': (s) => BufferPool.create(s.ctx, { maxBytes: BYTES }),
    },
    use: {
      trim: (s) => s.get<BufferPool>('BufferPool').trim(),
      'take twice': (s) => {
        for (let round = 0; round < 2; round++) {
          using scratch = s.get<BufferPool>('BufferPool').take('uint', LENGTH);
          scratch.fill(2, s.route);
        }
      },
    },
  }),

  Program: kind<Program>({
    noun: 'Program',
    wrap: (claim, ctx, handle) => Program[claim](ctx, handle),
    make: { shared: (s) => s.program() },
    compile: {
      build: (s) => Program.build(s.ctx, SOURCE),
      buildAsync: (s) => Program.buildAsync(s.ctx, TINY),
      fromBinaries: (s) => Program.fromBinaries(s.ctx, program(s).binaries),
      'build of a faulty source': (s) => {
        try {
          return Program.build(s.ctx, 'kernel void faulty() { undeclared; }');
        } catch (error) {
          if (error instanceof BuildProgramFailure) return error.code;
          throw error;
        }
      },
      'compile and link': (s) => {
        using object = Program.compile(s.ctx, TINY);
        return Program.link(s.ctx, [object]);
      },
    },
    lend: { devices: (one) => one.devices[0] },
    use: {
      kernels: (s) => program(s).kernels(),
      queries: (s) => [program(s).buildStatus(), program(s).kernelNames, program(s).buildLog()],
    },
  }),

  Kernel: kind<Kernel>({
    noun: 'Kernel',
    wrap: (claim, ctx, handle) => Kernel[claim](ctx, handle),
    fits: (one) => one.name === 'bump',
    make: { 'program.kernel': (s) => program(s).kernel('bump'), clone: (s) => kernel(s).clone() },
    lend: { program: (one) => one.program },
    use: {
      ...forms('run', (s) => [kernel(s), range(s), buffer(s), buffer(s, 1), 1], 'enqueue'),
      queries: (s) => [kernel(s).params, kernel(s).workGroupInfo()],
    },
  }),

  BoundKernel: kind<BoundKernel>({
    make: {
      bind: (s) => kernel(s).bind(ITEMS, s.retained(buffer(s), 0), s.retained(buffer(s, 1), 1), 1),
      'bind to a queue': (s) =>
        kernel(s).bind({ global: ITEMS, queue: queue(s) }, s.retained(mirror(s), 0), s.retained(buffer(s), 1), 2),
    },
    lend: { kernel: (one) => one.kernel },
    use: {
      ...forms('run', (s) => [bound(s), s.route], 'enqueue'),
      set: (s) => bound(s).set('out', s.retained(buffer(s, 2), 0)),
      'set to SVM': (s) => s.has('SvmBuffer') && bound(s).set('in', s.retained(svm(s), 1)),
      setRange: (s) => bound(s).setRange({ global: ITEMS, queue: queue(s) }),
    },
  }),
};

/** Slot 0 is zero-copy where the device allows it, and slot 1 copies. */
function mirrorCommands(slot: number, suffix: string): Actions {
  const actions: Actions = {
    ...forms('upload', (s) => {
      mirror(s, slot).host[0] = 77;
      return [mirror(s, slot), s.route];
    }),
    ...forms('download', (s) => [mirror(s, slot), s.route]),
    dropHost: (s) => mirror(s, slot).dropHost(),
    dropDevice: (s) => mirror(s, slot).dropDevice(),
    'dropHost and addHost': (s) => {
      mirror(s, slot).dropHost();
      mirror(s, slot).addHost();
    },
    'dropDevice and addDevice': (s) => {
      mirror(s, slot).dropDevice();
      mirror(s, slot).addDevice();
    },
  };
  return Object.fromEntries(Object.entries(actions).map(([name, action]) => [name + suffix, action]));
}

/** The entries that this device has. */
export function kindsOn(device: Device): [string, Kind][] {
  return Object.entries(kinds).filter(([, { available }]) => available?.(device) ?? true);
}
