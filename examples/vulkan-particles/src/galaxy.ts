// Joins the simulation to the renderer.
import { Context, Device } from 'cl4ts';
import type { View } from './render/camera.js';
import { createRenderer } from './render/renderer.js';
import { isSameDevice } from './routes/external-memory.js';
import { chooseRoute, type RouteName } from './routes/index.js';
import type { Scope } from './scope.js';
import { createSimulation } from './simulation.js';
import { VECTORS_PER_STAR } from './stars.js';
import type { Handle } from './vulkan/api.js';
import type { Gpu } from './vulkan/gpu.js';
import { createSubmitter } from './vulkan/submitter.js';
import type { Target } from './vulkan/swapchain.js';

export const FEWEST_STARS = 2 ** 10;
export const MOST_STARS = 2 ** 20;

/** Longer steps would throw the innermost stars out of their orbits. */
const LONGEST_STEP = 1 / 256;

export interface Galaxy {
  readonly route: RouteName;
  /** The stars, as Vulkan sees them. */
  readonly buffer: Handle;
  /** Starts again with `count` stars, at the next frame. Call it before the first. */
  reset(count: number): void;
  /** Lets `time` pass, and draws. It returns before the picture is finished. */
  frame(time: number, view: View): void;
}

export function createGalaxy(scope: Scope, gpu: Gpu, target: Target, only?: RouteName): Galaxy {
  const device = process.env.CL4TS_DEVICE ? undefined : Device.all().find((each) => isSameDevice(each, gpu));
  const ctx = scope.use(Context.create({ device }));
  console.log(`Vulkan: ${gpu.name}\nOpenCL: ${ctx.device.name}`);

  const submitter = createSubmitter(scope, gpu);
  const route = chooseRoute(scope, { ctx, gpu, submitter }, MOST_STARS * VECTORS_PER_STAR, only);
  submitter.finish();
  const simulation = createSimulation(scope, ctx, route.data);
  const render = createRenderer(scope, gpu, target, route.buffer);
  // Both sides must be idle before anything above is destroyed.
  scope.defer(() => {
    gpu.vk.deviceWaitIdle(gpu.device);
    ctx.queue.finish();
  });

  let count = 0;
  let seeded = false;
  return {
    route: route.name,
    buffer: route.buffer,
    reset(stars) {
      count = stars;
      seeded = false;
    },
    frame(time, view) {
      route.compute(count * VECTORS_PER_STAR, () => {
        if (!seeded) simulation.reset(count);
        seeded = true;
        const steps = Math.ceil(time / LONGEST_STEP);
        for (let step = 0; step < steps; step++) simulation.advance(count, time / steps);
      });

      submitter.finish();
      const frame = target.nextFrame();
      // With no image to draw into, the route still needs its turn.
      if (!frame) return submitter.submit([route.bracket]);
      submitter.submit([route.bracket, frame], (commands) => render(commands, frame, view, count));
      frame.present?.();
    },
  };
}
