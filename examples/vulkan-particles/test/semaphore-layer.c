// A Vulkan layer for tests only, which gives lavapipe VK_KHR_external_semaphore_fd. A semaphore's descriptor is an
// eventfd, as in the OpenCL test layer: writing 1 signals it, and a wait reads that back.
// It serves one instance and one device at a time, and one batch in each vkQueueSubmit.
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>
#include <vulkan/vk_layer.h>

enum { MOST = 16, PATIENCE_MS = 60000 };
#define OPAQUE_FD VK_EXTERNAL_SEMAPHORE_HANDLE_TYPE_OPAQUE_FD_BIT
#define NEXT(name) ((PFN_##name)next_device_proc(device, #name))

static PFN_vkGetInstanceProcAddr next_instance_proc;
static PFN_vkGetDeviceProcAddr next_device_proc;
static PFN_vkCreateDevice next_create_device;
static PFN_vkEnumerateDeviceExtensionProperties next_extensions;
static VkDevice device;

static struct Shared {
  VkSemaphore semaphore;
  int fd;
} shared[MOST];

// The signal that is sent when the last submission has run.
static struct {
  pthread_t thread;
  VkFence fence;
  int fd;
} pending;

static void require(int condition, const char *rule) {
  if (condition) return;
  fprintf(stderr, "semaphore layer: %s\n", rule);
  abort();
}

static struct Shared *find(VkSemaphore semaphore) {
  for (int i = 0; i < MOST; i++)
    if (shared[i].semaphore == semaphore) return &shared[i];
  return NULL;
}

// Consumes the semaphore's signal, if it gets one in time.
static int take_signal(int fd, int milliseconds) {
  eventfd_t signals = 0;
  if (poll(&(struct pollfd){fd, POLLIN, 0}, 1, milliseconds) == 1) eventfd_read(fd, &signals);
  require(signals <= 1, "a semaphore was signalled twice with no wait");
  return signals;
}

static void *signal_when_run(void *unused) {
  NEXT(vkWaitForFences)(device, 1, &pending.fence, VK_TRUE, UINT64_MAX);
  require(!take_signal(pending.fd, 0), "a semaphore was signalled twice with no wait");
  eventfd_write(pending.fd, 1);
  return unused;
}

static void settle(void) {
  if (!pending.fence) return;
  pthread_join(pending.thread, NULL);
  NEXT(vkDestroyFence)(device, pending.fence, NULL);
  pending.fence = VK_NULL_HANDLE;
}

static VkResult QueueSubmit(VkQueue queue, uint32_t count, const VkSubmitInfo *given, VkFence fence) {
  require(count == 1 && given->waitSemaphoreCount <= MOST && given->signalSemaphoreCount <= MOST, "too large a submit");
  settle();
  VkSemaphore waits[MOST], signals[MOST];
  VkPipelineStageFlags stages[MOST];
  VkSubmitInfo batch = *given;
  batch.waitSemaphoreCount = batch.signalSemaphoreCount = 0;
  batch.pWaitSemaphores = waits;
  batch.pWaitDstStageMask = stages;
  batch.pSignalSemaphores = signals;

  for (uint32_t i = 0; i < given->waitSemaphoreCount; i++) {
    struct Shared *wait = find(given->pWaitSemaphores[i]);
    if (wait) {
      require(take_signal(wait->fd, PATIENCE_MS), "a semaphore was never signalled");
    } else {
      stages[batch.waitSemaphoreCount] = given->pWaitDstStageMask[i];
      waits[batch.waitSemaphoreCount++] = given->pWaitSemaphores[i];
    }
  }
  struct Shared *signal = NULL;
  for (uint32_t i = 0; i < given->signalSemaphoreCount; i++) {
    struct Shared *found = find(given->pSignalSemaphores[i]);
    require(!found || !signal, "only one shared semaphore can be signalled at a time");
    if (found) signal = found;
    else signals[batch.signalSemaphoreCount++] = given->pSignalSemaphores[i];
  }

  VkResult result = NEXT(vkQueueSubmit)(queue, 1, &batch, fence);
  if (result != VK_SUCCESS || !signal) return result;
  NEXT(vkCreateFence)(device, &(VkFenceCreateInfo){.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO}, NULL, &pending.fence);
  result = NEXT(vkQueueSubmit)(queue, 0, NULL, pending.fence);
  pending.fd = signal->fd;
  pthread_create(&pending.thread, NULL, signal_when_run, NULL);
  return result;
}

static VkResult CreateSemaphore(VkDevice, const VkSemaphoreCreateInfo *info, const VkAllocationCallbacks *allocator,
                                VkSemaphore *semaphore) {
  const VkExportSemaphoreCreateInfo *export = info->pNext;
  VkResult result = NEXT(vkCreateSemaphore)(device, &(VkSemaphoreCreateInfo){.sType = info->sType}, allocator, semaphore);
  if (result != VK_SUCCESS || !export) return result;
  require(export->sType == VK_STRUCTURE_TYPE_EXPORT_SEMAPHORE_CREATE_INFO && export->handleTypes == OPAQUE_FD,
          "only opaque fds can be exported");
  struct Shared *slot = find(VK_NULL_HANDLE);
  require(slot != NULL, "too many shared semaphores");
  *slot = (struct Shared){*semaphore, eventfd(0, EFD_CLOEXEC)};
  return result;
}

