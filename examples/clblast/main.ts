// Multiplies two matrices with CLBlast, a C library, on this library's buffers and queue.
import { Context, DeviceBuffer } from 'cl4ts';
import { sgemm } from './sgemm.js';

using ctx = Context.create();
using a = DeviceBuffer.from(ctx, Float32Array.of(1, 2, 3, 4, 5, 6));
using b = DeviceBuffer.from(ctx, Float32Array.of(7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18));
using c = DeviceBuffer.create(ctx, 'float', 8);
c.fill(100);

using done = sgemm(2, { buffer: a, rows: 2, columns: 3 }, { buffer: b, rows: 3, columns: 4 }, 1, {
  buffer: c,
  rows: 2,
  columns: 4,
});
// The library does not see what CLBlast queued, so the buffers stay in scope until its event is done.
const result = await c.readAsync({ after: [done] });

console.log(`2 A B + C on ${ctx.device.displayName}:`);
for (const row of [0, 1]) console.log(result.subarray(4 * row, 4 * row + 4).join(' '));
