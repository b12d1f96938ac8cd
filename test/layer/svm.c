/* SVM allocations. clSVMFree waits for nothing, so the layer holds an event for each command that uses one. */
#include "layer.h"

typedef struct Use {
  Argument allocation;
  cl_event event;
  struct Use *next;
} Use;

static cl_icd_dispatch below;
static Use *uses, **uses_end = &uses; /* Oldest first. */
static pthread_mutex_t uses_mutex = PTHREAD_MUTEX_INITIALIZER; /* Its own, because it is held across driver calls. */
static Object **allocations;
static size_t allocation_count;

/* Memory that was freed may since have become anything, so a freed allocation is known only by its first byte. */
Object *svm_containing(const void *pointer) {
  LOCKED;
  for (size_t i = 0; i < allocation_count; i++)
    if ((size_t)pointer - (size_t)allocations[i]->address < allocations[i]->size) return allocations[i];
  Object *freed = find(pointer);
  return freed && freed->kind == SVM ? freed : NULL;
}

static bool finished(cl_event event) {
  cl_int status = CL_COMPLETE;
  below.clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL);
  return status <= CL_COMPLETE;
}

/* Drops finished uses, and says whether one of `allocation` is left. Without one, stops at the first unfinished. */
static bool reap(const Object *allocation) {
  bool busy = false;
  pthread_mutex_lock(&uses_mutex);
  for (Use **link = &uses, *entry; (entry = *link);) {
    if (finished(entry->event)) {
      below.clReleaseEvent(entry->event);
      if (!(*link = entry->next)) uses_end = link;
      free(entry);
      continue;
    }
    if (!allocation) break;
    busy |= entry->allocation.serial == allocation->serial;
    link = &entry->next;
  }
  pthread_mutex_unlock(&uses_mutex);
  return busy;
}

void svm_in_flight(const Argument *used, size_t count, cl_event event, cl_event *out) {
  reap(NULL);
  pthread_mutex_lock(&uses_mutex);
  for (size_t i = 0; i < count; i++) {
    if (!used[i].object || used[i].object->kind != SVM) continue;
    below.clRetainEvent(event);
    Use *entry = *uses_end = malloc(sizeof *entry);
    *entry = (Use){used[i], event};
    uses_end = &entry->next;
  }
  pthread_mutex_unlock(&uses_mutex);
  if (out) *out = event;
  else below.clReleaseEvent(event);
}

static void *allocate(cl_context context, cl_svm_mem_flags flags, size_t size, cl_uint alignment) {
  void *pointer = below.clSVMAlloc(context, flags, size, alignment);
  if (!pointer) return NULL;
  LOCKED;
  allocations = realloc(allocations, (allocation_count + 1) * sizeof *allocations);
  (allocations[allocation_count++] = created(SVM, pointer))->size = size;
  return pointer;
}

static void forget(const void *pointer) {
  LOCKED;
  for (size_t i = 0; i < allocation_count; i++) {
    if (allocations[i]->address != pointer) continue;
    allocations[i] = allocations[--allocation_count];
    return released(pointer);
  }
}

static void free_now(cl_context context, void *pointer) {
  Call call = {"clSVMFree"};
  use(&call, SVM, pointer);
  if (!call.error && reap(find(pointer)))
    violation(&call, CL_INVALID_VALUE, "svm %p freed while a command that uses it is unfinished", pointer);
  if (call.error) return;
  forget(pointer);
  below.clSVMFree(context, pointer);
}

/* With a callback, freeing is left to the callback. */
static cl_int free_later(cl_command_queue queue, cl_uint count, void *pointers[],
                         void (*callback)(cl_command_queue, cl_uint, void *[], void *), void *data, cl_uint waits,
                         const cl_event *after, cl_event *event) {
  Call call = {"clEnqueueSVMFree"};
  use_all(&call, SVM, count, pointers);
  cl_int error = call.error ?: below.clEnqueueSVMFree(queue, count, pointers, callback, data, waits, after, event);
  for (cl_uint i = 0; !error && !callback && i < count; i++) forget(pointers[i]);
  return error;
}

/* The allocation that a command's pointer lies in. `host_too` is for pointers that may be ordinary memory. */
static Argument svm_operand(Call *call, const void *pointer, bool host_too) {
  LOCKED;
  Object *allocation = svm_containing(pointer);
  if (!allocation || (host_too && allocation->count == 0)) return (Argument){0};
  use(call, SVM, allocation->address);
  return (Argument){allocation, allocation->serial};
}

#define ENQUEUE(command, used, count, ...)                                            \
  cl_event own;                                                                       \
  cl_int error = call.error ?: below.command(queue, __VA_ARGS__, waits, after, &own); \
  if (!error) svm_in_flight(used, count, own, event);                                 \
  return error
#define WAIT_LIST cl_uint waits, const cl_event *after, cl_event *event

static cl_int copy(cl_command_queue queue, cl_bool blocking, void *to, const void *from, size_t size, WAIT_LIST) {
  Call call = {"clEnqueueSVMMemcpy"};
  Argument used[] = {svm_operand(&call, to, true), svm_operand(&call, from, true)};
  /* One side may be host memory at an address that was once SVM, but a copy with no live side has lost its SVM. */
  if (!used[0].object && !used[1].object) svm_operand(&call, to, false), svm_operand(&call, from, false);
  ENQUEUE(clEnqueueSVMMemcpy, used, 2, blocking, to, from, size);
}

static cl_int fill(cl_command_queue queue, void *to, const void *pattern, size_t pattern_size, size_t size, WAIT_LIST) {
  Call call = {"clEnqueueSVMMemFill"};
  Argument used = svm_operand(&call, to, false);
  ENQUEUE(clEnqueueSVMMemFill, &used, 1, to, pattern, pattern_size, size);
}

static cl_int map(cl_command_queue queue, cl_bool blocking, cl_map_flags flags, void *pointer, size_t size, WAIT_LIST) {
  Call call = {"clEnqueueSVMMap"};
  Argument used = svm_operand(&call, pointer, false);
  ENQUEUE(clEnqueueSVMMap, &used, 1, blocking, flags, pointer, size);
}

static cl_int unmap(cl_command_queue queue, void *pointer, WAIT_LIST) {
  Call call = {"clEnqueueSVMUnmap"};
  Argument used = svm_operand(&call, pointer, false);
  ENQUEUE(clEnqueueSVMUnmap, &used, 1, pointer);
}

static cl_int migrate(cl_command_queue queue, cl_uint count, const void **pointers, const size_t *sizes,
                      cl_mem_migration_flags flags, WAIT_LIST) {
  Call call = {"clEnqueueSVMMigrateMem"};
  Argument used[count + 1];
  for (cl_uint i = 0; i < count; i++) used[i] = svm_operand(&call, pointers ? pointers[i] : NULL, false);
  ENQUEUE(clEnqueueSVMMigrateMem, used, count, count, pointers, sizes, flags);
}

/* The events held here add to the driver's counts of their queue and context, so let go of them early. */
static cl_int finish(cl_command_queue queue) {
  cl_int error = below.clFinish(queue);
  reap(NULL);
  return error;
}

void install_svm(cl_icd_dispatch *table) {
  below = *table;
  table->clSVMAlloc = allocate;
  table->clSVMFree = free_now;
  table->clEnqueueSVMFree = free_later;
  table->clEnqueueSVMMemcpy = copy;
  table->clEnqueueSVMMemFill = fill;
  table->clEnqueueSVMMap = map;
  table->clEnqueueSVMUnmap = unmap;
  table->clEnqueueSVMMigrateMem = migrate;
  table->clFinish = finish;
}
