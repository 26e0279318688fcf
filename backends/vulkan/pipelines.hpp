// Has the driver compile each of our shaders once.
#pragma once

#include <map>

#include "backends/vulkan/api.hpp"
#include "backends/vulkan/shaders.hpp"

namespace flopcheck::vulkan {

// What every device allows.
inline constexpr uint32_t push_constant_bytes = 128;

class Pipelines {
 public:
  explicit Pipelines(const Context& context);

  VkPipeline of(const FlopcheckKernel& kernel);
  // They all have the same: push constants, and no descriptors.
  VkPipelineLayout layout() const { return layout_.get(); }

 private:
  const Context& context_;
  Owned<VkPipelineLayout> layout_;
  std::map<const Shader*, Owned<VkPipeline>> built_;
};

}  // namespace flopcheck::vulkan
