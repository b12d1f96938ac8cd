import { constants } from 'node:buffer';
import { CommandQueue, DeviceBuffer, InvalidOperation, UseAfterDispose, UserEvent } from 'cl4ts';
import { expect, test } from 'vitest';
import { needs } from '../support/capabilities.js';
import { compileScript } from '../support/child.js';
import { counting, SOURCE } from './helpers.js';
import { passesInChild, useRig } from './rig.js';

const rig = useRig(SOURCE);

test('a mapping shows what kernels wrote, and kernels see what it wrote', async () => {
  using buffer = DeviceBuffer.from(rig.ctx, counting(6), { type: 'int2' });
  rig.kernel('add').run(6, buffer, 10);
  {
    using view = buffer.map({ offset: 1, length: 1, access: 'write' });
    expect([...view.data]).toEqual([12, 13]);
    view.data[1] = 0;
  }
  {
    using view = await buffer.mapAsync({ offset: 2, access: 'write_invalidate_region' });
    view.data.fill(-1);
  }
  rig.kernel('add').run(6, buffer, 1);
  expect([...buffer.read(), buffer.mapCount]).toEqual([11, 12, 13, 1, 0, 0, 0]);
});

test('the last disposal empties every array over the mapping, which outlives its buffer', () => {
  const buffer = DeviceBuffer.from(rig.ctx, counting(4));
  const view = buffer.map();
  const { data } = view;
  const arrays = [data, data.subarray(1), new Uint8Array(data.buffer)];
  const second = view.retain();
  buffer.dispose();
  view.dispose();
  expect([data, second.data]).toEqual([counting(4), counting(4)]);
  second.dispose();
  expect(arrays.map(({ length }) => length)).toEqual([0, 0, 0]);
  expect(() => view.data).toThrow(UseAfterDispose);
  using other = DeviceBuffer.create(rig.ctx, 'int', 4);
  expect(() => other.write(data)).toThrow(/detached/);
});

test('commands on a mapped buffer throw, through any view of the mapped bytes', async () => {
  using buffer = DeviceBuffer.create(rig.ctx, 'int', 1024);
  const step = buffer.subBufferAlignment;
  using other = DeviceBuffer.create(rig.ctx, 'int', 1024);
  using bits = buffer.reinterpret('uint');
  using inside = buffer.subBuffer(step, 4);
  using outside = buffer.subBuffer(2 * step, 4);
  using bound = rig.kernel('add').bind(1, buffer, 1);
  bound.run();
  rig.kernel('add').run(1, buffer, 1);
  using view = buffer.map({ length: 2 * step });
  const commands = [
    () => rig.kernel('add').run(1, buffer, 1),
    () => bound.run(),
    () => buffer.read(),
    () => buffer.write(counting(1)),
    () => buffer.enqueueFill(0),
    () => buffer.copyTo(other),
    () => other.copyTo(buffer),
    () => buffer.migrate(),
    () => buffer.readRect({ size: 1 }),
    () => buffer.map({ access: 'read' }),
    () => bits.fill(0),
    () => inside.read(),
  ];
  for (const command of commands) expect(command, String(command)).toThrow(/is mapped\. Dispose the mapping first/);
  await expect(buffer.readAsync()).rejects.toThrow(InvalidOperation);
  outside.fill(5);
  view.dispose();
  bound.run();
  expect([buffer.read()[0], outside.read()[0]]).toEqual([3, 5]);
});

test('an empty range is no hazard', () => {
  using buffer = DeviceBuffer.from(rig.ctx, counting(1024));
  using _nothing = buffer.map({ offset: 5, length: 0 });
  expect(buffer.read()).toEqual(counting(1024));
  using _all = buffer.map();
  using part = buffer.subBuffer(buffer.subBufferAlignment, 0);
  rig.kernel('add').run(0, part, 1);
  buffer.map({ offset: 7, length: 0 }).dispose();
  buffer.fill(0, { offset: 7, length: 0 });
  expect(buffer.read({ offset: 7, length: 0 })).toHaveLength(0);
});

