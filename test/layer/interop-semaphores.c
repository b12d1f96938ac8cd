/* cl_khr_semaphore and its file descriptors, both kinds of which are eventfds here: a signal writes 1, and a wait reads
 * it. A command is a marker, a thread that waits for it and does the work, and a marker that waits for the thread. */
#include "interop.h"
#include <fcntl.h>
#include <poll.h>
#include <sys/eventfd.h>

enum { OPAQUE_FD = CL_SEMAPHORE_HANDLE_OPAQUE_FD_KHR, SYNC_FD = CL_SEMAPHORE_HANDLE_SYNC_FD_KHR };

/* Never freed, so that a stale handle cannot pass for a new one. */
typedef struct {
  cl_context context;
  cl_device_id device;
  cl_ulong properties[16];
  size_t property_bytes;
  cl_uint imported, exports;
  int fd;
  bool borrowed_payload; /* `fd` is a sync fd, which one wait uses up without changing it. */
  bool shared;           /* Others can wait and signal. */
  bool signalled;        /* Once the commands so far have run. */
  int running;           /* Threads. */
  cl_event last;         /* Of the latest command. */
} Semaphore;

typedef struct {
  Semaphore *semaphore;
  int fd;
  bool signals, reads;
  cl_event ready, done, end;
} Job;

static int new_payload(bool signalled) { return eventfd(signalled, EFD_CLOEXEC | EFD_SEMAPHORE); }
static int duplicate(int fd) { return fcntl(fd, F_DUPFD_CLOEXEC, 0); }
static bool readable(int fd, int timeout) { return poll(&(struct pollfd){fd, POLLIN}, 1, timeout) == 1; }

static bool is_eventfd(int fd) {
  char path[40], target[40] = "";
  sprintf(path, "/proc/self/fd/%d", fd);
  return readlink(path, target, sizeof target - 1) > 0 && strcmp(target, "anon_inode:[eventfd]") == 0;
}

static bool is_handle_type(cl_ulong type) {
  if (type == SYNC_FD) return offered("cl_khr_external_semaphore_sync_fd");
  return type == OPAQUE_FD && offered("cl_khr_external_semaphore_opaque_fd");
}

static void use_semaphore(Call *call, const Semaphore *semaphore) {
  if (find(semaphore)) use(call, SEMAPHORE, semaphore);
  else violation(call, CL_INVALID_SEMAPHORE_KHR, "%p is no semaphore", semaphore);
}

#define ENTER(name) \
  Call call = enter(name); \
  use_semaphore(&call, semaphore); \
  if (call.error) return call.error

static Semaphore *create(cl_context context, const cl_ulong *list, cl_int *code) {
  Call call = enter("clCreateSemaphoreWithPropertiesKHR");
  use(&call, CONTEXT, context);
  if (call.error) return no_object(call.error, code);
  if (!list) REFUSE_NEW(CL_INVALID_VALUE, "no properties");
  Semaphore made = {.context = context};
  bool typed = false;
  const cl_ulong *at = list;
  for (; *at; at += 2) {
    if (*at == CL_SEMAPHORE_TYPE_KHR && !typed) {
      if (!(typed = at[1] == CL_SEMAPHORE_TYPE_BINARY_KHR)) REFUSE_NEW(CL_INVALID_PROPERTY, "an unknown type");
    } else if (*at == SEMAPHORE_DEVICE_LIST && !made.device) {
      made.device = (cl_device_id)*++at;
      if (!in_context(context, made.device, NULL) || at[1])
        REFUSE_NEW(CL_INVALID_DEVICE, "the device list is not one device of the context");
    } else if (*at == CL_SEMAPHORE_EXPORT_HANDLE_TYPES_KHR && !made.exports) {
      if (!is_handle_type(made.exports = *++at) || !offered("export")) REFUSE_NEW(CL_INVALID_PROPERTY, "an unknown export type");
      if (at[1]) REFUSE_NEW(CL_INVALID_VALUE, "more than one export type");
    } else if (is_handle_type(*at) && !made.imported) {
      made.imported = *at;
      made.fd = at[1];
    } else {
      REFUSE_NEW(CL_INVALID_PROPERTY, "property %#lx is unknown or repeated", (long)*at);
    }
  }
  cl_uint devices;
  in_context(context, NULL, &devices);
  if (!typed) REFUSE_NEW(CL_INVALID_VALUE, "no type");
  if (devices > 1 && !made.device) REFUSE_NEW(CL_INVALID_PROPERTY, "no device list in a context of several");
  if (made.imported && made.exports) REFUSE_NEW(CL_INVALID_OPERATION, "both an import and an export");
  made.borrowed_payload = made.signalled = made.imported == SYNC_FD;
  made.shared = made.imported == OPAQUE_FD;
  if (!made.imported || (made.imported == SYNC_FD && made.fd == -1)) made.fd = new_payload(made.signalled);
  else if (!is_eventfd(made.fd)) return no_object(CL_INVALID_PROPERTY, code);
  if (!made.device) driver.clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof made.device, &made.device, NULL);
  memcpy(made.properties, list, made.property_bytes = (at + 1 - list) * sizeof *list);
  Semaphore *semaphore = memcpy(malloc(sizeof made), &made, sizeof made);
  created(SEMAPHORE, semaphore);
  if (code) *code = CL_SUCCESS;
  return semaphore;
}

