/* cl_khr_gl_sharing, for an EGL context of OpenGL 4.5 that is current on the calling thread. A release waits for the
 * queue, as only that thread can give the data to OpenGL. */
#include "interop.h"
#include <dlfcn.h>

enum {
  EGL_CONTEXT_CLIENT_TYPE = 0x3097,
  GL_TEXTURE_2D = 0x0DE1, GL_TEXTURE_3D = 0x806F, GL_RENDERBUFFER = 0x8D41, GL_BUFFER_SIZE = 0x8764,
  GL_TEXTURE_WIDTH = 0x1000, GL_TEXTURE_HEIGHT = 0x1001, GL_TEXTURE_DEPTH = 0x8071,
  GL_TEXTURE_INTERNAL_FORMAT = 0x1003, GL_TEXTURE_TARGET = 0x1006,
  GL_RENDERBUFFER_WIDTH = 0x8D42, GL_RENDERBUFFER_HEIGHT = 0x8D43, GL_RENDERBUFFER_INTERNAL_FORMAT = 0x8D44,
  GL_RGBA8 = 0x8058, GL_RGBA32F = 0x8814, GL_RGBA = 0x1908, GL_UNSIGNED_BYTE = 0x1401, GL_FLOAT = 0x1406,
};

/* Functions are called through one type whose arguments are all as wide as a register. */
typedef long Function(long, long, long, long, long, long, long, long, long, long, long, long, long, long, long);
static long call_gl(const char *name, const long a[15]) {
  void *(*address_of)(const char *) = dlsym(dlopen("libEGL.so.1", RTLD_LAZY), "eglGetProcAddress");
  Function *function = address_of(name);
  return function(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9], a[10], a[11], a[12], a[13], a[14]);
}
#define GL(name, ...) call_gl(#name, (long[15]){__VA_ARGS__})
#define GL_TRUE(name, ...) ((unsigned char)GL(name, __VA_ARGS__))
#define GL_INT(name, ...) ({ int value = 0; GL(name, __VA_ARGS__, (long)&value); value; })

/* The newest record for an address is that of the context that has it now. */
typedef struct Context {
  struct Context *next;
  cl_context context;
  cl_context_properties properties[16];
  size_t bytes; /* 0 unless it shares with OpenGL. */
} Context;
static Context *contexts;

static const Context *gl_context(cl_context context) {
  LOCKED;
  const Context *record = contexts;
  while (record && record->context != context) record = record->next;
  return record && record->bytes ? record : NULL;
}

/* Checks a property list. Copies it to `record` if it names OpenGL, and all but OpenGL's part to `rest`. */
static cl_int read_properties(Call call, const cl_context_properties *list, Context *record, cl_context_properties *rest) {
  cl_context_properties context = 0, display = 0, system = 0;
  size_t at = 0;
  for (; list && list[at]; at += 2) {
    const cl_context_properties name = list[at], value = list[at + 1];
    for (size_t earlier = 0; earlier < at; earlier += 2)
      if (list[earlier] == name) REFUSE(CL_INVALID_PROPERTY, "property %#lx is repeated", (long)name);
    if (at + 3 > 16) return CL_OUT_OF_RESOURCES;
    if (name == CL_GL_CONTEXT_KHR) context = value;
    else if (name < CL_EGL_DISPLAY_KHR || name > CL_CGL_SHAREGROUP_KHR) *rest++ = name, *rest++ = value;
    else if (value && system) REFUSE(CL_INVALID_OPERATION, "more than one window system");
    else if (value) system = name, display = value;
  }
  if (!context && !system) return CL_SUCCESS;
  if (context && system == CL_CGL_SHAREGROUP_KHR) REFUSE(CL_INVALID_OPERATION, "a context with a share group");
  if (system && system != CL_EGL_DISPLAY_KHR) return CL_INVALID_OPERATION;
  if (!GL_INT(eglQueryContext, display, context, EGL_CONTEXT_CLIENT_TYPE)) return CL_INVALID_GL_SHAREGROUP_REFERENCE_KHR;
  memcpy(record->properties, list, record->bytes = (at + 1) * sizeof *list);
  return CL_SUCCESS;
}

static cl_context create_context(const cl_context_properties *list, cl_uint count, const cl_device_id *devices,
                                 void (*notify)(const char *, const void *, size_t, void *), void *data, cl_int *code) {
  Context record = {0};
  cl_context_properties rest[16] = {0};
  cl_int error = read_properties((Call){"clCreateContext"}, list, &record, rest);
  if (error) return no_object(error, code);
  record.context = driver.clCreateContext(record.bytes ? rest : list, count, devices, notify, data, code);
  LOCKED;
  record.next = contexts;
  contexts = memcpy(malloc(sizeof record), &record, sizeof record);
  return record.context;
}

static cl_int context_info(cl_context context, cl_context_info name, size_t size, void *value, size_t *size_ret) {
  const Context *record = name == CL_CONTEXT_PROPERTIES ? gl_context(context) : NULL;
  if (record) return answer(record->properties, record->bytes, size, value, size_ret);
  return driver.clGetContextInfo(context, name, size, value, size_ret);
}

