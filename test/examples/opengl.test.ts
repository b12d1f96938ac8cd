import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { PNG } from 'pngjs';
import { expect, test } from 'vitest';
import { LLVMPIPE, MESA_EGL, needsLibraries } from '../interop/needs.js';
import { has, needs } from '../support/capabilities.js';
import { outputOf, runChild, runFolder } from '../support/child.js';
import { interopEnv } from '../support/interop-layer.js';
import { exitReport } from '../support/layer.js';

test('OpenGL draws the ring that the kernels shaped and painted', async (t) => {
  needs(t, 'layer', 'images');
  needsLibraries(t, ...MESA_EGL);
  // Oclgrind's LLVM 14 calls into Mesa's LLVM 15 as it compiles, and crashes.
  t.skip(has('oclgrind'), 'needs a compiler that can share a process with Mesa');
  const path = join(runFolder, 'ring.png');
  const env = { ...interopEnv({ report: true }), ...LLVMPIPE };
  const result = await runChild(new URL('../../examples/opengl/main.ts', import.meta.url), { env, args: [path] });
  expect(outputOf(result)).toContain(path);
  expect(exitReport(result.stderr)).toEqual({ live: {}, violations: [] });

  const { data, width } = PNG.sync.read(readFileSync(path));
  const colourAt = (radius: number, turn: number) => {
    const [x, y] = [Math.cos, Math.sin].map((f) => Math.floor(((radius * f(2 * Math.PI * turn) + 1) / 2) * width));
    const at = (y! * width + x!) * 4;
    return [...data.subarray(at, at + 3)];
  };
  for (let step = 0; step < 16; step++) {
    const turn = step / 16;
    const [inner, outer] = step % 2 === 0 ? [0.5, 0.9] : [0.4, 0.6];
    expect([colourAt(inner - 0.02, turn), colourAt(outer + 0.02, turn)].flat()).toEqual([0, 0, 0, 0, 0, 0]);
    for (const [channel, value] of colourAt((inner + outer) / 2, turn).entries())
      expect(value / 255).toBeCloseTo(0.5 + 0.5 * Math.cos(2 * Math.PI * (turn - channel / 3)), 1);
  }
});

test('it says plainly that a driver lacks the extension', async (t) => {
  needsLibraries(t, ...MESA_EGL);
  t.skip(has('cl_khr_gl_sharing'), 'needs a driver that cannot share');
  const { status, stderr } = await runChild(new URL('../../examples/opengl/main.ts', import.meta.url));
  expect({ status, stderr }).toEqual({ status: 1, stderr: expect.stringMatching(/^No OpenCL device here has .*\n$/) });
});
