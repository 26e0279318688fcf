#include "backends/vulkan/pipelines.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace flopcheck::vulkan {
namespace {

constexpr VkPushConstantRange all_constants{VK_SHADER_STAGE_COMPUTE_BIT, 0, push_constant_bytes};

}  // namespace

Pipelines::Pipelines(const Context& context)
    : context_(context),
      layout_(context.make(context.vkCreatePipelineLayout, context.vkDestroyPipelineLayout,
                           {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                            .pushConstantRangeCount = 1,
                            .pPushConstantRanges = &all_constants})) {}

VkPipeline Pipelines::of(const FlopcheckKernel& kernel) {
  const std::span<const Shader> all = shaders();
  const auto shader = std::ranges::find_if(all, [&](const Shader& one) {
    return one.schedule == kernel.schedule && one.entry == kernel.name;
  });
  if (shader == all.end()) {
    throw kit::Failure(FLOPCHECK_UNSUPPORTED,
                       fmt::format("this build has no {} of {}", kernel.name, kernel.schedule));
  }
  Owned<VkPipeline>& built = built_[&*shader];
  if (built) return built.get();
  const auto module = context_.make(context_.vkCreateShaderModule, context_.vkDestroyShaderModule,
                                    {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                     .codeSize = shader->code.size_bytes(),
                                     .pCode = shader->code.data()});
  const VkComputePipelineCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
      .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                .module = module.get(),
                .pName = "main"},
      .layout = layout()};
  VkPipeline pipeline = nullptr;
  context_.vkCreateComputePipelines(context_.handle, nullptr, 1, &info, nullptr, &pipeline);
  built = context_.own(pipeline, context_.vkDestroyPipeline);
  return pipeline;
}

}  // namespace flopcheck::vulkan