static cl_int gl_context_info(const cl_context_properties *list, cl_gl_context_info name, size_t size, void *value,
                              size_t *size_ret) {
  Call call = {"clGetGLContextInfoKHR"};
  Context record = {0};
  cl_context_properties rest[16] = {0};
  cl_int error = read_properties(call, list, &record, rest);
  if (error) return error;
  if (!record.bytes || rest[0] != CL_CONTEXT_PLATFORM) REFUSE(CL_INVALID_VALUE, "no OpenGL context, or no platform");
  cl_device_id devices[64];
  cl_uint count = 0;
  driver.clGetDeviceIDs((cl_platform_id)rest[1], CL_DEVICE_TYPE_ALL, 64, devices, &count);
  if (name == CL_CURRENT_DEVICE_FOR_GL_CONTEXT_KHR) count = 1;
  else if (name != CL_DEVICES_FOR_GL_CONTEXT_KHR) REFUSE(CL_INVALID_VALUE, "query %#x is unknown", name);
  return answer(devices, count * sizeof *devices, size, value, size_ret);
}

#define BEGIN_IMPORT(name) \
  Call call = {name}; \
  if (!gl_context(context)) REFUSE_NEW(CL_INVALID_CONTEXT, "the context was not made from an OpenGL context"); \
  if (flags != CL_MEM_READ_ONLY && flags != CL_MEM_WRITE_ONLY && flags != CL_MEM_READ_WRITE) \
  REFUSE_NEW(CL_INVALID_VALUE, "flags other than one of the three kinds of access")

static cl_mem finish_import(Shared shared) {
  if (!shared.mem) return NULL;
  shared.bytes = malloc(shared.size);
  remember_shared(shared);
  return shared.mem;
}

static cl_mem from_buffer(cl_context context, cl_mem_flags flags, cl_GLuint name, cl_int *code) {
  BEGIN_IMPORT("clCreateFromGLBuffer");
  const size_t size = GL_TRUE(glIsBuffer, name) ? GL_INT(glGetNamedBufferParameteriv, name, GL_BUFFER_SIZE) : 0;
  if (!size) return no_object(CL_INVALID_GL_OBJECT, code);
  cl_mem mem = driver.clCreateBuffer(context, flags, size, NULL, code);
  return finish_import((Shared){.mem = mem, .context = context, .size = size, .gl_type = CL_GL_OBJECT_BUFFER, .gl_name = name});
}

static cl_mem import_image(Shared shared, cl_mem_flags flags, cl_int *code) {
  const size_t *region = shared.region, pixels = region[0] * region[1] * region[2];
  const bool bytes = shared.gl_internal_format == GL_RGBA8, deep = shared.gl_type == CL_GL_OBJECT_TEXTURE3D;
  if (!pixels) return no_object(CL_INVALID_GL_OBJECT, code);
  if (!bytes && shared.gl_internal_format != GL_RGBA32F) return no_object(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, code);
  const cl_image_format format = {CL_RGBA, bytes ? CL_UNORM_INT8 : CL_FLOAT};
  const cl_image_desc desc = {deep ? CL_MEM_OBJECT_IMAGE3D : CL_MEM_OBJECT_IMAGE2D, region[0], region[1], deep ? region[2] : 0};
  shared.gl_data_type = bytes ? GL_UNSIGNED_BYTE : GL_FLOAT;
  shared.size = pixels * (bytes ? 4 : 16);
  shared.mem = driver.clCreateImage(shared.context, flags, &format, &desc, NULL, code);
  return finish_import(shared);
}

static cl_mem from_texture(cl_context context, cl_mem_flags flags, cl_GLenum target, cl_GLint level, cl_GLuint name,
                           cl_int *code) {
  BEGIN_IMPORT("clCreateFromGLTexture");
  if (target != GL_TEXTURE_2D && target != GL_TEXTURE_3D) REFUSE_NEW(CL_INVALID_VALUE, "target %#x is not 2D or 3D", target);
  if (level < 0) REFUSE_NEW(CL_INVALID_MIP_LEVEL, "a negative level");
  if (!GL_TRUE(glIsTexture, name) || GL_INT(glGetTextureParameteriv, name, GL_TEXTURE_TARGET) != target)
    return no_object(CL_INVALID_GL_OBJECT, code);
#define LEVEL(query) GL_INT(glGetTextureLevelParameteriv, name, level, query)
  return import_image((Shared){.context = context,
                               .region = {LEVEL(GL_TEXTURE_WIDTH), LEVEL(GL_TEXTURE_HEIGHT), LEVEL(GL_TEXTURE_DEPTH)},
                               .gl_type = target == GL_TEXTURE_2D ? CL_GL_OBJECT_TEXTURE2D : CL_GL_OBJECT_TEXTURE3D,
                               .gl_name = name, .gl_target = target, .gl_level = level,
                               .gl_internal_format = LEVEL(GL_TEXTURE_INTERNAL_FORMAT)},
                      flags, code);
}

