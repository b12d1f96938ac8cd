import { Context, DeviceBuffer, MirroredBuffer, Program } from 'cl4ts';

export const SOURCE = `
  kernel void add(global int* x, int n) { x[get_global_id(0)] += n; }
  kernel void count(global int* x) { atomic_inc(x); }
  kernel void divide(global int* x, int n) { x[0] /= n; }
  kernel void hold(volatile global int* flags) { flags[1] = 1; while (flags[0] == 0) {} }`;

/** The kernels of SOURCE in a context. Disposal includes the context. */
export function createRig(ctx = Context.create()) {
  const program = Program.build(ctx, SOURCE);
  const [add, count, divide, holdKernel] = [
    program.kernel('add'),
    program.kernel('count'),
    program.kernel('divide'),
    program.kernel('hold'),
  ];
  return {
    ctx,
    program,
    add,
    count,
    divide,
    [Symbol.dispose]() {
      for (const owner of [ctx, program, add, count, divide, holdKernel]) owner.dispose();
    },
    ints: (...values: number[]) => DeviceBuffer.from(ctx, Int32Array.from(values)),
    /** Keeps a queue busy until disposed, with a kernel that watches host memory. It needs 'native-speed'. */
    hold: () => {
      const flags = MirroredBuffer.create(ctx, 'int', 2);
      const { host } = flags; // Asked for later, it would wait for the kernel.
      const event = holdKernel.enqueue(1, flags);
      const open = () => void Atomics.store(host, 0, 1);
      return {
        event,
        open,
        untilRunning() {
          while (Atomics.load(host, 1) === 0) pause(1);
        },
        [Symbol.dispose]() {
          open();
          event.wait();
          event.dispose();
          flags.dispose();
        },
      };
    },
  };
}

export type Rig = ReturnType<typeof createRig>;

/** Sleeps without yielding to the event loop. */
export const pause = (ms: number) => void Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);

/** Collects garbage, and lets finalizers run. */
export async function collect() {
  for (let round = 0; round < 3; round++) {
    await new Promise((resolve) => setTimeout(resolve, 1));
    globalThis.gc!();
  }
}

/** Whether a promise is still pending after the poller has had several turns. */
export async function isPending(promise: Promise<unknown>) {
  const pending = Symbol();
  const later = new Promise((resolve) => setTimeout(resolve, 10, pending));
  return (await Promise.race([promise.catch(() => {}), later])) === pending;
}
