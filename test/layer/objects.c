/* The commands that create several objects at once. */
#include "layer.h"

static cl_icd_dispatch below;

static cl_int created_all(cl_int error, Kind kind, void *handles, cl_uint count, cl_uint *count_ret) {
  if (error) return error;
  for (cl_uint i = 0; handles && i < count; i++) created(kind, ((void **)handles)[i]);
  if (count_ret) *count_ret = count;
  return CL_SUCCESS;
}

static cl_int create_kernels(cl_program program, cl_uint capacity, cl_kernel *kernels, cl_uint *count_ret) {
  cl_uint count = 0;
  cl_int error = below.clCreateKernelsInProgram(program, capacity, kernels, &count);
  return created_all(error, KERNEL, kernels, count, count_ret);
}

static cl_int create_sub_devices(cl_device_id device, const cl_device_partition_property *properties,
                                 cl_uint capacity, cl_device_id *devices, cl_uint *count_ret) {
  cl_uint count = 0;
  cl_int error = below.clCreateSubDevices(device, properties, capacity, devices, &count);
  return created_all(error, DEVICE, devices, count, count_ret);
}

void install_objects(cl_icd_dispatch *table) {
  below = *table;
  table->clCreateKernelsInProgram = create_kernels;
  table->clCreateSubDevices = create_sub_devices;
}
