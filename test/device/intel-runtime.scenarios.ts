import { deepEqual, equal, ok } from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { CommandQueue, DeviceBuffer, Program, Trace } from 'cl4ts';
import type { Scenarios } from '../execution/play.js';

const MIB = 2 ** 20;

/** The process's mappings, each with its lines of /proc/self/smaps. */
function mappings() {
  return readFileSync('/proc/self/smaps', 'utf8')
    .split(/^(?=[\da-f]+-)/m)
    .map((text) => {
      const [start, end] = text.split(/[- ]/, 2).map((hex) => BigInt(`0x${hex}`)) as [bigint, bigint];
      return { start, end, text };
    });
}

export const scenarios: Scenarios = {
  'each blocking call shares the work, from a stack above the main one': {
    needs: ['intel-cpu-runtime', 'linux'],
    run({ ctx }) {
      using program = Program.build(
        ctx,
        `kernel void stacks(global ulong* out) {
          volatile int n = 0;
          while (n < 200000) n++;
          out[get_global_id(0)] = (ulong)&n;
        }`,
      );
      using stacks = program.kernel('stacks');
      using out = DeviceBuffer.create(ctx, 'ulong', 64);
      const { end } = mappings().find(({ text }) => text.includes('[stack]'))!;
      // Address randomisation leaves too little room about once in a thousand runs, and none if it is off.
      const room = 2n ** 47n - end > BigInt(17 * MIB);
      const waits = [() => ctx.queue.finish(), (event: { wait(): void }) => event.wait(), () => {}];
      const shared = waits.map((wait) =>
        Array.from({ length: 100 }).some(() => {
          using event = stacks.enqueue({ global: 64, local: 1 }, out);
          wait(event);
          return out.read().some((address) => address > end);
        }),
      );
      deepEqual(shared, [room, room, room]);
    },
  },

  'a large uninitialised buffer asks for huge pages, and no trace shows that': {
    needs: ['intel-cpu-runtime', 'linux'],
    run({ ctx }) {
      const advised = () =>
        mappings().reduce((bytes, { start, end, text }) => bytes + (/ hg\b/.test(text) ? Number(end - start) : 0), 0);
      const before = advised();
      using trace = Trace.start(ctx);
      using _ = DeviceBuffer.create(ctx, 'uchar', 64 * MIB, { uninitialized: true });
      deepEqual(trace.commands(), []);
      equal(advised() - before >= 64 * MIB, existsSync('/sys/kernel/mm/transparent_hugepage'));
    },
  },

  'a large uninitialised buffer can be used at once, on any queue, or not at all': {
    needs: ['native-speed'],
    run({ ctx }) {
      using queue = CommandQueue.create(ctx);
      for (let i = 0; i < 30; i++) {
        using x = DeviceBuffer.create(ctx, 'int', MIB, { uninitialized: true });
        if (i % 3 === 0) continue;
        if (i % 3 === 1) x.fill(i, { queue });
        else {
          using view = x.map({ access: 'write' });
          view.data.fill(i);
        }
        ok(x.read({ queue }).every((value) => value === i));
      }
    },
  },
};