static cl_int retain(Semaphore *semaphore) {
  ENTER("clRetainSemaphoreKHR");
  retained(semaphore);
  return CL_SUCCESS;
}

/* Stricter than the specification, which has the driver keep a semaphore until its commands have run. */
static cl_int release(Semaphore *semaphore) {
  Call call = enter("clReleaseSemaphoreKHR");
  use_semaphore(&call, semaphore);
  if (call.violated) return call.error;
  released(semaphore);
  if (find(semaphore)->count > 0) return call.error;
  cl_int status = CL_QUEUED;
  if (semaphore->last) {
    driver.clGetEventInfo(semaphore->last, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL);
    driver.clReleaseEvent(semaphore->last);
  }
  /* A command that fails may end before its thread does. */
  for (int tries = 0; status <= CL_COMPLETE && semaphore->running && tries < 5000; tries++) usleep(1000);
  close(semaphore->fd);
  if (semaphore->running) REFUSE(CL_INVALID_OPERATION, "semaphore %p released under a queued command", semaphore);
  return call.error;
}

static cl_int get_info(Semaphore *semaphore, cl_uint name, size_t size, void *value, size_t *size_ret) {
  ENTER("clGetSemaphoreInfoKHR");
#define ANSWER(type, data) answer(&(type){data}, sizeof(type), size, value, size_ret)
  switch (name) {
  case CL_SEMAPHORE_CONTEXT_KHR: return ANSWER(cl_context, semaphore->context);
  case CL_SEMAPHORE_REFERENCE_COUNT_KHR: return ANSWER(cl_uint, find(semaphore)->count);
  case CL_SEMAPHORE_TYPE_KHR: return ANSWER(cl_uint, CL_SEMAPHORE_TYPE_BINARY_KHR);
  case CL_SEMAPHORE_PAYLOAD_KHR: return ANSWER(cl_ulong, readable(semaphore->fd, 0));
  case SEMAPHORE_DEVICE_LIST: return ANSWER(cl_device_id, semaphore->device);
  case SEMAPHORE_EXPORTABLE: return ANSWER(cl_bool, semaphore->exports != 0);
  case CL_SEMAPHORE_PROPERTIES_KHR:
    return answer(semaphore->properties, semaphore->property_bytes, size, value, size_ret);
  case CL_SEMAPHORE_EXPORT_HANDLE_TYPES_KHR:
    return answer(&semaphore->exports, semaphore->exports ? sizeof(cl_uint) : 0, size, value, size_ret);
  }
  REFUSE(CL_INVALID_VALUE, "query %#x is unknown", name);
}

static cl_int export(Semaphore *semaphore, cl_device_id device, cl_uint type, size_t size, int *fd, size_t *size_ret) {
  ENTER("clGetSemaphoreHandleForTypeKHR");
  if (device != semaphore->device) REFUSE(CL_INVALID_DEVICE, "not the semaphore's device");
  if (!type || type != semaphore->exports) REFUSE(CL_INVALID_VALUE, "not a type that the semaphore was made for");
  if (fd && size < sizeof *fd) REFUSE(CL_INVALID_VALUE, "no room for a descriptor");
  if (size_ret) *size_ret = sizeof *fd;
  if (!fd) return CL_SUCCESS;
  if (type == OPAQUE_FD) return *fd = duplicate(semaphore->fd), semaphore->shared = true, CL_SUCCESS;
  if (!semaphore->signalled) REFUSE(CL_INVALID_OPERATION, "a sync fd of a semaphore with no signal on its way");
  *fd = semaphore->fd;
  if (!semaphore->running && readable(*fd, 0)) close(*fd), *fd = -1;
  semaphore->fd = new_payload(semaphore->signalled = false);
  return CL_SUCCESS;
}

static cl_int reimport(Semaphore *semaphore, const cl_ulong *properties, int fd) {
  ENTER("clReImportSemaphoreSyncFdKHR");
  if (semaphore->imported != SYNC_FD) REFUSE(CL_INVALID_SEMAPHORE_KHR, "not imported from a sync fd");
  if (properties && *properties) REFUSE(CL_INVALID_PROPERTY, "there are no properties");
  if (fd != -1 && !is_eventfd(fd)) return CL_INVALID_VALUE;
  close(semaphore->fd);
  semaphore->fd = fd == -1 ? new_payload(true) : fd;
  semaphore->borrowed_payload = semaphore->signalled = true;
  return CL_SUCCESS;
}