static void DestroySemaphore(VkDevice, VkSemaphore semaphore, const VkAllocationCallbacks *allocator) {
  struct Shared *slot = semaphore ? find(semaphore) : NULL;
  if (slot) {
    settle();
    take_signal(slot->fd, 0);
    close(slot->fd);
    slot->semaphore = VK_NULL_HANDLE;
  }
  NEXT(vkDestroySemaphore)(device, semaphore, allocator);
}

static VkResult GetSemaphoreFdKHR(VkDevice, const VkSemaphoreGetFdInfoKHR *info, int *fd) {
  struct Shared *slot = find(info->semaphore);
  require(slot && info->handleType == OPAQUE_FD, "the semaphore was not created for this export");
  *fd = dup(slot->fd);
  return VK_SUCCESS;
}

static void GetPhysicalDeviceExternalSemaphoreProperties(VkPhysicalDevice, const VkPhysicalDeviceExternalSemaphoreInfo *info,
                                                         VkExternalSemaphoreProperties *properties) {
  properties->compatibleHandleTypes = info->handleType & OPAQUE_FD;
  properties->externalSemaphoreFeatures = info->handleType == OPAQUE_FD ? VK_EXTERNAL_SEMAPHORE_FEATURE_EXPORTABLE_BIT : 0;
}

static VkResult EnumerateDeviceExtensionProperties(VkPhysicalDevice physical, const char *layer, uint32_t *count,
                                                   VkExtensionProperties *list) {
  uint32_t room = *count;
  VkResult result = next_extensions(physical, layer, count, list);
  if (layer || result != VK_SUCCESS) return result;
  if (list && *count == room) return VK_INCOMPLETE;
  if (list) list[*count] = (VkExtensionProperties){VK_KHR_EXTERNAL_SEMAPHORE_FD_EXTENSION_NAME, 1};
  ++*count;
  return VK_SUCCESS;
}

// The loader's link to the next layer. Instance and device links start with the same three members.
static void *link_in(const void *chain, VkStructureType type) {
  const VkLayerInstanceCreateInfo *link = chain;
  while (link->sType != type || link->function != VK_LAYER_LINK_INFO) link = link->pNext;
  return (void *)link;
}

static VkResult CreateInstance(const VkInstanceCreateInfo *info, const VkAllocationCallbacks *allocator, VkInstance *instance) {
  VkLayerInstanceCreateInfo *link = link_in(info->pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO);
  next_instance_proc = link->u.pLayerInfo->pfnNextGetInstanceProcAddr;
  link->u.pLayerInfo = link->u.pLayerInfo->pNext;
  VkResult result = ((PFN_vkCreateInstance)next_instance_proc(NULL, "vkCreateInstance"))(info, allocator, instance);
  if (result != VK_SUCCESS) return result;
  next_create_device = (PFN_vkCreateDevice)next_instance_proc(*instance, "vkCreateDevice");
  next_extensions = (PFN_vkEnumerateDeviceExtensionProperties)next_instance_proc(*instance, "vkEnumerateDeviceExtensionProperties");
  return result;
}

// The loader leaves out of the driver's list the extension that our manifest claims.
static VkResult CreateDevice(VkPhysicalDevice physical, const VkDeviceCreateInfo *info, const VkAllocationCallbacks *allocator,
                             VkDevice *created) {
  VkLayerDeviceCreateInfo *link = link_in(info->pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO);
  next_device_proc = link->u.pLayerInfo->pfnNextGetDeviceProcAddr;
  link->u.pLayerInfo = link->u.pLayerInfo->pNext;
  VkResult result = next_create_device(physical, info, allocator, created);
  device = *created;
  return result;
}

#define OURS(command) \
  if (!strcmp(name, "vk" #command)) return (PFN_vkVoidFunction)command

static PFN_vkVoidFunction GetDeviceProcAddr(VkDevice of, const char *name) {
  OURS(GetDeviceProcAddr);
  OURS(CreateSemaphore);
  OURS(DestroySemaphore);
  OURS(GetSemaphoreFdKHR);
  OURS(QueueSubmit);
  return of ? next_device_proc(of, name) : NULL;
}

static PFN_vkVoidFunction GetInstanceProcAddr(VkInstance instance, const char *name) {
  OURS(GetInstanceProcAddr);
  OURS(CreateInstance);
  OURS(CreateDevice);
  OURS(EnumerateDeviceExtensionProperties);
  OURS(GetPhysicalDeviceExternalSemaphoreProperties);
  PFN_vkVoidFunction ours = GetDeviceProcAddr(NULL, name);
  return ours ? ours : next_instance_proc(instance, name);
}

VkResult vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface *interface) {
  interface->loaderLayerInterfaceVersion = 2;
  interface->pfnGetInstanceProcAddr = GetInstanceProcAddr;
  interface->pfnGetDeviceProcAddr = GetDeviceProcAddr;
  return VK_SUCCESS;
}
