/* Memory that another API shares: acquiring and releasing it, and refusing commands on it in between. */
#include "interop.h"
#include <sys/mman.h>

static Shared *records;

Shared *shared_record(cl_mem mem) {
  LOCKED;
  Shared *shared = records;
  while (shared && shared->mem != mem) shared = shared->next;
  return shared;
}

static void forget(cl_mem mem, void *record) {
  LOCKED;
  Shared *shared = record, **link = &records;
  while (*link != shared) link = &(*link)->next;
  *link = shared->next;
  if (shared->acquired) violation(&(Call){"clReleaseMemObject"}, 0, "mem %p deleted while acquired", mem);
  if (shared->mapping) munmap(shared->mapping, shared->mapping_size);
  else free(shared->bytes);
  free(shared);
}

void remember_shared(Shared shared) {
  Shared *record = memcpy(malloc(sizeof shared), &shared, sizeof shared);
  driver.clSetMemObjectDestructorCallback(shared.mem, forget, record);
  LOCKED;
  record->next = records;
  records = record;
}

cl_int check_handover(Call call, bool acquiring, bool gl, cl_command_queue queue, cl_uint count, const cl_mem *mems) {
  if (!count != !mems) REFUSE(CL_INVALID_VALUE, "the list of objects and its length disagree");
  cl_device_id device;
  cl_context context = context_of(queue, &device);
  for (cl_uint i = 0; i < count; i++) {
    const Shared *shared = shared_record(mems[i]);
    if (!shared || gl != (shared->gl_type != 0))
      REFUSE(gl ? CL_INVALID_GL_OBJECT : CL_INVALID_MEM_OBJECT, "mem %p was not imported that way", mems[i]);
    if (shared->context != context || (shared->device && shared->device != device))
      REFUSE(gl ? CL_INVALID_CONTEXT : CL_INVALID_COMMAND_QUEUE, "mem %p is not for this queue", mems[i]);
    bool repeated = shared->acquired == acquiring;
    for (cl_uint earlier = 0; earlier < i; earlier++) repeated |= mems[earlier] == mems[i];
    if (repeated) REFUSE(CL_INVALID_OPERATION, "mem %p is already %s", mems[i], acquiring ? "acquired" : "released");
  }
  return CL_SUCCESS;
}

static cl_int copy(const Shared *s, bool in, cl_bool blocking, cl_command_queue queue, cl_uint waits,
                   const cl_event *after, cl_event *event) {
  const size_t origin[3] = {0};
#define BUFFER(command) driver.command(queue, s->mem, blocking, 0, s->size, s->bytes, waits, after, event)
#define IMAGE(command) \
  driver.command(queue, s->mem, blocking, origin, s->region, s->row_pitch, s->slice_pitch, s->bytes, waits, after, event)
  if (s->region[0]) return in ? IMAGE(clEnqueueWriteImage) : IMAGE(clEnqueueReadImage);
  return in ? BUFFER(clEnqueueWriteBuffer) : BUFFER(clEnqueueReadBuffer);
}

cl_int hand_over(bool acquiring, cl_bool blocking, cl_command_queue queue, cl_uint count, const cl_mem *mems,
                 cl_uint waits, const cl_event *after, cl_event *event) {
  if (!count) return driver.clEnqueueMarkerWithWaitList(queue, waits, after, event);
  cl_event last = NULL;
  for (cl_uint i = 0; i < count; i++) {
    Shared *shared = shared_record(mems[i]);
    cl_event previous = last;
    cl_int error = copy(shared, acquiring, blocking, queue, i ? 1 : waits, i ? &previous : after, &last);
    if (previous) driver.clReleaseEvent(previous);
    if (error) return error;
    shared->acquired = acquiring;
  }
  if (event) *event = last;
  return event ? CL_SUCCESS : driver.clReleaseEvent(last);
}

/* A sub-buffer, or an image over a buffer, goes with the memory that it is a view of. */
static cl_int require_acquired(const char *name, cl_mem mem) {
  Call call = {name};
  for (cl_mem parent; mem; mem = parent) {
    const Shared *shared = shared_record(mem);
    if (shared && !shared->acquired) REFUSE(CL_INVALID_OPERATION, "mem %p used without being acquired", mem);
    if (driver.clGetMemObjectInfo(mem, CL_MEM_ASSOCIATED_MEMOBJECT, sizeof parent, &parent, NULL)) break;
  }
  return CL_SUCCESS;
}

static cl_int require_arguments(const char *name, cl_kernel handle) {
  const Object *kernel = find(handle);
  cl_int error = CL_SUCCESS;
  for (size_t i = 0; kernel && i < kernel->size && !error; i++) {
    const Object *argument = kernel->arguments[i].object;
    if (argument && argument->kind == MEM) error = require_acquired(name, (cl_mem)argument->address);
  }
  return error;
}

