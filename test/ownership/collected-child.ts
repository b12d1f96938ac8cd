// The garbage-collection safety net, under the layer and --expose-gc. A failed assertion ends the process.
import assert from 'node:assert/strict';
import { setImmediate } from 'node:timers/promises';
import { Context, DeviceBuffer, LeakCheck, type LeakError, liveResources, Program } from 'cl4ts';
import { Fixture } from '../safety/fixture.js';
import { available, baseline, releaseRaw, root, shared, warnings } from '../safety/stage.js';
import { layer } from '../support/layer-control.js';

const owners = liveResources().length;

/** Collects until the caller has only `left` owners. */
async function collect(left = 0): Promise<void> {
  for (let round = 0; round < 3 || liveResources().length > owners + left; round++) {
    assert.ok(round < 200, `never collected: ${JSON.stringify(liveResources())}`);
    await setImmediate();
    gc!();
  }
}

const kindsWarnedOf = () => warnings.splice(0).map((warning) => /^(\w+).* was garbage-collected/.exec(warning)?.[1]);

// An owner whose handle was read is not released, as foreign code may be using it.
using ctx = Context.create({ device: root });
const handle = (() => DeviceBuffer.create(ctx, 'uint', 4).handle)();
while (warnings.length === 0) await collect(2);
assert.match(warnings.join(), /handle was read, so it stays allocated/);
assert.deepEqual([kindsWarnedOf(), layer.count(handle)], [['DeviceBuffer'], 1]);
const standing = 2;

// Two forgotten owners of every class are released, with one warning for each class, and a running check hears of them.
{
  const restored = baseline();
  const check = LeakCheck.start();
  const made = (() => {
    for (let copy = 0; copy < 2; copy++) {
      const s = new Fixture(root, Context.fromHandle(shared.context), (one) => Program.fromHandle(one, shared.program));
      for (const kind of available.keys()) s.get(kind, kind === 'Mapping' ? 0 : 1);
    }
    return liveResources().length - owners - standing;
  })();
  await collect(standing);
  await restored();
  assert.deepEqual(
    kindsWarnedOf().map(String).sort(),
    [...available.keys()].filter((kind) => kind !== 'DeviceBuffer').sort(),
  );
  assert.throws(
    () => check.dispose(),
    ({ leaks }: LeakError) => leaks.length === made && leaks.every(({ stack }) => stack),
  );
}

// A borrowed view keeps its lender, and a mapping's array keeps the mapping.
{
  const restored = baseline();
  const kept: any = (() => ({
    queue: Context.create({ device: root }).queue,
    data: DeviceBuffer.from(ctx, Uint32Array.of(5)).map().data,
  }))();
  await collect(standing + 2);
  kept.queue.finish();
  assert.deepEqual(
    [
      kept.data[0],
      liveResources()
        .slice(-2)
        .map(({ kind }) => kind),
    ],
    [5, ['Context', 'Mapping']],
  );
  kept.queue = kept.data = undefined;
  await collect(standing);
  await restored();
}

// What was disposed or moved is not released a second time.
{
  const restored = baseline();
  await (async () => {
    const buffer = DeviceBuffer.create(ctx, 'uint', 4);
    await setImmediate();
    buffer.move().dispose();
  })();
  await collect(standing);
  await restored();
}

releaseRaw('MemObject', handle);
console.log(JSON.stringify({ warnings, violations: layer.violations() }));
