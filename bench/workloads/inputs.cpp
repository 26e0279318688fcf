#include "bench/workloads/inputs.hpp"

#include <Eigen/Core>
#include <cstring>

namespace flopcheck {

template <typename Stored>
static Words encode_as(std::span<const double> values) {
  Words words((values.size() * sizeof(Stored) + 3) / 4);
  auto* to = reinterpret_cast<char*>(words.data());
  for (size_t index = 0; index < values.size(); ++index) {
    const auto stored = static_cast<Stored>(values[index]);
    std::memcpy(to + index * sizeof stored, &stored, sizeof stored);
  }
  return words;
}

Words encode(std::span<const double> values, ElementType type) {
  if (type == element_f16) return encode_as<Eigen::half>(values);
  if (type == element_bf16) return encode_as<Eigen::bfloat16>(values);
  return type == element_f64 ? encode_as<double>(values) : encode_as<float>(values);
}

}  // namespace flopcheck
