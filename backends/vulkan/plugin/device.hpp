// What a driver says about one of its devices.
#pragma once

#include <optional>
#include <string_view>

#include "backends/vulkan/plugin/matrices.hpp"

namespace flopcheck::vulkan {

class PhysicalDevice {
 public:
  PhysicalDevice(const Instance& instance, VkPhysicalDevice handle);

  kit::Device describe() const;
  // What its driver would give this process of its largest heap; nothing if it does not tell.
  std::optional<uint64_t> free_bytes() const;

  // With one queue of `family`, and the features that the kernels use. `matrices` may be null.
  VkDevice open(Matrices* matrices) const;
  std::unique_ptr<Matrices> ask_about_matrices() const;

  const VkPhysicalDeviceLimits& limits() const { return properties_.limits; }
  const VkPhysicalDeviceMemoryProperties& memory() const { return memory_; }
  uint32_t largest_heap() const;
  // Whether its compiler tells of a pipeline's registers and scratch memory.
  bool has_statistics() const { return has_statistics_; }

  struct Family {
    uint32_t index = 0;
    uint32_t timestamp_bits = 0;
  };
  // The first that computes. Every other program uses it, and so it is the best tested.
  std::optional<Family> family() const;

 private:
  bool has_extension(std::string_view name) const;
  template <typename Properties>
  Properties more_properties(VkStructureType type) const;
  std::string why_unsupported() const;
  // Empty if the list of extensions and this build allow it.
  std::string why_no_matrices(bool bf16) const;
  std::string bus_address() const;
  uint32_t compute_units() const;

  const Instance& instance_;
  VkPhysicalDevice handle_;
  VkPhysicalDeviceProperties properties_{};
  VkPhysicalDeviceMemoryProperties memory_{};
  std::vector<VkExtensionProperties> extensions_;
  bool has_addresses_ = false;
  bool has_f64_ = false;
  bool has_statistics_ = false;
};

}  // namespace flopcheck::vulkan
