// The OpenCL plugin's buffers and steps.
#pragma once

#include <map>

#include "backends/opencl/plugin/bindings.hpp"

namespace flopcheck::opencl {

class Buffer final : public FlopcheckBuffer {
 public:
  Buffer(const cl::Context& context, cl::CommandQueue queue, uint64_t bytes)
      : queue_(std::move(queue)), memory_(context, CL_MEM_READ_WRITE, bytes), bytes_(bytes) {}

  void write(uint64_t offset, const void* from, uint64_t bytes) override {
    queue_.enqueueWriteBuffer(memory_, CL_TRUE, offset, bytes, from);
    queue_.finish();  // A blocking write only promises that `from` may be reused.
  }
  void read(uint64_t offset, void* to, uint64_t bytes) override {
    queue_.enqueueReadBuffer(memory_, CL_TRUE, offset, bytes, to);
  }

  // One object for each offset: OpenCL leaves overlapping sub-buffers undefined.
  const cl::Buffer& from(uint64_t offset) {
    if (offset == 0) return memory_;
    if (!tails_.contains(offset)) {
      const cl_buffer_region region{offset, bytes_ - offset};
      tails_[offset] =
          memory_.createSubBuffer(CL_MEM_READ_WRITE, CL_BUFFER_CREATE_TYPE_REGION, &region);
    }
    return tails_[offset];
  }

 private:
  cl::CommandQueue queue_;
  cl::Buffer memory_;
  uint64_t bytes_;
  std::map<uint64_t, cl::Buffer> tails_;
};

struct Step : FlopcheckStep {
  // `done`, unless it is null, receives the event of the last thing enqueued.
  virtual void enqueue(cl::CommandQueue& queue, cl::Event* done) = 0;
  // Otherwise an event does not span the step, and so cannot time it.
  virtual bool is_one_launch() const = 0;
};

// CLBlast is opened at run time, with whatever tuning it was installed with.
std::unique_ptr<Step> prepare_clblast(const FlopcheckRoutine& routine);

}  // namespace flopcheck::opencl
