#include "backends/vulkan/plugin/pipelines.hpp"

#include <fmt/format.h>

#include "bench/base/text.hpp"

namespace flopcheck::vulkan {
namespace {

constexpr VkPushConstantRange all_constants{VK_SHADER_STAGE_COMPUTE_BIT, 0, push_constant_bytes};
constexpr VkPipelineCreateFlags capture_statistics = VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR;
// The harness gives the size of a matrix kernel's group for warps of this many threads.
constexpr uint32_t harness_lanes = 32;
// Each driver has its own names. These are those of RADV, of old and new ANV, and of NVK.
constexpr std::string_view spill_statistics = "scratch size,spill count,spills,spills to memory";

}  // namespace

Pipelines::Pipelines(const Context& context, bool has_statistics, const Matrices* matrices)
    : context_(context),
      has_statistics_(has_statistics),
      matrices_(matrices),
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
  if (!built) {
    built = shader->schedule.starts_with("matrix")
                ? build_for_matrices(*shader, kernel.group_size / harness_lanes)
                : build(*shader, nullptr, 0, nullptr);
  }
  return built.get();
}

Owned<VkPipeline> Pipelines::build(const Shader& shader, const void* next,
                                   VkPipelineShaderStageCreateFlags flags,
                                   const VkSpecializationInfo* constants) const {
  const auto module = context_.make(context_.vkCreateShaderModule, context_.vkDestroyShaderModule,
                                    {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                     .codeSize = shader.code.size_bytes(),
                                     .pCode = shader.code.data()});
  const VkComputePipelineCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
      .flags = has_statistics_ ? capture_statistics : 0,
      .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                .pNext = next,
                .flags = flags,
                .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                .module = module.get(),
                .pName = "main",
                .pSpecializationInfo = constants},
      .layout = layout()};
  VkPipeline pipeline = nullptr;
  context_.vkCreateComputePipelines(context_.handle, nullptr, 1, &info, nullptr, &pipeline);
  return context_.own(pipeline, context_.vkDestroyPipeline);
}

Owned<VkPipeline> Pipelines::build_for_matrices(const Shader& shader, uint32_t warps) const {
  if (matrices_ == nullptr)
    throw kit::Failure(FLOPCHECK_UNSUPPORTED, "the device was opened without cooperative matrices");
  const auto [m, n, k, lanes, has_other_lanes] =
      matrices_->shape(shader.schedule.ends_with("-bf16"));
  const std::array values = {m, n, k, lanes, warps * lanes};
  std::array<VkSpecializationMapEntry, values.size()> entries{};
  for (uint32_t id = 0; id < entries.size(); ++id) entries.at(id) = {id, 4 * id, 4};
  const VkSpecializationInfo constants{entries.size(), entries.data(), sizeof values,
                                       values.data()};
  const VkPipelineShaderStageRequiredSubgroupSizeCreateInfoEXT size{
      VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO_EXT, nullptr,
      lanes};
  return build(shader, has_other_lanes ? &size : nullptr,
               VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT_EXT, &constants);
}

uint64_t Pipelines::spills(const FlopcheckKernel& kernel) {
  if (!has_statistics_) return 0;
  const VkPipelineExecutableInfoKHR shader{.sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INFO_KHR,
                                           .pipeline = of(kernel)};
  // The statistics only advise, so a driver that fails to give them is not at fault.
  const auto list = context_.vkGetPipelineExecutableStatisticsKHR.unchecked;
  uint32_t count = 0;
  if (list == nullptr || list(context_.handle, &shader, &count, nullptr) != VK_SUCCESS) return 0;
  std::vector<VkPipelineExecutableStatisticKHR> all(
      count, {VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_STATISTIC_KHR});
  list(context_.handle, &shader, &count, all.data());
  uint64_t sum = 0;
  for (const VkPipelineExecutableStatisticKHR& one : all) {
    if (one.format == VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_UINT64_KHR &&
        contains(split(spill_statistics, ","), lower_case(one.name)))
      sum += one.value.u64;
  }
  return sum;
}

}  // namespace flopcheck::vulkan
