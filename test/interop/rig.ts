// What the scenarios start from, in a child process under the interop layer.
import assert from 'node:assert/strict';
import { closeSync, ftruncateSync, readdirSync, readlinkSync, readSync, writeSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { type Context, LeakCheck } from 'cl4ts';
import koffi from 'koffi';
import { layer } from '../support/layer-control.js';

export { assert, layer };

const libc = koffi.load(null);
const memfd: (name: string, flags: number) => number = libc.func('int memfd_create(const char *, uint)');
export const dup: (fd: number) => number = libc.func('int dup(int)');
const eventfd: (count: number, flags: number) => number = libc.func('int eventfd(uint, int)');
const EFD_SEMAPHORE = 1;

/** How many descriptors of shared memory and semaphores are open. */
export function openDescriptors(): number {
  const targetOf = (fd: string) => {
    try {
      return readlinkSync(`/proc/self/fd/${fd}`);
    } catch {
      return ''; // The listing's own.
    }
  };
  return readdirSync('/proc/self/fd').filter((fd) => /memfd|eventfd/.test(targetOf(fd))).length;
}

/** A file that the layer takes for a DMA-BUF, seen from the other API's side. */
export function dmaFile(bytes: number) {
  const fd = memfd('dma-buf', 0);
  ftruncateSync(fd, bytes);
  return {
    fd,
    export: () => dup(fd),
    write: (data: NodeJS.ArrayBufferView) => writeSync(fd, data, 0, data.byteLength, 0),
    ints() {
      const data = new Int32Array(bytes / 4);
      readSync(fd, data, 0, bytes, 0);
      return [...data];
    },
    [Symbol.dispose]: () => closeSync(fd),
  };
}

/** The other API's side of one of the layer's semaphores. It takes over `fd`. */
export function peer(fd = eventfd(0, EFD_SEMAPHORE)) {
  return {
    fd,
    export: () => dup(fd),
    signal: () => writeSync(fd, BigUint64Array.of(1n)),
    wait: () => readSync(fd, new BigUint64Array(1)),
    [Symbol.dispose]: () => closeSync(fd),
  };
}

/** Lets queued work end, and the library notice. */
export function settle(ctx: Context): void {
  for (const queue of ctx.queues) queue.finish();
}

/** Makes `scenario`, which runs a step and checks that it left no object, descriptor, violation or warning behind. */
export function scenariosIn(ctx: Context) {
  const warnings: string[] = [];
  process.on('warning', ({ message }) => warnings.push(message));
  // Counted from the first scenario on, as drivers and Node open descriptors of their own.
  const state = () => {
    settle(ctx);
    const { queue: _, ...live } = layer.live();
    return { live, descriptors: openDescriptors(), violations: layer.violations(), warnings: warnings.splice(0) };
  };
  return async (title: string, step: () => unknown): Promise<void> => {
    console.log(title);
    const before = state();
    {
      using _check = LeakCheck.start();
      await step();
    }
    await new Promise(setImmediate);
    // On some drivers the events of failed commands are released a little later.
    const deadline = Date.now() + 5000;
    while (layer.live().event !== before.live.event && Date.now() < deadline) {
      settle(ctx);
      await setTimeout(10);
    }
    assert.deepEqual(state(), before);
  };
}

/** Asserts that `action` throws this class of error without any call that makes or enqueues something. */
export function refused(action: () => unknown, name: string, message: RegExp = /./): void {
  const calls = layer.calls(() => assert.throws(action, { name, message }));
  assert.deepEqual(
    calls.filter((call) => /^cl(Create|Enqueue|ReImport|GetSemaphoreHandle)/.test(call)),
    [],
  );
}

/** Asserts that a raw call returned `expected`, and that the layer recorded this one violation for it. */
export function flagged(code: number, expected: number, violation: RegExp): void {
  const violations = layer.violations();
  layer.clearViolations();
  assert.deepEqual([code, violations.length], [expected, 1]);
  assert.match(violations[0]!, violation);
}
