// VK_KHR_cooperative_matrix. Debian 12's headers are older than it, so its few declarations stand
// here.
#pragma once

#include <optional>

#include "backends/vulkan/plugin/api.hpp"

namespace flopcheck::vulkan {

inline constexpr const char* matrix_extension = "VK_KHR_cooperative_matrix";
inline constexpr const char* bf16_extension = "VK_KHR_shader_bfloat16";

// For the shaders' specialisation constants.
struct MatrixShape {
  uint32_t m, n, k, lanes;
  bool has_other_lanes;  // The device has several sizes of subgroup, so a shader must ask for its
                         // own.
};

// What a device offers for our 16-bit kernels. Some drivers crash when they are asked, so only the
// workers for those kernels make one of these.
class Matrices {
 public:
  // Throws an unsupported Failure if the device lacks a feature that the shaders need.
  Matrices(const Instance& instance, VkPhysicalDevice device, bool has_bf16);
  Matrices(const Matrices&) = delete;
  Matrices& operator=(const Matrices&) = delete;

  // Adds what the device must be created with. `features` then points into this object.
  void enable(VkPhysicalDeviceVulkan12Features& features, std::vector<const char*>& extensions);
  // Throws an unsupported Failure if it has none with f32 sums.
  MatrixShape shape(bool bf16) const;

 private:
  struct MatrixFeatures {
    VkStructureType type = static_cast<VkStructureType>(1000506000);
    void* next = nullptr;
    VkBool32 matrices = VK_FALSE, robust_access = VK_FALSE;
  };
  struct Bf16Features {
    VkStructureType type = static_cast<VkStructureType>(1000141000);
    void* next = nullptr;
    VkBool32 numbers = VK_FALSE, dot_product = VK_FALSE, matrices = VK_FALSE;
  };

  MatrixFeatures matrix_features_;
  Bf16Features bf16_features_;
  VkPhysicalDeviceSubgroupSizeControlFeaturesEXT sizing_{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_FEATURES_EXT};
  std::optional<MatrixShape> f16_, bf16_;
};

}  // namespace flopcheck::vulkan
