import { type ElementType, struct } from 'cl4ts';
import { expectTypeOf } from 'vitest';

const Cell = struct('Cell', { id: 'ulong', weight: 'half' });
const Grid = struct('Grid', { origin: 'float3', cells: [Cell, 2], counts: [['uint', 2], 3], span: 'long2' });

const grid = Grid.decode(new Uint8Array(Grid.byteLength));
expectTypeOf(grid).toEqualTypeOf<{
  origin: [number, number, number];
  cells: { id: bigint; weight: number }[];
  counts: number[][];
  span: [bigint, bigint];
}>();
expectTypeOf(Grid).toExtend<ElementType>();

Grid.encodeAll([grid, { ...grid, origin: new Float32Array(3), counts: [new Uint32Array(2)], span: [1, 2n] }]);
// @ts-expect-error a missing field
Cell.encode({ id: 1 });
// @ts-expect-error a misspelt field
Cell.encode({ id: 1, weight: 1, wieght: 1 });
// @ts-expect-error a scalar for a vector
Grid.encode({ ...grid, origin: 1 });
// @ts-expect-error a wrong value in a nested struct
Grid.encode({ ...grid, cells: [{ id: '1', weight: 1 }] });
// @ts-expect-error no such field
Grid.offsetOf('orgin');
// @ts-expect-error no such type
struct('Bad', { x: 'float5' });
