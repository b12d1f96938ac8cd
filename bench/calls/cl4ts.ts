// The cl4ts contender.
import { readFileSync } from 'node:fs';
import {
  BufferPool,
  CommandQueue,
  Context,
  DeviceBuffer,
  DeviceImage,
  MirroredBuffer,
  Program,
  Sampler,
  struct,
  SvmBuffer,
  UserEvent,
} from 'cl4ts';
import { type Loop, serve } from './serve.js';

const source = readFileSync(process.argv[2]!, 'utf8');
const Body = struct('Body', { mass: 'float', id: 'uint', position: 'float4' });
const ctx = Context.create();
const program = Program.build(ctx, source);
const [five, one] = [program.kernel('five'), program.kernel('one')];
const [a, b, c] = [0, 1, 2].map(() => DeviceBuffer.create(ctx, 'float', 64)) as [
  DeviceBuffer<'float'>,
  DeviceBuffer<'float'>,
  DeviceBuffer<'float'>,
];
const result = new Float32Array(64);

let owned: Disposable[] = [];
function own<T extends Disposable>(owner: T): T {
  owned.push(owner);
  return owner;
}

const floats = (bytes: number): Float32Array => new Float32Array(bytes / 4).fill(1);
const buffer = (bytes: number): DeviceBuffer<'float'> => own(DeviceBuffer.create(ctx, 'float', bytes / 4));
const image = (height: number): DeviceImage<'float'> =>
  own(DeviceImage.create(ctx, { channelOrder: 'rgba', channelType: 'float', width: 64, height }));

function mirrorLoop(size: number, zeroCopy: boolean): Loop {
  const mirror = own(MirroredBuffer.create(ctx, 'float', size / 4, { zeroCopy, initial: 1 }));
  return (n) => {
    for (let i = 0; i < n; i++) {
      mirror.upload();
      mirror.download();
    }
  };
}

function createLoop(length: number, uninitialized: boolean): Loop {
  return (n) => {
    for (let i = 0; i < n; i++) DeviceBuffer.create(ctx, 'float', length, { uninitialized }).dispose();
  };
}

