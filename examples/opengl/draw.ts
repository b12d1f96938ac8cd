import { createObject, GL, gl } from './gl.js';

const SHADERS = [
  [
    GL.VERTEX_SHADER,
    `layout(location = 0) in vec4 vertex; out vec2 uv;
     void main() { gl_Position = vec4(vertex.xy, 0, 1); uv = vertex.zw; }`,
  ],
  [
    GL.FRAGMENT_SHADER,
    `uniform sampler2D paint; in vec2 uv; out vec4 colour;
     void main() { colour = texture(paint, uv); }`,
  ],
] as const;

/** Draws a textured strip of (x, y, u, v) vertices, and returns the square picture as RGBA, bottom row first. */
export function drawStrip(vertexBuffer: number, vertexCount: number, texture: number, size: number): Buffer {
  const target = createObject(gl.CreateRenderbuffers);
  gl.NamedRenderbufferStorage(target, GL.RGBA8, size, size);
  const framebuffer = createObject(gl.CreateFramebuffers);
  gl.NamedFramebufferRenderbuffer(framebuffer, GL.COLOR_ATTACHMENT0, GL.RENDERBUFFER, target);
  gl.BindFramebuffer(GL.FRAMEBUFFER, framebuffer);
  gl.Viewport(0, 0, size, size);

  const program = gl.CreateProgram();
  for (const [stage, source] of SHADERS) {
    const shader = gl.CreateShader(stage);
    gl.ShaderSource(shader, 1, [`#version 450\n${source}`], null);
    gl.CompileShader(shader);
    gl.AttachShader(program, shader);
  }
  gl.LinkProgram(program);
  gl.UseProgram(program);

  gl.BindVertexArray(createObject(gl.CreateVertexArrays));
  gl.BindBuffer(GL.ARRAY_BUFFER, vertexBuffer);
  gl.VertexAttribPointer(0, 4, GL.FLOAT, false, 0, null);
  gl.EnableVertexAttribArray(0);
  gl.BindTextureUnit(0, texture);
  gl.ClearColor(0, 0, 0, 1);
  gl.Clear(GL.COLOR_BUFFER_BIT);
  gl.DrawArrays(GL.TRIANGLE_STRIP, 0, vertexCount);

  const pixels = Buffer.alloc(size * size * 4);
  gl.ReadPixels(0, 0, size, size, GL.RGBA, GL.UNSIGNED_BYTE, pixels);
  const error = gl.GetError() as number;
  if (error !== 0) throw new Error(`OpenGL reported the error 0x${error.toString(16)}.`);
  return pixels;
}
