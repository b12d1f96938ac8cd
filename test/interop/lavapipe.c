/* Memory that Vulkan allocates and exports, on Mesa's CPU driver. A failure aborts. */
#include <assert.h>
#include <stddef.h>
#include <vulkan/vulkan.h>

#define MUST(call) assert((call) == VK_SUCCESS)

static VkDevice device;

/* Returns 0 if there is no such driver. */
int open_device(void) {
  VkApplicationInfo application = {VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_1};
  VkInstanceCreateInfo instance_info = {VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .pApplicationInfo = &application};
  VkInstance instance;
  if (vkCreateInstance(&instance_info, NULL, &instance)) return 0;
  VkPhysicalDevice all[16];
  uint32_t count = 16;
  if (vkEnumeratePhysicalDevices(instance, &count, all)) return 0;
  for (uint32_t i = 0; i < count; i++) {
    VkPhysicalDeviceProperties properties;
    vkGetPhysicalDeviceProperties(all[i], &properties);
    if (properties.vendorID != VK_VENDOR_ID_MESA) continue;
    VkDeviceQueueCreateInfo queue = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, .queueCount = 1,
                                     .pQueuePriorities = &(float){1}};
    VkDeviceCreateInfo info = {VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, .queueCreateInfoCount = 1,
                               .pQueueCreateInfos = &queue, .enabledExtensionCount = 1,
                               .ppEnabledExtensionNames = &(const char *){"VK_KHR_external_memory_fd"}};
    return vkCreateDevice(all[i], &info, NULL, &device) == VK_SUCCESS;
  }
  return 0;
}

VkDeviceMemory allocate(size_t bytes) {
  VkExportMemoryAllocateInfo exported = {VK_STRUCTURE_TYPE_EXPORT_MEMORY_ALLOCATE_INFO,
                                         .handleTypes = VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT};
  VkMemoryAllocateInfo info = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &exported, bytes};
  VkDeviceMemory memory;
  MUST(vkAllocateMemory(device, &info, NULL, &memory));
  return memory;
}

void *map(VkDeviceMemory memory) {
  void *data;
  MUST(vkMapMemory(device, memory, 0, VK_WHOLE_SIZE, 0, &data));
  return data;
}

int export_fd(VkDeviceMemory memory) {
  VkMemoryGetFdInfoKHR info = {VK_STRUCTURE_TYPE_MEMORY_GET_FD_INFO_KHR, .memory = memory,
                               .handleType = VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT};
  int fd;
  MUST(((PFN_vkGetMemoryFdKHR)vkGetDeviceProcAddr(device, "vkGetMemoryFdKHR"))(device, &info, &fd));
  return fd;
}

void release(VkDeviceMemory memory) { vkFreeMemory(device, memory, NULL); }
