#include "backends/vulkan/plugin/api.hpp"

#include <fmt/format.h>

#include <map>

namespace flopcheck::vulkan {

kit::Failure failure_of(const char* function, VkResult result) {
#define NAMED(error) \
  { error, #error }
  static const std::map<VkResult, const char*> names = {NAMED(VK_ERROR_OUT_OF_HOST_MEMORY),
                                                        NAMED(VK_ERROR_OUT_OF_DEVICE_MEMORY),
                                                        NAMED(VK_ERROR_INITIALIZATION_FAILED),
                                                        NAMED(VK_ERROR_DEVICE_LOST),
                                                        NAMED(VK_ERROR_MEMORY_MAP_FAILED),
                                                        NAMED(VK_ERROR_LAYER_NOT_PRESENT),
                                                        NAMED(VK_ERROR_EXTENSION_NOT_PRESENT),
                                                        NAMED(VK_ERROR_FEATURE_NOT_PRESENT),
                                                        NAMED(VK_ERROR_INCOMPATIBLE_DRIVER),
                                                        NAMED(VK_ERROR_TOO_MANY_OBJECTS),
                                                        NAMED(VK_ERROR_UNKNOWN)};
#undef NAMED
  const auto name = names.find(result);
  const bool full =
      result == VK_ERROR_OUT_OF_HOST_MEMORY || result == VK_ERROR_OUT_OF_DEVICE_MEMORY;
  return {full ? FLOPCHECK_OUT_OF_MEMORY : FLOPCHECK_ERROR,
          fmt::format("{} gave {} ({})", function, name == names.end() ? "an error" : name->second,
                      static_cast<int>(result)),
          {function, result}};
}

}  // namespace flopcheck::vulkan
