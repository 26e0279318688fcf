#include "backends/vulkan/plugin/matrices.hpp"

#include <algorithm>

namespace flopcheck::vulkan {
namespace {

constexpr int32_t component_f16 = 0;
constexpr int32_t component_f32 = 1;
constexpr int32_t component_bf16 = 1000141000;
constexpr int32_t subgroup_scope = 3;
// AMD's GPUs also have warps of 64, in which each thread holds an operand twice.
constexpr uint32_t best_lanes = 32;
constexpr uint32_t most_lanes = 64;

struct Lanes {
  uint32_t count;  // 0 if a compute shader can have no size of subgroup that suits ours.
  bool has_others;
};

struct Offered {
  VkStructureType type = static_cast<VkStructureType>(1000506001);
  void* next = nullptr;
  uint32_t m = 0, n = 0, k = 0;
  int32_t a = 0, b = 0, c = 0, result = 0;
  VkBool32 saturates = VK_FALSE;
  int32_t scope = 0;
};

// The largest that the shaders can use.
std::optional<MatrixShape> best_shape(const std::vector<Offered>& offered, int32_t input,
                                      Lanes lanes) {
  const auto fits = [](uint32_t size) { return size == 8 || size == 16; };
  std::optional<MatrixShape> best;
  for (const Offered& one : offered) {
    if (one.a == input && one.b == input && one.c == component_f32 && one.result == component_f32 &&
        one.scope == subgroup_scope && one.saturates == VK_FALSE && fits(one.m) && fits(one.n) &&
        fits(one.k) && (!best || one.m * one.n * one.k > best->m * best->n * best->k))
      best = {one.m, one.n, one.k, lanes.count, lanes.has_others};
  }
  return best;
}

Lanes lanes_of(const Instance& instance, VkPhysicalDevice device) {
  VkPhysicalDeviceSubgroupSizeControlPropertiesEXT sizes{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_PROPERTIES_EXT};
  VkPhysicalDeviceProperties2 all{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &sizes};
  instance.vkGetPhysicalDeviceProperties2(device, &all);
  const uint32_t lanes =
      std::max(sizes.minSubgroupSize, std::min(best_lanes, sizes.maxSubgroupSize));
  const bool has_others = sizes.minSubgroupSize != sizes.maxSubgroupSize;
  const bool may_choose = (sizes.requiredSubgroupSizeStages & VK_SHADER_STAGE_COMPUTE_BIT) != 0;
  return {(may_choose || !has_others) && lanes <= most_lanes ? lanes : 0, has_others};
}

void require(bool holds, const std::string& what) {
  if (!holds) throw kit::Failure(FLOPCHECK_UNSUPPORTED, "its driver offers no " + what);
}

}  // namespace

Matrices::Matrices(const Instance& instance, VkPhysicalDevice device, bool has_bf16) {
  VkPhysicalDeviceVulkan12Features newer{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
                                         &sizing_};
  sizing_.pNext = &matrix_features_;
  if (has_bf16) matrix_features_.next = &bf16_features_;
  VkPhysicalDeviceFeatures2 all{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, &newer};
  instance.vkGetPhysicalDeviceFeatures2(device, &all);
  require(matrix_features_.matrices == VK_TRUE, "cooperativeMatrix");
  require(newer.shaderFloat16 == VK_TRUE, "shaderFloat16");
  require(newer.vulkanMemoryModel == VK_TRUE, "vulkanMemoryModel");
  const Lanes lanes = lanes_of(instance, device);
  require(sizing_.subgroupSizeControl == VK_TRUE && sizing_.computeFullSubgroups == VK_TRUE &&
              lanes.count > 0,
          "full subgroups of a fixed size up to 64");

  using List = VkResult (*)(VkPhysicalDevice, uint32_t*, Offered*);
  const char* name = "vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR";
  const auto offered = listed<Offered>(
      Function<List>{name, reinterpret_cast<List>(instance.lookup(instance.handle, name))}, device);
  f16_ = best_shape(offered, component_f16, lanes);
  if (bf16_features_.matrices == VK_TRUE) bf16_ = best_shape(offered, component_bf16, lanes);
}

void Matrices::enable(VkPhysicalDeviceVulkan12Features& features,
                      std::vector<const char*>& extensions) {
  features.shaderFloat16 = features.vulkanMemoryModel = VK_TRUE;
  matrix_features_.robust_access = VK_FALSE;
  matrix_features_.next = bf16_ ? &bf16_features_ : features.pNext;
  bf16_features_.next = features.pNext;
  features.pNext = &sizing_;
  extensions.insert(extensions.end(),
                    {matrix_extension, VK_EXT_SUBGROUP_SIZE_CONTROL_EXTENSION_NAME});
  if (bf16_) extensions.push_back(bf16_extension);
}

MatrixShape Matrices::shape(bool bf16) const {
  const std::optional<MatrixShape>& own = bf16 ? bf16_ : f16_;
  require(own.has_value(),
          std::string("cooperative matrices of ") + (bf16 ? "bf16" : "f16") + " with f32 sums");
  return own.value();
}

}  // namespace flopcheck::vulkan
