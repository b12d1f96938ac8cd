// Adds up the stars' light in two floating-point images, one sharp and one a soft haze, then exposes their sum.
import type { Scope } from '../scope.js';
import { type Handle, VK } from '../vulkan/api.js';
import type { Gpu } from '../vulkan/gpu.js';
import { createImage } from '../vulkan/memory.js';
import { type Canvas, createPass } from '../vulkan/pass.js';
import { createPipeline } from '../vulkan/pipeline.js';
import type { Frame, Images, Target } from '../vulkan/swapchain.js';
import { createBindings } from './bindings.js';
import { cameraMatrix, pixelsPerUnit, type Size, type View } from './camera.js';

/** Records the drawing of the first `count` stars. */
export type Renderer = (commands: Handle, frame: Frame, view: View, count: number) => void;

interface Canvases {
  readonly images: Images;
  readonly sharp: Canvas;
  readonly haze: Canvas;
  readonly outputs: readonly Canvas[];
}

const LIGHT_FORMAT = VK.FORMAT_R16G16B16A16_SFLOAT;
const HAZE_SHRINK = 4;
const HAZY_STARS = 6000;
const STARS_PER_GIANT = 160;
const MOST_GIANTS = 900;

export function createRenderer(owner: Scope, gpu: Gpu, target: Target, stars: Handle): Renderer {
  const { vk } = gpu;
  const bindings = createBindings(owner, gpu, stars);
  const lightPass = createPass(owner, gpu, LIGHT_FORMAT, VK.IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL);
  const outputPass = createPass(owner, gpu, target.format, target.layout);
  const light = { layout: bindings.layout, renderPass: lightPass.handle, additive: true };
  const topology = VK.PRIMITIVE_TOPOLOGY_TRIANGLE_LIST;
  const trails = createPipeline(owner, gpu, { ...light, name: 'trail', topology: VK.PRIMITIVE_TOPOLOGY_LINE_LIST });
  const glows = createPipeline(owner, gpu, { ...light, name: 'glow', topology });
  const exposure = createPipeline(owner, gpu, {
    ...light,
    name: 'expose',
    topology,
    renderPass: outputPass.handle,
    additive: false,
  });
  let canvases: Canvases | undefined;

  function canvasesFor(images: Images): Canvases {
    const { scope, extent, handles } = images;
    const lightCanvas = (size: Size): Canvas =>
      lightPass.canvas(scope, createImage(scope, gpu, LIGHT_FORMAT, size, VK.IMAGE_USAGE_SAMPLED_BIT), size);
    const sharp = lightCanvas(extent);
    const haze = lightCanvas({
      width: Math.ceil(extent.width / HAZE_SHRINK),
      height: Math.ceil(extent.height / HAZE_SHRINK),
    });
    bindings.setImages([sharp.view, haze.view]);
    return { images, sharp, haze, outputs: handles.map((image) => outputPass.canvas(scope, image, extent)) };
  }

  return (commands, { images, index }, view, count) => {
    if (canvases?.images !== images) canvases = canvasesFor(images);
    const { extent } = images;
    const scale = pixelsPerUnit(view, extent);
    const shared = [...cameraMatrix(view, extent), extent.width, extent.height, scale, view.trail];
    const draw = (pipeline: Handle, vertices: number, gain = 0, radius = 0): void => {
      vk.cmdBindPipeline(commands, VK.PIPELINE_BIND_POINT_GRAPHICS, pipeline);
      bindings.push(commands, [...shared, gain, radius]);
      vk.cmdDraw(commands, vertices, 1, 0, 0);
    };

    // The gains keep the galaxy as bright with few stars as with many, and at any size.
    const hazy = Math.min(count, HAZY_STARS);
    bindings.bind(commands);
    canvases.haze.paint(commands, () => draw(glows, 6 * hazy, 75 / HAZY_STARS, 0.075 * scale));
    canvases.sharp.paint(commands, () => {
      draw(trails, 2 * count, Math.min((0.55 * scale ** 2) / count, 8));
      draw(glows, 6 * Math.min(Math.floor(count / STARS_PER_GIANT), MOST_GIANTS), 2.2, 2.6);
    });
    canvases.outputs[index]!.paint(commands, () => draw(exposure, 3));
  };
}
