import { Context, Program } from 'cl4ts';
import { acquire, importBuffer, importImage, Semaphore } from 'cl4ts/interop';
import koffi from 'koffi';
import { assert, peer, refused, scenariosIn } from './rig.js';

const lavapipe = koffi.load(process.argv[2]!);
assert.ok(lavapipe.func('int open_device()')());

function vulkanMemory(floats: number) {
  const memory = lavapipe.func('void *allocate(size_t)')(floats * 4);
  return {
    data: new Float32Array(koffi.view(lavapipe.func('void *map(void *)')(memory), floats * 4)),
    export: (): number => lavapipe.func('int export_fd(void *)')(memory),
    [Symbol.dispose]: () => lavapipe.func('void release(void *)')(memory),
  };
}

using ctx = Context.create();
using program = Program.build(ctx, 'kernel void twice(global float* x) { x[get_global_id(0)] *= 2; }');
using twice = program.kernel('twice');
const scenario = scenariosIn(ctx);

await scenario('a kernel works on Vulkan’s memory between two reused semaphores', () => {
  using memory = vulkanMemory(1024);
  using vulkanReady = peer();
  using vulkanDone = peer();
  using shared = importBuffer(ctx, 'float', 1024, { opaqueFd: memory.export() });
  using ready = Semaphore.import(ctx, { opaqueFd: vulkanReady.export() });
  using done = Semaphore.import(ctx, { opaqueFd: vulkanDone.export() });
  using step = twice.bind(1024, shared);
  for (let frame = 0; frame < 20; frame++) {
    // All of the frame is queued before Vulkan has written anything.
    using waited = ready.enqueueWait();
    {
      using _held = acquire([shared], { after: [waited] });
      step.run();
    }
    done.signal();
    refused(() => step.run(), 'InvalidOperation', /not acquired/);
    refused(() => twice.run(1024, shared), 'InvalidOperation', /not acquired/);
    const values = Float32Array.from(memory.data, (_, index) => index + frame);
    memory.data.set(values);
    vulkanReady.signal();
    vulkanDone.wait();
    assert.deepEqual(
      memory.data,
      values.map((value) => 2 * value),
    );
  }
});

await scenario('an image in Vulkan’s memory carries pixels both ways', () => {
  using memory = vulkanMemory(16);
  memory.data.set([1, 2, 3, 4], 12);
  const format = { channelOrder: 'rgba', channelType: 'float' } as const;
  using image = importImage(ctx, { opaqueFd: memory.export(), ...format, width: 2, height: 2 });
  {
    using _held = acquire([image]);
    assert.deepEqual([...image.read({ origin: [1, 1] })], [1, 2, 3, 4]);
    image.fill([5, 6, 7, 8], { origin: [1, 0], size: [1, 1] });
  }
  ctx.queue.finish();
  assert.deepEqual([...memory.data], [0, 0, 0, 0, 5, 6, 7, 8, 0, 0, 0, 0, 1, 2, 3, 4]);
});
