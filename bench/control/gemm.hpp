// The control: a fixed GEMM that shows how fast the host is at this moment.
//
// Rates are compared across releases, so this code stays as it is when the real kernels improve.
// Any change that could alter its speed needs a new revision.
#pragma once

#include <string_view>
#include <vector>

namespace flopcheck::control {

inline constexpr std::string_view revision = "c1";

// The widest instruction set that the CPU has. FLOPCHECK_CPU_ISA has no say here.
std::string_view instruction_set();

// One thread's own square product, which fits its L2 cache.
class Gemm {
 public:
  static constexpr int size = 192;
  static constexpr double operations = 2.0 * size * size * size;

  Gemm();
  void multiply();
  // The inputs are small integers, so the product is exact.
  bool is_right() const;

 private:
  struct alignas(64) Row {
    float values[size];
  };
  std::vector<Row> a_, b_, c_;
};

}  // namespace flopcheck::control
