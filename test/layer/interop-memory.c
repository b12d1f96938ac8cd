/* cl_khr_external_memory. An opaque fd is one that Mesa's lavapipe exported; any file that can be mapped, such as a
 * memfd, passes for a DMA-BUF. Images are linear. */
#include "interop.h"
#include <sys/mman.h>
#include <sys/stat.h>

/* The layer's own copies need the host's access. */
#define DRIVER_FLAGS(flags) ((flags) & ~(CL_MEM_HOST_NO_ACCESS | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_WRITE_ONLY))

static bool is_handle_type(cl_mem_properties name) {
  if (name == CL_EXTERNAL_MEMORY_HANDLE_DMA_BUF_KHR) return offered("cl_khr_external_memory_dma_buf");
  return name == CL_EXTERNAL_MEMORY_HANDLE_OPAQUE_FD_KHR && offered("cl_khr_external_memory_opaque_fd");
}

/* Checks the request, and maps `shared->size` bytes of the descriptor that it names. */
static cl_int open_import(Call call, Shared *shared, const cl_mem_properties *list, cl_mem_flags flags, void *host,
                          int *fd) {
  cl_mem_properties type = 0;
  for (; *list; list++) {
    if (is_handle_type(*list)) {
      if (type) REFUSE(CL_INVALID_PROPERTY, "more than one external memory handle");
      type = *list++;
      *fd = *list;
    } else if (*list == MEM_DEVICE_LIST && !shared->device) {
      while (*++list)
        if (!in_context(shared->context, shared->device = (cl_device_id)*list, NULL))
          REFUSE(CL_INVALID_DEVICE, "a listed device is not in the context");
    } else {
      REFUSE(CL_INVALID_PROPERTY, "property %#lx is unknown or repeated", (long)*list);
    }
  }
  if (!type) REFUSE(CL_INVALID_PROPERTY, "a device list without an external memory handle");
  if (flags & (CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR))
    REFUSE(CL_INVALID_VALUE, "a host pointer flag with external memory");
  if (host) REFUSE(CL_INVALID_HOST_PTR, "a host pointer with external memory");

  /* Lavapipe's file starts with its own size and the offset of the data. */
  struct { size_t size, offset; } header = {0};
  struct stat file;
  if (fstat(*fd, &file)) REFUSE(CL_INVALID_PROPERTY, "descriptor %d is not open", *fd);
  if (type == CL_EXTERNAL_MEMORY_HANDLE_OPAQUE_FD_KHR &&
      (pread(*fd, &header, sizeof header, 0) != sizeof header || header.size != file.st_size || header.offset > header.size))
    return CL_INVALID_PROPERTY;
  if (shared->size > file.st_size - header.offset) return CL_INVALID_BUFFER_SIZE;
  shared->mapping = mmap(NULL, shared->mapping_size = file.st_size, PROT_READ | PROT_WRITE, MAP_SHARED, *fd, 0);
  shared->bytes = (char *)shared->mapping + header.offset;
  return shared->mapping == MAP_FAILED ? CL_INVALID_PROPERTY : CL_SUCCESS;
}

/* The descriptor changes hands only if the import succeeds. */
static cl_mem close_import(Shared shared, int fd) {
  if (!shared.mem) return munmap(shared.mapping, shared.mapping_size), NULL;
  close(fd);
  remember_shared(shared);
  return shared.mem;
}

static cl_mem create_buffer(cl_context context, const cl_mem_properties *list, cl_mem_flags flags, size_t size,
                            void *host, cl_int *code) {
  if (!list || !*list) return driver.clCreateBufferWithProperties(context, list, flags, size, host, code);
  Shared shared = {.context = context, .size = size};
  int fd;
  cl_int error = open_import((Call){"clCreateBufferWithProperties"}, &shared, list, flags, host, &fd);
  if (error) return no_object(error, code);
  shared.mem = driver.clCreateBuffer(context, DRIVER_FLAGS(flags), size, NULL, code);
  return close_import(shared, fd);
}

static cl_mem create_image(cl_context context, const cl_mem_properties *list, cl_mem_flags flags,
                           const cl_image_format *format, const cl_image_desc *desc, void *host, cl_int *code) {
  if (!list || !*list) return driver.clCreateImageWithProperties(context, list, flags, format, desc, host, code);
  Call call = {"clCreateImageWithProperties"};
  cl_image_desc packed = *desc;
  packed.image_row_pitch = packed.image_slice_pitch = 0;
  cl_mem mem = driver.clCreateImage(context, DRIVER_FLAGS(flags), format, &packed, NULL, code);
  if (!mem) return NULL;

  const cl_mem_object_type type = desc->image_type;
  const bool flat = type == CL_MEM_OBJECT_IMAGE1D || type == CL_MEM_OBJECT_IMAGE2D;
  const size_t width = desc->image_width, rows = desc->image_height ?: 1;
  const size_t slices = flat ? 1 : type == CL_MEM_OBJECT_IMAGE3D ? desc->image_depth : desc->image_array_size;
  size_t pixel = 1;
  driver.clGetImageInfo(mem, CL_IMAGE_ELEMENT_SIZE, sizeof pixel, &pixel, NULL);
  const size_t row = desc->image_row_pitch ?: width * pixel, slice = desc->image_slice_pitch ?: row * rows;
  Shared shared = {.mem = mem, .context = context, .region = {width, rows, slices}, .row_pitch = row};
  if (type == CL_MEM_OBJECT_IMAGE1D_ARRAY) shared.region[1] = slices, shared.region[2] = 1, shared.row_pitch = slice;
  shared.slice_pitch = flat ? 0 : slice;
  shared.size = (slices - 1) * slice + (rows - 1) * row + width * pixel;
  if (row < width * pixel || row % pixel || slice < row * rows || slice % row)
    violation(&call, CL_INVALID_IMAGE_DESCRIPTOR, "pitches of %zu and %zu bytes do not fit the image", row, slice);
  int fd;
  cl_int error = call.error ?: open_import(call, &shared, list, flags, host, &fd);
  if (error) return driver.clReleaseMemObject(mem), no_object(error, code);
  return close_import(shared, fd);
}

#define HANDOVER(function, name, acquiring) \
  static cl_int function(cl_command_queue queue, cl_uint count, const cl_mem *mems, cl_uint waits, \
                         const cl_event *after, cl_event *event) { \
    Call call = enter_enqueue(name, queue, waits, after); \
    use_all(&call, MEM, count, mems); \
    cl_int error = call.error ?: check_handover(call, acquiring, false, queue, count, mems) \
                              ?: hand_over(acquiring, CL_FALSE, queue, count, mems, waits, after, event); \
    if (!error && event) created(EVENT, *event); \
    return error; \
  }
HANDOVER(acquire, "clEnqueueAcquireExternalMemObjectsKHR", true)
HANDOVER(release, "clEnqueueReleaseExternalMemObjectsKHR", false)

void *external_memory_command(const char *name) {
  if (strcmp(name, "clEnqueueAcquireExternalMemObjectsKHR") == 0) return acquire;
  return strcmp(name, "clEnqueueReleaseExternalMemObjectsKHR") == 0 ? release : NULL;
}

void install_external_memory(cl_icd_dispatch *table) {
  table->clCreateBufferWithProperties = create_buffer;
  table->clCreateImageWithProperties = create_image;
}
