#include "backends/vulkan/plugin/queue.hpp"

#include <array>
#include <limits>

namespace flopcheck::vulkan {
namespace {

constexpr VkPipelineStageFlags our_stages =
    VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT | VK_PIPELINE_STAGE_TRANSFER_BIT;
constexpr VkAccessFlags our_writes = VK_ACCESS_SHADER_WRITE_BIT | VK_ACCESS_TRANSFER_WRITE_BIT;
constexpr VkAccessFlags our_reads = VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_TRANSFER_READ_BIT;

}  // namespace

Queue::Queue(const Context& context, const PhysicalDevice& device)
    : context_(context),
      family_(device.family().value()),
      tick_s_(1e-9 * device.limits().timestampPeriod),
      pool_(context.make(context.vkCreateCommandPool, context.vkDestroyCommandPool,
                         {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                          .flags = VK_COMMAND_POOL_CREATE_TRANSIENT_BIT,
                          .queueFamilyIndex = family_.index})),
      fence_(context.make(context.vkCreateFence, context.vkDestroyFence,
                          {VK_STRUCTURE_TYPE_FENCE_CREATE_INFO})),
      stamps_(context.make(context.vkCreateQueryPool, context.vkDestroyQueryPool,
                           {.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                            .queryType = VK_QUERY_TYPE_TIMESTAMP,
                            .queryCount = 2})) {
  context.vkGetDeviceQueue(context.handle, family_.index, 0, &queue_);
}

void Queue::begin_buffer() {
  if (used_ == buffers_.size()) {
    const VkCommandBufferAllocateInfo info{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                           .commandPool = pool_.get(),
                                           .commandBufferCount = 1};
    VkCommandBuffer buffer = nullptr;
    context_.vkAllocateCommandBuffers(context_.handle, &info, &buffer);
    buffers_.push_back(buffer);
  }
  ++used_;
  const VkCommandBufferBeginInfo info{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                      .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
  context_.vkBeginCommandBuffer(commands(), &info);
}

void Queue::barrier(VkPipelineStageFlags stages, VkAccessFlags writes,
                    VkPipelineStageFlags next_stages, VkAccessFlags next_accesses) const {
  const VkMemoryBarrier memory{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, writes, next_accesses};
  context_.vkCmdPipelineBarrier(commands(), stages, next_stages, 0, 1, &memory, 0, nullptr, 0,
                                nullptr);
}

void Queue::submit(VkFence fence) const {
  context_.vkEndCommandBuffer(commands());
  const VkSubmitInfo info{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                          .commandBufferCount = 1,
                          .pCommandBuffers = &buffers_[used_ - 1]};
  context_.vkQueueSubmit(queue_, 1, &info, fence);
}

void Queue::start(Timing timing) {
  VkFence fence = fence_.get();
  context_.vkResetFences(context_.handle, 1, &fence);
  context_.vkResetCommandPool(context_.handle, pool_.get(), 0);
  used_ = 0;
  begin_buffer();
  timed_ = timing == Timing::on && family_.timestamp_bits > 0;
  if (!timed_) return;
  context_.vkCmdResetQueryPool(commands(), stamps_.get(), 0, 2);
  context_.vkCmdWriteTimestamp(commands(), VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT, stamps_.get(), 0);
}

void Queue::order_dispatches() const {
  barrier(VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_ACCESS_SHADER_WRITE_BIT,
          VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT,
          VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT);
}

void Queue::flush() {
  submit(nullptr);
  begin_buffer();
}

void Queue::finish() {
  if (timed_) {
    context_.vkCmdWriteTimestamp(commands(), VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, stamps_.get(),
                                 1);
  }
  barrier(our_stages, our_writes, our_stages | VK_PIPELINE_STAGE_HOST_BIT,
          our_reads | our_writes | VK_ACCESS_HOST_READ_BIT);
  submit(fence_.get());
}

bool Queue::is_done() const {
  return context_.vkGetFenceStatus(context_.handle, fence_.get()) == VK_SUCCESS;
}

double Queue::wait() const {
  VkFence fence = fence_.get();
  context_.vkWaitForFences(context_.handle, 1, &fence, VK_TRUE, UINT64_MAX);
  std::array<uint64_t, 2> ticks{};
  if (!timed_ || context_.vkGetQueryPoolResults(context_.handle, stamps_.get(), 0, 2, sizeof ticks,
                                                ticks.data(), sizeof ticks[0],
                                                VK_QUERY_RESULT_64_BIT) != VK_SUCCESS)
    return std::numeric_limits<double>::quiet_NaN();
  // The counter wraps at its last valid bit.
  const uint64_t valid = UINT64_MAX >> (64 - std::min(family_.timestamp_bits, 64U));
  return static_cast<double>((ticks[1] - ticks[0]) & valid) * tick_s_;
}

}  // namespace flopcheck::vulkan
