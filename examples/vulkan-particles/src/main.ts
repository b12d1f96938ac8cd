import { setImmediate } from 'node:timers/promises';
import { CONTROLS, Controls } from './controls.js';
import { createGalaxy } from './galaxy.js';
import { type Options, parseOptions, USAGE } from './options.js';
import { Scope } from './scope.js';
import { openGpu } from './vulkan/gpu.js';
import { windowTarget } from './vulkan/swapchain.js';
import { openWindow } from './window.js';

/** The galaxy's time that passes in a second. Its rim goes round in 2π. */
const PACE = 0.2;
/** After a stall, the galaxy does not try to catch up. */
const LONGEST_FRAME_SECONDS = 0.1;
const RATE_SECONDS = 0.5;

async function show(options: Options): Promise<void> {
  using scope = new Scope();
  const window = openWindow(scope, options.size);
  const gpu = openGpu(scope, window);
  const galaxy = createGalaxy(
    scope,
    gpu,
    windowTarget(scope, gpu, () => window.size()),
    options.route,
  );
  const controls = new Controls(galaxy, options.stars ?? (gpu.isCpu ? 2 ** 15 : 2 ** 18));
  window.listen(controls);
  process.once('SIGINT', () => (controls.quit = true));
  console.log(CONTROLS);

  let last = performance.now() / 1000;
  let rate = { since: last, frames: 0, shown: 0 };
  let shownTitle = '';
  while (window.poll() && !controls.quit) {
    const { view, paused, count } = controls;
    const now = performance.now() / 1000;
    galaxy.frame(paused ? 0 : PACE * Math.min(now - last, LONGEST_FRAME_SECONDS), view);
    last = now;

    if (now - rate.since >= RATE_SECONDS) rate = { since: now, frames: 0, shown: rate.frames / (now - rate.since) };
    rate.frames++;
    const facts = [`${rate.shown.toFixed(1)} fps`, `${count} stars`, `zoom ${view.zoom.toFixed(2)}`, galaxy.route];
    const title = ['cl4ts galaxy', ...facts, ...(paused ? ['paused'] : [])].join(' | ');
    if (title !== shownTitle) window.setTitle((shownTitle = title));
    await setImmediate();
  }
}

try {
  const options = parseOptions();
  if (options.help) console.log(`${USAGE}\n${CONTROLS}`);
  else await show(options);
} catch (error) {
  console.error((error as Error).message);
  process.exitCode = 1;
}
