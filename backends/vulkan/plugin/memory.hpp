// Buffers in a device's own memory, and the copies to and from them.
#pragma once

#include "backends/vulkan/plugin/queue.hpp"

namespace flopcheck::vulkan {

// A buffer with memory of its own.
struct Allocation {
  Owned<VkDeviceMemory> memory;
  Owned<VkBuffer> buffer;
};

// Copies pass through a piece of the host's memory that the device can reach.
class Staging {
 public:
  Staging(const Context& context, const PhysicalDevice& device, Queue& queue);

  void write(VkBuffer to, uint64_t offset, const char* from, uint64_t bytes) const;
  void read(VkBuffer from, uint64_t offset, char* to, uint64_t bytes) const;

 private:
  void copy(VkBuffer from, VkBuffer to, const VkBufferCopy& region) const;

  const Context& context_;
  Queue& queue_;
  Allocation own_;
  void* mapped_ = nullptr;
};

class Buffer final : public FlopcheckBuffer {
 public:
  Buffer(const Context& context, const PhysicalDevice& device, const Staging& staging,
         uint64_t bytes);

  void write(uint64_t offset, const void* from, uint64_t bytes) override {
    staging_.write(own_.buffer.get(), offset, static_cast<const char*>(from), bytes);
  }
  void read(uint64_t offset, void* to, uint64_t bytes) override {
    staging_.read(own_.buffer.get(), offset, static_cast<char*>(to), bytes);
  }
  VkDeviceAddress address() const { return address_; }

 private:
  const Staging& staging_;
  Allocation own_;
  VkDeviceAddress address_;
};

}  // namespace flopcheck::vulkan
