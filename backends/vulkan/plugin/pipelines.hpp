// Has the driver compile each of our shaders once.
#pragma once

#include <map>

#include "backends/vulkan/plugin/matrices.hpp"
#include "backends/vulkan/plugin/shaders.hpp"

namespace flopcheck::vulkan {

// What every device allows.
inline constexpr uint32_t push_constant_bytes = 128;

class Pipelines {
 public:
  // `matrices` is null unless the device was created with them.
  Pipelines(const Context& context, bool has_statistics, const Matrices* matrices);

  VkPipeline of(const FlopcheckKernel& kernel);
  // The sum of the driver's counts of spills and of scratch memory; 0 if it has none.
  uint64_t spills(const FlopcheckKernel& kernel);
  // All pipelines have this layout: push constants, and no descriptors.
  VkPipelineLayout layout() const { return layout_.get(); }

 private:
  Owned<VkPipeline> build(const Shader& shader, const void* next,
                          VkPipelineShaderStageCreateFlags flags,
                          const VkSpecializationInfo* constants) const;
  Owned<VkPipeline> build_for_matrices(const Shader& shader, uint32_t warps) const;

  const Context& context_;
  bool has_statistics_;
  const Matrices* matrices_;
  Owned<VkPipelineLayout> layout_;
  std::map<const Shader*, Owned<VkPipeline>> built_;
};

}  // namespace flopcheck::vulkan
