import { BufferPool, CommandQueue, Context, DeviceBuffer, InvalidValue, UserEvent } from 'cl4ts';
import { expect, test } from 'vitest';
import { counting, SOURCE, withLimits } from './helpers.js';
import { useRig } from './rig.js';

const rig = useRig(SOURCE);

test('memory is reused, zeroed for every queue, and only as long as was asked', () => {
  using pool = BufferPool.create(rig.ctx);
  using other = CommandQueue.create(rig.ctx);
  for (const length of [1000, 1001, 999, 1024]) {
    {
      using buffer = pool.take('int', length);
      expect([pool.idleBytes, buffer.length]).toEqual([0, length]);
      expect(buffer.read({ queue: other })).toEqual(new Int32Array(length));
      expect(() => buffer.write(counting(length + 1))).toThrow(InvalidValue);
      rig.kernel('add').run(length, buffer, 7);
      rig.ctx.queue.finish();
    }
    expect(pool.idleBytes).toBe(4096);
  }
  using dirty = pool.take('uint', 1024, { uninitialized: true });
  using empty = pool.take('float', 0);
  expect([dirty.read()[0], empty.read().length]).toEqual([7, 0]);
});

test('memory is not reused under a gated command, on any queue', () => {
  using pool = BufferPool.create(rig.ctx);
  using queue = CommandQueue.create(rig.ctx);
  using gate = UserEvent.create(rig.ctx);
  {
    using old = pool.take('int', 64);
    using part = old.subBuffer(0);
    rig.kernel('add').run({ global: 64, queue, after: [gate] }, part, 7);
  }
  using fresh = pool.take('int', 64);
  fresh.write(counting(64));
  gate.complete();
  queue.finish();
  expect([fresh.read(), pool.idleBytes]).toEqual([counting(64), 256]);
});

test('every owner, view, mapping and bound kernel holds the memory back', () => {
  using pool = BufferPool.create(rig.ctx);
  const holders: ((buffer: DeviceBuffer<'int'>) => Disposable)[] = [
    (buffer) => buffer.retain(),
    (buffer) => buffer.reinterpret('float'),
    (buffer) => buffer.subBuffer(0, 1),
    (buffer) => buffer.map(),
    (buffer) => rig.kernel('add').bind(1, buffer, 1),
  ];
  for (const hold of holders) {
    const buffer = pool.take('int', 64);
    buffer.read();
    const holder = hold(buffer);
    buffer.dispose();
    rig.ctx.queue.finish();
    expect(pool.idleBytes).toBe(0);
    holder[Symbol.dispose]();
    rig.ctx.queue.finish();
    expect(pool.idleBytes).toBe(256);
  }
});

test('memory whose handle foreign code has seen goes back to the driver', () => {
  using ctx = Context.create();
  using pool = BufferPool.create(ctx);
  {
    using buffer = pool.take('int', 64);
    using part = buffer.subBuffer(0);
    expect(part.handle).toBeGreaterThan(0n);
  }
  expect([pool.idleBytes, ctx.allocatedBytes]).toEqual([0, 0]);
});

test('idle memory is bounded, counted, trimmed, and goes with the pool', () => {
  using ctx = Context.create();
  using pool = BufferPool.create(ctx, { maxBytes: 2048 });
  const take = (bytes: number) => pool.take('uchar', bytes, { uninitialized: true });
  for (const buffer of [1024, 512, 1024, 4096].map(take)) buffer.dispose();
  expect([pool.idleBytes, ctx.allocatedBytes]).toEqual([1536, 1536]);
  pool.trim();
  expect([pool.idleBytes, ctx.allocatedBytes]).toEqual([0, 0]);
  using survivor = pool.take('int', 64);
  take(512).dispose();
  pool.dispose();
  expect([ctx.allocatedBytes, survivor.read()]).toEqual([256, new Int32Array(64)]);
  survivor.dispose();
  expect(ctx.allocatedBytes).toBe(0);
});

test('idle memory gives way to any allocation that would not fit', () => {
  using ctx = withLimits(Context.create(), { capacity: 4096 });
  using pool = BufferPool.create(ctx);
  pool.take('uchar', 3072, { uninitialized: true }).dispose();
  using _plain = DeviceBuffer.create(ctx, 'uchar', 2048);
  expect([pool.idleBytes, ctx.allocatedBytes]).toEqual([0, 2048]);
});

test('when queued work holds the memory that is wanted, the error says so', () => {
  using ctx = withLimits(Context.create(), { capacity: 4096 });
  using pool = BufferPool.create(ctx);
  using gate = UserEvent.create(ctx);
  {
    using old = pool.take('uchar', 3072);
    old.fill(1, { after: [gate] });
  }
  expect(() => pool.take('uchar', 3072)).toThrow(/queued work \(3 KiB\).*finish the queues/);
  gate.complete();
  ctx.queue.finish();
  pool.take('uchar', 3072).dispose();
});
