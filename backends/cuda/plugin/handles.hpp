// Owners of the driver's objects, and the CUDA plugin's buffers and steps.
#pragma once

#include <bit>
#include <type_traits>

#include "backends/cuda/plugin/driver_api.hpp"

namespace flopcheck::cuda {

// Releasing ignores errors: after a fault in a kernel, every call in its context fails.
template <auto release>
struct Releaser {
  template <typename Handle>
  void operator()(Handle handle) const {
    (compute_api().*release).unchecked(handle);
  }
};

template <typename Handle, auto release>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Releaser<release>>;

using Stream = Owned<CUstream, &ComputeApi::destroy_stream>;
using Event = Owned<CUevent, &ComputeApi::destroy_event>;
using Graph = Owned<CUgraph, &ComputeApi::destroy_graph>;
using Replay = Owned<CUgraphExec, &ComputeApi::destroy_replay>;
using Module = Owned<CUmodule, &ComputeApi::unload_module>;

// Streams and events belong to the current context.
inline Stream make_stream() {
  CUstream stream = nullptr;
  compute_api().create_stream(&stream, CU_STREAM_DEFAULT);
  return Stream(stream);
}

inline Event make_event() {
  CUevent event = nullptr;
  compute_api().create_event(&event, CU_EVENT_BLOCKING_SYNC);
  return Event(event);
}

// A device's primary context, the one that NVIDIA's libraries use. It is current once constructed.
class Context : kit::Handle {
 public:
  explicit Context(CUdevice device) : device_(device) {
    // Waiting must not spin: a busy host thread is one of the signs of a fallback.
    compute_api().set_context_flags(device, CU_CTX_SCHED_BLOCKING_SYNC);
    compute_api().retain_context(&context_, device);
    make_current();
  }
  ~Context() override { compute_api().release_context.unchecked(device_); }

  void make_current() const { compute_api().set_context(context_); }
  CUcontext get() const { return context_; }
  CUdevice device() const { return device_; }

 private:
  CUdevice device_;
  CUcontext context_ = nullptr;
};

class Buffer final : public FlopcheckBuffer {
 public:
  explicit Buffer(uint64_t bytes) { compute_api().allocate(&address_, bytes); }
  ~Buffer() override { compute_api().free.unchecked(address_); }

  void write(uint64_t offset, const void* from, uint64_t bytes) override {
    compute_api().copy_to_device(address_ + offset, from, bytes);
    compute_api().synchronize();  // The call returns once the data is staged, not once it is there.
  }
  void read(uint64_t offset, void* to, uint64_t bytes) override {
    compute_api().copy_to_host(to, address_ + offset, bytes);
  }
  CUdeviceptr address() const { return address_; }

 private:
  CUdeviceptr address_ = 0;
};

inline CUdeviceptr address_of(const FlopcheckArgument& argument) {
  return static_cast<Buffer*>(argument.buffer)->address() + argument.value;
}

// NVIDIA's libraries take device addresses as pointers.
inline void* as_pointer(CUdeviceptr address) {
  return std::bit_cast<void*>(address);
}

struct Step : FlopcheckStep {
  // Puts the work on the session's stream.
  virtual void enqueue() = 0;

  bool capturable = true;
  // A batch of the submission that this step begins, kept here so that it goes with the step.
  std::vector<Step*> replayed_steps;
  Replay replay;
};

}  // namespace flopcheck::cuda
