/* Makes every device an OpenCL 1.2 one with cl_khr_create_command_queue, so that later features are reached through
   their extensions. Those commands bypass the layer, so nothing is counted. */
#include "interop.h"

static cl_icd_dispatch below;

static cl_int device_info(cl_device_id device, cl_device_info name, size_t size, void *value, size_t *size_ret) {
  char text[16384] = "OpenCL 1.2 ";
  if (name == CL_DEVICE_EXTENSIONS) {
    cl_int error = below.clGetDeviceInfo(device, name, sizeof text - 64, text, NULL);
    if (error) return error;
    strcat(text, " cl_khr_create_command_queue");
  } else if (name != CL_DEVICE_VERSION) return below.clGetDeviceInfo(device, name, size, value, size_ret);
  return answer(text, strlen(text) + 1, size, value, size_ret);
}

static void *command_address(cl_platform_id platform, const char *name) {
  if (strcmp(name, "clCreateCommandQueueWithPropertiesKHR") == 0) return below.clCreateCommandQueueWithProperties;
  return below.clGetExtensionFunctionAddressForPlatform(platform, name);
}

void install_old_version(cl_icd_dispatch *table) {
  below = *table;
  table->clGetDeviceInfo = device_info;
  table->clGetExtensionFunctionAddressForPlatform = command_address;
}
