import { deepEqual, equal, ok } from 'node:assert/strict';
import { getEventListeners } from 'node:events';
import { CommandQueue, UserEvent } from 'cl4ts';
import type { Scenarios } from './play.js';

const MANY = 20_000;
const times = <T>(make: (index: number) => T) => Array.from({ length: MANY }, (_, index) => make(index));
const rejected = async (promises: Promise<unknown>[]) =>
  (await Promise.allSettled(promises)).filter(({ status }) => status === 'rejected').length;

export const scenarios: Scenarios = {
  async '20,000 reads resolve in order'({ ints }) {
    using x = ints(0);
    const order: number[] = [];
    await Promise.all(times((index) => (x.fill(index + 1), x.readAsync().then(([value]) => order.push(value!)))));
    deepEqual(
      order,
      times((index) => index + 1),
    );
  },

  async '20,000 wait with a gate each'({ ctx, ints }) {
    using x = ints(0);
    const gates = times(() => UserEvent.create(ctx));
    const runs = gates.map((gate, index) => x.writeAsync(Int32Array.of(index + 1), { after: [gate] }));
    for (const gate of gates) {
      gate.complete();
      gate.dispose();
    }
    await Promise.all(runs);
    equal(x.read()[0], MANY);
  },

  async '20,000 share a signal'({ ctx, ints }) {
    using x = ints(0);
    using gate = UserEvent.create(ctx);
    const controller = new AbortController();
    const reads = times((index) => x.readAsync({ after: index ? [] : [gate], signal: controller.signal }));
    equal(getEventListeners(controller.signal, 'abort').length, 1);
    controller.abort();
    equal(await rejected(reads), MANY);
    gate.complete();
  },

  async '20,000 fail behind one gate'({ ctx, ints }) {
    using x = ints(0);
    using gate = UserEvent.create(ctx);
    const reads = times((index) => x.readAsync({ after: index ? [] : [gate] }));
    gate.fail();
    equal(await rejected(reads), MANY);
  },

  '20,000 wait out of order, with a gate each': {
    needs: ['out-of-order'],
    async run({ ctx, ints }) {
      using queue = CommandQueue.create(ctx, { outOfOrder: true });
      using x = ints(3);
      const gates = times(() => UserEvent.create(ctx));
      const reads = gates.map((gate) => x.readAsync({ queue, after: [gate] }));
      for (const gate of gates) {
        gate.complete();
        gate.dispose();
      }
      ok((await Promise.all(reads)).every(([value]) => value === 3));
    },
  },

  '2,000 fail out of order, with a gate each': {
    needs: ['out-of-order'],
    async run({ ctx, ints }) {
      using queue = CommandQueue.create(ctx, { outOfOrder: true });
      using x = ints(3);
      const gates = Array.from({ length: 2000 }, () => UserEvent.create(ctx));
      const reads = Promise.allSettled(gates.map((gate) => x.readAsync({ queue, after: [gate] })));
      for (const gate of gates) gate.dispose();
      ok((await reads).every(({ status }) => status === 'rejected'));
    },
  },

  '20,000 wait out of order, behind a running kernel': {
    needs: ['out-of-order', 'native-speed'],
    async run({ ctx, ints, hold }) {
      using queue = CommandQueue.create(ctx, { outOfOrder: true });
      using x = ints(3);
      using held = hold();
      const reads = times(() => x.readAsync({ queue, after: [held.event] }));
      held.open();
      ok((await Promise.all(reads)).every(([value]) => value === 3));
    },
  },

  'a long loop of commands behind a gate is not held up'({ ctx, ints }) {
    using x = ints(0);
    using gate = UserEvent.create(ctx);
    ctx.queue.enqueueBarrier({ after: [gate] }).dispose();
    for (let i = 1; i <= 25_000; i++) x.fill(i);
    gate.complete();
    equal(x.read()[0], 25_000);
  },
};
