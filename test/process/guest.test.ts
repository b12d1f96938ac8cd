import { expect, test } from 'vitest';
import { needs } from '../support/capabilities.js';
import { childJson, compileScript } from '../support/child.js';

test('several Workers compute at once, beside the main thread', async (t) => {
  // Oclgrind loses and repeats work-groups when two threads launch at once.
  needs(t, 'native-speed');
  const job = `
    import { parentPort, workerData } from 'node:worker_threads';
    import { createRig } from './execution/rig.js';
    using rig = createRig();
    using x = rig.ints(0);
    for (let i = 0; i < 20; i++) await rig.add.runAsync(1, x, workerData);
    parentPort.postMessage(x.read()[0]);`;
  const sums = await childJson(`
    import { once } from 'node:events';
    import { Worker } from 'node:worker_threads';
    import { createRig } from './execution/rig.js';
    const results = [1, 2, 3].map((workerData) => once(new Worker(${JSON.stringify(await compileScript(job))}, { workerData }), 'message'));
    using rig = createRig();
    using x = rig.ints(7);
    const sums = (await Promise.all(results)).flat();
    rig.add.run(1, x, 1);
    console.log(JSON.stringify([...sums, ...x.read()]));
  `);
  expect(sums).toEqual([20, 40, 60, 8]);
});

test("the application's koffi is its own, before the library loads and after", async () => {
  const result = await childJson(`
    import koffi from 'koffi';
    const stack = () => koffi.config().async_stack_size;
    const before = stack();
    const { Context, Program } = await import('cl4ts');
    using ctx = Context.create();
    const untouched = stack() === before;
    koffi.config({ async_stack_size: 65536 });
    const abs = koffi.load(null).func('int abs(int)');
    using program = await Program.buildAsync(ctx, 'kernel void deep(global int* x) { x[0] = ' + '('.repeat(100) + Date.now() % 1e9 + ')'.repeat(100) + '; }');
    console.log(JSON.stringify([untouched, stack(), abs(-2), program.kernelNames]));
  `);
  expect(result).toEqual([true, 65536, 2, ['deep']]);
});

test('an application that has already opened a library with koffi can still compile deep source', async () => {
  const result = await childJson(`
    import koffi from 'koffi';
    const abs = koffi.load(null).func('int abs(int)');
    koffi.struct('cl_image_format', { mine: 'int' });
    const { Context, Program } = await import('cl4ts');
    using ctx = Context.create();
    using program = await Program.buildAsync(ctx, 'kernel void sum(global int* x) { x[0] = ' + 'x[1] + '.repeat(600) + Date.now() % 1e9 + '; }');
    console.log(JSON.stringify([abs(-2), program.kernelNames]));
  `);
  expect(result).toEqual([2, ['sum']]);
});

test("WebAssembly traps, a SIGINT handler and a kernel's division by zero all survive the driver", async (t) => {
  needs(t, 'linux', 'native-speed');
  const seen = await childJson(`
    import { once } from 'node:events';
    import { createRig } from './execution/rig.js';
    const seen = [];
    // (module (memory 1) (func (export "f") (drop (i32.load (i32.const -1)))))
    const bytes = Buffer.from('0061736d01000000010401600000030201000503010001070501016600000a0a010800417f2802001a0b', 'hex');
    const { f } = new WebAssembly.Instance(new WebAssembly.Module(bytes)).exports;
    process.on('SIGINT', () => seen.push('SIGINT'));
    const alive = setInterval(() => {}, 1000);
    using rig = createRig();
    using x = rig.ints(1);
    for (let round = 0; round < 2; round++) {
      rig.divide.run(1, x, 0);
      seen.push(x.read().length);
      try { f(); } catch (error) { seen.push(error.name); }
      process.kill(process.pid, 'SIGINT');
      await once(process, 'SIGINT');
    }
    clearInterval(alive);
    console.log(JSON.stringify(seen));
  `);
  expect(seen).toEqual([1, 'RuntimeError', 'SIGINT', 1, 'RuntimeError', 'SIGINT']);
});
