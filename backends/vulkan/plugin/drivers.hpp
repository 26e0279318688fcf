// Finds the registered Vulkan drivers, and starts one of them alone.
#pragma once

#include "backends/shared_library.hpp"
#include "backends/vulkan/plugin/api.hpp"
#include "bench/model/library.hpp"

namespace flopcheck::vulkan {

// Each driver once. A key is the path of a manifest. Without a loader, that is the only entry.
kit::Pairs registered_drivers();

struct StartedDriver {
  Instance instance;
  std::vector<VkPhysicalDevice> devices;
};

// It must be the process's first use of Vulkan, and the driver then stays. One that does not start
// is absent, as it is to any program: Mesa installs its drivers for all makers, whatever the
// machine has. The doctor's rules say when that matters.
const StartedDriver& start_driver(const std::string& key);

// An entry point that reaches only this driver, and no implicit layer. Each system has its own way.
PFN_vkGetInstanceProcAddr entry_to(const Icd& driver, const SharedLibrary& loader);

}  // namespace flopcheck::vulkan
