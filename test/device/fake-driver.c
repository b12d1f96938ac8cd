/* An OpenCL driver for the ICD loader with three platforms: one whose devices cannot be listed, one whose device answers
   no query, and one with two made-up GPUs that answer queries and do nothing else. */
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_icd.h>
#include <string.h>

struct _cl_platform_id { cl_icd_dispatch *dispatch; const char *name; };
struct _cl_device_id { cl_icd_dispatch *dispatch; const char *name; cl_uint units; cl_ulong memory; };

static cl_icd_dispatch table;
static struct _cl_platform_id platforms[] = {{&table, "Unlistable"}, {&table, "Mute"}, {&table, "Made up"}};
static struct _cl_device_id devices[] = {
  {&table, NULL, 0, 0}, {&table, "Roomy GPU", 1000, 1ULL << 50}, {&table, "Quick GPU", 1000000, 1ULL << 20}};

static cl_int answer(const void *value, size_t length, size_t size, void *out, size_t *size_out) {
  if (size_out) *size_out = length;
  if (out && size < length) return CL_INVALID_VALUE;
  if (out) memcpy(out, value, length);
  return CL_SUCCESS;
}
#define TEXT(text) answer(text, strlen(text) + 1, size, out, size_out)
#define VALUE(type, value) answer(&(type){value}, sizeof(type), size, out, size_out)

static cl_int platform_info(cl_platform_id platform, cl_uint name, size_t size, void *out, size_t *size_out) {
  switch (name) {
    case CL_PLATFORM_VERSION: return TEXT("OpenCL 1.2");
    case CL_PLATFORM_EXTENSIONS: return TEXT("cl_khr_icd");
    default: return TEXT(platform->name);
  }
}

static cl_int list_devices(cl_platform_id platform, cl_device_type type, cl_uint room, cl_device_id *out, cl_uint *count) {
  cl_uint found = platform - platforms;
  if (found == 0) return CL_OUT_OF_RESOURCES;
  if (count) *count = found;
  for (cl_uint index = 0; index < found && index < room; index++) out[index] = &devices[found - 1 + index];
  return CL_SUCCESS;
}

static cl_int device_info(cl_device_id device, cl_uint name, size_t size, void *out, size_t *size_out) {
  if (!device->name) return CL_OUT_OF_HOST_MEMORY;
  switch (name) {
    case CL_DEVICE_NAME: case CL_DEVICE_VENDOR: return TEXT(device->name);
    case CL_DEVICE_VERSION: case CL_DRIVER_VERSION: case CL_DEVICE_OPENCL_C_VERSION: return TEXT("OpenCL 1.2");
    case CL_DEVICE_PROFILE: return TEXT("FULL_PROFILE");
    case CL_DEVICE_EXTENSIONS: return TEXT("cl_khr_device_uuid cl_made_up_extension");
    case CL_DEVICE_UUID_KHR: return answer((unsigned char[16]){0xab, device - devices}, 16, size, out, size_out);
    case CL_DEVICE_LUID_VALID_KHR: return VALUE(cl_bool, device == &devices[2]);
    case CL_DEVICE_LUID_KHR: return answer((unsigned char[8]){0xcd, 1, [7] = 0xef}, 8, size, out, size_out);
    case CL_DEVICE_NODE_MASK_KHR: return VALUE(cl_uint, 4);
    case CL_DEVICE_TYPE: return VALUE(cl_ulong, CL_DEVICE_TYPE_GPU);
    case CL_DEVICE_MAX_COMPUTE_UNITS: return VALUE(cl_uint, device->units);
    case CL_DEVICE_MAX_CLOCK_FREQUENCY: return VALUE(cl_uint, 1000);
    case CL_DEVICE_GLOBAL_MEM_SIZE: case CL_DEVICE_MAX_MEM_ALLOC_SIZE: return VALUE(cl_ulong, device->memory);
    default: return VALUE(cl_uint, 0);
  }
}

static cl_int list_platforms(cl_uint room, cl_platform_id *out, cl_uint *count) {
  table.clGetPlatformInfo = platform_info;
  table.clGetDeviceIDs = list_devices;
  table.clGetDeviceInfo = device_info;
  if (count) *count = 3;
  for (cl_uint index = 0; index < 3 && index < room; index++) out[index] = &platforms[index];
  return CL_SUCCESS;
}

void *clGetExtensionFunctionAddress(const char *name) {
  if (!strcmp(name, "clIcdGetPlatformIDsKHR")) return list_platforms;
  return strcmp(name, "clGetPlatformInfo") ? NULL : platform_info;
}
