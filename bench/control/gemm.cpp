#include "bench/control/gemm.hpp"

#include <cstring>

namespace flopcheck::control {
namespace {

constexpr int size = Gemm::size;
using Multiply = void (*)(const float* a, const float* b, float* c);

// Tiles of 6 rows by 2 vectors: 12 sums, which is enough to keep two FMA pipes full. Each panel of
// B is first copied to where it stays in the L1 cache.
template <typename Vector>
[[gnu::always_inline]] inline void multiply_with(const float* a, const float* b, float* c) {
  constexpr long width = sizeof(Vector) / sizeof(float);
  Vector panel[size][2];
  for (long col = 0; col < size; col += 2 * width) {
    for (long k = 0; k < size; ++k) std::memcpy(panel[k], b + k * size + col, sizeof panel[k]);
    for (long row = 0; row < size; row += 6) {
      Vector sums[12] = {};
#pragma GCC unroll 4
      for (long k = 0; k < size; ++k) {
#pragma GCC unroll 12
        for (long i = 0; i < 12; ++i) sums[i] += a[(row + i / 2) * size + k] * panel[k][i % 2];
      }
#pragma GCC unroll 12
      for (long i = 0; i < 12; ++i) {
        *reinterpret_cast<Vector*>(c + (row + i / 2) * size + col + i % 2 * width) = sums[i];
      }
    }
  }
}

void multiply_baseline(const float* a, const float* b, float* c) {
  using Vector [[gnu::vector_size(16)]] = float;
  multiply_with<Vector>(a, b, c);
}

#ifdef __x86_64__
[[gnu::target("avx2,fma")]] void multiply_avx2(const float* a, const float* b, float* c) {
  using Vector [[gnu::vector_size(32)]] = float;
  multiply_with<Vector>(a, b, c);
}

[[gnu::target("avx512f,fma")]] void multiply_avx512(const float* a, const float* b, float* c) {
  using Vector [[gnu::vector_size(64)]] = float;
  multiply_with<Vector>(a, b, c);
}
#endif

struct Variant {
  std::string_view instruction_set;
  Multiply multiply;
};

Variant best_variant() {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512f")) return {"avx512", multiply_avx512};
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
    return {"avx2", multiply_avx2};
  }
#endif
  return {"baseline", multiply_baseline};
}

}  // namespace

std::string_view instruction_set() {
  return best_variant().instruction_set;
}

Gemm::Gemm() : a_(size), b_(size), c_(size) {
  for (int row = 0; row < size; ++row) {
    for (int col = 0; col < size; ++col) {
      a_[row].values[col] = static_cast<float>((row * 5 + col * 3) % 13 - 6);
      b_[row].values[col] = static_cast<float>((row * 7 + col * 2) % 11 - 5);
    }
  }
}

void Gemm::multiply() {
  best_variant().multiply(a_.front().values, b_.front().values, c_.front().values);
}

// Each row's sum of C must equal that row of A times the row sums of B.
bool Gemm::is_right() const {
  std::vector<double> b_sums(size);
  for (int row = 0; row < size; ++row) {
    for (const float value : b_[row].values) b_sums[row] += value;
  }
  for (int row = 0; row < size; ++row) {
    double difference = 0;
    for (int i = 0; i < size; ++i) difference += c_[row].values[i] - a_[row].values[i] * b_sums[i];
    if (difference != 0) return false;
  }
  return true;
}

}  // namespace flopcheck::control
