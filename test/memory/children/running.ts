// Kernels spin until the host tells them to go on, so anything that waits for them hangs this process.
import { deepStrictEqual, notStrictEqual, strictEqual } from 'node:assert';
import {
  BufferPool,
  CommandQueue,
  Context,
  DeviceBuffer,
  DeviceImage,
  MirroredBuffer,
  Program,
  SvmBuffer,
} from 'cl4ts';
import { cl } from 'cl4ts/raw';
import { layer } from '../../support/layer-control.js';
import { SOURCE } from '../helpers.js';
import { runScenarios } from './scenarios.js';

const N = 2 ** 18;
using ctx = Context.create();
using queue = CommandQueue.create(ctx);
using program = Program.build(ctx, SOURCE);
using addWhenTold = program.kernel('add_when_told');
using addThrough = program.kernel('add_through');
using go = SvmBuffer.create(ctx, 'int', 1, { grain: 'fine', atomics: true });

function letKernelsEnd() {
  Atomics.store(go.data, 0, 1);
  queue.finish();
  ctx.queue.finish();
  go.data[0] = 0;
  deepStrictEqual(layer.violations(), []);
}

await runScenarios({
  'creation and disposal wait for no kernel, though it holds every thread'() {
    using busy = DeviceBuffer.create(ctx, 'int', N);
    using pool = BufferPool.create(ctx);
    addWhenTold.run(N, busy, go);
    using shared = SvmBuffer.create(ctx, 'int', N);
    notStrictEqual(shared.handle, 0n);
    for (const made of [
      DeviceBuffer.create(ctx, 'int', N),
      DeviceBuffer.from(ctx, new Int32Array(N)),
      pool.take('int', N),
      MirroredBuffer.create(ctx, 'int', N),
      MirroredBuffer.create(ctx, 'int', N, { zeroCopy: false }),
      DeviceImage.create(ctx, { channelOrder: 'rgba', channelType: 'float', width: 256, height: 256 }),
    ])
      made.dispose();
    letKernelsEnd();
    strictEqual(busy.read()[N - 1], 1);
  },

  'SVM outlives a kernel that has it as an argument, or only as a pointer'() {
    // The SVM of the scenario before goes when its markers have ended, and must not be counted here.
    while (layer.live().svm! > 1) ctx.queue.finish();
    for (const route of ['argument', 'declared', 'undeclared']) {
      const shared = SvmBuffer.create(ctx, 'int', N, { grain: 'fine' });
      if (route === 'argument') addWhenTold.run({ global: N, queue }, shared, go);
      else {
        using address = DeviceBuffer.from(ctx, BigUint64Array.of(shared.handle));
        addThrough.run({ global: N, queue, svm: route === 'declared' ? [shared] : [] }, address, go);
      }
      const live = layer.live().svm!;
      shared.dispose();
      strictEqual(layer.live().svm, live, route);
      letKernelsEnd();
      strictEqual(layer.live().svm, live - 1, route);
    }
  },

  'a pool does not hand out memory that a kernel is about to write'() {
    using pool = BufferPool.create(ctx);
    {
      using old = pool.take('int', N);
      addWhenTold.run({ global: N, queue }, old, go);
    }
    using fresh = pool.take('int', N);
    strictEqual(pool.idleBytes, 0);
    letKernelsEnd();
    deepStrictEqual([fresh.read().some(Boolean), pool.idleBytes], [false, 4 * N]);
  },

  'the memory of a mirror outlives a kernel, also one that foreign code launched'() {
    const [ours, theirs] = [0, 1].map(() => MirroredBuffer.create(ctx, 'int', 64 * N)) as [
      MirroredBuffer<'int'>,
      MirroredBuffer<'int'>,
    ];
    using raw = program.kernel('add_when_told');
    addWhenTold.run(N, ours, go);
    const codes = [
      cl.clSetKernelArg(raw.handle, 0, 8, BigUint64Array.of(theirs.handle)),
      cl.clSetKernelArgSVMPointer(raw.handle, 1, go.handle),
      cl.clEnqueueNDRangeKernel(queue.handle, raw.handle, 1, null, BigUint64Array.of(BigInt(N)), null, 0, null, null),
    ];
    deepStrictEqual(codes, [0, 0, 0]);
    theirs.dispose();
    ours.dispose();
    letKernelsEnd();
  },
});
