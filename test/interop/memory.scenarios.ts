import { closeSync } from 'node:fs';
import { CommandQueue, Context, DeviceBuffer, UserEvent } from 'cl4ts';
import { acquire, acquireAsync, importBuffer, importImage } from 'cl4ts/interop';
import { assert, dmaFile, layer, openDescriptors, refused, scenariosIn } from './rig.js';

using ctx = Context.create();
const scenario = scenariosIn(ctx);
const RGBA = { channelOrder: 'rgba', channelType: 'unsigned_int8' } as const;

/** Four ints, as the other API and OpenCL see them. */
function sharedInts() {
  const file = dmaFile(16);
  const buffer = importBuffer(ctx, 'int', 4, { dmaBuf: file.export() });
  return { file, buffer, [Symbol.dispose]: () => [file, buffer].forEach((one) => one[Symbol.dispose]()) };
}

await scenario('a DMA-BUF carries values both ways, frame after frame', () => {
  using shared = sharedInts();
  for (let frame = 1; frame <= 3; frame++) {
    shared.file.write(Int32Array.of(frame, 2, 3, 4));
    {
      using _held = acquire([shared.buffer]);
      assert.deepEqual([...shared.buffer.read()], [frame, 2, 3, 4]);
      shared.buffer.fill(-frame, { offset: 2 });
    }
    ctx.queue.finish();
    assert.deepEqual(shared.file.ints(), [frame, 2, -frame, -frame]);
  }
});

await scenario('pitches place the rows and slices of an image', () => {
  const ramp = Int32Array.from({ length: 32 }, (_, index) => index);
  const cases = [
    [{ width: 2, height: 2 }, [0, 1, 2, 3]],
    [{ width: 2, height: 2, rowPitch: 5 }, [0, 1, 5, 6]],
    [{ width: 2, height: 2, depth: 2, rowPitch: 3, slicePitch: 9 }, [0, 1, 3, 4, 9, 10, 12, 13]],
    [{ width: 1, height: 2, arraySize: 2, rowPitch: 3 }, [0, 3, 6, 9]],
  ] as const;
  for (const [shape, expected] of cases) {
    using file = dmaFile(ramp.byteLength);
    file.write(ramp);
    using image = importImage(ctx, { dmaBuf: file.export(), ...RGBA, ...shape });
    using _held = acquire([image]);
    assert.deepEqual([...new Int32Array(image.read().buffer)], expected);
  }
});

await scenario('a descriptor is the driver’s after success, and the caller’s after failure', () => {
  using file = dmaFile(16);
  const before = openDescriptors();
  const fd = file.export();
  refused(() => importBuffer(ctx, 'int', 5, { dmaBuf: fd }), 'InvalidValue', /takes 20 bytes.*has 16/);
  refused(() => importBuffer(ctx, 'int', 0, { dmaBuf: fd }), 'InvalidBufferSize');
  refused(() => importBuffer(ctx, 'int', 4, { dmaBuf: fd, opaqueFd: fd } as never), 'TypeError', /exactly one/);
  refused(() => importBuffer(ctx, 'int', 4, { dmabuf: fd } as never), 'TypeError', /Did you mean "dmaBuf"/);
  const image = { dmaBuf: fd, ...RGBA, width: 2, height: 2 };
  refused(() => importImage(ctx, { ...image, rowPitch: 1 }), 'InvalidImageDescriptor');
  refused(() => importImage(ctx, { ...image, rowPitch: 3 }), 'InvalidValue', /takes 20 bytes/);
  refused(() => importImage(ctx, { ...image, rowPitch: 2, slicePitch: 4 }), 'InvalidImageDescriptor');
  refused(() => importImage(ctx, { ...image, depth: 2, rowPitch: 2, slicePitch: 5 }), 'InvalidImageDescriptor');
  // The driver's own refusal: this is no export of Vulkan's.
  assert.throws(() => importBuffer(ctx, 'int', 4, { opaqueFd: fd }), { name: 'InvalidProperty' });
  assert.equal(openDescriptors(), before + 1);
  importBuffer(ctx, 'int', 4, { dmaBuf: fd }).dispose();
  assert.equal(openDescriptors(), before);
  assert.throws(() => closeSync(fd), { code: 'EBADF' });
  for (const bad of [fd, -1, 1.5, 2 ** 32 + file.fd])
    refused(() => importBuffer(ctx, 'int', 4, { dmaBuf: bad }), 'InvalidValue');
});

