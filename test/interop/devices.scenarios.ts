import { Context, Device } from 'cl4ts';
import { acquire, importBuffer, Semaphore } from 'cl4ts/interop';
import { assert, dmaFile, refused, scenariosIn } from './rig.js';

using ctx = Context.create({ devices: Device.all() });
const scenario = scenariosIn(ctx);

await scenario('a semaphore belongs to one device, and memory to all', async () => {
  const [first, second] = ctx.queues;
  using semaphore = Semaphore.create(ctx, { device: second!.device });
  assert.ok(semaphore.device.equals(second!.device));
  refused(() => semaphore.signal({ queue: first }), 'InvalidCommandQueue');
  semaphore.signal();
  await semaphore.waitAsync({ queue: second });

  using file = dmaFile(8);
  using buffer = importBuffer(ctx, 'int', 2, { dmaBuf: file.export() });
  using held = acquire([buffer]);
  buffer.fill(4, { queue: second });
  await held.releaseAsync();
  assert.deepEqual(file.ints(), [4, 4]);
});
