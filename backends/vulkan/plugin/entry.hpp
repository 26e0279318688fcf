// The way to one driver, which differs between systems.
#pragma once

#include "backends/shared_library.hpp"
#include "backends/vulkan/plugin/api.hpp"
#include "bench/model/library.hpp"

namespace flopcheck::vulkan {

// It leads to this driver and no other, and through no implicit layer.
PFN_vkGetInstanceProcAddr entry_to(const Icd& driver, const SharedLibrary& loader);

}  // namespace flopcheck::vulkan
