#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace flopcheck {

using Shape = std::vector<int64_t>;

// How a buffer stores its numbers.
struct ElementType {
  int64_t bytes;
  int significant_bits;

  bool operator==(const ElementType&) const = default;
};

inline constexpr ElementType element_f32{4, 24}, element_f64{8, 53}, element_tf32{4, 11},
    element_f16{2, 11}, element_bf16{2, 8};

// `none` is for a plugin's check and for the row of a failed driver.
enum class Precision { none, f32, f64, tf32, f16, bf16 };

struct PrecisionInfo {
  const char* name;
  ElementType input;
  ElementType sum;  // Also the type of the outputs.
  // The tolerance. See error_limit() in workloads/tolerance.cpp.
  double unit_roundoff;
  double error_per_term = 0;
};

// Tensor cores truncate their sums instead of rounding, so that error grows with the depth. A model
// that matches sums recorded on eight of NVIDIA's cards gives up to 0.027 unit roundoffs per term.
inline constexpr double truncation_error = 0x1p-24 / 16;

// In the order of the enumeration. f64 gets twice its roundoff, because the reference then rounds
// as much as the device does.
inline constexpr std::array<PrecisionInfo, 6> precision_table = {{
    {"", element_f32, element_f32, 0x1p-24},
    {"f32", element_f32, element_f32, 0x1p-24},
    {"f64", element_f64, element_f64, 2 * 0x1p-53},
    {"tf32", element_tf32, element_f32, 0x1p-24, truncation_error},
    {"f16", element_f16, element_f32, 0x1p-24, truncation_error},
    {"bf16", element_bf16, element_f32, 0x1p-24, truncation_error},
}};

constexpr const PrecisionInfo& info(Precision precision) {
  return precision_table.at(static_cast<size_t>(precision));
}

constexpr bool is_16_bit(Precision precision) {
  return info(precision).input.bytes == 2;
}

// The size of a sum, and of every element that a library is given.
constexpr int64_t real_bytes_of(Precision precision) {
  return info(precision).sum.bytes;
}

constexpr auto names_of(Precision /*any*/) {
  std::array<const char*, precision_table.size()> names{};
  std::ranges::transform(precision_table, names.begin(), &PrecisionInfo::name);
  return names;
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

// The implementation in the rows of a plugin's own checks, whose cases have a name and no shape.
inline const std::string plugin_check = "driver";

// The check that copies between GPUs. For each other GPU, its row's telemetry has these two keys,
// followed by that GPU's PCI address.
inline const std::string peer_check_name = "peer-copy";
inline const std::string peer_rate_key = "gb_s_to_";
inline const std::string peer_link_key = "link_to_";

// What one launch of a case must do at the least.
struct Demand {
  double operations = 0;  // In floating point.
  double bytes = 0;       // Each input read once, and each output written once.
};

// "1024x1024x1024"
std::string shape_text(const Shape& shape);
// As --case takes it, without the default precision.
std::string case_text(const Case& what);

}  // namespace flopcheck
