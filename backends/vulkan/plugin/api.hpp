// Vulkan's functions, looked up at run time, and its errors.
#pragma once

#define VK_NO_PROTOTYPES
#include <vulkan/vulkan_core.h>

#include <functional>
#include <type_traits>

#include "backends/plugin_kit.hpp"

namespace flopcheck::vulkan {

// "vkCreateInstance gave VK_ERROR_INCOMPATIBLE_DRIVER (-9)"
kit::Failure failure_of(const char* function, VkResult result);

template <typename Pointer>
struct Function;

// Calling it throws a Failure if the driver lacks it or returns an error.
template <typename Result, typename... Arguments>
struct Function<Result (*)(Arguments...)> {
  const char* name;
  Result (*unchecked)(Arguments...);

  Result operator()(Arguments... arguments) const {
    if (unchecked == nullptr)
      throw kit::Failure(FLOPCHECK_ERROR, std::string("the driver has no ") + name);
    if constexpr (std::is_same_v<Result, VkResult>) {
      const VkResult result = unchecked(arguments...);
      if (result < 0) throw failure_of(name, result);
      return result;
    } else {
      return unchecked(arguments...);
    }
  }
};

#define FLOPCHECK_FUNCTION(name)                                 \
  Function<PFN_##name> name {                                    \
#name, reinterpret_cast < PFN_##name>(lookup(handle, #name)) \
  }

struct Instance {
  PFN_vkGetInstanceProcAddr lookup;
  VkInstance handle;
  FLOPCHECK_FUNCTION(vkCreateDevice);
  FLOPCHECK_FUNCTION(vkEnumerateDeviceExtensionProperties);
  FLOPCHECK_FUNCTION(vkEnumeratePhysicalDevices);
  FLOPCHECK_FUNCTION(vkGetDeviceProcAddr);
  FLOPCHECK_FUNCTION(vkGetPhysicalDeviceFeatures2);
  FLOPCHECK_FUNCTION(vkGetPhysicalDeviceMemoryProperties);
  FLOPCHECK_FUNCTION(vkGetPhysicalDeviceMemoryProperties2);
  FLOPCHECK_FUNCTION(vkGetPhysicalDeviceProperties);
  FLOPCHECK_FUNCTION(vkGetPhysicalDeviceProperties2);
  FLOPCHECK_FUNCTION(vkGetPhysicalDeviceQueueFamilyProperties);
};

template <typename Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, std::function<void(Handle)>>;

// A logical device.
struct Context {
  PFN_vkGetDeviceProcAddr lookup;
  VkDevice handle;
  FLOPCHECK_FUNCTION(vkAllocateCommandBuffers);
  FLOPCHECK_FUNCTION(vkAllocateMemory);
  FLOPCHECK_FUNCTION(vkBeginCommandBuffer);
  FLOPCHECK_FUNCTION(vkBindBufferMemory);
  FLOPCHECK_FUNCTION(vkCmdBindPipeline);
  FLOPCHECK_FUNCTION(vkCmdCopyBuffer);
  FLOPCHECK_FUNCTION(vkCmdDispatch);
  FLOPCHECK_FUNCTION(vkCmdPipelineBarrier);
  FLOPCHECK_FUNCTION(vkCmdPushConstants);
  FLOPCHECK_FUNCTION(vkCmdResetQueryPool);
  FLOPCHECK_FUNCTION(vkCmdWriteTimestamp);
  FLOPCHECK_FUNCTION(vkCreateBuffer);
  FLOPCHECK_FUNCTION(vkCreateCommandPool);
  FLOPCHECK_FUNCTION(vkCreateComputePipelines);
  FLOPCHECK_FUNCTION(vkCreateFence);
  FLOPCHECK_FUNCTION(vkCreatePipelineLayout);
  FLOPCHECK_FUNCTION(vkCreateQueryPool);
  FLOPCHECK_FUNCTION(vkCreateShaderModule);
  FLOPCHECK_FUNCTION(vkDestroyBuffer);
  FLOPCHECK_FUNCTION(vkDestroyCommandPool);
  FLOPCHECK_FUNCTION(vkDestroyDevice);
  FLOPCHECK_FUNCTION(vkDestroyFence);
  FLOPCHECK_FUNCTION(vkDestroyPipeline);
  FLOPCHECK_FUNCTION(vkDestroyPipelineLayout);
  FLOPCHECK_FUNCTION(vkDestroyQueryPool);
  FLOPCHECK_FUNCTION(vkDestroyShaderModule);
  FLOPCHECK_FUNCTION(vkEndCommandBuffer);
  FLOPCHECK_FUNCTION(vkFreeMemory);
  FLOPCHECK_FUNCTION(vkGetBufferDeviceAddress);
  FLOPCHECK_FUNCTION(vkGetBufferMemoryRequirements);
  FLOPCHECK_FUNCTION(vkGetDeviceQueue);
  FLOPCHECK_FUNCTION(vkGetFenceStatus);
  FLOPCHECK_FUNCTION(vkGetPipelineExecutableStatisticsKHR);
  FLOPCHECK_FUNCTION(vkGetQueryPoolResults);
  FLOPCHECK_FUNCTION(vkMapMemory);
  FLOPCHECK_FUNCTION(vkQueueSubmit);
  FLOPCHECK_FUNCTION(vkResetCommandPool);
  FLOPCHECK_FUNCTION(vkResetFences);
  FLOPCHECK_FUNCTION(vkWaitForFences);

  // The result must not outlive this context.
  template <typename Handle, typename Destroy>
  Owned<Handle> own(Handle object, const Destroy& destroy) const {
    return {object, [device = handle, destroy](Handle own) { destroy(device, own, nullptr); }};
  }

  template <typename Info, typename Handle, typename Destroy>
  Owned<Handle> make(const Function<VkResult (*)(VkDevice, const Info*,
                                                 const VkAllocationCallbacks*, Handle*)>& create,
                     const Destroy& destroy, const std::type_identity_t<Info>& info) const {
    Handle object = nullptr;
    create(handle, &info, nullptr, &object);
    return own(object, destroy);
  }
};

#undef FLOPCHECK_FUNCTION

// For the functions that end with a count and an array, and tell the count when given no array.
template <typename Element, typename List, typename... Arguments>
std::vector<Element> listed(const List& list, Arguments... arguments) {
  uint32_t count = 0;
  list(arguments..., &count, nullptr);
  std::vector<Element> elements(count);
  if (count > 0) list(arguments..., &count, elements.data());
  elements.resize(count);
  return elements;
}

}  // namespace flopcheck::vulkan
