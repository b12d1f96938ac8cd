import { deepStrictEqual, strictEqual, throws } from 'node:assert';
import { Context, DeviceBuffer, MirroredBuffer, SvmBuffer, Unsupported, UserEvent } from 'cl4ts';
import { counting, hasFineSvm } from '../helpers.js';
import { runScenarios } from './scenarios.js';

using ctx = Context.create();
Object.defineProperty(process.versions, 'electron', { value: '30.0.0' });

await runScenarios({
  async 'a mapping is written back on disposal, unless it was for reading'() {
    using buffer = DeviceBuffer.from(ctx, counting(4));
    for (const access of ['write', 'read'] as const) {
      const view = await buffer.mapAsync({ access, offset: 1 });
      const { data } = view;
      data[0]! += 10;
      view.dispose();
      deepStrictEqual([data.length, ...buffer.read()], [0, 0, 11, 2, 3]);
    }
  },

  async 'a mirror copies ranges and boxes, and either side comes back'() {
    const field = MirroredBuffer.create(ctx, 'int', [3, 2], { planes: 2, initial: 1 });
    strictEqual(field.zeroCopy, false);
    field.host.set(counting(12));
    field.upload({ origin: [1, 0], size: [1, 2] });
    await field.uploadAsync({ offset: 5, plane: 1 });
    const expected = [1, 1, 1, 1, 4, 1, 1, 7, 1, 1, 10, 11];
    field.host.fill(0);
    strictEqual(await field.downloadAsync({ origin: [1, 0] }), undefined);
    deepStrictEqual(
      [...field.host],
      expected.map((x, i) => (i % 3 ? x : 0)),
    );
    field.dropHost();
    field.addHost();
    field.dropDevice();
    field.addDevice();
    deepStrictEqual([...field.device.read()], expected);
    const { y } = field;
    field.dispose();
    strictEqual(y.length, 0);
  },

  async 'a download outlives its mirror'() {
    const field = MirroredBuffer.create(ctx, 'int', 4);
    using gate = UserEvent.create(ctx);
    const done = field.downloadAsync({ after: [gate] });
    field.dispose();
    gate.complete();
    strictEqual(await done, undefined);
  },

  'fine-grained SVM has no data, but maps'() {
    if (!hasFineSvm(ctx)) return;
    using shared = SvmBuffer.create(ctx, 'int', 2, { grain: 'fine' });
    throws(() => shared.data, Unsupported);
    {
      using view = shared.map();
      view.data.fill(5);
    }
    deepStrictEqual([...shared.read()], [5, 5]);
  },
});
