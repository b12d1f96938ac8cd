/* Kernels do not retain their arguments, so every object that is set must still be alive at a launch. */
#include "layer.h"

/* Pointers given to clSetKernelExecInfo are kept as arguments from this index on. */
enum { INDIRECT = 1024 };

static cl_icd_dispatch below;

static void remember(cl_kernel handle, size_t index, Object *value) {
  LOCKED;
  Object *kernel = find(handle);
  if (!kernel) return;
  if (index >= kernel->size) {
    kernel->arguments = realloc(kernel->arguments, (index + 1) * sizeof(Argument));
    while (kernel->size <= index) kernel->arguments[kernel->size++] = (Argument){0};
  }
  kernel->arguments[index] = (Argument){value, value ? value->serial : 0};
}

static cl_int set_arg(cl_kernel kernel, cl_uint index, size_t size, const void *value) {
  Call call = {"clSetKernelArg"};
  void *address = NULL;
  if (value && size == sizeof address) memcpy(&address, value, size);
  Object *object = find(address);
  if (object && object->kind != MEM && object->kind != SAMPLER && object->kind != QUEUE) object = NULL;
  if (object) use(&call, object->kind, address);
  cl_int error = call.error ?: below.clSetKernelArg(kernel, index, size, value);
  if (!error) remember(kernel, index, object);
  return error;
}

static cl_int set_svm_arg(cl_kernel kernel, cl_uint index, const void *pointer) {
  Call call = {"clSetKernelArgSVMPointer"};
  Object *allocation = svm_containing(pointer);
  if (allocation) use(&call, SVM, allocation->address);
  cl_int error = call.error ?: below.clSetKernelArgSVMPointer(kernel, index, pointer);
  if (!error) remember(kernel, index, allocation);
  return error;
}

static cl_int set_exec_info(cl_kernel handle, cl_kernel_exec_info name, size_t size, const void *value) {
  cl_int error = below.clSetKernelExecInfo(handle, name, size, value);
  if (error || name != CL_KERNEL_EXEC_INFO_SVM_PTRS) return error;
  LOCKED;
  Object *kernel = find(handle);
  if (kernel && kernel->size > INDIRECT) kernel->size = INDIRECT;
  for (size_t i = 0; i < size / sizeof(void *); i++)
    remember(handle, INDIRECT + i, svm_containing(((void *const *)value)[i]));
  return CL_SUCCESS;
}

static cl_kernel clone_kernel(cl_kernel handle, cl_int *error) {
  cl_kernel result = below.clCloneKernel(handle, error);
  LOCKED;
  Object *clone = created(KERNEL, result), *source = find(handle);
  if (clone && source && source->size) {
    size_t bytes = (clone->size = source->size) * sizeof(Argument);
    clone->arguments = memcpy(malloc(bytes), source->arguments, bytes);
  }
  return result;
}

/* Flags the arguments that have been released. Returns the kernel if any argument is SVM. */
static const Object *check_arguments(Call *call, cl_kernel handle) {
  LOCKED;
  const Object *kernel = find(handle), *with_svm = NULL;
  for (size_t i = 0; kernel && i < kernel->size; i++) {
    const Argument set = kernel->arguments[i];
    if (!set.object) continue;
    if (set.object->count == 0 || set.object->serial != set.serial)
      violation(call, CL_INVALID_KERNEL_ARGS, "argument %zu (%p) used after its last release", i, set.object->address);
    else if (set.object->kind == SVM) with_svm = kernel;
  }
  return with_svm;
}

#define LAUNCH(command, ...)                                                                       \
  Call call = {#command};                                                                          \
  const Object *with_svm = check_arguments(&call, kernel);                                         \
  cl_event own;                                                                                    \
  cl_int error = call.error ?: below.command(queue, kernel, __VA_ARGS__, with_svm ? &own : event); \
  if (!error && with_svm) svm_in_flight(with_svm->arguments, with_svm->size, own, event);          \
  return error

static cl_int enqueue_range(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t *offset,
                            const size_t *global, const size_t *local, cl_uint waits, const cl_event *after,
                            cl_event *event) {
  LAUNCH(clEnqueueNDRangeKernel, dimensions, offset, global, local, waits, after);
}

static cl_int enqueue_task(cl_command_queue queue, cl_kernel kernel, cl_uint waits, const cl_event *after,
                           cl_event *event) {
  LAUNCH(clEnqueueTask, waits, after);
}

void install_kernels(cl_icd_dispatch *table) {
  below = *table;
  table->clSetKernelArg = set_arg;
  table->clSetKernelArgSVMPointer = set_svm_arg;
  table->clSetKernelExecInfo = set_exec_info;
  table->clCloneKernel = clone_kernel;
  table->clEnqueueNDRangeKernel = enqueue_range;
  table->clEnqueueTask = enqueue_task;
}