typedef const size_t *Sizes;
#define UNPACK(...) __VA_ARGS__
#define ORDER cl_uint waits, const cl_event *after, cl_event *event
#define ONE(name) require_acquired(name, a)
#define TWO(name) require_acquired(name, a) ?: require_acquired(name, b)
#define KERNEL_ARGUMENTS(name) require_arguments(name, k)
#define RECT Sizes o, Sizes p, Sizes r, size_t s, size_t t, size_t u, size_t v

/* Each row: the command, its check, then its parameters between the queue and the wait list, and their names. */
#define COMMANDS(X) \
  X(clEnqueueReadBuffer, ONE, (cl_mem a, cl_bool w, size_t o, size_t s, void *h), (a, w, o, s, h)) \
  X(clEnqueueWriteBuffer, ONE, (cl_mem a, cl_bool w, size_t o, size_t s, const void *h), (a, w, o, s, h)) \
  X(clEnqueueReadBufferRect, ONE, (cl_mem a, cl_bool w, RECT, void *h), (a, w, o, p, r, s, t, u, v, h)) \
  X(clEnqueueWriteBufferRect, ONE, (cl_mem a, cl_bool w, RECT, const void *h), (a, w, o, p, r, s, t, u, v, h)) \
  X(clEnqueueFillBuffer, ONE, (cl_mem a, const void *h, size_t n, size_t o, size_t s), (a, h, n, o, s)) \
  X(clEnqueueCopyBuffer, TWO, (cl_mem a, cl_mem b, size_t o, size_t p, size_t s), (a, b, o, p, s)) \
  X(clEnqueueCopyBufferRect, TWO, (cl_mem a, cl_mem b, RECT), (a, b, o, p, r, s, t, u, v)) \
  X(clEnqueueReadImage, ONE, (cl_mem a, cl_bool w, Sizes o, Sizes r, size_t s, size_t t, void *h), (a, w, o, r, s, t, h)) \
  X(clEnqueueWriteImage, ONE, (cl_mem a, cl_bool w, Sizes o, Sizes r, size_t s, size_t t, const void *h), (a, w, o, r, s, t, h)) \
  X(clEnqueueFillImage, ONE, (cl_mem a, const void *h, Sizes o, Sizes r), (a, h, o, r)) \
  X(clEnqueueCopyImage, TWO, (cl_mem a, cl_mem b, Sizes o, Sizes p, Sizes r), (a, b, o, p, r)) \
  X(clEnqueueCopyImageToBuffer, TWO, (cl_mem a, cl_mem b, Sizes o, Sizes r, size_t p), (a, b, o, r, p)) \
  X(clEnqueueCopyBufferToImage, TWO, (cl_mem a, cl_mem b, size_t p, Sizes o, Sizes r), (a, b, p, o, r)) \
  X(clEnqueueUnmapMemObject, ONE, (cl_mem a, void *h), (a, h)) \
  X(clEnqueueNDRangeKernel, KERNEL_ARGUMENTS, (cl_kernel k, cl_uint n, Sizes o, Sizes g, Sizes l), (k, n, o, g, l)) \
  X(clEnqueueTask, KERNEL_ARGUMENTS, (cl_kernel k), (k))

#define DEFINE(command, check, parameters, names) \
  static cl_int checked_##command(cl_command_queue queue, UNPACK parameters, ORDER) { \
    return check(#command) ?: driver.command(queue, UNPACK names, waits, after, event); \
  }
COMMANDS(DEFINE)

static void *map_buffer(cl_command_queue queue, cl_mem mem, cl_bool blocking, cl_map_flags flags, size_t offset,
                        size_t size, ORDER, cl_int *code) {
  cl_int error = require_acquired("clEnqueueMapBuffer", mem);
  if (error) return no_object(error, code);
  return driver.clEnqueueMapBuffer(queue, mem, blocking, flags, offset, size, waits, after, event, code);
}

static void *map_image(cl_command_queue queue, cl_mem mem, cl_bool blocking, cl_map_flags flags, Sizes origin,
                       Sizes region, size_t *row, size_t *slice, ORDER, cl_int *code) {
  cl_int error = require_acquired("clEnqueueMapImage", mem);
  if (error) return no_object(error, code);
  return driver.clEnqueueMapImage(queue, mem, blocking, flags, origin, region, row, slice, waits, after, event, code);
}

void install_shared(cl_icd_dispatch *table) {
#define INSTALL(command, ...) table->command = checked_##command;
  COMMANDS(INSTALL)
  table->clEnqueueMapBuffer = map_buffer;
  table->clEnqueueMapImage = map_image;
}