await scenario('commands need an acquire, also through views', () => {
  using shared = sharedInts();
  const { buffer } = shared;
  using part = buffer.subBuffer(0, 2);
  using bits = buffer.reinterpret('uint');
  using plain = DeviceBuffer.create(ctx, 'int', 4);
  const commands = [
    () => buffer.read(),
    () => buffer.write(new Int32Array(4)),
    () => buffer.map().dispose(),
    () => plain.copyTo(buffer),
    () => buffer.copyTo(plain),
    () => part.fill(1),
    () => bits.fill(1),
  ];
  for (let round = 0; round < 2; round++) {
    for (const command of commands) refused(command, 'InvalidOperation', /not acquired/);
    using _held = acquire([part, bits]);
    for (const command of commands) command();
    refused(() => acquire([buffer]), 'InvalidOperation', /already acquired/);
  }
  refused(() => acquire([plain]), 'InvalidMemObject', /not imported/);
  refused(() => acquire([]), 'InvalidValue');
  refused(() => acquire(buffer as never), 'TypeError');
  refused(() => acquire([ctx as never]), 'TypeError');
  using other = Context.create();
  using foreign = importBuffer(other, 'int', 4, { dmaBuf: shared.file.export() });
  refused(() => acquire([buffer, foreign]), 'InvalidContext');
});

await scenario('both ends have events, and a release happens once', async () => {
  using shared = sharedInts();
  using gate = UserEvent.create(ctx);
  using held = acquire([shared.buffer], { after: [gate] });
  shared.buffer.fill(7);
  using released = held.enqueueRelease();
  assert.notEqual(held.event.status, 'complete');
  assert.deepEqual(shared.file.ints(), [0, 0, 0, 0]);
  refused(() => held.release(), 'InvalidOperation', /already been released/);
  gate.complete();
  released.wait();
  assert.deepEqual([held.event.status, held.released, shared.file.ints()], ['complete', true, [7, 7, 7, 7]]);

  using again = await acquireAsync([shared.buffer]);
  held.dispose();
  shared.buffer.fill(8);
  await again.releaseAsync();
  assert.deepEqual(shared.file.ints(), [8, 8, 8, 8]);
});

await scenario('other queues wait for the acquire, and the release for them', async () => {
  using shared = sharedInts();
  using other = CommandQueue.create(ctx);
  using start = UserEvent.create(ctx);
  using slow = UserEvent.create(ctx);
  shared.file.write(Int32Array.of(1, 2, 3, 4));
  using held = acquire([shared.buffer], { after: [start] });
  const seen = shared.buffer.readAsync({ queue: other });
  shared.buffer.fill(9, { queue: other, after: [slow] });
  using released = held.enqueueRelease();
  start.complete();
  assert.deepEqual([...(await seen)], [1, 2, 3, 4]);
  assert.throws(() => released.wait(), /UserEvent that is not set/);
  slow.complete();
  released.wait();
  assert.deepEqual(shared.file.ints(), [9, 9, 9, 9]);
  other.finish();
});

await scenario('the last owner releases, in any order of disposal', () => {
  using shared = sharedInts();
  const first = acquire([shared.buffer]);
  const last = first.retain();
  first.dispose();
  const view = shared.buffer.map();
  view.data.fill(5);
  refused(() => last.release(), 'InvalidOperation', /mapped/);
  shared.buffer.dispose();
  last.dispose();
  view.dispose();
  ctx.queue.finish();
  assert.deepEqual(shared.file.ints(), [5, 5, 5, 5]);
});

await scenario('an aborted or failed acquire gives the memory back', async () => {
  using shared = sharedInts();
  for (const ending of ['abort', 'fail']) {
    using gate = UserEvent.create(ctx);
    const controller = new AbortController();
    const pending = acquireAsync([shared.buffer], { after: [gate], signal: controller.signal });
    if (ending === 'abort') controller.abort();
    else gate.fail();
    await assert.rejects(pending, { name: ending === 'abort' ? 'AbortError' : 'ExecStatusErrorForEventsInWaitList' });
    refused(() => shared.buffer.fill(1), 'InvalidOperation', /not acquired/);
    if (ending === 'abort') gate.complete();
    else assert.throws(() => ctx.queue.finish());
  }
});

await scenario('a frame makes one acquire and one release', () => {
  using shared = sharedInts();
  const calls = layer.calls(() => acquire([shared.buffer]).dispose()).filter((call) => call.startsWith('clEnqueue'));
  assert.deepEqual(calls, ['clEnqueueAcquireExternalMemObjectsKHR', 'clEnqueueReleaseExternalMemObjectsKHR']);
});
