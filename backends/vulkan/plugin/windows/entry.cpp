// For an administrator, the loader ignores the variables that choose a driver. So we load the
// driver as the loader would.
#include "backends/vulkan/plugin/drivers.hpp"

namespace flopcheck::vulkan {

PFN_vkGetInstanceProcAddr entry_to(const Icd& driver, const SharedLibrary& /*loader*/) {
  const SharedLibrary library(driver.library, FLOPCHECK_ABSENT);
  // From the next version on, a driver may wait to be told which adapter to list.
  uint32_t interface_version = 5;
  if (const auto negotiate =
          library.find<VkResult (*)(uint32_t*)>("vk_icdNegotiateLoaderICDInterfaceVersion"))
    negotiate(&interface_version);
  return library.require<PFN_vkGetInstanceProcAddr>("vk_icdGetInstanceProcAddr");
}

}  // namespace flopcheck::vulkan
