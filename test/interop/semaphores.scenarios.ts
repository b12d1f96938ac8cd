import { closeSync } from 'node:fs';
import { CommandQueue, Context, DeviceBuffer, UserEvent } from 'cl4ts';
import { Semaphore } from 'cl4ts/interop';
import { CL, extension } from 'cl4ts/raw';
import { assert, dmaFile, layer, openDescriptors, peer, refused, scenariosIn } from './rig.js';

using ctx = Context.create();
const scenario = scenariosIn(ctx);

await scenario('each form signals and waits, again and again', async () => {
  using semaphore = Semaphore.create(ctx);
  const forms: ((verb: 'signal' | 'wait') => unknown)[] = [
    (verb) => (semaphore[verb](), ctx.queue.finish()),
    (verb) => semaphore[`${verb}Async`](),
    (verb) => {
      using event = verb === 'signal' ? semaphore.enqueueSignal() : semaphore.enqueueWait();
      event.wait();
    },
  ];
  for (const form of forms) {
    refused(() => semaphore.wait(), 'InvalidOperation', /would never end/);
    await form('signal');
    assert.equal(semaphore.signalled, true);
    refused(() => semaphore.signal(), 'InvalidOperation', /has not been waited for/);
    await form('wait');
    assert.equal(semaphore.signalled, false);
  }
});

await scenario('a semaphore orders two queues, and shows a gate behind it', () => {
  using semaphore = Semaphore.create(ctx);
  using other = CommandQueue.create(ctx);
  using buffer = DeviceBuffer.create(ctx, 'int', 1);
  using gate = UserEvent.create(ctx);
  buffer.fill(3, { after: [gate] });
  semaphore.signal();
  semaphore.wait({ queue: other });
  assert.throws(() => buffer.read({ queue: other }), /UserEvent that is not set/);
  gate.complete();
  assert.equal(buffer.read({ queue: other })[0], 3);
});

await scenario('an opaque fd is the same semaphore in another context', async () => {
  using other = Context.create();
  using exported = Semaphore.create(ctx, { export: 'opaqueFd' });
  using imported = Semaphore.import(other, { opaqueFd: exported.export() });
  for (const [from, to] of [
    [exported, imported],
    [imported, exported],
    [exported, imported],
  ] as const) {
    const waiting = to.waitAsync();
    from.signal();
    await waiting;
  }
  refused(() => imported.export(), 'InvalidOperation', /cannot be exported/);
  refused(() => imported.reimport({ syncFd: -1 }), 'InvalidSemaphoreKhr');
  refused(() => imported.wait({ queue: ctx.queue }), 'InvalidContext');
  other.queue.finish();
});

await scenario('a sync fd is one signal, and -1 one that has come', async () => {
  using semaphore = Semaphore.import(ctx, { syncFd: -1 });
  assert.equal(semaphore.signalled, true);
  await semaphore.waitAsync();
  refused(() => semaphore.wait(), 'InvalidOperation', /reimport/);
  for (let frame = 0; frame < 3; frame++) {
    using fence = peer();
    semaphore.reimport({ syncFd: fence.export() });
    using waited = semaphore.enqueueWait();
    assert.notEqual(waited.status, 'complete');
    fence.signal();
    waited.wait();
  }
  semaphore.reimport({ syncFd: -1 });
  await semaphore.waitAsync();
});

await scenario('exporting a sync fd uses up a signal', async () => {
  using source = Semaphore.create(ctx, { export: 'syncFd' });
  using start = peer();
  using started = Semaphore.import(ctx, { opaqueFd: start.export() });
  started.wait();
  source.signal();
  using fence = peer(source.export());
  refused(() => source.export(), 'InvalidOperation', /Enqueue a signal/);
  start.signal();
  fence.wait();
  using gate = UserEvent.create(ctx);
  const signalled = source.signalAsync({ after: [gate] });
  refused(() => source.export(), 'InvalidOperation', /UserEvent that is not set/);
  gate.complete();
  await signalled;
  assert.equal(source.export(), -1);
});

await scenario('a descriptor is the driver’s after success, and the caller’s after failure', () => {
  using wrong = dmaFile(8);
  using right = peer();
  const before = openDescriptors();
  using semaphore = Semaphore.import(ctx, { syncFd: -1 });
  const fd = wrong.export();
  assert.throws(() => Semaphore.import(ctx, { opaqueFd: fd }), { name: 'InvalidProperty' });
  assert.throws(() => semaphore.reimport({ syncFd: fd }), { name: 'InvalidValue' });
  closeSync(fd);
  refused(() => semaphore.reimport({ syncFd: fd }), 'InvalidValue', /not an open file descriptor/);
  refused(() => Semaphore.import(ctx, { opaqueFd: -1 }), 'InvalidValue');
  refused(() => Semaphore.import(ctx, { syncFd: -2 }), 'InvalidValue');
  refused(() => Semaphore.import(ctx, {} as never), 'TypeError');
  refused(() => Semaphore.create(ctx, { export: 'opaque' as never }), 'TypeError');
  semaphore.reimport({ syncFd: right.export() });
  semaphore.dispose();
  assert.equal(openDescriptors(), before);
});

await scenario('a semaphore outlasts its queued wait', () => {
  using other = peer();
  const semaphore = Semaphore.import(ctx, { opaqueFd: other.export() });
  const { handle } = semaphore;
  semaphore.wait();
  semaphore.dispose();
  assert.equal(layer.count(handle), 1);
  other.signal();
  ctx.queue.finish();
  assert.equal(layer.count(handle), 0);
  assert.throws(() => semaphore.signal(), { name: 'UseAfterDispose' });
});

await scenario('after a failed signal, a wait throws and does not hang', async () => {
  using semaphore = Semaphore.create(ctx);
  using gate = UserEvent.create(ctx);
  const signalled = semaphore.signalAsync({ after: [gate] });
  gate.fail();
  await assert.rejects(signalled);
  refused(() => semaphore.wait(), 'InvalidOperation', /state is unknown/);
  assert.throws(() => ctx.queue.finish());
  await ctx.queue.finishAsync();
});

await scenario('foreign handles are counted, and keep what they were made for', () => {
  const properties = [
    CL.SEMAPHORE_EXPORT_HANDLE_TYPES_KHR,
    CL.SEMAPHORE_HANDLE_OPAQUE_FD_KHR,
    0,
    CL.SEMAPHORE_TYPE_KHR,
    1,
    0,
  ];
  const create = extension(ctx.platform.handle).clCreateSemaphoreWithPropertiesKHR!;
  const handle = create(ctx.handle, BigUint64Array.from(properties, BigInt), null)!;
  using other = Context.create();
  assert.throws(() => Semaphore.adopt(other, handle), { name: 'InvalidContext' });
  assert.throws(() => Semaphore.fromHandle(ctx, ctx.handle), { name: 'InvalidValue' });
  using wrapped = Semaphore.fromHandle(ctx, handle);
  using adopted = Semaphore.adopt(ctx, handle);
  using copy = adopted.retain();
  assert.deepEqual([copy.referenceCount, copy.equals(wrapped), copy.exportKind], [3, true, 'opaqueFd']);
  using outside = peer(wrapped.export());
  adopted.signal();
  outside.wait();
});