test('mappings may share bytes only to read them', () => {
  using buffer = DeviceBuffer.from(rig.ctx, counting(8));
  {
    using first = buffer.map({ access: 'read', length: 4 });
    using second = buffer.map({ access: 'read', length: 4 });
    using third = buffer.map({ offset: 4 });
    expect(() => buffer.map({ offset: 3, length: 1 })).toThrow(InvalidOperation);
    first.dispose();
    third.data.set(second.data);
  }
  expect([...buffer.read(), buffer.mapCount]).toEqual([0, 1, 2, 3, 0, 1, 2, 3, 0]);
});

test('mapped memory is host data for other buffers', async () => {
  using source = DeviceBuffer.from(rig.ctx, counting(4));
  using target = DeviceBuffer.create(rig.ctx, 'int', 4);
  using gate = UserEvent.create(rig.ctx);
  const view = source.map();
  const written = target.writeAsync(view.data, { after: [gate] });
  const lost = target.readAsync({ into: view.data });
  view.dispose();
  gate.complete();
  await written;
  await expect(lost).rejects.toThrow(/transferred or shrunk/);
  expect(target.read()).toEqual(counting(4));
});

test('a queued map already keeps commands off, and an aborted one unmaps itself', async () => {
  using buffer = DeviceBuffer.from(rig.ctx, counting(4));
  using gate = UserEvent.create(rig.ctx);
  const abort = new AbortController();
  const mapped = buffer.mapAsync({ after: [gate], signal: abort.signal });
  expect(() => buffer.fill(0)).toThrow(/is being mapped/);
  abort.abort(new Error('enough'));
  await expect(mapped).rejects.toThrow('enough');
  gate.complete();
  rig.ctx.queue.finish();
  expect([buffer.read(), buffer.mapCount]).toEqual([counting(4), 0]);
});

test.for([false, true])('every queue waits for an unmap (out of order: %s)', (outOfOrder, t) => {
  if (outOfOrder) needs(t, 'out-of-order');
  using mapper = CommandQueue.create(rig.ctx, { outOfOrder });
  using buffer = DeviceBuffer.create(rig.ctx, 'int', 4);
  using busy = DeviceBuffer.create(rig.ctx, 'int', 2 ** 16);
  for (let round = 0; round < 20; round++) {
    const view = buffer.map({ queue: mapper });
    view.data.fill(round);
    busy.fill(round, { queue: mapper });
    view.dispose();
    rig.kernel('add').run(4, buffer, 1);
    expect([buffer.read()[3], buffer.mapCount]).toEqual([round + 1, 0]);
    mapper.finish();
  }
});

test('an unmap does not wait behind a user event that came after the map', () => {
  using other = CommandQueue.create(rig.ctx);
  using buffer = DeviceBuffer.create(rig.ctx, 'int', 4);
  using view = buffer.map();
  view.data.fill(3);
  using gate = UserEvent.create(rig.ctx);
  rig.ctx.queue.enqueueMarker({ after: [gate] }).dispose();
  view.dispose();
  expect(buffer.read({ queue: other })[0]).toBe(3);
  gate.complete();
});

test('no array dangles, whatever is collected, transferred, resized or terminated', async () => {
  const worker = await compileScript(`
    import { parentPort } from 'node:worker_threads';
    import { Context, DeviceBuffer } from 'cl4ts';
    const buffer = DeviceBuffer.create(Context.create(), 'int', 2 ** 20);
    for (let i = 0; i < 16; i++) void buffer.readAsync();
    parentPort!.postMessage('reading');
    for (;;);`);
  await passesInChild('dangling', { nodeFlags: ['--expose-gc', '--no-warnings'], args: [worker] });
});

test('a view larger than this Node allows is refused', (t) => {
  needs(t, 'buffers-over-4gib');
  using buffer = DeviceBuffer.create(rig.ctx, 'int', 2 ** 30 + 1, { uninitialized: true });
  const last = () => {
    using view = buffer.map();
    return (view.data[2 ** 30] = 5);
  };
  if (constants.MAX_LENGTH < buffer.byteLength) expect(last).toThrow(/cannot view more than 4 GiB/);
  else expect(last()).toBe(buffer.read({ offset: 2 ** 30 })[0]);
});

test('on Electron, mappings and mirrors are copies', () => passesInChild('electron'));
