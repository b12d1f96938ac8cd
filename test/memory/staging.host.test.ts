import { Context, DeviceBuffer, MirroredBuffer } from 'cl4ts';
import { expect, test, vi } from 'vitest';
import { libc } from '../../src/raw/libc.js';
import { DISCRETE, withLimits } from './helpers.js';

const MIB = 2 ** 20;

/** Follows the native blocks that the library takes from now on. */
function watchBlocks() {
  libc.free(libc.malloc(1)!); // Binds both.
  const real = { ...libc };
  const blocks = new Map<bigint, number>();
  const seen = { allocations: 0, bytes: 0, peak: 0 };
  vi.spyOn(libc, 'malloc').mockImplementation((bytes) => {
    const address = real.malloc(bytes)!;
    blocks.set(address, bytes);
    seen.allocations++;
    seen.peak = Math.max(seen.peak, (seen.bytes += bytes));
    return address;
  });
  vi.spyOn(libc, 'free').mockImplementation((address) => {
    seen.bytes -= blocks.get(address) ?? 0;
    blocks.delete(address);
    real.free(address);
  });
  return seen;
}

test('staging memory is reused, bounded, and given back when idle', async () => {
  using ctx = Context.create();
  const data = new Uint8Array(33 * MIB);
  using buffer = DeviceBuffer.from(ctx, data);
  const seen = watchBlocks();
  for (let round = 0; round < 3; round++) await buffer.writeAsync(data);
  expect(seen.allocations).toBeLessThanOrEqual(1);
  // The device is kept behind, so that the host would run ahead if nothing held it.
  for (let round = 0; round < 14; round++) {
    for (let fill = 0; fill < 4; fill++) buffer.fill(round);
    buffer.enqueueWrite(data).dispose();
  }
  ctx.queue.finish();
  expect(seen.peak).toBeGreaterThan(0);
  expect(seen.peak).toBeLessThanOrEqual(256 * MIB + data.length);
  await vi.waitFor(() => expect(seen.bytes).toBe(0), { timeout: 30_000 });
});

test('blocking transfers and mirrors stage nothing', async () => {
  using ctx = withLimits(Context.create(), DISCRETE);
  using field = MirroredBuffer.create(ctx, 'int', 16);
  const seen = watchBlocks();
  await field.uploadAsync();
  await field.downloadAsync();
  field.device.write(field.device.read());
  expect(seen.allocations).toBe(0);
  await field.device.readAsync();
  expect(seen).toEqual({ allocations: 1, bytes: 0, peak: 64 });
});
