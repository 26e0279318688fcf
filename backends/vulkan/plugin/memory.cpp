#include "backends/vulkan/plugin/memory.hpp"

#include <algorithm>
#include <cstring>

namespace flopcheck::vulkan {
namespace {

// A piece takes long beside its submission, and stays in the host's last cache.
constexpr uint64_t staging_bytes = 4 << 20;
// All of a piece that is read for its verification, and too little to slow a timed copy.
constexpr uint64_t cleared_bytes = 256 << 10;

enum class Place { device, host };

// Among types that suit equally, a driver lists the plainest first.
uint32_t memory_type(const PhysicalDevice& device, uint32_t allowed_types, Place place) {
  constexpr VkMemoryPropertyFlags mappable =
      VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
  const VkMemoryPropertyFlags needed =
      place == Place::host ? mappable : VkMemoryPropertyFlags{VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT};
  std::optional<uint32_t> first;
  for (uint32_t index = 0; index < device.memory().memoryTypeCount; ++index) {
    const auto [flags, heap] = device.memory().memoryTypes[index];
    if ((allowed_types >> index & 1U) == 0 || (flags & needed) != needed) continue;
    // The CPU reads uncached memory very slowly.
    const bool best = place == Place::host ? (flags & VK_MEMORY_PROPERTY_HOST_CACHED_BIT) != 0
                                           : heap == device.largest_heap();
    if (best) return index;
    if (!first) first = index;
  }
  if (!first) throw kit::Failure(FLOPCHECK_ERROR, "the driver has no type of memory for a buffer");
  return *first;
}

Allocation allocate(const Context& context, const PhysicalDevice& device, uint64_t bytes,
                    Place place) {
  VkBufferUsageFlags usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT;
  if (place == Place::device)
    usage |= VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;
  Allocation own;
  own.buffer =
      context.make(context.vkCreateBuffer, context.vkDestroyBuffer,
                   {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = bytes, .usage = usage});
  VkMemoryRequirements needs{};
  context.vkGetBufferMemoryRequirements(context.handle, own.buffer.get(), &needs);
  const VkMemoryAllocateFlagsInfo addressed{.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                            .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
  own.memory = context.make(context.vkAllocateMemory, context.vkFreeMemory,
                            {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                             .pNext = place == Place::device ? &addressed : nullptr,
                             .allocationSize = needs.size,
                             .memoryTypeIndex = memory_type(device, needs.memoryTypeBits, place)});
  context.vkBindBufferMemory(context.handle, own.buffer.get(), own.memory.get(), 0);
  return own;
}

}  // namespace

Staging::Staging(const Context& context, const PhysicalDevice& device, Queue& queue)
    : context_(context),
      queue_(queue),
      own_(allocate(context, device, staging_bytes, Place::host)) {
  context.vkMapMemory(context.handle, own_.memory.get(), 0, staging_bytes, 0, &mapped_);
}

void Staging::copy(VkBuffer from, VkBuffer to, const VkBufferCopy& region) const {
  queue_.start(Queue::Timing::off);
  context_.vkCmdCopyBuffer(queue_.commands(), from, to, 1, &region);
  queue_.finish();
  queue_.wait();
}

void Staging::write(VkBuffer to, uint64_t offset, const char* from, uint64_t bytes) const {
  for (uint64_t at = 0; at < bytes; at += staging_bytes) {
    const uint64_t piece = std::min(staging_bytes, bytes - at);
    std::memcpy(mapped_, from + at, piece);
    copy(own_.buffer.get(), to, {0, offset + at, piece});
  }
}

void Staging::read(VkBuffer from, uint64_t offset, char* to, uint64_t bytes) const {
  for (uint64_t at = 0; at < bytes; at += staging_bytes) {
    const uint64_t piece = std::min(staging_bytes, bytes - at);
    // A copy that is lost must not return what was last written.
    std::memset(mapped_, 0, std::min(piece, cleared_bytes));
    copy(from, own_.buffer.get(), {offset + at, 0, piece});
    std::memcpy(to + at, mapped_, piece);
  }
}

Buffer::Buffer(const Context& context, const PhysicalDevice& device, const Staging& staging,
               uint64_t bytes)
    : staging_(staging), own_(allocate(context, device, bytes, Place::device)) {
  const VkBufferDeviceAddressInfo info{.sType = VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO,
                                       .buffer = own_.buffer.get()};
  address_ = context.vkGetBufferDeviceAddress(context.handle, &info);
}

}  // namespace flopcheck::vulkan
