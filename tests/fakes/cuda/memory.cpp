// Device memory and copies.
#include <sys/mman.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "tests/fakes/cuda/driver.hpp"

namespace fake {
namespace {

// Four of these make a NaN, so a read of fresh memory or of the padding spoils the result.
constexpr char filler = static_cast<char>(0xFF);

const size_t page_bytes = sysconf(_SC_PAGESIZE);

size_t round_up(size_t bytes, size_t unit) {
  return (bytes + unit - 1) / unit * unit;
}

const std::pair<const CUdeviceptr, Allocation>& holder_of(CUcontext context, CUdeviceptr address) {
  const auto after = context->memory.upper_bound(address);
  require(after != context->memory.begin());
  return *std::prev(after);
}

bool pending_work_reaches(const Allocation& allocation, const char* end) {
  for (const Work& work : current->pending) {
    for (const void* pointer : work.pointers) {
      if (pointer >= allocation.begin() && pointer < end) return true;
    }
  }
  return false;
}

}  // namespace

Allocation::Allocation(size_t bytes)
    : bytes_(bytes),
      mapped_bytes_(round_up(bytes, page_bytes)),
      mapping_(static_cast<char*>(mmap(nullptr, mapped_bytes_ + 2 * page_bytes, PROT_NONE,
                                       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)) +
               page_bytes),
      begin_(mapping_ + mapped_bytes_ - round_up(bytes, 256)) {
  set_open(true);
  std::memset(mapping_, filler, mapped_bytes_);
  set_open(false);
}

Allocation::~Allocation() {
  munmap(mapping_ - page_bytes, mapped_bytes_ + 2 * page_bytes);
}

void Allocation::set_open(bool open) const {
  mprotect(mapping_, mapped_bytes_, open ? PROT_READ | PROT_WRITE : PROT_NONE);
}

bool Allocation::padding_intact() const {
  const auto is_filler = [](char byte) { return byte == filler; };
  return std::all_of(mapping_, begin_, is_filler) &&
         std::all_of(begin_ + bytes_, mapping_ + mapped_bytes_, is_filler);
}

char* resolve(CUcontext context, CUdeviceptr address, size_t bytes) {
  const auto& [start, allocation] = holder_of(context, address);
  require(address - start + bytes <= allocation.size());
  return allocation.begin() + (address - start);
}

void with_memory(CUcontext context, const std::function<void()>& body) {
  await(context->busy_until_s);
  for (const auto& [address, allocation] : context->memory) allocation.set_open(true);
  try {
    for (const Work& work : std::exchange(context->pending, {})) work.execute();
    for (const auto& [address, allocation] : context->memory) {
      require(allocation.padding_intact(), CUDA_ERROR_ILLEGAL_ADDRESS);
    }
    body();
  } catch (const Refusal& fault) {
    context->sticky = fault.code;
  }
  for (const auto& [address, allocation] : context->memory) allocation.set_open(false);
  require(context->sticky == CUDA_SUCCESS, context->sticky);
}

}  // namespace fake

using namespace fake;

CUresult cuMemAlloc_v2(CUdeviceptr* address, size_t bytes) {
  return call_in_context(__func__, [&] {
    require(bytes > 0);
    require(!capturing, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
    size_t room = 0;
    cuDeviceTotalMem_v2(&room, current->device);
    for (const auto& [start, allocation] : current->memory) room -= allocation.size();
    require(bytes <= room, CUDA_ERROR_OUT_OF_MEMORY);
    // The key is the address, which is known only once the node exists.
    current->memory.try_emplace(0, bytes);
    auto node = current->memory.extract(0);
    *address = node.key() = reinterpret_cast<CUdeviceptr>(node.mapped().begin());
    current->memory.insert(std::move(node));
  });
}

CUresult cuMemFree_v2(CUdeviceptr address) {
  return call_in_context(__func__, [&] {
    require(current->memory.contains(address));
    with_memory(current, [] {});
    current->memory.erase(address);
  });
}

CUresult cuMemcpyHtoD_v2(CUdeviceptr to, const void* from, size_t bytes) {
  return call_in_context(__func__, [&] {
    char* target = resolve(current, to, bytes);
    with_memory(current, [&] { std::memcpy(target, from, bytes); });
  });
}

CUresult cuMemcpyDtoH_v2(void* to, CUdeviceptr from, size_t bytes) {
  return call_in_context(__func__, [&] {
    const char* source = resolve(current, from, bytes);
    const Allocation& allocation = holder_of(current, from).second;
    if (pending_work_reaches(allocation, source + bytes)) with_memory(current, [] {});
    await(current->busy_until_s);
    allocation.set_open(true);
    std::memcpy(to, source, bytes);
    allocation.set_open(false);
  });
}

CUresult cuMemcpyDtoD_v2(CUdeviceptr to, CUdeviceptr from, size_t bytes) {
  return call_in_context(__func__, [&] {
    char* target = resolve(current, to, bytes);
    const char* source = resolve(current, from, bytes);
    with_memory(current, [&] { std::memcpy(target, source, bytes); });
  });
}

CUresult cuDeviceCanAccessPeer(int* possible, CUdevice device, CUdevice peer) {
  return call(__func__, [&] { *possible = device == peer ? 0 : 1; });
}

CUresult cuCtxEnablePeerAccess(CUcontext peer, unsigned flags) {
  return call_in_context(__func__, [&] {
    require(flags == 0 && peer != current && peer->references > 0);
    require(!std::exchange(current->reaches_peer, true), CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED);
  });
}

CUresult cuMemcpyPeer(CUdeviceptr to, CUcontext to_context, CUdeviceptr from,
                      CUcontext from_context, size_t bytes) {
  return call_in_context(__func__, [&] {
    char* target = resolve(to_context, to, bytes);
    const char* source = resolve(from_context, from, bytes);
    // A broken direct path loses data and reports success.
    const bool lossy = from_context->reaches_peer && setting("FAKE_CUDA_BAD_PEER", 0) != 0;
    with_memory(from_context, [&] {
      with_memory(to_context, [&] { std::memcpy(target, source, lossy ? bytes / 2 : bytes); });
    });
  });
}
