import { expect, test } from 'vitest';
import { childJson } from '../support/child.js';

test('a binary cut short at any length is InvalidBinary, as is one of no known format', async () => {
  const outcomes = await childJson(`
    import { Context, Program } from 'cl4ts';
    using ctx = Context.create();
    const source = 'kernel void k(global int* out) { *out = 1; } kernel void j(global float* x, int n) { *x = n; }';
    using executable = Program.build(ctx, source);
    using object = Program.compile(ctx, source);
    const outcomes = {};
    function load(name, binary) {
      let outcome = 'loaded';
      try { Program.fromBinaries(ctx, [binary]).dispose(); } catch (error) { outcome = error.name; }
      (outcomes[name] ??= {})[outcome] ??= binary.length;
    }
    for (const [binary] of [executable.binaries, object.binaries]) {
      load('whole', binary);
      for (let length = 0; length < binary.length; length += length < 4096 || length > binary.length - 600 ? 1 : 37)
        load('cut', binary.subarray(0, length));
    }
    load('foreign', new Uint8Array(500));
    load('foreign', Buffer.from(source));
    console.log(JSON.stringify(outcomes));`);
  const any = expect.any(Number);
  expect(outcomes).toEqual({ whole: { loaded: any }, cut: { InvalidBinary: 0 }, foreign: { InvalidBinary: any } });
});
