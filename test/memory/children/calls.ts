import { deepStrictEqual, ok, rejects, strictEqual, throws } from 'node:assert';
import {
  BufferPool,
  Context,
  DeviceBuffer,
  ExecStatusErrorForEventsInWaitList,
  MemObjectAllocationFailure,
  MirroredBuffer,
  struct,
  SvmBuffer,
  UserEvent,
} from 'cl4ts';
import { CL } from 'cl4ts/raw';
import { layer } from '../../support/layer-control.js';
import { counting, DISCRETE, hasFineSvm, withLimits } from '../helpers.js';
import { runScenarios } from './scenarios.js';

const commandsOf = (action: () => unknown) =>
  layer
    .calls(action)
    .filter((name) => name.startsWith('clEnqueue'))
    .map((name) => name.slice('clEnqueue'.length));

/** A scenario in a context of its own, after which the driver must hold nothing. */
const balanced = (limits: object, scenario: (ctx: Context) => unknown) => async () => {
  {
    using ctx = withLimits(Context.create(), limits);
    await scenario(ctx);
    for (const queue of ctx.resource.queues) queue.finish();
  }
  deepStrictEqual(layer.report(), { live: {}, violations: [] });
};

/** Runs `action` with its first call of this name failing. */
function failing(name: string, code: number, action: () => unknown) {
  const index = layer.calls(action).indexOf(name);
  ok(index >= 0);
  return () => {
    layer.failNth(index + 1, code);
    try {
      action();
    } finally {
      strictEqual(layer.stopFailing(), name);
    }
  };
}

await runScenarios({
  'large buffers are zeroed by fills, in pieces; small ones by none': balanced(
    { ...DISCRETE, fillLimit: 2 ** 17 },
    (ctx) => {
      deepStrictEqual(
        commandsOf(() => DeviceBuffer.create(ctx, 'uchar', 1000).dispose()),
        [],
      );
      deepStrictEqual(
        commandsOf(() => DeviceBuffer.create(ctx, 'uchar', 2 ** 18 + 1).dispose()),
        Array(3).fill('FillBuffer'),
      );
    },
  ),

  'memory that turns out not to be there is reported at creation': balanced(DISCRETE, (ctx) => {
    const create = () => DeviceBuffer.create(ctx, 'uchar', 2 ** 18).dispose();
    create();
    throws(
      failing('clEnqueueFillBuffer', CL.MEM_OBJECT_ALLOCATION_FAILURE, create),
      (error) => error instanceof MemObjectAllocationFailure && /no room for 256 KiB/.test(error.message),
    );
    strictEqual(ctx.allocatedBytes, 0);
  }),

  'a pinned mirror transfers with one command': balanced(DISCRETE, (ctx) => {
    using field = MirroredBuffer.create(ctx, 'int', 8, { planes: 2 });
    deepStrictEqual([layer.live().mem, layer.live().mapping], [2, 1]);
    deepStrictEqual(
      commandsOf(() => field.upload()),
      ['WriteBuffer'],
    );
    deepStrictEqual(
      commandsOf(() => field.download({ offset: 1 })),
      ['ReadBufferRect'],
    );
  }),

  'a zero-copy mirror maps and unmaps, even when the first unmap is refused': balanced({ zeroCopy: true }, (ctx) => {
    using field = MirroredBuffer.create(ctx, 'int', [2, 2], { planes: 3 });
    deepStrictEqual(
      commandsOf(() => field.upload({ size: [1, 1] })),
      ['MapBuffer', 'UnmapMemObject'],
    );
    throws(failing('clEnqueueUnmapMemObject', CL.OUT_OF_RESOURCES, () => field.download()));
    strictEqual(layer.live().mapping, undefined);
  }),

  'a pool allocates once': balanced({}, (ctx) => {
    using pool = BufferPool.create(ctx);
    const calls = layer.calls(() => {
      for (let round = 0; round < 5; round++) {
        using buffer = pool.take('int', 100);
        buffer.read();
      }
    });
    strictEqual(calls.filter((name) => name === 'clCreateBuffer').length, 1);
  }),

  'commands behind a failed user event leave no mapping, guard or helper': balanced({ zeroCopy: true }, async (ctx) => {
    const Odd = struct('Odd', { values: ['int', 3] });
    using buffer = DeviceBuffer.from(ctx, counting(4));
    using odd = DeviceBuffer.create(ctx, Odd, 5, { hostAccess: 'no_access' });
    using shared = hasFineSvm(ctx) ? SvmBuffer.create(ctx, 'int', 4) : undefined;
    using field = MirroredBuffer.create(ctx, 'int', 4);
    using pinned = MirroredBuffer.create(withLimits(ctx, DISCRETE), 'int', 4);
    using gate = UserEvent.create(ctx);
    const after = [gate];
    const pending = [
      buffer.mapAsync({ after }),
      odd.fillAsync(Odd.encode({ values: [1, 2, 3] }), { after }),
      field.downloadAsync({ after }),
      pinned.uploadAsync({ after }),
      ...(shared ? [shared.mapAsync({ after })] : []),
    ];
    gate.fail();
    await Promise.all(pending.map((promise) => rejects(promise, ExecStatusErrorForEventsInWaitList)));
    // The queue may still carry the failure of the fill.
    await ctx.queue.finishAsync().catch(() => {});
    deepStrictEqual(buffer.read(), counting(4));
    shared?.map().dispose();
    field.download();
  }),
});
