// The contender that makes the same calls through koffi, in its fastest way, with no checks and no objects: the floor.
import { readFileSync } from 'node:fs';
import koffi from 'koffi';
import { type Loop, serve } from './serve.js';

const library = koffi.load('libOpenCL.so.1');
const bind = (name: string, count: number, result = 'int'): ((...args: number[]) => number) =>
  library.func(
    name,
    result,
    Array.from({ length: count }, () => 'uintptr_t'),
  );
const call = (name: string, ...args: number[]): number => bind(name, args.length, 'uintptr_t')(...args);
const at = (array: ArrayBufferView): number => Number(koffi.address(array));

const words = new BigUint64Array(16);
const view = new DataView(words.buffer);
const [OUT, ITEMS, SCALE, COUNT, ...BUFFERS] = Array.from(words, (_, index) => at(words) + 8 * index) as [
  number,
  number,
  number,
  number,
  ...number[],
];
const out = (): number => Number(words[0]);

call('clGetPlatformIDs', 1, OUT, 0);
call('clGetDeviceIDs', out(), 0xffffffff, 1, OUT, 0);
const context = call('clCreateContext', 0, 1, OUT, 0, 0, 0);
const queue = call('clCreateCommandQueueWithProperties', context, out(), 0, 0);
const source = Buffer.from(`${readFileSync(process.argv[2]!, 'utf8')}\0`);
words[0] = BigInt(at(source));
const program = call('clCreateProgramWithSource', context, 1, OUT, 0, 0);
call('clBuildProgram', program, 0, 0, 0, 0, 0);
const [five, twenty] = ['five', 'twenty'].map((name) =>
  call('clCreateKernel', program, at(Buffer.from(`${name}\0`)), 0),
);
const createBuffer = bind('clCreateBuffer', 5, 'uintptr_t');
words[1] = 64n;
for (let index = 4; index < 8; index++) words[index] = BigInt(createBuffer(context, 1, 256, 0, 0));

// As the library does, it passes the pointers of a launch and gets the code as structs, which koffi converts fastest.
const [Halves, Code] = [koffi.struct({ low: 'int', high: 'int' }), koffi.struct({ code: 'int' })];
const halves = (address: number): object => ({ low: address | 0, high: (address / 2 ** 32) | 0 });
const [INT, POINTER] = ['int', 'uintptr_t'];
const setArg = library.func('clSetKernelArg', Code, [Halves, INT, 'size_t', Halves]);
const enqueueTypes = [Halves, Halves, INT, POINTER, Halves, POINTER, INT, POINTER, POINTER];
const enqueue = library.func('clEnqueueNDRangeKernel', Code, enqueueTypes);
const [onQueue, ofFive, ofTwenty, atItems, atScale, atCount, ...atBuffers] = [
  queue,
  five!,
  twenty!,
  ITEMS,
  SCALE,
  COUNT,
  ...BUFFERS,
].map(halves);

const finish = bind('clFinish', 1);
const [retain, release, releaseEvent] = ['RetainMemObject', 'ReleaseMemObject', 'ReleaseEvent'].map((name) =>
  bind(`cl${name}`, 1),
);

const wait = bind('clWaitForEvents', 2);

function launch(i: number, buffers: number, event: number): void {
  for (let index = 0; index < buffers; index++) setArg(ofFive, index, 8, atBuffers[index + (i & 1)]);
  view.setFloat32(16, i + 0.5, true);
  setArg(ofFive, 3, 4, atScale);
  view.setUint32(24, i, true);
  setArg(ofFive, 4, 4, atCount);
  enqueue(onQueue, ofFive, 1, 0, atItems, 0, 0, 0, event);
}

const LOOPS: Record<string, Loop> = {
  launch(n) {
    for (let i = 0; i < n; i++) launch(i, 3, 0);
  },
  launch_scalars(n) {
    for (let i = 0; i < n; i++) launch(i, 0, 0);
  },
  launch_bound(n) {
    for (let i = 0; i < n; i++) enqueue(onQueue, ofFive, 1, 0, atItems, 0, 0, 0, 0);
  },
  launch_event(n) {
    for (let i = 0; i < n; i++) {
      launch(i, 3, OUT);
      releaseEvent!(view.getUint32(0, true) + view.getUint32(4, true) * 2 ** 32);
    }
  },
  launch_wait(n) {
    for (let i = 0; i < n; i++) {
      enqueue(onQueue, ofFive, 1, 0, atItems, 0, 0, 0, OUT);
      wait(1, OUT);
      releaseEvent!(out());
    }
  },
  launch_twenty(n) {
    for (let i = 0; i < n; i++) {
      for (let index = 0; index < 10; index++) setArg(ofTwenty, index, 8, atBuffers[i & 1]);
      for (let index = 10; index < 20; index++) setArg(ofTwenty, index, 4, atCount);
      enqueue(onQueue, ofTwenty, 1, 0, atItems, 0, 0, 0, 0);
    }
  },
  create(n) {
    for (let i = 0; i < n; i++) release!(createBuffer(context, 1, 16, 0, OUT));
  },
  retain(n) {
    const buffer = Number(words[4]);
    for (let i = 0; i < n; i++) {
      retain!(buffer);
      release!(buffer);
    }
  },
};

launch(0, 3, 0);
await serve(
  (name) => LOOPS[name],
  () => finish(queue),
);
