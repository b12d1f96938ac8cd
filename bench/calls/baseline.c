/* The C contender. For each line "name size iterations" it prints the nanoseconds per iteration, or "-". */
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define OK(call) do { cl_int code = (call); if (code) { fprintf(stderr, "%s: %d\n", #call, code); exit(1); } } while (0)
#define CASE(wanted) else if (!strcmp(name, wanted)) for (long i = 0; i < n; i++)

static cl_context context;
static cl_command_queue queue;
static cl_kernel five, one;
static cl_mem small[3], large;
static char *host, *stage;
static const size_t items = 64;

/* Sets the scalars, and the buffers too if they turn. */
static void launch(long i, int turning, cl_event *event) {
  float scale = i + 0.5f;
  cl_uint count = turning ? i : items;
  for (int at = 0; at < 3 && (turning || i == 0); at++) OK(clSetKernelArg(five, at, sizeof(cl_mem), &small[(at + (i & 1)) % 3]));
  OK(clSetKernelArg(five, 3, sizeof scale, &scale));
  OK(clSetKernelArg(five, 4, sizeof count, &count));
  OK(clEnqueueNDRangeKernel(queue, five, 1, NULL, &items, NULL, 0, NULL, event));
}

static void write_from(const void *source, size_t size) { OK(clEnqueueWriteBuffer(queue, large, CL_TRUE, 0, size, source, 0, NULL, NULL)); }
static void read_into(void *target, size_t size) { OK(clEnqueueReadBuffer(queue, large, CL_TRUE, 0, size, target, 0, NULL, NULL)); }

static int run(const char *name, size_t size, long n) {
  cl_event event;
  float result[64];
  if (n == 0) return 0;
  CASE("launch") launch(i, 1, NULL);
  CASE("launch_scalars") launch(i, 0, NULL);
  CASE("launch_event") { launch(i, 1, &event); OK(clReleaseEvent(event)); }
  CASE("round_trip") { launch(i, 0, NULL); OK(clEnqueueReadBuffer(queue, small[2], CL_TRUE, 0, sizeof result, result, 0, NULL, NULL)); }
  CASE("launch_wait") {
    OK(clEnqueueNDRangeKernel(queue, one, 1, NULL, &items, NULL, 0, NULL, &event));
    OK(clWaitForEvents(1, &event));
    OK(clReleaseEvent(event));
  }
  CASE("write") write_from(host, size);
  CASE("read") read_into(host, size);
  CASE("write_staged") write_from(memcpy(stage, host, size), size);
  CASE("read_staged") { read_into(stage, size); memcpy(host, stage, size); }
  CASE("mirror_copy") { write_from(host, size); read_into(host, size); }
  CASE("create") OK(clReleaseMemObject(clCreateBuffer(context, CL_MEM_READ_WRITE, size, NULL, NULL)));
  CASE("create_from") OK(clReleaseMemObject(clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, size, host, NULL)));
  CASE("retain") { OK(clRetainMemObject(small[0])); OK(clReleaseMemObject(small[0])); }
  else return 0;
  OK(clFinish(queue));
  return 1;
}

static void resize(size_t size) {
  if (large) clReleaseMemObject(large);
  host = memset(realloc(host, size), 1, size);
  stage = realloc(stage, size);
  large = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, size, host, NULL);
}

static double nanoseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1e9 + now.tv_nsec;
}

int main(int argc, char **argv) {
  static char text[1 << 16];
  static float zeros[64];
  const char *source = text;
  cl_platform_id platform;
  cl_device_id device;
  if (argc < 2 || !fread(text, 1, sizeof text - 1, fopen(argv[1], "r"))) return 1;
  OK(clGetPlatformIDs(1, &platform, NULL));
  OK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
  context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
  cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
  OK(clBuildProgram(program, 0, NULL, "", NULL, NULL));
  five = clCreateKernel(program, "five", NULL);
  one = clCreateKernel(program, "one", NULL);
  for (int i = 0; i < 3; i++) small[i] = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof zeros, zeros, NULL);
  OK(clSetKernelArg(one, 0, sizeof(cl_mem), &small[0]));

  char name[64];
  size_t size, held = 0;
  long n;
  while (scanf("%63s %zu %ld", name, &size, &n) == 3) {
    if (size && size != held) resize(held = size);
    double start = nanoseconds();
    if (run(name, size, n)) printf("%f\n", (nanoseconds() - start) / n);
    else puts("-");
    fflush(stdout);
  }
}
