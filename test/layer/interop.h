/* External memory, semaphores and OpenGL sharing, written from the specification over a driver that has none of them.
 * They are offered under CL4TS_LAYER_INTEROP=1; see test/support/interop-layer.ts.
 *
 * Shared memory is copied in by an acquire and out by a release, so that a missing or misplaced one gives wrong data.
 * What the specification forbids or leaves undefined is refused, and recorded as a violation. */
#include "layer.h"
#include <unistd.h>

/* The driver's entries, without this provider's. */
extern cl_icd_dispatch driver;

/* interop.c */
bool offered(const char *extension);
cl_int answer(const void *data, size_t bytes, size_t size, void *value, size_t *size_ret);
bool in_context(cl_context context, cl_device_id device, cl_uint *device_count);
cl_context context_of(cl_command_queue queue, cl_device_id *device);
/* What the guards do for a core command. */
Call enter_enqueue(const char *name, cl_command_queue queue, cl_uint waits, const cl_event *after);

/* Both need a `Call call`, and REFUSE_NEW a `cl_int *code`. */
#define REFUSE(error_code, ...) return violation(&call, error_code, __VA_ARGS__), call.error
#define REFUSE_NEW(error_code, ...) return violation(&call, error_code, __VA_ARGS__), no_object(call.error, code)
static inline void *no_object(cl_int error, cl_int *code) {
  if (code) *code = error;
  return NULL;
}

/* interop-shared.c */
typedef struct Shared {
  struct Shared *next;
  cl_mem mem;
  cl_context context;
  bool acquired;
  char *bytes; /* The other API's side of the copy. */
  size_t size, region[3], row_pitch, slice_pitch; /* A buffer has no region. */
  void *mapping;
  size_t mapping_size;
  cl_device_id device; /* The only one that may acquire it, if there is one. */
  cl_gl_object_type gl_type;
  cl_uint gl_name, gl_target, gl_internal_format, gl_data_type;
  cl_int gl_level;
} Shared;
Shared *shared_record(cl_mem mem);
void remember_shared(Shared shared);
cl_int check_handover(Call call, bool acquiring, bool gl, cl_command_queue queue, cl_uint count, const cl_mem *mems);
cl_int hand_over(bool acquiring, cl_bool blocking, cl_command_queue queue, cl_uint count, const cl_mem *mems,
                 cl_uint waits, const cl_event *after, cl_event *event);

Stage install_shared, install_external_memory, install_gl;
void *external_memory_command(const char *name);
void *semaphore_command(const char *name);

/* Values that older headers lack. */
enum {
  MEM_DEVICE_LIST = 0x2051,
  SEMAPHORE_DEVICE_LIST = 0x2053,
  SEMAPHORE_EXPORTABLE = 0x2054,
};
