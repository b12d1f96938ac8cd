import { BufferPool, Context, Device, DeviceBuffer, MirroredBuffer, Program, SvmBuffer } from 'cl4ts';
import { expect, test } from 'vitest';
import { needs } from '../support/capabilities.js';
import { counting, SOURCE } from './helpers.js';

test('every kind of memory passes from one device of a context to another', (t) => {
  needs(t, 'several-devices', 'svm');
  using ctx = Context.create({ devices: Device.all() });
  using program = Program.build(ctx, SOURCE);
  using add = program.kernel('add');
  using pool = BufferPool.create(ctx);
  using whole = DeviceBuffer.create(ctx, 'int', 1024);
  using part = whole.subBuffer(512, 4);
  using pooled = pool.take('int', 4);
  using svm = SvmBuffer.create(ctx, 'int', 4);
  using shared = MirroredBuffer.create(ctx, 'int', 4);
  using copying = MirroredBuffer.create(ctx, 'int', 4, { zeroCopy: false });
  const [first, second] = ctx.queues;
  for (const buffer of [part, pooled, svm, shared.device, copying.device]) {
    {
      using view = buffer.map({ queue: first });
      view.data.set(counting(4));
    }
    using one = add.enqueue({ global: 4, queue: second }, buffer, 1);
    using two = add.enqueue({ global: 4, queue: first, after: [one] }, buffer, 10);
    expect(buffer.read({ queue: second, after: [two] })).toEqual(counting(4, 11));
  }
  for (const field of [shared, copying]) {
    field.host.fill(5);
    field.upload({ queue: first });
    add.run({ global: 4, queue: second }, field, 1);
    field.download({ queue: second });
    expect([...field.host]).toEqual([6, 6, 6, 6]);
  }
  expect(whole.read({ offset: 512, length: 4 })).toEqual(counting(4, 11));
});
