// Blocks are large, so that the allocator gives them back to the system and a stale pointer crashes.
import { deepStrictEqual, match, ok, rejects, strictEqual, throws } from 'node:assert';
import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { Context, DeviceBuffer, liveResources, MirroredBuffer, SvmBuffer, UserEvent } from 'cl4ts';
import { hasFineSvm } from '../helpers.js';
import { collectGarbage, runScenarios } from './scenarios.js';

const N = 2 ** 20;
using ctx = Context.create();
const fine = hasFineSvm(ctx);

/** Each way to get an array over native memory, with its owner. */
const sources: (() => [Disposable, Int32Array])[] = [
  () => {
    using buffer = DeviceBuffer.create(ctx, 'int', N);
    const view = buffer.map();
    return [view, view.data];
  },
  ...[true, false].map((zeroCopy) => (): [Disposable, Int32Array] => {
    const field = MirroredBuffer.create(ctx, 'int', N, { zeroCopy });
    return [field, field.x];
  }),
];
if (fine) {
  sources.push(() => {
    const shared = SvmBuffer.create(ctx, 'int', N, { grain: 'fine' });
    return [shared, shared.data];
  });
}

function useAll(data: Int32Array) {
  data.fill(7);
  deepStrictEqual([data.length, data[N - 1]], [N, 7]);
}

await runScenarios({
  async 'an array keeps its forgotten owner, and both go once it is dropped'() {
    const owners = liveResources().length;
    const arrays = sources.map((source) => source()[1]);
    await collectGarbage();
    arrays.forEach(useAll);
    strictEqual(liveResources().length, owners + sources.length);
    arrays.length = 0;
    await collectGarbage();
    ctx.queue.finish();
    strictEqual(ctx.allocatedBytes, 0);
  },

  async 'disposal empties an array that has survived collections'() {
    for (const source of sources) {
      const [owner, data] = source();
      await collectGarbage();
      owner[Symbol.dispose]();
      data[0] = 1;
      deepStrictEqual([data.length, data[0]], [0, undefined]);
    }
  },

  'a structured transfer does not take the memory'() {
    for (const source of sources) {
      const [owner, data] = source();
      using _owner = owner;
      const buffer = data.buffer as ArrayBuffer & { transfer(): void };
      throws(() => buffer.transfer(), /cannot be transferred/);
      try {
        structuredClone(buffer, { transfer: [buffer] });
      } catch (error) {
        // Node 20 copies instead.
        strictEqual((error as Error).name, 'DataCloneError');
      }
      useAll(data);
    }
  },

  async 'the target of a queued read may be transferred or shrunk'() {
    using buffer = DeviceBuffer.create(ctx, 'int', N);
    using gate = UserEvent.create(ctx);
    const moved = new Int32Array(N);
    const resizable = Reflect.construct(ArrayBuffer, [4 * N, { maxByteLength: 4 * N }]) as ArrayBuffer & {
      resize(bytes: number): void;
    };
    const reads = [moved, new Int32Array(resizable)].map((into) => buffer.readAsync({ into, after: [gate] }));
    buffer.enqueueRead(moved).dispose();
    structuredClone(null, { transfer: [moved.buffer] });
    resizable.resize(4);
    await collectGarbage();
    gate.complete();
    await Promise.all(reads.map((read) => rejects(read, /transferred or shrunk/)));
    ctx.queue.finish();
  },

  async 'a Worker may be terminated with a read into its array still queued'() {
    const worker = new Worker(process.argv[2]!);
    await once(worker, 'message');
    await worker.terminate();
    using after = DeviceBuffer.create(ctx, 'int', N);
    useAll(await after.readAsync());
  },

  async 'memory that a byte stream has taken is never freed'() {
    const warned = once(process, 'warning');
    for (const source of sources) {
      const [owner, data] = source();
      const stream = new ReadableStream({
        type: 'bytes',
        start: (c) => c.enqueue(new Uint8Array(data.buffer as ArrayBuffer)),
      });
      const { value } = await stream.getReader().read();
      ok(value);
      await collectGarbage();
      owner[Symbol.dispose]();
      ctx.queue.finish();
      useAll(new Int32Array(value.buffer));
    }
    match(String(await warned), /stays mapped/);
  },
});
