/* What the platform and its devices say of the sharing extensions. */
#include "interop.h"

cl_icd_dispatch driver;

static const struct {
  const char *name;
  bool needs_3_0; /* Semaphores do not, but they use the driver from a second thread, which Oclgrind cannot bear. */
} extensions[] = {
    {"cl_khr_gl_sharing"},
    {"cl_khr_external_memory", true},
    {"cl_khr_external_memory_opaque_fd", true},
    {"cl_khr_external_memory_dma_buf", true},
    {"cl_khr_semaphore", true},
    {"cl_khr_external_semaphore", true},
    {"cl_khr_external_semaphore_opaque_fd", true},
    {"cl_khr_external_semaphore_sync_fd", true},
    {"cl_khr_device_uuid"},
};

/* CL4TS_LAYER_WITHOUT names one extension to leave out. */
bool offered(const char *extension) {
  if (strcmp(extension, "cl_khr_device_uuid") == 0) return getenv("CL4TS_LAYER_UUID");
  return strcmp(extension, getenv("CL4TS_LAYER_WITHOUT") ?: "") != 0;
}

cl_int answer(const void *data, size_t bytes, size_t size, void *value, size_t *size_ret) {
  if (value && size < bytes) return CL_INVALID_VALUE;
  if (value) memcpy(value, data, bytes);
  if (size_ret) *size_ret = bytes;
  return CL_SUCCESS;
}

bool in_context(cl_context context, cl_device_id device, cl_uint *device_count) {
  cl_device_id devices[64];
  size_t bytes = 0;
  driver.clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof devices, devices, &bytes);
  if (device_count) *device_count = bytes / sizeof *devices;
  for (size_t i = 0; i < bytes / sizeof *devices; i++)
    if (devices[i] == device) return true;
  return false;
}

cl_context context_of(cl_command_queue queue, cl_device_id *device) {
  cl_context context = NULL;
  driver.clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof context, &context, NULL);
  driver.clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof *device, device, NULL);
  return context;
}

Call enter_enqueue(const char *name, cl_command_queue queue, cl_uint waits, const cl_event *after) {
  Call call = enter(name);
  use(&call, QUEUE, queue);
  use_all(&call, EVENT, waits, after);
  if (!waits != !after) violation(&call, CL_INVALID_EVENT_WAIT_LIST, "the wait list and its length disagree");
  return call;
}

static cl_int list_extensions(cl_device_id device, size_t size, void *value, size_t *size_ret) {
  char version[256] = "", names[16384] = "";
  cl_int error = driver.clGetDeviceInfo(device, CL_DEVICE_VERSION, sizeof version, version, NULL)
                     ?: driver.clGetDeviceInfo(device, CL_DEVICE_EXTENSIONS, sizeof names - 1024, names, NULL);
  for (size_t i = 0; i < sizeof extensions / sizeof *extensions; i++) {
    if (extensions[i].needs_3_0 && strcmp(version, "OpenCL 3") < 0) continue;
    if (offered(extensions[i].name)) strcat(strcat(names, " "), extensions[i].name);
  }
  return error ?: answer(names, strlen(names) + 1, size, value, size_ret);
}

static cl_int uuid_from(const char *variable, size_t size, void *value, size_t *size_ret) {
  unsigned char uuid[CL_UUID_SIZE_KHR] = {0};
  const char *digits = getenv(variable) ?: "";
  for (int i = 0; i < CL_UUID_SIZE_KHR && digits[0] && digits[1]; i++, digits += 2) {
    if (*digits == '-') digits++;
    sscanf(digits, "%2hhx", &uuid[i]);
  }
  return answer(uuid, sizeof uuid, size, value, size_ret);
}

static cl_int device_info(cl_device_id device, cl_device_info name, size_t size, void *value, size_t *size_ret) {
#define ANSWER(...) answer((cl_uint[]){__VA_ARGS__}, sizeof((cl_uint[]){__VA_ARGS__}), size, value, size_ret)
  switch (name) {
  case CL_DEVICE_EXTENSIONS:
    return list_extensions(device, size, value, size_ret);
  case CL_DEVICE_EXTERNAL_MEMORY_IMPORT_HANDLE_TYPES_KHR:
    return ANSWER(CL_EXTERNAL_MEMORY_HANDLE_OPAQUE_FD_KHR, CL_EXTERNAL_MEMORY_HANDLE_DMA_BUF_KHR);
  case CL_DEVICE_SEMAPHORE_TYPES_KHR:
    return ANSWER(CL_SEMAPHORE_TYPE_BINARY_KHR);
  case CL_DEVICE_SEMAPHORE_EXPORT_HANDLE_TYPES_KHR:
    if (!offered("export")) return answer("", 0, size, value, size_ret);
    /* fall through */
  case CL_DEVICE_SEMAPHORE_IMPORT_HANDLE_TYPES_KHR:
    return ANSWER(CL_SEMAPHORE_HANDLE_OPAQUE_FD_KHR, CL_SEMAPHORE_HANDLE_SYNC_FD_KHR);
  }
  if (offered("cl_khr_device_uuid")) {
    if (name == CL_DEVICE_UUID_KHR) return uuid_from("CL4TS_LAYER_UUID", size, value, size_ret);
    if (name == CL_DRIVER_UUID_KHR) return uuid_from("CL4TS_LAYER_DRIVER_UUID", size, value, size_ret);
    if (name == CL_DEVICE_LUID_VALID_KHR) return ANSWER(CL_FALSE);
  }
  return driver.clGetDeviceInfo(device, name, size, value, size_ret);
}

static void *command_address(cl_platform_id platform, const char *name) {
  /* The loader exports the OpenGL commands, and sends them through the layer. */
  if (strstr(name, "GL")) return NULL;
  return external_memory_command(name) ?: semaphore_command(name) ?: driver.clGetExtensionFunctionAddressForPlatform(platform, name);
}

static void install_interop(cl_icd_dispatch *table) {
  if (strcmp(getenv("CL4TS_LAYER_INTEROP") ?: "", "1") != 0) return;
  driver = *table;
  table->clGetDeviceInfo = device_info;
  table->clGetExtensionFunctionAddressForPlatform = command_address;
  install_shared(table);
  install_external_memory(table);
  install_gl(table);
}
PROVIDER(install_interop)