// Each loop is written out, so that no call site is shared between cases.
const CASES: Record<string, (size: number) => Loop> = {
  launch: () => (n) => {
    for (let i = 0; i < n; i += 2) {
      five.run(64, a, b, c, i + 0.5, i);
      five.run(64, b, c, a, i + 1.5, i + 1);
    }
  },
  launch_scalars: () => (n) => {
    for (let i = 0; i < n; i++) five.run(64, a, b, c, i + 0.5, i);
  },
  launch_bound() {
    const bound = own(five.bind(64, a, b, c, 0.5, 64));
    return (n) => {
      for (let i = 0; i < n; i++) bound.run();
    };
  },
  launch_event: () => (n) => {
    for (let i = 0; i < n; i += 2) {
      five.enqueue(64, a, b, c, i + 0.5, i).dispose();
      five.enqueue(64, b, c, a, i + 1.5, i + 1).dispose();
    }
  },
  launch_one: () => (n) => {
    for (let i = 0; i < n; i++) one.run(64, i & 1 ? a : b);
  },
  launch_twenty() {
    const twenty = own(program.kernel('twenty'));
    return (n) => {
      for (let i = 0; i < n; i++) {
        const [x, s] = [i & 1 ? a : b, i + 0.5];
        twenty.run(64, x, x, x, x, x, x, x, x, x, x, s, s, s, s, s, i, i, i, i, i);
      }
    };
  },
  launch_values() {
    const values = own(program.kernel('values'));
    const vectors = [Float32Array.of(1, 2, 3, 4), Float32Array.of(5, 6, 7, 8)];
    const bodies = vectors.map((position, id) => Body.encode({ mass: 1, id, position }));
    return (n) => {
      for (let i = 0; i < n; i++) values.run(64, i & 1 ? a : b, vectors[i & 1]!, bodies[i & 1]!);
    };
  },
  launch_image() {
    const sampled = own(program.kernel('sampled'));
    const [images, samplers] = [[image(8), image(8)], [0, 1].map(() => own(Sampler.create(ctx)))];
    return (n) => {
      for (let i = 0; i < n; i++) sampled.run(64, i & 1 ? a : b, images[i & 1]!, samplers[i & 1]!);
    };
  },
  launch_svm() {
    const shared = [0, 1].map(() => own(SvmBuffer.create(ctx, 'float', 64)));
    return (n) => {
      for (let i = 0; i < n; i++) one.run(64, shared[i & 1]!);
    };
  },
  launch_3d: () => (n) => {
    for (let i = 0; i < n; i++) one.run({ global: [8, 4, 2], local: [4, 2, 1] }, i & 1 ? a : b);
  },
  launch_after() {
    const [first, second] = [own(one.enqueue(64, a)), own(one.enqueue(64, b))];
    return (n) => {
      for (let i = 0; i < n; i++) one.run({ global: 64, after: [first, second] }, i & 1 ? a : b);
    };
  },
  round_trip: () => (n) => {
    for (let i = 0; i < n; i++) {
      five.run(64, a, b, c, i + 0.5, 64);
      c.read({ into: result });
    }
  },
  round_trip_async: () => async (n) => {
    for (let i = 0; i < n; i++) {
      five.run(64, a, b, c, i + 0.5, 64);
      await c.readAsync({ into: result });
    }
  },
  launch_wait: () => (n) => {
    for (let i = 0; i < n; i++) {
      const event = one.enqueue(64, a);
      event.wait();
      event.dispose();
    }
  },
  launch_await: () => async (n) => {
    for (let i = 0; i < n; i++) await one.runAsync(64, a);
  },
  fill(size) {
    const x = buffer(size);
    return (n) => {
      for (let i = 0; i < n; i++) x.fill(1.5);
    };
  },
  copy(size) {
    const [x, y] = [buffer(size), buffer(size)];
    return (n) => {
      for (let i = 0; i < n; i++) x.copyTo(y);
    };
  },
  write(size) {
    const [x, data] = [buffer(size), floats(size)];
    return (n) => {
      for (let i = 0; i < n; i++) x.write(data);
    };
  },
  read(size) {
    const [x, into] = [buffer(size), floats(size)];
    return (n) => {
      for (let i = 0; i < n; i++) x.read({ into });
    };
  },
  write_staged(size) {
    const [x, data] = [buffer(size), floats(size)];
    return (n) => {
      for (let i = 0; i < n; i++) {
        x.enqueueWrite(data).dispose();
        ctx.queue.finish();
      }
    };
  },
  read_staged(size) {
    const [x, into] = [buffer(size), floats(size)];
    return async (n) => {
      for (let i = 0; i < n; i++) await x.readAsync({ into });
    };
  },
  mirror_copy: (size) => mirrorLoop(size, false),
  mirror_shared: (size) => mirrorLoop(size, true),
  read_rect(size) {
    const [x, into] = [buffer(4 * size), floats(size)];
    return (n) => {
      for (let i = 0; i < n; i++) x.readRect({ origin: [16, 1], size: [64, size / 256], rowPitch: 128, into });
    };
  },
  write_image(size) {
    const [x, data] = [image(size / 1024), floats(size)];
    return (n) => {
      for (let i = 0; i < n; i++) x.write(data);
    };
  },
  map(size) {
    const x = buffer(size);
    return (n) => {
      for (let i = 0; i < n; i++) {
        const view = x.map();
        view.data[0] = i;
        view.dispose();
      }
    };
  },
  write_svm(size) {
    const [x, data] = [own(SvmBuffer.create(ctx, 'float', size / 4)), floats(size)];
    return (n) => {
      for (let i = 0; i < n; i++) x.write(data);
    };
  },
  create: (size) => createLoop(size / 4, true),
  create_zeroed: (size) => createLoop(size / 4, false),
  create_from(size) {
    const data = floats(size);
    return (n) => {
      for (let i = 0; i < n; i++) DeviceBuffer.from(ctx, data).dispose();
    };
  },
  pool(size) {
    const pool = own(BufferPool.create(ctx));
    return (n) => {
      for (let i = 0; i < n; i++) pool.take('float', size / 4, { uninitialized: true }).dispose();
    };
  },
  sub_buffer: () => (n) => {
    for (let i = 0; i < n; i++) a.subBuffer(0, 32).dispose();
  },
  retain: () => (n) => {
    for (let i = 0; i < n; i++) a.retain().dispose();
  },
  user_event: () => (n) => {
    for (let i = 0; i < n; i++) {
      const gate = UserEvent.create(ctx);
      gate.complete();
      gate.dispose();
    }
  },
  query_fixed() {
    const { device } = ctx;
    return (n) => {
      for (let i = 0; i < n; i++) result[0] = device.maxComputeUnits;
    };
  },
  query_live: () => (n) => {
    for (let i = 0; i < n; i++) result[0] = a.referenceCount;
  },
  encode(count) {
    const bodies = Array.from({ length: count }, (_, id) => ({ mass: id / 2, id, position: [1, 2, 3, id] }));
    return (n) => {
      for (let i = 0; i < n; i++) Body.encodeAll(bodies);
    };
  },
  kernel: () => (n) => {
    for (let i = 0; i < n; i++) program.kernel('five').dispose();
  },
  build: () => (n) => {
    for (let i = 0; i < n; i++) Program.build(ctx, source).dispose();
  },
  build_new: () => (n) => {
    for (let i = 0; i < n; i++) Program.build(ctx, `${source}constant float novelty = ${Math.random()}f;`).dispose();
  },
  create_among(count) {
    for (let i = 0; i < count; i++) buffer(16);
    return createLoop(4, true);
  },
  await_among(count) {
    const queue = own(CommandQueue.create(ctx));
    const gate = UserEvent.create(ctx);
    own(queue.enqueueMarker({ after: [gate] }));
    for (let i = 0; i < count; i++) void queue.finishAsync();
    own({
      [Symbol.dispose]() {
        gate.complete();
        gate.dispose();
        queue.finish();
      },
    });
    return CASES.launch_await!(0);
  },
};

function disposeOwned(): void {
  for (const owner of owned.reverse()) owner[Symbol.dispose]();
  owned = [];
}

// V8 specialises code to the few classes that it has seen. A real program uses many, so a case must not have it alone.
const MIX = ['launch_event', 'launch_bound', 'launch_values', 'launch_image', 'launch_3d', 'launch_after', 'fill'];
for (const name of [...MIX, 'create', 'pool', 'sub_buffer', 'retain', 'user_event', 'kernel']) {
  await CASES[name]!(1024)(200);
  ctx.queue.finish();
  disposeOwned();
}

await serve(
  (name, size) => {
    disposeOwned();
    return CASES[name]!(size);
  },
  () => ctx.queue.finish(),
);
