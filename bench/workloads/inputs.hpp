// Seeded random inputs. Any element can be computed alone, so neither a plan nor a reference needs
// a whole matrix in memory.
#pragma once

#include <bit>
#include <cmath>

#include "bench/workloads/plan.hpp"

namespace flopcheck {

// The root mean square of an unscaled input.
inline constexpr double input_rms = 0.5773502691896258;

struct RandomArray {
  uint64_t seed;
  float scale = 1;
  ElementType type = element_f32;  // Every value is exact in this type.

  double operator[](int64_t index) const {
    const double value = uniform(index);
    if (type.significant_bits >= element_f32.significant_bits) return value;
    // Hardware may flush what is subnormal in f16.
    if (std::abs(value) < 0x1p-14) return 0;
    const uint32_t kept = ~0U << static_cast<unsigned>(24 - type.significant_bits);
    return std::bit_cast<float>(std::bit_cast<uint32_t>(static_cast<float>(value)) & kept);
  }

  // In [-scale, scale), with all the bits of the mantissa in use. The hash is SplitMix64.
  double uniform(int64_t index) const {
    uint64_t bits = ((seed << 48U) + static_cast<uint64_t>(index) + 1) * 0x9E3779B97F4A7C15;
    bits = (bits ^ bits >> 30U) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ bits >> 27U) * 0x94D049BB133111EB;
    if (type == element_f64)
      return static_cast<double>(static_cast<int64_t>(bits)) * 0x1p-63 * scale;
    return static_cast<float>(static_cast<int32_t>(bits >> 32U)) * 0x1p-31F * scale;
  }
};

// A buffer's contents as a device holds them. 16-bit elements are padded to a whole word.
using Words = std::vector<uint32_t>;

Words encode(std::span<const double> values, ElementType type);

// Fills a buffer whose element i is element(i).
template <typename Function>
Fill fill_with(Function element) {
  return [element](int64_t offset, std::span<double> values) {
    for (double& value : values) value = element(offset++);
  };
}

// Fills a buffer whose rows are `length` long with element(row, col).
template <typename Function>
Fill fill_rows(int64_t length, Function element) {
  return [=](int64_t offset, std::span<double> values) {
    int64_t row = offset / length, col = offset % length;
    for (double& value : values) {
      value = element(row, col);
      if (++col < length) continue;
      col = 0;
      ++row;
    }
  };
}

inline Fill fill_from(RandomArray array) {
  return fill_with([array](int64_t index) { return array[index]; });
}

}  // namespace flopcheck
