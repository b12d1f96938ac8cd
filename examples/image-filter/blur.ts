import { type Context, DeviceBuffer, DeviceImage, Program, Sampler } from 'cl4ts';

// A Gaussian is separable: a pass along x and one along y equal the whole square. Colours are weighted by their alpha,
// so that those of transparent pixels do not bleed.
const SOURCE = `
  kernel void across(read_only image2d_t input, write_only image2d_t output, sampler_t edge,
                     global const float* weights, int radius) {
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    float4 sum = 0;
    for (int i = -radius; i <= radius; i++) {
      float4 pixel = read_imagef(input, edge, at + (int2)(i, 0));
      sum += weights[i + radius] * (float4)(pixel.xyz * pixel.w, pixel.w);
    }
    write_imagef(output, at, sum);
  }

  kernel void down(read_only image2d_t input, write_only image2d_t output, sampler_t edge,
                   global const float* weights, int radius) {
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    float4 sum = 0;
    for (int i = -radius; i <= radius; i++) sum += weights[i + radius] * read_imagef(input, edge, at + (int2)(0, i));
    write_imagef(output, at, sum.w > 0 ? (float4)(sum.xyz / sum.w, sum.w) : (float4)0);
  }`;

/** Rows of RGBA bytes. */
export interface Picture {
  width: number;
  height: number;
  data: Uint8Array;
}

function gaussian(sigma: number, radius: number): Float32Array {
  const weights = Float32Array.from({ length: 2 * radius + 1 }, (_, i) => Math.exp(-0.5 * ((i - radius) / sigma) ** 2));
  const total = weights.reduce((sum, weight) => sum + weight);
  return weights.map((weight) => weight / total);
}

/** The picture's pixels under a Gaussian blur whose standard deviation is `sigma` pixels. */
export function blur(ctx: Context, { width, height, data }: Picture, sigma: number): Uint8Array {
  if (!(sigma > 0 && sigma <= 100)) throw new RangeError('sigma must be above 0, and at most 100.');
  const radius = Math.ceil(3 * sigma);
  const shape = { width, height, channelOrder: 'rgba' } as const;

  using program = Program.build(ctx, SOURCE);
  using across = program.kernel('across');
  using down = program.kernel('down');
  using edge = Sampler.create(ctx, { addressing: 'clamp_to_edge' });
  using weights = DeviceBuffer.from(ctx, gaussian(sigma, radius));
  using picture = DeviceImage.from(ctx, data, { ...shape, channelType: 'unorm_int8' });
  using halfway = DeviceImage.create(ctx, { ...shape, channelType: 'float' });

  across.run([width, height], picture, halfway, edge, weights, radius);
  down.run([width, height], halfway, picture, edge, weights, radius);
  return picture.read();
}
