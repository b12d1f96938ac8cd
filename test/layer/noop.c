/* For benchmarks: launches return at once, which leaves the binding's own cost. Nothing is counted or locked. */
#include "layer.h"

static cl_icd_dispatch below;
/* The event of every launch. It is a completed user event, so it is harmless in the wait list of a real command. */
static cl_event fake;

static cl_int set_arg(cl_kernel kernel, cl_uint index, size_t size, const void *value) { return CL_SUCCESS; }
static cl_int drain(cl_command_queue queue) { return CL_SUCCESS; }

static cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t *offset,
                     const size_t *global, const size_t *local, cl_uint waits, const cl_event *after, cl_event *event) {
  if (!event) return CL_SUCCESS;
  if (!fake) {
    cl_context context;
    cl_int error = below.clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof context, &context, NULL);
    if (error || !(fake = below.clCreateUserEvent(context, &error))) return error;
    below.clSetUserEventStatus(fake, CL_COMPLETE);
  }
  *event = fake;
  return CL_SUCCESS;
}

static cl_int retain(cl_event event) { return event == fake ? CL_SUCCESS : below.clRetainEvent(event); }
static cl_int release(cl_event event) { return event == fake ? CL_SUCCESS : below.clReleaseEvent(event); }

static cl_int wait_for(cl_uint count, const cl_event *events) {
  for (cl_uint i = 0; i < count; i++)
    if (events[i] != fake) return below.clWaitForEvents(count, events);
  return CL_SUCCESS;
}

static cl_int event_info(cl_event event, cl_event_info name, size_t size, void *value, size_t *size_ret) {
  if (event != fake || name != CL_EVENT_COMMAND_EXECUTION_STATUS || !value || size < sizeof(cl_int))
    return below.clGetEventInfo(event, name, size, value, size_ret);
  *(cl_int *)value = CL_COMPLETE;
  if (size_ret) *size_ret = sizeof(cl_int);
  return CL_SUCCESS;
}

void install_noop(cl_icd_dispatch *table) {
  below = *table;
  table->clSetKernelArg = set_arg;
  table->clEnqueueNDRangeKernel = launch;
  table->clFlush = table->clFinish = drain;
  table->clRetainEvent = retain;
  table->clReleaseEvent = release;
  table->clWaitForEvents = wait_for;
  table->clGetEventInfo = event_info;
}
