import { Context, DeviceBuffer, DeviceImage } from 'cl4ts';
import {
  acquire,
  glDevice,
  glDevices,
  glObjectInfo,
  glSharing,
  glTextureInfo,
  importGLBuffer,
  importGLRenderbuffer,
  importGLTexture,
} from 'cl4ts/interop';
import { cl, CL, extension, sizeArray } from 'cl4ts/raw';
import { bindGL, createObject, GL, gl, openHeadless } from '../../examples/opengl/gl.js';
import { failEachCall } from './faults.js';
import { assert, flagged, layer, refused, scenariosIn } from './rig.js';

const egl = openHeadless();
const properties = glSharing(egl);
const newContext = () => Context.create({ device: glDevice(properties), properties });
using ctx = newContext();
const scenario = scenariosIn(ctx);
const TEXTURE_3D = 0x806f;
const ramp = (length: number) => Uint8Array.from({ length }, (_, index) => index);

const vertices = createObject(gl.CreateBuffers);
gl.NamedBufferData(vertices, 32, Float32Array.of(1, 2, 3, 4, 5, 6, 7, 8), GL.DYNAMIC_DRAW);
const flat = createObject((count, into) => gl.CreateTextures(GL.TEXTURE_2D, count, into));
gl.TextureStorage2D(flat, 2, GL.RGBA8, 8, 4);
const deep = createObject((count, into) => gl.CreateTextures(TEXTURE_3D, count, into));
bindGL('void glTextureStorage3D(uint, int, uint, int, int, int)')(deep, 1, GL.RGBA8, 2, 3, 4);
const target = createObject(gl.CreateRenderbuffers);
gl.NamedRenderbufferStorage(target, GL.RGBA8, 2, 1);

await scenario('the OpenGL context has a device, and a wrong one has none', () => {
  assert.ok(glDevices(properties).some((device) => device.equals(ctx.device)));
  const wrong = glSharing({ ...egl, context: 8 });
  assert.throws(() => glDevice(wrong), { name: 'DeviceNotFound' });
  assert.throws(() => Context.create({ properties: wrong }), { name: 'InvalidGlSharegroupReferenceKhr' });
  assert.deepEqual(glDevices(glSharing({ context: 8, wglHdc: 8 })), []);
});

await scenario('a buffer carries values both ways', () => {
  using buffer = importGLBuffer(ctx, 'float4', vertices);
  assert.deepEqual([buffer.length, glObjectInfo(buffer)], [2, { type: 'buffer', id: vertices }]);
  refused(() => buffer.read(), 'InvalidOperation', /not acquired/);
  {
    using _held = acquire([buffer]);
    refused(() => acquire([buffer]), 'InvalidOperation', /already acquired/);
    assert.deepEqual([...buffer.read()], [1, 2, 3, 4, 5, 6, 7, 8]);
    buffer.fill(9, { offset: 1 });
  }
  ctx.queue.finish();
  const seen = new Float32Array(8);
  bindGL('void glGetNamedBufferSubData(uint, intptr_t, intptr_t, void *)')(vertices, 0, 32, seen);
  assert.deepEqual([...seen], [1, 2, 3, 4, 9, 9, 9, 9]);
});

await scenario('2D and 3D textures carry pixels both ways', async () => {
  const upload = bindGL('void glTextureSubImage3D(uint, int, int, int, int, int, int, int, uint, uint, void *)');
  const upload2D = bindGL('void glTextureSubImage2D(uint, int, int, int, int, int, uint, uint, void *)');
  upload(deep, 0, 0, 0, 0, 2, 3, 4, GL.RGBA, GL.UNSIGNED_BYTE, ramp(96));
  upload2D(flat, 1, 0, 0, 4, 2, GL.RGBA, GL.UNSIGNED_BYTE, ramp(32));
  const cases = [
    { id: flat, info: { target: 'texture_2d', mipLevel: 1 }, type: 'texture_2d', size: [4, 2, 32] },
    { id: deep, info: { target: 'texture_3d', mipLevel: 0 }, type: 'texture_3d', size: [2, 3, 96] },
  ] as const;
  for (const { id, info, type, size } of cases) {
    using image = importGLTexture(ctx, id, info);
    assert.deepEqual([glObjectInfo(image), glTextureInfo(image)], [{ type, id }, info]);
    assert.deepEqual([image.width, image.height], size.slice(0, 2));
    using held = acquire([image]);
    assert.deepEqual(image.read(), ramp(size[2]));
    image.write(ramp(size[2]).reverse());
    await held.releaseAsync();
    const seen = new Uint8Array(size[2]);
    const download = bindGL('void glGetTextureImage(uint, int, uint, uint, int, void *)');
    download(id, info.mipLevel, GL.RGBA, GL.UNSIGNED_BYTE, seen.length, seen);
    assert.deepEqual(seen, ramp(size[2]).reverse());
  }
});

