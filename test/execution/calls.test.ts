import { expect, test } from 'vitest';
import { needs } from '../support/capabilities.js';
import { childJson } from '../support/child.js';
import { layerEnv } from '../support/layer.js';

test('a plain launch makes no further call, also after a gate, a failure and a trace have come and gone', async (t) => {
  needs(t, 'layer');
  const { calls, report } = await childJson(
    `
    import { Trace, UserEvent } from 'cl4ts';
    import { createRig } from './execution/rig.js';
    import { layer } from './support/layer-control.js';
    const calls = [];
    {
      using rig = createRig();
      const { ctx, add } = rig;
      using x = rig.ints(0);
      const note = () => calls.push(layer.calls(() => add.run(1, x, 1)).filter((name) => name !== 'clFlush'));
      add.run(1, x, 1);
      note();
      {
        using trace = Trace.start(ctx);
        using a = UserEvent.create(ctx);
        using b = UserEvent.create(ctx);
        add.run({ global: 1, after: [a, b] }, x, 1);
      }
      await ctx.queue.finishAsync().catch(() => {});
      x.read();
      note();
      ctx.queue.finish();
    }
    console.log(JSON.stringify({ calls, report: layer.report() }));`,
    { env: layerEnv() },
  );
  expect(calls).toEqual([['clEnqueueNDRangeKernel'], ['clEnqueueNDRangeKernel']]);
  expect(report).toEqual({ live: {}, violations: [] });
});
