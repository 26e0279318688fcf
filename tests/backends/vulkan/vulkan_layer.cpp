// A Vulkan layer over a real driver, for one instance and one device. LAYER_DOES lists what it
// does:
//   discrete    the device claims to be a discrete GPU of AMD's, PCI id 1002:744c, with 96 units
//   nvidia      and instead to be the test CUDA driver's first GPU, with its address and UUID
//   old         it offers only Vulkan 1.1
//   few-groups  it allows 3 groups in a dispatch
//   fast-clock  it gives its timestamps a period that is ten times too short
//   audit       it adds a line for each submission to LAYER_LOG: D for a dispatch, B for a barrier
//   crash, hang, empty   as the instance is created
//   no-matrices it crashes when it is asked about cooperative matrices
//   bf16        it lists the extension for bf16 numbers, and has no matrices of them
//   lose        the device is lost at the first dispatch
#include <unistd.h>
#include <vulkan/vk_layer.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <string>

namespace {

PFN_vkGetInstanceProcAddr next_instance_lookup;
PFN_vkGetDeviceProcAddr next_device_lookup;
VkInstance the_instance;
std::map<std::string, PFN_vkVoidFunction> next_functions;
std::string recorded;

#define NEXT(name) reinterpret_cast<PFN_##name>(next_functions.at(#name))

bool does(const char* word) {
  const char* words = std::getenv("LAYER_DOES");
  return words != nullptr && std::strstr(words, word) != nullptr;
}

// The loader's entry in a chain of create infos, which leads to the next layer.
template <typename Link>
Link* link_in(const void* chain, VkStructureType type) {
  auto* link = static_cast<Link*>(const_cast<void*>(chain));
  while (link->sType != type || link->function != VK_LAYER_LINK_INFO)
    link = static_cast<Link*>(const_cast<void*>(link->pNext));
  return link;
}

void get_properties(VkPhysicalDevice device, VkPhysicalDeviceProperties* about) {
  NEXT(vkGetPhysicalDeviceProperties)(device, about);
  if (does("discrete") || does("nvidia")) {
    about->deviceType = VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU;
    about->vendorID = does("nvidia") ? 0x10de : 0x1002;
    about->deviceID = 0x744c;
  }
  if (does("old")) about->apiVersion = VK_API_VERSION_1_1;
  if (does("few-groups")) about->limits.maxComputeWorkGroupCount[0] = 3;
  if (does("fast-clock")) about->limits.timestampPeriod /= 10;
}

void get_properties_2(VkPhysicalDevice device, VkPhysicalDeviceProperties2* about) {
  NEXT(vkGetPhysicalDeviceProperties2)(device, about);
  get_properties(device, &about->properties);
  auto* more = static_cast<VkBaseOutStructure*>(about->pNext);
  for (; more != nullptr; more = more->pNext) {
    if (more->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_CORE_PROPERTIES_2_AMD)
      reinterpret_cast<VkPhysicalDeviceShaderCoreProperties2AMD*>(more)->activeComputeUnitCount =
          96;
    if (!does("nvidia")) continue;
    if (more->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES)
      reinterpret_cast<VkPhysicalDeviceDriverProperties*>(more)->driverID =
          VK_DRIVER_ID_NVIDIA_PROPRIETARY;
    if (more->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PCI_BUS_INFO_PROPERTIES_EXT)
      reinterpret_cast<VkPhysicalDevicePCIBusInfoPropertiesEXT*>(more)->pciBus = 0x3b;
    if (more->sType != VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ID_PROPERTIES) continue;
    for (int at = 0; at < 16; ++at)
      reinterpret_cast<VkPhysicalDeviceIDProperties*>(more)->deviceUUID[at] = at % 15 * 0x11;
  }
}

void get_features_2(VkPhysicalDevice device, VkPhysicalDeviceFeatures2* features) {
  constexpr int matrix_features = 1000506000;
  for (auto* more = static_cast<VkBaseOutStructure*>(features->pNext); more != nullptr;
       more = more->pNext) {
    if (does("no-matrices") && more->sType == matrix_features) std::abort();
  }
  NEXT(vkGetPhysicalDeviceFeatures2)(device, features);
}

VkResult list_extensions(VkPhysicalDevice device, const char* layer, uint32_t* count,
                         VkExtensionProperties* extensions) {
  const VkResult result =
      NEXT(vkEnumerateDeviceExtensionProperties)(device, layer, count, extensions);
  if (extensions != nullptr && does("nvidia"))
    extensions[*count - 1] = {VK_EXT_PCI_BUS_INFO_EXTENSION_NAME, 2};
  if (extensions != nullptr && does("bf16")) extensions[*count - 1] = {"VK_KHR_shader_bfloat16", 1};
  if (extensions != nullptr && does("discrete"))
    extensions[*count - 1] = {VK_AMD_SHADER_CORE_PROPERTIES_2_EXTENSION_NAME, 1};
  return result;
}

void dispatch(VkCommandBuffer commands, uint32_t across, uint32_t down, uint32_t deep) {
  if (does("few-groups") && across > 3) std::abort();
  recorded += 'D';
  NEXT(vkCmdDispatch)(commands, across, down, deep);
}

void barrier(VkCommandBuffer commands, VkPipelineStageFlags from, VkPipelineStageFlags to,
             VkDependencyFlags flags, uint32_t count, const VkMemoryBarrier* memory,
             uint32_t buffer_count, const VkBufferMemoryBarrier* buffers, uint32_t image_count,
             const VkImageMemoryBarrier* images) {
  constexpr VkAccessFlags both = VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT;
  if ((from & to & VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT) != 0 && count == 1 &&
      (memory->srcAccessMask & VK_ACCESS_SHADER_WRITE_BIT) != 0 &&
      (memory->dstAccessMask & both) == both)
    recorded += 'B';
  NEXT(vkCmdPipelineBarrier)
  (commands, from, to, flags, count, memory, buffer_count, buffers, image_count, images);
}

VkResult submit(VkQueue queue, uint32_t count, const VkSubmitInfo* batches, VkFence fence) {
  const bool computes = recorded.find('D') != std::string::npos;
  if (does("audit") && computes) {
    FILE* file = std::fopen(std::getenv("LAYER_LOG"), "a");
    std::fprintf(file, "%s\n", recorded.c_str());
    std::fclose(file);
  }
  recorded.clear();
  return does("lose") && computes ? VK_ERROR_DEVICE_LOST
                                  : NEXT(vkQueueSubmit)(queue, count, batches, fence);
}

VkResult create_instance(const VkInstanceCreateInfo* info, const VkAllocationCallbacks* allocator,
                         VkInstance* instance) {
  if (does("crash")) std::abort();
  if (does("hang")) pause();
  if (does("empty")) return VK_ERROR_INITIALIZATION_FAILED;
  auto* link = link_in<VkLayerInstanceCreateInfo>(info->pNext,
                                                  VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO);
  next_instance_lookup = link->u.pLayerInfo->pfnNextGetInstanceProcAddr;
  link->u.pLayerInfo = link->u.pLayerInfo->pNext;
  const VkResult result = reinterpret_cast<PFN_vkCreateInstance>(
      next_instance_lookup(nullptr, "vkCreateInstance"))(info, allocator, instance);
  if (result != VK_SUCCESS) return result;
  the_instance = *instance;
  for (const char* name : {"vkGetPhysicalDeviceProperties", "vkGetPhysicalDeviceProperties2",
                           "vkGetPhysicalDeviceFeatures2", "vkEnumerateDeviceExtensionProperties"})
    next_functions[name] = next_instance_lookup(the_instance, name);
  return result;
}

VkResult create_device(VkPhysicalDevice physical, const VkDeviceCreateInfo* info,
                       const VkAllocationCallbacks* allocator, VkDevice* device) {
  auto* link =
      link_in<VkLayerDeviceCreateInfo>(info->pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO);
  const auto create = reinterpret_cast<PFN_vkCreateDevice>(
      link->u.pLayerInfo->pfnNextGetInstanceProcAddr(the_instance, "vkCreateDevice"));
  next_device_lookup = link->u.pLayerInfo->pfnNextGetDeviceProcAddr;
  link->u.pLayerInfo = link->u.pLayerInfo->pNext;
  const VkResult result = create(physical, info, allocator, device);
  for (const char* name : {"vkCmdDispatch", "vkCmdPipelineBarrier", "vkQueueSubmit"}) {
    if (result == VK_SUCCESS) next_functions[name] = next_device_lookup(*device, name);
  }
  return result;
}

template <typename Function>
PFN_vkVoidFunction plain(Function function) {
  return reinterpret_cast<PFN_vkVoidFunction>(function);
}

PFN_vkVoidFunction device_lookup(VkDevice device, const char* name) {
  const std::map<std::string, PFN_vkVoidFunction> own = {
      {"vkGetDeviceProcAddr", plain(device_lookup)},
      {"vkCmdDispatch", plain(dispatch)},
      {"vkCmdPipelineBarrier", plain(barrier)},
      {"vkQueueSubmit", plain(submit)}};
  return own.contains(name) ? own.at(name) : next_device_lookup(device, name);
}

PFN_vkVoidFunction instance_lookup(VkInstance instance, const char* name) {
  const std::map<std::string, PFN_vkVoidFunction> own = {
      {"vkGetInstanceProcAddr", plain(instance_lookup)},
      {"vkCreateInstance", plain(create_instance)},
      {"vkCreateDevice", plain(create_device)},
      {"vkGetPhysicalDeviceProperties", plain(get_properties)},
      {"vkGetPhysicalDeviceProperties2", plain(get_properties_2)},
      {"vkGetPhysicalDeviceFeatures2", plain(get_features_2)},
      {"vkEnumerateDeviceExtensionProperties", plain(list_extensions)}};
  if (own.contains(name)) return own.at(name);
  return next_instance_lookup == nullptr ? nullptr : next_instance_lookup(instance, name);
}

}  // namespace

[[gnu::visibility("default")]] VkResult vkNegotiateLoaderLayerInterfaceVersion(
    VkNegotiateLayerInterface* agreed) {
  agreed->loaderLayerInterfaceVersion = 2;
  agreed->pfnGetInstanceProcAddr = instance_lookup;
  agreed->pfnGetDeviceProcAddr = device_lookup;
  return VK_SUCCESS;
}
