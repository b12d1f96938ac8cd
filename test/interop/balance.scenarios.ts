import { closeSync } from 'node:fs';
import { CLError, CommandQueue, Context, type DeviceBuffer, liveResources, type Owner } from 'cl4ts';
import { acquire, type Acquisition, importBuffer, importImage, Semaphore } from 'cl4ts/interop';
import fc from 'fast-check';
import { failEachCall } from './faults.js';
import { assert, dmaFile, layer, openDescriptors, peer } from './rig.js';

using file = dmaFile(64);
using other = peer();
Context.create().dispose();
const descriptors = openDescriptors();

/** Hands a new descriptor to `use`, and closes it if that throws, which fails if the driver has closed it too. */
function giving<T>(fd: number, use: (fd: number) => T): T {
  try {
    return use(fd);
  } catch (error) {
    closeSync(fd);
    throw error;
  }
}

const newBuffer = (ctx: Context) => giving(file.export(), (dmaBuf) => importBuffer(ctx, 'int', 16, { dmaBuf }));
const newImage = (ctx: Context) =>
  giving(file.export(), (dmaBuf) =>
    importImage(ctx, { dmaBuf, channelOrder: 'rgba', channelType: 'float', width: 2, height: 2 }),
  );

interface World {
  ctx: Context;
  queue: CommandQueue;
  /** One of the undisposed owners, of this kind if one is named. */
  pick: <T extends Owner>(kind?: string) => T | undefined;
}

const onBuffer = (action: (buffer: DeviceBuffer, world: World) => unknown) => (world: World) => {
  const buffer = world.pick<DeviceBuffer>('DeviceBuffer');
  return buffer && action(buffer, world);
};

/** Each returns the owner that it makes, if any. */
const steps: Record<string, (world: World) => unknown> = {
  buffer: ({ ctx }) => newBuffer(ctx),
  image: ({ ctx }) => newImage(ctx),
  view: onBuffer((buffer) => buffer.subBuffer(0, 4)),
  acquire: onBuffer((buffer, { queue }) => acquire([buffer], { queue })),
  acquireImage: ({ pick, queue }) => pick('DeviceImage') && acquire([pick('DeviceImage') as never], { queue }),
  fill: onBuffer((buffer, { queue }) => buffer.fill(1, { queue })),
  map: onBuffer((buffer, { queue }) => buffer.map({ queue })),
  release: ({ pick, queue }) => pick<Acquisition>('Acquisition')?.enqueueRelease({ queue }),
  semaphore: ({ ctx }) => Semaphore.create(ctx, { export: 'syncFd' }),
  fence: ({ ctx }) => Semaphore.import(ctx, { syncFd: -1 }),
  signal: ({ pick, queue }) => pick<Semaphore>('Semaphore')?.signal({ queue }),
  wait: ({ pick, queue }) => pick<Semaphore>('Semaphore')?.enqueueWait({ queue }),
  reimport: ({ pick }) => pick<Semaphore>('Semaphore')?.reimport({ syncFd: -1 }),
  export({ pick, ctx }) {
    const syncFd = pick<Semaphore>('Semaphore')?.export();
    return syncFd === undefined ? undefined : Semaphore.import(ctx, { syncFd });
  },
  retain: ({ pick }) => pick()?.retain(),
  move: ({ pick }) => pick()?.move(),
  dispose: ({ pick }) => pick()?.dispose(),
};

async function expectNothingLeft(): Promise<void> {
  for (let turn = 0; turn < 5000 && Object.keys(layer.live()).length > 0; turn++)
    await new Promise((resolve) => (turn < 50 ? setImmediate(resolve) : setTimeout(resolve, 1)));
  assert.deepEqual(layer.report(), { live: {}, violations: [] });
  assert.deepEqual(liveResources(), []);
  assert.equal(openDescriptors(), descriptors);
}

console.log('any sequence of calls, and any order of disposal, leaves nothing behind');
const script = fc.array(fc.tuple(fc.constantFrom(...Object.keys(steps)), fc.nat(), fc.boolean()), {
  minLength: 40,
  maxLength: 60,
});
const exercised = new Set<string>();
await fc.assert(
  fc.asyncProperty(script, fc.nat(), async (moves, shuffle) => {
    const ctx = Context.create();
    const second = CommandQueue.create(ctx);
    const owners: Owner[] = [];
    for (const [name, choice, elsewhere] of moves) {
      const pick = (kind?: string): any => {
        const fitting = owners.filter((owner) => !owner.disposed && (!kind || owner.kind === kind));
        return fitting[choice % fitting.length];
      };
      const start = layer.callCount();
      try {
        const made = steps[name]!({ ctx, queue: elsewhere ? second : ctx.queue, pick });
        if (made) owners.push(made as Owner);
        for (const call of layer.callsSince(start)) exercised.add(call);
      } catch (error) {
        // Steps come in any order, so the library refuses some. What the driver refuses shows as a violation.
        if (!(error instanceof CLError)) throw error;
      }
    }
    owners.push(ctx, second);
    while (owners.length > 0) owners.splice(shuffle % owners.length, 1)[0]!.dispose();
    await expectNothingLeft();
  }),
  { seed: 6, numRuns: process.env.CL4TS_SOAK ? 2000 : 40, endOnFailure: true },
);
for (const call of ['ReleaseExternalMemObjects', 'WaitSemaphores', 'GetSemaphoreHandle', 'ReImport', 'Unmap'])
  assert.ok([...exercised].join().includes(call), call);

console.log('a failure of any one call leaves nothing behind');
const failed = await failEachCall(
  expectNothingLeft,
  () => Context.create(),
  (ctx) => {
    using queue = CommandQueue.create(ctx);
    using buffer = newBuffer(ctx);
    using image = newImage(ctx);
    using imported = giving(other.export(), (opaqueFd) => Semaphore.import(ctx, { opaqueFd }));
    using _copy = imported.retain();
    using _wrapped = Semaphore.fromHandle(ctx, imported.handle);
    using own = Semaphore.create(ctx, { export: 'opaqueFd' });
    using fence = Semaphore.import(ctx, { syncFd: -1 });
    giving(other.export(), (syncFd) => fence.reimport({ syncFd }));
    own.signal();
    using waited = own.enqueueWait({ queue });
    {
      using _held = acquire([buffer, image], { after: [waited] });
      buffer.fill(1, { queue });
    }
    using held = acquire([buffer]);
    held.release();
    closeSync(own.export());
  },
);
assert.deepEqual(
  failed.filter((call) => /KHR$|(Buffer|Image)WithProperties/.test(call)),
  [
    'clCreateBufferWithProperties',
    'clCreateImageWithProperties',
    'clCreateSemaphoreWithPropertiesKHR',
    'clEnqueueAcquireExternalMemObjectsKHR',
    'clEnqueueReleaseExternalMemObjectsKHR',
    'clEnqueueSignalSemaphoresKHR',
    'clEnqueueWaitSemaphoresKHR',
    'clGetSemaphoreHandleForTypeKHR',
    'clReImportSemaphoreSyncFdKHR',
    'clReleaseSemaphoreKHR',
    'clRetainSemaphoreKHR',
  ],
);
