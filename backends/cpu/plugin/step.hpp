// The CPU plugin's buffers and steps.
#pragma once

#include <cstring>

#include "backends/cpu/plugin/thread_pool.hpp"
#include "backends/plugin_kit.hpp"

namespace flopcheck::cpu {

class Buffer final : public FlopcheckBuffer {
 public:
  Buffer(uint64_t bytes, ThreadPool& pool);
  ~Buffer() override { ::operator delete(data_, alignment_); }

  void write(uint64_t offset, const void* from, uint64_t bytes) override {
    std::memcpy(at(offset), from, bytes);
  }
  void read(uint64_t offset, void* to, uint64_t bytes) override {
    std::memcpy(to, at(offset), bytes);
  }
  char* at(uint64_t offset) const { return static_cast<char*>(data_) + offset; }

 private:
  std::align_val_t alignment_;
  void* data_;
};

template <typename Real = float>
Real* pointer_of(const FlopcheckArgument& argument) {
  return reinterpret_cast<Real*>(static_cast<Buffer*>(argument.buffer)->at(argument.value));
}

struct Step final : FlopcheckStep {
  std::function<void()> run;
};

}  // namespace flopcheck::cpu