await scenario('a renderbuffer carries pixels both ways', async () => {
  const framebuffer = createObject(gl.CreateFramebuffers);
  gl.NamedFramebufferRenderbuffer(framebuffer, GL.COLOR_ATTACHMENT0, GL.RENDERBUFFER, target);
  gl.BindFramebuffer(GL.FRAMEBUFFER, framebuffer);
  gl.ClearColor(1, 0, 1, 1);
  gl.Clear(GL.COLOR_BUFFER_BIT);
  gl.Finish();
  using image = importGLRenderbuffer(ctx, target);
  assert.deepEqual(glObjectInfo(image), { type: 'renderbuffer', id: target });
  assert.throws(() => glTextureInfo(image), { name: 'InvalidGlObject' });
  using held = acquire([image]);
  assert.deepEqual([...image.read()], [255, 0, 255, 255, 255, 0, 255, 255]);
  image.write(ramp(8));
  await held.releaseAsync();
  const seen = new Uint8Array(8);
  gl.ReadPixels(0, 0, 2, 1, GL.RGBA, GL.UNSIGNED_BYTE, seen);
  assert.deepEqual(seen, ramp(8));
  assert.equal(gl.GetError(), 0);
});

await scenario('mistakes throw, and leave nothing behind', () => {
  using unshared = Context.create();
  refused(() => importGLBuffer(unshared, 'float', vertices), 'InvalidContext', /glSharing/);
  for (const id of [0, 1.5, 2 ** 32 + vertices]) refused(() => importGLBuffer(ctx, 'float', id), 'InvalidGlObject');
  refused(() => importGLTexture(ctx, flat, { mipLevel: 2 ** 32 }), 'InvalidMipLevel');
  refused(() => importGLTexture(ctx, flat, { target: '2d' as never }), 'TypeError');
  assert.throws(() => importGLBuffer(ctx, 'float16', vertices), /not a whole number of float16/);
  assert.throws(() => importGLBuffer(ctx, 'float', 999), { name: 'InvalidGlObject' });
  assert.throws(() => importGLTexture(ctx, deep), { name: 'InvalidGlObject' });
  using plain = DeviceBuffer.create(ctx, 'int', 1);
  refused(() => glObjectInfo(plain), 'InvalidMemObject');
});

await scenario('the layer refuses what the specification forbids', () => {
  const khr = extension(ctx.platform.handle);
  const code = new Int32Array(1);
  const create = (...more: (number | bigint)[]) => {
    cl.clCreateContext(sizeArray([...properties, ...more, 0]), 1, sizeArray([ctx.device.handle]), null, null, code);
    return code[0]!;
  };
  flagged(create(CL.GLX_DISPLAY_KHR, 8), CL.INVALID_OPERATION, /more than one/);
  flagged(create(CL.GL_CONTEXT_KHR, egl.context), CL.INVALID_PROPERTY, /repeated/);
  using unshared = Context.create();
  khr.clCreateFromGLBuffer!(unshared.handle, CL.MEM_READ_WRITE, vertices, code);
  flagged(code[0]!, CL.INVALID_CONTEXT, /not made from/);
  khr.clCreateFromGLBuffer!(ctx.handle, CL.MEM_ALLOC_HOST_PTR, vertices, code);
  flagged(code[0]!, CL.INVALID_VALUE, /flags/);
  // The library cannot know that a foreign handle is shared, so this reaches the layer.
  using image = DeviceImage.adopt(ctx, khr.clCreateFromGLRenderbuffer!(ctx.handle, CL.MEM_READ_WRITE, target, code)!);
  assert.throws(() => image.read(), { name: 'InvalidOperation' });
  flagged(0, 0, /without being acquired/);
});

console.log('a failure of any one call leaves nothing behind');
const before = layer.report();
const expectNothingLeft = async () => {
  for (let turn = 0; turn < 5000 && layer.live().context !== before.live.context; turn++)
    await new Promise((resolve) => setTimeout(resolve));
  assert.deepEqual(layer.report(), before);
};
const failed = await failEachCall(expectNothingLeft, newContext, (fresh) => {
  using buffer = importGLBuffer(fresh, 'float', vertices);
  using texture = importGLTexture(fresh, flat);
  using renderbuffer = importGLRenderbuffer(fresh, target);
  using _held = acquire([buffer, texture, renderbuffer]);
  glObjectInfo(buffer);
  glTextureInfo(texture);
});
assert.equal(failed.filter((call) => call.includes('GL')).length, 7);
