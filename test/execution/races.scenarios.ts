// Failures and releases that meet the driver's threads at awkward moments. `npm run soak` runs them for longer.
import { deepEqual, equal, ok, rejects, throws } from 'node:assert/strict';
import {
  CommandQueue,
  Context,
  DeviceBuffer,
  type DeviceEvent,
  ExecStatusErrorForEventsInWaitList as Failed,
  UserEvent,
} from 'cl4ts';
import { has } from '../support/capabilities.js';
import type { Scenarios } from './play.js';
import { isPending, pause } from './rig.js';

/** A seeded source of whole numbers below a bound. */
function dice(seed: number) {
  return (bound: number) => Math.floor(((seed = (seed * 48271) % 2147483647) / 2147483647) * bound);
}

/** Counts up for long enough to hit a window of a microsecond many times. */
function* rounds() {
  const end = Date.now() + (process.env.CL4TS_SOAK ? 10_000 : 1500);
  for (let round = 0; Date.now() < end; round++) yield round;
}

function spin(microseconds: number) {
  const end = performance.now() + microseconds / 1000;
  while (performance.now() < end);
}

/** Fails a gate just as the other dependency of the commands behind it ends. */
function failAsWorkEnds(ctx: Context, round: number) {
  using queue = CommandQueue.create(ctx, { outOfOrder: round % 2 === 1 && has('out-of-order') });
  using x = DeviceBuffer.from(ctx, Int32Array.of(0));
  using first = UserEvent.create(ctx);
  using gate = UserEvent.create(ctx);
  using ahead = x.enqueueFill(1, { queue, after: [first] });
  for (let i = 0; i < 3; i++) x.fill(2, { queue, after: [gate, ahead] });
  queue.enqueueMarker().dispose();
  first.complete();
  spin(round % 61);
  gate.fail();
  ahead.wait();
  throws(() => queue.finish(), Failed);
}

