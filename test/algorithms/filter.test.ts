import { DeviceBuffer, struct } from 'cl4ts';
import { filter, filterAsync } from 'cl4ts/algorithms';
import { expect, test } from 'vitest';
import { cases, expectSame, forLengths, sample, sharedContext, upload, valuesOf } from './rig.js';

const rig = sharedContext();
const PREDICATE = 'x > least && i != 3';
const inputs = { least: 1 };

test.for(cases({ cpu: ['int'], gpu: ['int'] }, { cpu: ['half'], gpu: ['uchar', 'double'] }))(
  'filter keeps $type in order, $shape shape',
  ({ shape, type }) => {
    forLengths(shape, (length, seed) => {
      const data = sample(type, length, seed, ['bits', 'bits', 'sorted', 'constant'][seed & 3]);
      using x = upload(rig.ctx, type, data);
      using kept = filter(x, PREDICATE, { shape, inputs });
      expectSame(
        valuesOf(type, kept.read()),
        valuesOf(type, data).filter((value, i) => value > 1 && i !== 3),
      );
    });
  },
);

test.for([[[]], [[0, 1]], [[2, 3]], [[5, 0, 7, 8, 9]]])('filterAsync sees %j as it was at the call', async ([list]) => {
  using x = DeviceBuffer.from(rig.ctx, Int32Array.from(list!));
  const pending = filterAsync(x, PREDICATE, { inputs });
  x.fill(-1);
  x.dispose();
  using kept = await pending;
  expect([...kept.read()]).toEqual(list!.filter((value, i) => value > 1 && i !== 3));
});

test('a predicate reads the fields of a struct', () => {
  const Body = struct('Body', { mass: 'float', id: 'uint', age: 'int' });
  const bodies = [3, 0, 2].map((mass, id) => ({ mass, id, age: -id }));
  using x = DeviceBuffer.from(rig.ctx, Body.encodeAll(bodies), { type: Body });
  using kept = filter(x, 'x.mass > like.mass', { inputs: { like: Body.encode(bodies[1]!) } });
  expect(kept.read()).toEqual(Body.encodeAll([bodies[0]!, bodies[2]!]));
});
