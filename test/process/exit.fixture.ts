// node exit.fixture.js WORK ENDING: starts some work, prints a line, and ends the process with the work in flight.
import { isMainThread, parentPort, Worker, workerData } from 'node:worker_threads';
import { DeviceBuffer, Program, UserEvent } from 'cl4ts';
import { createRig, type Rig } from '../execution/rig.js';

const [workName, ending] = (isMainThread ? process.argv.slice(2) : workerData) as [string, string];

/** Source that no cache has seen. */
const freshSource = () =>
  `kernel void fresh(global float* x) { x[get_global_id(0)] = sin(x[get_global_id(0)]) * ${Math.random()}f; }`;

function transfers({ ctx, add }: Rig) {
  const length = 1 << 14;
  const x = DeviceBuffer.create(ctx, 'int', length);
  for (let i = 0; i < 20; i++) {
    x.enqueueWrite(new Int32Array(length));
    add.run(64, x, 1);
    x.enqueueRead(new Int32Array(length));
  }
}

const works: Record<string, (rig: Rig) => unknown> = {
  transfers,
  // PoCL compiles a kernel at its first launch, on a thread of its own.
  firstLaunch({ ctx }) {
    const kernel = Program.build(ctx, freshSource()).kernel('fresh');
    const x = DeviceBuffer.create(ctx, 'float', 64);
    for (const local of [1, 2]) kernel.run({ global: 64, local }, x);
  },
  gate(rig) {
    rig.ctx.queue.enqueueBarrier({ after: [UserEvent.create(rig.ctx)] });
    transfers(rig);
  },
  endless: ({ hold }) => hold().untilRunning(),
  build: ({ ctx }) => void Program.buildAsync(ctx, freshSource()),
  late: (rig) => process.on('exit', () => works.firstLaunch!(rig)),
};

function end(how: string) {
  if (how === 'exit') process.exit(7);
  if (how === 'throw') throw new Error('on purpose');
  if (how === 'lateCode') process.on('exit', () => (process.exitCode = 9));
  process.exitCode = 3;
}

if (isMainThread && ending.startsWith('worker:')) {
  const [, fate, how] = ending.split(':') as [string, string, string];
  const worker = new Worker(new URL(import.meta.url), { workerData: [workName, fate] });
  worker.on('error', (error: Error) => console.error(error.message));
  await new Promise((resolve) => worker.once(['terminate', 'running'].includes(fate) ? 'message' : 'exit', resolve));
  if (fate === 'terminate') await worker.terminate();
  console.log('started');
  end(how);
} else {
  const rig = createRig();
  for (const name of workName.split('+')) works[name]!(rig);
  if (isMainThread) console.log('started');
  if (!['terminate', 'running'].includes(ending)) end(ending);
  else parentPort!.on('message', () => {}).postMessage('started');
}