export const scenarios: Scenarios = {
  'a gate may fail in the instant in which a command ends'({ ctx }) {
    for (const round of rounds()) failAsWorkEnds(ctx, round);
  },

  'and its context may end at once'({ ctx: { device } }) {
    for (const round of rounds()) {
      using ctx = Context.create({ device });
      failAsWorkEnds(ctx, round);
    }
  },

  'failing a gate does not wait for running work, which may end long after': {
    needs: ['native-speed', 'out-of-order'],
    async run({ ctx, ints, hold }) {
      using x = ints(0);
      using queue = CommandQueue.create(ctx, { outOfOrder: true });
      using held = hold();
      using running = queue.enqueueMarker({ after: [held.event] });
      for (let i = 0; i < 100; i++) {
        using gate = UserEvent.create(ctx);
        x.fill(1, { queue, after: [gate] });
        using marker = queue.enqueueMarker();
        gate.fail();
        await rejects(marker.waitAsync(), Failed);
      }
      ok(await isPending(running.waitAsync()));
      held.open();
      running.wait();
      await rejects(queue.finishAsync(), Failed);
    },
  },

  'a marker waits for the gated commands before one that has failed': {
    needs: ['out-of-order'],
    async run({ ctx, ints }) {
      using x = ints(0);
      using queue = CommandQueue.create(ctx, { outOfOrder: true });
      const gates = [0, 1, 2].map(() => UserEvent.create(ctx));
      for (const gate of gates) x.fill(1, { queue, after: [gate] });
      const markers = gates.map((gate, index) => {
        using marker = queue.enqueueMarker();
        if (index === 2) gate.complete();
        gate.dispose();
        return marker.waitAsync();
      });
      deepEqual(
        (await Promise.allSettled(markers)).map(({ status }) => status),
        ['rejected', 'rejected', 'fulfilled'],
      );
      await rejects(queue.finishAsync(), Failed);
    },
  },

  'an out-of-order queue may be disposed in the instant in which its kernel ends': {
    needs: ['out-of-order'],
    run({ ctx, count, ints }) {
      using x = ints(0);
      let launches = 0;
      for (const round of rounds()) {
        using queue = CommandQueue.create(ctx, { outOfOrder: true });
        count.run({ global: 1, queue }, x);
        using event = queue.enqueueMarker();
        // A wait would run the kernel on this thread, and hide a driver's thread that is stuck.
        while (event.status !== 'complete');
        launches = round + 1;
      }
      equal(x.read()[0], launches);
    },
  },

  async 'gates may be set between the commands that wait for them'({ ctx, count, ints }) {
    for (let seed = 1; seed <= (process.env.CL4TS_SOAK ? 3000 : 150); seed++) {
      const roll = dice(seed * 7919);
      const kinds = [false, false, has('out-of-order')];
      const queues = kinds.map((outOfOrder) => CommandQueue.create(ctx, { outOfOrder }));
      const [events, unset]: [DeviceEvent[], UserEvent[]] = [[], []];
      const launches: { x: DeviceBuffer<'int'>; done: Promise<boolean> }[] = [];
      const setOne = () => unset.splice(roll(unset.length), 1)[0]?.[roll(2) ? 'complete' : 'fail']();
      for (let i = 0; i < 30; i++) {
        const step = roll(10);
        const usable = events.filter(({ status }) => status !== 'failed');
        const after = Array.from({ length: usable.length && roll(3) }, () => usable[roll(usable.length)]!);
        const queue = queues[roll(3)]!;
        if (step < 2) events.push(unset[unset.push(UserEvent.create(ctx)) - 1]!);
        else if (step < 4) setOne();
        else if (step < 6) events.push(queue[step === 4 ? 'enqueueMarker' : 'enqueueBarrier']({ after }));
        else {
          const x = ints(0);
          const event = count.enqueue({ global: 1, queue, after }, x);
          events.push(event);
          launches.push({
            x,
            done: event.waitAsync().then(
              () => true,
              () => false,
            ),
          });
        }
      }
      while (unset.length > 0) setOne();
      await Promise.allSettled(queues.map((queue) => queue.finishAsync()));
      for (const { x, done } of launches) if (await done) equal(x.read()[0], 1, `seed ${seed}`);
      for (const owner of [...queues, ...events, ...launches.map(({ x }) => x)]) owner.dispose();
      using watched = ints(0);
      watched.retain().dispose();
      equal(watched.referenceCount, 1, `seed ${seed}`);
    }
  },

  async 'random graphs of gates run just the commands that no failure is ahead of'({ ctx, count }) {
    const outOfOrder = has('out-of-order');
    for (let seed = 1; seed <= (process.env.CL4TS_SOAK ? 3000 : 60); seed++) {
      const roll = dice(seed * 7919);
      const queues = [false, false, outOfOrder].map((outOfOrder) => CommandQueue.create(ctx, { outOfOrder }));
      const gates = Array.from({ length: 4 }, () => ({ event: UserEvent.create(ctx), ok: roll(3) > 0 }));
      const nodes: { event: DeviceEvent; ok: boolean; queue?: number; kind?: string; x?: DeviceBuffer<'int'> }[] = [
        ...gates,
      ];
      for (let i = 0; i < 12; i++) {
        const queue = roll(3);
        const after = Array.from({ length: roll(3) }, () => nodes[roll(nodes.length)]!);
        const kind = (['enqueueMarker', 'enqueueBarrier'] as const)[roll(8)];
        const inTurn = queue < 2 || !outOfOrder || kind;
        const ahead = nodes.filter((node) => node.queue === queue && (inTurn || node.kind === 'enqueueBarrier'));
        const x = kind ? undefined : DeviceBuffer.create(ctx, 'int', 1);
        const options = { after: after.map((node) => node.event) };
        const event = kind
          ? queues[queue]![kind](options)
          : count.enqueue({ global: 1, queue: queues[queue], ...options }, x!);
        nodes.push({ event, ok: [...after, ...ahead].every((node) => node.ok), queue, kind, x });
      }
      const settled = Promise.allSettled(nodes.map(({ event }) => event.waitAsync()));
      while (gates.length > 0) {
        const [gate] = gates.splice(roll(gates.length), 1);
        gate!.event[gate!.ok ? 'complete' : 'fail']();
        if (roll(2)) pause(0.1);
      }
      if (seed % 2) for (const { event, ok } of nodes.toReversed()) if (ok) event.wait();
      const expected = nodes.map((node) => node.ok);
      deepEqual(
        (await settled).map(({ status }) => status === 'fulfilled'),
        expected,
        `seed ${seed}`,
      );
      await Promise.allSettled(queues.map((queue) => queue.finishAsync()));
      // Intel's runtime cannot cancel a command of an out-of-order queue.
      const mayRun = (queue?: number) => queue === 2 && ctx.platform.name.startsWith('Intel');
      deepEqual(
        nodes.map(({ ok, x, queue }) => (x && (ok || !mayRun(queue)) ? x.read()[0] === 1 : ok)),
        expected,
        `seed ${seed}`,
      );
      for (const owner of [...queues, ...nodes.flatMap(({ event, x }) => [event, x])]) owner?.dispose();
    }
  },
};