static cl_mem from_renderbuffer(cl_context context, cl_mem_flags flags, cl_GLuint name, cl_int *code) {
  BEGIN_IMPORT("clCreateFromGLRenderbuffer");
  if (!GL_TRUE(glIsRenderbuffer, name)) return no_object(CL_INVALID_GL_OBJECT, code);
#define STORAGE(query) GL_INT(glGetNamedRenderbufferParameteriv, name, query)
  return import_image((Shared){.context = context,
                               .region = {STORAGE(GL_RENDERBUFFER_WIDTH), STORAGE(GL_RENDERBUFFER_HEIGHT), 1},
                               .gl_type = CL_GL_OBJECT_RENDERBUFFER, .gl_name = name,
                               .gl_internal_format = STORAGE(GL_RENDERBUFFER_INTERNAL_FORMAT)},
                      flags, code);
}

static cl_int object_info(cl_mem mem, cl_gl_object_type *type, cl_GLuint *name) {
  const Shared *shared = shared_record(mem);
  if (!shared || !shared->gl_type) return CL_INVALID_GL_OBJECT;
  if (type) *type = shared->gl_type;
  if (name) *name = shared->gl_name;
  return CL_SUCCESS;
}

static cl_int texture_info(cl_mem mem, cl_gl_texture_info name, size_t size, void *value, size_t *size_ret) {
  const Shared *shared = shared_record(mem);
  if (!shared || !shared->gl_target) return CL_INVALID_GL_OBJECT;
  if (name == CL_GL_TEXTURE_TARGET) return answer(&shared->gl_target, sizeof(cl_GLenum), size, value, size_ret);
  return name == CL_GL_MIPMAP_LEVEL ? answer(&shared->gl_level, sizeof(cl_GLint), size, value, size_ret) : CL_INVALID_VALUE;
}

/* Copies between an OpenGL object and the record's bytes. A renderbuffer goes through a texture. */
static void exchange(const Shared *s, bool reading) {
  const long bytes = (long)s->bytes, width = s->region[0], height = s->region[1], level = s->gl_level;
  if (s->gl_type == CL_GL_OBJECT_BUFFER) {
    call_gl(reading ? "glGetNamedBufferSubData" : "glNamedBufferSubData", (long[15]){s->gl_name, 0, s->size, bytes});
    return;
  }
  const bool indirect = s->gl_type == CL_GL_OBJECT_RENDERBUFFER;
  const cl_GLuint texture = indirect ? GL_INT(glCreateTextures, GL_TEXTURE_2D, 1) : s->gl_name;
  if (indirect) GL(glTextureStorage2D, texture, 1, s->gl_internal_format, width, height);
#define COPY(from, from_kind, to, to_kind) GL(glCopyImageSubData, from, from_kind, 0, 0, 0, 0, to, to_kind, 0, 0, 0, 0, width, height, 1)
  if (indirect && reading) COPY(s->gl_name, GL_RENDERBUFFER, texture, GL_TEXTURE_2D);
  if (reading) GL(glGetTextureImage, texture, level, GL_RGBA, s->gl_data_type, s->size, bytes);
  else if (s->gl_type == CL_GL_OBJECT_TEXTURE3D)
    GL(glTextureSubImage3D, texture, level, 0, 0, 0, width, height, s->region[2], GL_RGBA, s->gl_data_type, bytes);
  else GL(glTextureSubImage2D, texture, level, 0, 0, width, height, GL_RGBA, s->gl_data_type, bytes);
  if (indirect && !reading) COPY(texture, GL_TEXTURE_2D, s->gl_name, GL_RENDERBUFFER);
  if (indirect) GL(glDeleteTextures, 1, (long)&texture);
}

static cl_int acquire(cl_command_queue queue, cl_uint count, const cl_mem *mems, cl_uint waits, const cl_event *after,
                      cl_event *event) {
  cl_int error = check_handover((Call){"clEnqueueAcquireGLObjects"}, true, true, queue, count, mems);
  for (cl_uint i = 0; !error && i < count; i++) exchange(shared_record(mems[i]), true);
  return error ?: hand_over(true, CL_FALSE, queue, count, mems, waits, after, event);
}

static cl_int release(cl_command_queue queue, cl_uint count, const cl_mem *mems, cl_uint waits, const cl_event *after,
                      cl_event *event) {
  cl_int error = check_handover((Call){"clEnqueueReleaseGLObjects"}, false, true, queue, count, mems)
                     ?: hand_over(false, CL_TRUE, queue, count, mems, waits, after, event);
  for (cl_uint i = 0; !error && i < count; i++) exchange(shared_record(mems[i]), false);
  return error;
}

void install_gl(cl_icd_dispatch *table) {
  table->clCreateContext = create_context;
  table->clGetContextInfo = context_info;
  table->clGetGLContextInfoKHR = gl_context_info;
  table->clCreateFromGLBuffer = from_buffer;
  table->clCreateFromGLTexture = from_texture;
  table->clCreateFromGLRenderbuffer = from_renderbuffer;
  table->clGetGLObjectInfo = object_info;
  table->clGetGLTextureInfo = texture_info;
  table->clEnqueueAcquireGLObjects = acquire;
  table->clEnqueueReleaseGLObjects = release;
}
