// Finds the edges in a picture. An image and a sampler feed a Sobel filter, whose work-items link the strong pixels of
// each row into a list in shared virtual memory. The host then follows the device's own pointers.
import { Context, DeviceImage, Program, Sampler, struct, SvmBuffer } from 'cl4ts';

const [width, height] = [64, 24];
const THRESHOLD = 1.5;

// A disc beside a dimmer bar, on a slope too gentle to count.
const pixels = new Uint8Array(width * height * 4);
for (let y = 0; y < height; y++) {
  for (let x = 0; x < width; x++) {
    const inDisc = ((x - 20) / 2) ** 2 + (y - 12) ** 2 < 64;
    const inBar = x >= 46 && x < 56 && y >= 6;
    pixels.fill(inDisc ? 255 : inBar ? 200 : x, 4 * (y * width + x), 4 * (y * width + x + 1));
  }
}

const Edge = struct('Edge', { next: 'ulong', x: 'int' });

using ctx = Context.create();
using program = Program.build(
  ctx,
  `${Edge.declaration}
   kernel void find_edges(read_only image2d_t picture, sampler_t sampler, float threshold,
                          global Edge* edges, global uint* used, global ulong* rows) {
     int y = get_global_id(0);
     for (int x = 0; x < get_image_width(picture); x++) {
       float2 gradient = 0;
       for (int dy = -1; dy <= 1; dy++) {
         for (int dx = -1; dx <= 1; dx++) {
           float brightness = read_imagef(picture, sampler, (int2)(x + dx, y + dy)).x;
           gradient += brightness * (float2)(dx * (dy ? 1 : 2), dy * (dx ? 1 : 2));
         }
       }
       if (length(gradient) < threshold) continue;
       global Edge* edge = edges + atomic_inc(used);
       edge->x = x;
       edge->next = rows[y];
       rows[y] = (ulong)edge;
     }
   }`,
);
using findEdges = program.kernel('find_edges');
using picture = DeviceImage.from(ctx, pixels, { channelOrder: 'rgba', channelType: 'unorm_int8', width, height });
using sampler = Sampler.create(ctx, { addressing: 'clamp_to_edge' });
using edges = SvmBuffer.create(ctx, Edge, width * height);
using used = SvmBuffer.create(ctx, 'uint', 1);
using rows = SvmBuffer.create(ctx, 'ulong', height);

findEdges.run(height, picture, sampler, THRESHOLD, edges, used, rows);

console.log(`${used.read()[0]} edge pixels on ${ctx.device.displayName}`);
using mapped = edges.map({ access: 'read' });
for (const first of rows.read()) {
  const line = Array<string>(width).fill('.');
  // An address means the same on both sides, so the distance from the allocation's start is an index.
  for (let address = first; address !== 0n;) {
    const edge = Edge.decode(mapped.data, Number(address - edges.handle) / Edge.byteLength);
    line[edge.x] = '#';
    address = edge.next;
  }
  console.log(line.join(''));
}
