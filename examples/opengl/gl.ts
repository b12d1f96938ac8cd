// The little of EGL and OpenGL 4.5 that the example needs. None of it is cl4ts.
import koffi from 'koffi';

const egl = koffi.load('libEGL.so.1');
const addressOf = egl.func('void *eglGetProcAddress(const char *)');

/** An EGL or OpenGL function, from its C declaration. */
export function bindGL(declaration: string): (...args: unknown[]) => unknown {
  const [name] = /\w+(?=\()/.exec(declaration)!;
  return koffi.decode(addressOf(name), koffi.proto(declaration.replace(name, '')));
}

export const GL = {
  TRIANGLE_STRIP: 0x0005,
  TEXTURE_2D: 0x0de1,
  UNSIGNED_BYTE: 0x1401,
  FLOAT: 0x1406,
  RGBA: 0x1908,
  COLOR_BUFFER_BIT: 0x4000,
  RGBA8: 0x8058,
  ARRAY_BUFFER: 0x8892,
  DYNAMIC_DRAW: 0x88e8,
  FRAGMENT_SHADER: 0x8b30,
  VERTEX_SHADER: 0x8b31,
  COLOR_ATTACHMENT0: 0x8ce0,
  FRAMEBUFFER: 0x8d40,
  RENDERBUFFER: 0x8d41,
} as const;

export const gl = {
  AttachShader: bindGL('void glAttachShader(uint, uint)'),
  BindBuffer: bindGL('void glBindBuffer(uint, uint)'),
  BindFramebuffer: bindGL('void glBindFramebuffer(uint, uint)'),
  BindTextureUnit: bindGL('void glBindTextureUnit(uint, uint)'),
  BindVertexArray: bindGL('void glBindVertexArray(uint)'),
  Clear: bindGL('void glClear(uint)'),
  ClearColor: bindGL('void glClearColor(float, float, float, float)'),
  CompileShader: bindGL('void glCompileShader(uint)'),
  CreateBuffers: bindGL('void glCreateBuffers(int, void *)'),
  CreateFramebuffers: bindGL('void glCreateFramebuffers(int, void *)'),
  CreateProgram: bindGL('uint glCreateProgram()'),
  CreateRenderbuffers: bindGL('void glCreateRenderbuffers(int, void *)'),
  CreateShader: bindGL('uint glCreateShader(uint)'),
  CreateTextures: bindGL('void glCreateTextures(uint, int, void *)'),
  CreateVertexArrays: bindGL('void glCreateVertexArrays(int, void *)'),
  DrawArrays: bindGL('void glDrawArrays(uint, int, int)'),
  EnableVertexAttribArray: bindGL('void glEnableVertexAttribArray(uint)'),
  Finish: bindGL('void glFinish()'),
  GetError: bindGL('uint glGetError()'),
  LinkProgram: bindGL('void glLinkProgram(uint)'),
  NamedBufferData: bindGL('void glNamedBufferData(uint, intptr_t, void *, uint)'),
  NamedFramebufferRenderbuffer: bindGL('void glNamedFramebufferRenderbuffer(uint, uint, uint, uint)'),
  NamedRenderbufferStorage: bindGL('void glNamedRenderbufferStorage(uint, uint, int, int)'),
  ReadPixels: bindGL('void glReadPixels(int, int, int, int, uint, uint, void *)'),
  ShaderSource: bindGL('void glShaderSource(uint, int, const char **, void *)'),
  TextureStorage2D: bindGL('void glTextureStorage2D(uint, int, uint, int, int)'),
  UseProgram: bindGL('void glUseProgram(uint)'),
  VertexAttribPointer: bindGL('void glVertexAttribPointer(uint, int, uint, bool, int, void *)'),
  Viewport: bindGL('void glViewport(int, int, int, int)'),
};

/** The name of one new object from a `glCreate*s` function. */
export function createObject(create: (count: number, into: Uint32Array) => unknown): number {
  const name = new Uint32Array(1);
  create(1, name);
  return name[0]!;
}

/** Makes an OpenGL 4.5 context that needs no display, and makes it current. */
export function openHeadless(): { context: bigint; eglDisplay: bigint } {
  const [SURFACELESS, OPENGL_API, MAJOR, MINOR, END] = [0x31dd, 0x30a2, 0x3098, 0x30fb, 0x3038];
  const eglDisplay = egl.func('void *eglGetPlatformDisplay(uint, void *, void *)')(SURFACELESS, null, null);
  egl.func('uint eglInitialize(void *, void *, void *)')(eglDisplay, null, null);
  egl.func('uint eglBindAPI(uint)')(OPENGL_API);
  const version = Int32Array.of(MAJOR, 4, MINOR, 5, END);
  const context = egl.func('void *eglCreateContext(void *, void *, void *, void *)')(eglDisplay, null, null, version);
  if (!context || !egl.func('uint eglMakeCurrent(void *, void *, void *, void *)')(eglDisplay, null, null, context))
    throw new Error('EGL could not make an OpenGL 4.5 context without a display.');
  return { context, eglDisplay };
}
