// The CPU plugin's buffers and steps.
#pragma once

#include <cstring>
#include <functional>

#include "backends/plugin_kit.hpp"

namespace flopcheck::cpu {

class Buffer final : public FlopcheckBuffer {
 public:
  explicit Buffer(uint64_t bytes) : data_(::operator new(bytes, alignment)) {}
  ~Buffer() override { ::operator delete(data_, alignment); }

  void write(uint64_t offset, const void* from, uint64_t bytes) override {
    std::memcpy(at(offset), from, bytes);
  }
  void read(uint64_t offset, void* to, uint64_t bytes) override {
    std::memcpy(to, at(offset), bytes);
  }
  char* at(uint64_t offset) const { return static_cast<char*>(data_) + offset; }

 private:
  static constexpr std::align_val_t alignment{4096};
  void* data_;
};

inline float* pointer_of(const FlopcheckArgument& argument) {
  return reinterpret_cast<float*>(static_cast<Buffer*>(argument.buffer)->at(argument.value));
}

struct Step final : FlopcheckStep {
  std::function<void()> run;
};

}  // namespace flopcheck::cpu
