// Kernels shape a ring in an OpenGL vertex buffer and paint its texture; OpenGL draws it into a PNG.
// It needs a driver with cl_khr_gl_sharing:  npx tsx examples/opengl/main.ts [ring.png]
import { writeFileSync } from 'node:fs';
import { Context, Device, Program } from 'cl4ts';
import { acquire, glDevice, glSharing, importGLBuffer, importGLTexture } from 'cl4ts/interop';
import { PNG } from 'pngjs';
import { drawStrip } from './draw.js';
import { createObject, GL, gl, openHeadless } from './gl.js';

const [VERTICES, WIDTH, HEIGHT, PICTURE] = [722, 256, 16, 512];

if (!Device.all().some(({ extensions }) => extensions.has('cl_khr_gl_sharing'))) {
  console.error('No OpenCL device here has cl_khr_gl_sharing. docs/interop.md says how to run this without one.');
  process.exit(1);
}

const properties = glSharing(openHeadless());
const vertexBuffer = createObject(gl.CreateBuffers);
gl.NamedBufferData(vertexBuffer, VERTICES * 16, null, GL.DYNAMIC_DRAW);
const texture = createObject((count, into) => gl.CreateTextures(GL.TEXTURE_2D, count, into));
gl.TextureStorage2D(texture, 1, GL.RGBA8, WIDTH, HEIGHT);

using ctx = Context.create({ device: glDevice(properties), properties });
using program = Program.build(
  ctx,
  `kernel void shape(global float4* vertices) {
    int i = get_global_id(0);
    float u = (i / 2) / (get_global_size(0) / 2 - 1.0f), v = i % 2;
    float radius = 0.45f + 0.3f * v + (0.05f + 0.1f * v) * cospi(16 * u);
    vertices[i] = (float4)(radius * cospi(2 * u), radius * sinpi(2 * u), u, v);
  }

  kernel void paint(write_only image2d_t texture) {
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    float turn = (at.x + 0.5f) / get_global_size(0), across = (at.y + 0.5f) / get_global_size(1);
    float3 hue = 0.5f + 0.5f * cospi(2 * (turn - (float3)(0, 1, 2) / 3));
    write_imagef(texture, at, (float4)(hue * sinpi(across), 1));
  }`,
);
using shape = program.kernel('shape');
using paint = program.kernel('paint');
using vertices = importGLBuffer(ctx, 'float4', vertexBuffer, { access: 'write_only' });
using image = importGLTexture(ctx, texture, { access: 'write_only' });

gl.Finish();
using held = acquire([vertices, image]);
shape.run(VERTICES, vertices);
paint.run([WIDTH, HEIGHT], image);
await held.releaseAsync();

const data = drawStrip(vertexBuffer, VERTICES, texture, PICTURE);
const path = process.argv[2] ?? 'ring.png';
writeFileSync(path, PNG.sync.write(Object.assign(new PNG({ width: PICTURE, height: PICTURE }), { data })));
console.log(`${ctx.device.name} filled the vertices and the texture of ${path}.`);