/* Keeps the threads out of a driver that is being torn down. */
static pthread_mutex_t ending = PTHREAD_MUTEX_INITIALIZER;
static void stop_threads(void) { pthread_mutex_lock(&ending); }
static void stop_threads_at_exit(void) { atexit(stop_threads); }

static void *run(void *argument) {
  Job *job = argument;
  eventfd_t count;
  const bool ready = driver.clWaitForEvents(1, &job->ready) == CL_SUCCESS;
  if (ready && job->signals) eventfd_write(job->fd, 1);
  if (ready && !job->signals)
    while (!readable(job->fd, -1) || (job->reads && eventfd_read(job->fd, &count))) continue;
  close(job->fd);
  __atomic_sub_fetch(&job->semaphore->running, 1, __ATOMIC_SEQ_CST);
  pthread_mutex_lock(&ending);
  driver.clSetUserEventStatus(job->done, CL_COMPLETE);
  driver.clReleaseEvent(job->done);
  /* PoCL 3 wakes this thread while it is still passing a failure on, and aborts if those events go meanwhile. */
  if (ready) driver.clReleaseEvent(job->ready), driver.clReleaseEvent(job->end);
  pthread_mutex_unlock(&ending);
  free(job);
  return NULL;
}

static cl_int enqueue(Call call, bool signals, cl_command_queue queue, cl_uint count, Semaphore **list, cl_uint waits,
                      const cl_event *after, cl_event *event) {
  if (!count || !list) REFUSE(CL_INVALID_VALUE, "no semaphores");
  if (count > 1) REFUSE(CL_OUT_OF_RESOURCES, "the layer takes one semaphore at a time");
  Semaphore *semaphore = *list;
  use_semaphore(&call, semaphore);
  if (call.error) return call.error;
  cl_device_id device;
  if (context_of(queue, &device) != semaphore->context) REFUSE(CL_INVALID_CONTEXT, "a queue of another context");
  if (device != semaphore->device) REFUSE(CL_INVALID_COMMAND_QUEUE, "a queue of another device");
  if (!semaphore->shared && semaphore->signalled == signals)
    REFUSE(CL_INVALID_OPERATION, signals ? "two signals without a wait" : "a wait without a signal");

  Job job = {semaphore, .signals = signals, .reads = !semaphore->borrowed_payload};
  cl_int error = driver.clEnqueueMarkerWithWaitList(queue, waits, after, &job.ready);
  if (error) return error;
  job.done = driver.clCreateUserEvent(semaphore->context, NULL);
  if (driver.clEnqueueMarkerWithWaitList(queue, 2, (cl_event[]){job.ready, job.done}, &job.end)) abort();
  if (event) driver.clRetainEvent(job.end), created(EVENT, *event = job.end);
  if (semaphore->last) driver.clReleaseEvent(semaphore->last);
  driver.clRetainEvent(semaphore->last = job.end);
  job.fd = semaphore->borrowed_payload ? semaphore->fd : duplicate(semaphore->fd);
  if (semaphore->borrowed_payload) semaphore->fd = new_payload(semaphore->borrowed_payload = false);
  semaphore->signalled = signals;
  __atomic_add_fetch(&semaphore->running, 1, __ATOMIC_SEQ_CST);
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, stop_threads_at_exit);
  pthread_t thread;
  if (pthread_create(&thread, NULL, run, memcpy(malloc(sizeof job), &job, sizeof job))) abort();
  return pthread_detach(thread);
}

#define ENQUEUE(function, name, signals) \
  static cl_int function(cl_command_queue queue, cl_uint count, Semaphore **list, const cl_ulong *payloads, \
                         cl_uint waits, const cl_event *after, cl_event *event) { \
    return enqueue(enter_enqueue(name, queue, waits, after), signals, queue, count, list, waits, after, event); \
  }
ENQUEUE(enqueue_wait, "clEnqueueWaitSemaphoresKHR", false)
ENQUEUE(enqueue_signal, "clEnqueueSignalSemaphoresKHR", true)

void *semaphore_command(const char *name) {
  static const struct {
    const char *name;
    void *address;
  } commands[] = {
      {"clCreateSemaphoreWithPropertiesKHR", create}, {"clRetainSemaphoreKHR", retain},
      {"clReleaseSemaphoreKHR", release},             {"clGetSemaphoreInfoKHR", get_info},
      {"clGetSemaphoreHandleForTypeKHR", export},     {"clReImportSemaphoreSyncFdKHR", reimport},
      {"clEnqueueWaitSemaphoresKHR", enqueue_wait},   {"clEnqueueSignalSemaphoresKHR", enqueue_signal},
  };
  for (size_t i = 0; i < sizeof commands / sizeof *commands; i++)
    if (strcmp(name, commands[i].name) == 0) return commands[i].address;
  return NULL;
}
