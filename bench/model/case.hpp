#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>
#include "bench/base/names.hpp"

namespace flopcheck {

using Shape = std::vector<int64_t>;

// A plugin's check and a failed driver's row have none.
enum class Precision { none, f32, f64, tf32, f16, bf16 };

constexpr auto names_of(Precision /*any*/) {
  return std::array{"", "f32", "f64", "tf32", "f16", "bf16"};
}

enum class Unit { gflops, gigabytes_per_s, microseconds };

constexpr auto names_of(Unit /*any*/) {
  return std::array{"GFLOP/s", "GB/s", "us"};
}

struct Case {
  std::string workload;
  Shape shape;
  Precision precision = Precision::f32;

  bool operator==(const Case&) const = default;
};

// The implementation made of our own kernels; every other one is a library.
inline const std::string portable = "portable";

// That of a plugin's own checks, whose cases have a name and no shape.
inline const std::string plugin_check = "driver";

// The check that copies between GPUs. Its row's telemetry has these two for each other GPU,
// followed by that one's PCI address.
inline const std::string peer_check_name = "peer-copy";
inline const std::string peer_rate_key = "gb_s_to_";
inline const std::string peer_link_key = "link_to_";

// What one launch of a case must do at the least.
struct Demand {
  double operations = 0;  // In floating point.
  double bytes = 0;       // Each input read once, and each output written once.
};

constexpr int64_t real_bytes_of(Precision precision) {
  return precision == Precision::f64 ? 8 : 4;
}

// The significant bits of an input that is narrower than its sums; 0 for f32 and f64.
constexpr int narrow_bits_of(Precision precision) {
  return precision == Precision::bf16                                  ? 8
         : precision == Precision::f16 || precision == Precision::tf32 ? 11
                                                                       : 0;
}

// "1024x1024x1024"
std::string shape_text(const Shape& shape);
// As --case takes it, without the default precision.
std::string case_text(const Case& what);

}  // namespace flopcheck
