// One run of the smoke test, in a process of its own: the galaxy with no window. Its argument forces a route.
import assert from 'node:assert/strict';
import { LeakCheck } from 'cl4ts';
import { createGalaxy } from '../src/galaxy.js';
import { HOME } from '../src/render/camera.js';
import type { RouteName } from '../src/routes/index.js';
import { Scope } from '../src/scope.js';
import { FLOATS_PER_STAR } from '../src/stars.js';
import { create, openGpu } from '../src/vulkan/gpu.js';
import { offscreenTarget } from './offscreen.js';
import { assertHolds } from './picture.js';
import { along, type Star, starsAfter, starsIn } from './reference.js';

const SIZE = { width: 800, height: 600 };
const MOST = 1500;
const DT = 1 / 256;
const STEPS_PER_FRAME = 8;
const TOLERANCE = 1e-4;

using _leaks = LeakCheck.start();
using scope = new Scope();
const gpu = openGpu(scope);
// A deliberate mistake. The validation layer's one message about it shows that the layer is listening.
create(scope, gpu, 'Buffer', { size: 16, usage: 0 });

const target = offscreenTarget(scope, gpu, SIZE, MOST * FLOATS_PER_STAR * Float32Array.BYTES_PER_ELEMENT);
const galaxy = createGalaxy(scope, gpu, target, process.argv[2] as RouteName | undefined);
target.watch(galaxy.buffer);

function distance(a: Star, b: Star): number {
  return Math.hypot(...along(a.position, -1, b.position));
}

// The frames follow one another with no wait of ours between them. The second round starts again with more stars.
for (const { count, frames, view } of [
  { count: 1024, frames: 5, view: HOME },
  { count: MOST, frames: 2, view: { zoom: 1.2, turn: 1, tilt: 0.3, trail: 0 } },
]) {
  galaxy.reset(count);
  for (let frame = 0; frame < frames; frame++) galaxy.frame(STEPS_PER_FRAME * DT, view);
  const { pixels, floats } = target.read();
  const expected = starsAfter(count, frames * STEPS_PER_FRAME, DT);
  const error = Math.max(...starsIn(floats, count).map((star, index) => distance(star, expected[index]!)));
  assert.ok(error < TOLERANCE, `a star that Vulkan read is ${error} from where the host puts it`);
  assertHolds({ ...SIZE, pixels }, view, expected);
  console.log(`Checked ${count} stars: the largest error is ${error.toExponential(1)}.`);
}
