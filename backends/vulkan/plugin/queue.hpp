// Records commands for one queue, submits them, and times them.
#pragma once

#include "backends/vulkan/plugin/device.hpp"

namespace flopcheck::vulkan {

// A batch is `start`, any number of `flush`, `finish` and `wait`. Commands go into `commands()`
// between the first two. Each batch sees all that the earlier ones wrote, and so does the host.
class Queue {
 public:
  Queue(const Context& context, const PhysicalDevice& device);

  enum class Timing { off, on };
  void start(Timing timing);
  VkCommandBuffer commands() const { return buffers_[used_ - 1]; }
  // The next dispatch starts once the earlier ones have ended, and sees what they wrote.
  void order_dispatches() const;
  // Submits what has been recorded, and goes on.
  void flush();
  void finish();
  bool is_done() const;
  // The batch's time by the device's clock; NaN if it was not timed or there is no such clock.
  double wait() const;

 private:
  void begin_buffer();
  void submit(VkFence fence) const;
  void barrier(VkPipelineStageFlags stages, VkAccessFlags writes, VkPipelineStageFlags next_stages,
               VkAccessFlags next_accesses) const;

  const Context& context_;
  PhysicalDevice::Family family_;
  double tick_s_;
  VkQueue queue_ = nullptr;
  Owned<VkCommandPool> pool_;
  Owned<VkFence> fence_;
  Owned<VkQueryPool> stamps_;
  std::vector<VkCommandBuffer> buffers_;
  size_t used_ = 0;
  bool timed_ = false;
};

}  // namespace flopcheck::vulkan
