/* The application's references to each handle. A record outlives its object, until the driver reuses the address. */
#include "layer.h"

enum { BUCKETS = 65521 };

const char *const kind_names[KINDS] = {"device", "context", "queue",     "mem", "sampler", "program",
                                       "kernel", "event",   "semaphore", "svm", "mapping"};
static const cl_int invalid[KINDS] = {CL_INVALID_DEVICE,     CL_INVALID_CONTEXT, CL_INVALID_COMMAND_QUEUE,
                                      CL_INVALID_MEM_OBJECT, CL_INVALID_SAMPLER, CL_INVALID_PROGRAM,
                                      CL_INVALID_KERNEL,     CL_INVALID_EVENT,   -1142 /* CL_INVALID_SEMAPHORE_KHR */,
                                      CL_INVALID_VALUE,      CL_INVALID_VALUE};
long live[KINDS];
static Object *buckets[BUCKETS];
static unsigned long serials;

Object *find(const void *address) {
  LOCKED;
  Object *object = buckets[(size_t)address % BUCKETS];
  while (object && object->address != address) object = object->previous;
  return object;
}

Object *created(Kind kind, const void *address) {
  if (!address) return NULL;
  LOCKED;
  Object *object = find(address);
  if (!object) {
    Object **bucket = &buckets[(size_t)address % BUCKETS];
    object = calloc(1, sizeof *object);
    *object = (Object){.address = address, .previous = *bucket};
    *bucket = object;
  }
  /* Creating the default device queue again gives one more reference to the first. */
  if (object->count++) return object;
  free(object->arguments);
  *object = (Object){address, kind, 1, object->previous, ++serials};
  live[kind]++;
  return object;
}

/* Handles that were never seen, such as root devices, are the driver's to judge. */
void use(Call *call, Kind kind, const void *address) {
  LOCKED;
  const Object *object = find(address);
  if (!object) return;
  if (object->count == 0) {
    const char *what = strncmp(call->name, "clRelease", 9) ? "used after its last release" : "released once too often";
    violation(call, invalid[kind], "%s %p %s", kind_names[kind], address, what);
  } else if (object->kind != kind) {
    violation(call, invalid[kind], "%s %p used as %s", kind_names[object->kind], address, kind_names[kind]);
  }
}

void use_all(Call *call, Kind kind, cl_uint count, const void *addresses) {
  for (cl_uint i = 0; addresses && i < count; i++) use(call, kind, ((const void *const *)addresses)[i]);
}

void retained(const void *address) {
  LOCKED;
  Object *object = find(address);
  if (object) object->count++;
}

/* Call this before the driver's release: afterwards, another thread may already have been given the address. */
void released(const void *address) {
  LOCKED;
  Object *object = find(address);
  if (object && --object->count == 0) live[object->kind]--;
}

EXPORT int layer_count(const void *address) {
  LOCKED;
  const Object *object = find(address);
  return object ? object->count : 0;
}
