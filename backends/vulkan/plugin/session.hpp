#pragma once

#include "backends/vulkan/plugin/api.hpp"

namespace flopcheck::vulkan {

std::unique_ptr<FlopcheckSession> open_session(const Instance& instance, VkPhysicalDevice device);

}  // namespace flopcheck::vulkan
