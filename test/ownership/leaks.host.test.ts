import { BufferPool, Context, DeviceBuffer, LeakCheck, LeakError, liveResources, Sampler, UserEvent } from 'cl4ts';
import { describe, expect, test } from 'vitest';
import { runChild } from '../support/child.js';

function verdictOf(check: LeakCheck): LeakError | undefined {
  try {
    check.dispose();
    return undefined;
  } catch (error) {
    expect(error).toBeInstanceOf(LeakError);
    return error as LeakError;
  }
}

describe('LeakCheck', () => {
  test('lists the owners made since it started and never disposed, oldest first', () => {
    using ctx = Context.create();
    const check = LeakCheck.start();
    using buffer = DeviceBuffer.create(ctx, 'float', 512);
    buffer.label = 'positions';
    Sampler.create(ctx).dispose();
    using _again = ctx.retain();
    const { leaks, message, name } = verdictOf(check)!;
    expect(leaks).toMatchObject([{ kind: 'DeviceBuffer', label: 'positions', byteLength: 2048 }, { kind: 'Context' }]);
    expect([name, message]).toEqual([
      'LeakError',
      expect.stringMatching(/^2 owners.*\n.*DeviceBuffer "positions" \(2 KiB\)/),
    ]);
    expect(verdictOf(check)).toBeUndefined();
  });

  test('gives the line of the caller that made each', async () => {
    using ctx = Context.create();
    const check = LeakCheck.start();
    const makeHere = () => DeviceBuffer.create(ctx, 'float', 4);
    const retainHere = () => ctx.retain();
    using buffer = makeHere();
    using _again = retainHere();
    const mapHere = async () => await buffer.mapAsync();
    using _mapping = await mapHere();
    const stacks = verdictOf(check)!.leaks.map(({ stack }) =>
      stack!.split('\n').find((line) => line.includes('leaks.host')),
    );
    expect(stacks).toEqual(['makeHere', 'retainHere', 'mapHere'].map((name) => expect.stringContaining(name)));
  });

  test('nests, and checks may end in any order', () => {
    using ctx = Context.create();
    const outer = LeakCheck.start();
    using _first = UserEvent.create(ctx);
    const inner = LeakCheck.start();
    const second = Sampler.create(ctx);
    expect(verdictOf(outer)!.leaks.map(({ kind }) => kind)).toEqual(['UserEvent', 'Sampler']);
    second.dispose();
    expect(verdictOf(inner)).toBeUndefined();
  });

  test('shortens a long list, but keeps every leak', () => {
    using ctx = Context.create();
    const check = LeakCheck.start();
    const owners = Array.from({ length: 25 }, () => ctx.retain());
    const { leaks, message } = verdictOf(check)!;
    for (const owner of owners) owner.dispose();
    expect([leaks.length, message]).toEqual([25, expect.stringMatching(/and 5 more$/)]);
  });

  test('counts neither borrowed views, queued work, idle pool memory nor caches', async () => {
    using ctx = Context.create();
    using pool = BufferPool.create(ctx);
    using gate = UserEvent.create(ctx);
    const check = LeakCheck.start();
    pool.take('float', 256).dispose();
    ctx.cached('key', () => DeviceBuffer.create(ctx, 'float', 256));
    const buffer = DeviceBuffer.from(ctx.queue.context, Float32Array.of(7));
    const reading = buffer.readAsync({ after: [gate] });
    buffer.dispose();
    expect(verdictOf(check)).toBeUndefined();
    gate.complete();
    expect(await reading).toEqual(Float32Array.of(7));
  });
});

test("a promised owner is the caller's, even if it arrives while a cache entry is being made", async () => {
  using ctx = Context.create();
  using buffer = DeviceBuffer.from(ctx, Float32Array.of(7));
  const promise = buffer.mapAsync();
  ctx.cached('key', () => ctx.queue.finish());
  using mapping = await promise;
  ctx.evict('key');
  expect(mapping.data).toEqual(Float32Array.of(7));
  expect(liveResources().at(-1)!.kind).toBe('Mapping');
});

test('allocatedBytes counts each allocation once, for as long as anything keeps it', () => {
  using ctx = Context.create();
  const buffer = DeviceBuffer.create(ctx, 'float', 1024);
  const [part, bits] = [buffer.subBuffer(0, 16), buffer.reinterpret('uint')];
  expect(
    liveResources()
      .slice(-3)
      .map(({ byteLength }) => byteLength),
  ).toEqual([4096, 64, 4096]);
  for (const owner of [buffer, bits, part]) {
    expect(ctx.allocatedBytes).toBe(4096);
    owner.dispose();
  }
  expect(ctx.allocatedBytes).toBe(0);

  using pool = BufferPool.create(ctx);
  pool.take('float', 256).dispose();
  ctx.cached('key', () => DeviceBuffer.create(ctx, 'float', 64));
  ctx.queue.finish();
  expect(ctx.allocatedBytes).toBe(1024 + 256);
  pool.trim();
  ctx.evict('key');
  expect(ctx.allocatedBytes).toBe(0);
});

describe('CL4TS_DEBUG', () => {
  const script = `
    import { Context, DeviceBuffer, liveResources } from 'cl4ts';
    using ctx = Context.create();
    function forget() { const buffer = DeviceBuffer.create(ctx, 'float', 256); buffer.label = 'lost'; return buffer; }
    globalThis.kept = forget();
    console.log(JSON.stringify(liveResources().map(({ stack }) => typeof stack)));`;
  const run = (words: string | undefined) => runChild(script, { env: { CL4TS_DEBUG: words } });

  test('leaks reports at exit, calls logs each call, and by default nothing is recorded or printed', async () => {
    const [quiet, leaks, both] = await Promise.all([run(undefined), run('leaks'), run('leaks, calls')]);
    expect(quiet).toMatchObject({ status: 0, stdout: '["undefined","undefined"]\n', stderr: '' });
    expect(leaks).toMatchObject({ status: 0, stdout: '["string","string"]\n' });
    expect(leaks.stderr).toMatch(
      /^cl4ts: 1 owner was never disposed:\n {2}DeviceBuffer "lost" \(1 KiB\), made\n[^]*at forget/,
    );
    expect(both.stderr).toMatch(/^cl4ts: clCreateBuffer\(0x[\da-f]+, .*1024.* = 0x[\da-f]+$[^]*never disposed/m);
  });

  test('leaks says nothing when all is disposed', async () => {
    const clean = `import { Context } from 'cl4ts'; using ctx = Context.create(); console.log(ctx.disposed);`;
    expect(await runChild(clean, { env: { CL4TS_DEBUG: 'leaks' } })).toMatchObject({ stdout: 'false\n', stderr: '' });
  });
});
