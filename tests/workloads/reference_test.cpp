#include <dlfcn.h>
#include <gtest/gtest.h>

#include <Eigen/Core>
#include <bit>
#include <cmath>
#include <fstream>
#include <random>
#include <sstream>

#include "bench/workloads/gemm/gemm.hpp"
#include "bench/workloads/lstm/lstm.hpp"

namespace flopcheck {
namespace {

using Floats = std::vector<float>;

// The outputs stand one after the other in `values`.
template <typename Values>
Verification check(const Checker& checker, const Values& values, size_t outputs = 1) {
  return checker([&](size_t output, int64_t offset, std::span<double> to) {
    std::copy_n(&values.at(output * values.size() / outputs + offset), to.size(), to.begin());
  });
}

float to_tf32(float value) {
  return std::bit_cast<float>((std::bit_cast<uint32_t>(value) + 0x1000U) & ~0x1FFFU);
}

// In order and without FMA, which is the least accurate way that a right driver might sum.
Floats multiply(const Shape& shape, bool as_tf32 = false, Precision inputs = Precision::f32) {
  const auto [m, n, k] = gemm::product(shape);
  const gemm::Operands at(inputs);
  const auto input = [&](double value) {
    return as_tf32 ? to_tf32(static_cast<float>(value)) : static_cast<float>(value);
  };
  Floats b(k * n);
  for (int64_t i = 0; i < k * n; ++i) b[i] = input(at.b[i]);
  Floats c(m * n);
  for (int64_t row = 0; row < m; ++row) {
    for (int64_t depth = 0; depth < k; ++depth) {
      const float a = input(at.a[row * k + depth]);
      for (int64_t col = 0; col < n; ++col) c[row * n + col] += a * b[depth * n + col];
    }
  }
  return c;
}

// Checked directly, through random vectors, at a great depth, and with rows longer than a block.
class GemmCheck : public testing::TestWithParam<Shape> {
 protected:
  Checker checker = gemm::reference(GetParam());
  Floats c = multiply(GetParam());
};
INSTANTIATE_TEST_SUITE_P(Shapes, GemmCheck,
                         testing::Values(Shape{33, 17, 65}, Shape{600, 500, 120},
                                         Shape{4, 8, 500000}, Shape{3, 140000, 4}));

TEST_P(GemmCheck, AcceptsSinglePrecision) {
  const Verification verification = check(checker, c);
  EXPECT_EQ(verification.outcome, Outcome::ok) << verification.detail;
  EXPECT_GT(verification.error, 0);
}

TEST_P(GemmCheck, RejectsTf32) {
  EXPECT_EQ(check(checker, multiply(GetParam(), true)).outcome, Outcome::wrong_result);
}

TEST_P(GemmCheck, RejectsZeros) {
  EXPECT_EQ(check(checker, Floats(c.size())).outcome, Outcome::wrong_result);
}

TEST_P(GemmCheck, RejectsOneElementThatIsOffByAHundredthOfItsTypicalSize) {
  const auto step = static_cast<float>(0.01 * std::sqrt(GetParam()[2]) / 3);
  for (const size_t index : {size_t{0}, c.size() / 2, c.size() - 1}) {
    Floats wrong = c;
    wrong[index] += step;
    EXPECT_EQ(check(checker, wrong).outcome, Outcome::wrong_result) << index;
  }
}

TEST_P(GemmCheck, RejectsTwoSwappedElements) {
  std::swap(c[0], c[1]);
  EXPECT_EQ(check(checker, c).outcome, Outcome::wrong_result);
}

TEST_P(GemmCheck, RejectsOneValueThatIsNotFinite) {
  for (const float value : {NAN, INFINITY}) {
    c.back() = value;
    const Verification verification = check(checker, c);
    EXPECT_EQ(verification.outcome, Outcome::wrong_result);
    EXPECT_FALSE(verification.error);
  }
}

class NarrowGemmCheck : public testing::TestWithParam<Precision> {};
INSTANTIATE_TEST_SUITE_P(Precisions, NarrowGemmCheck,
                         testing::Values(Precision::tf32, Precision::f16, Precision::bf16));

TEST_P(NarrowGemmCheck, HasInputsThatThePrecisionHoldsExactly) {
  const gemm::Operands at(GetParam());
  for (int64_t index = 0; index < 100000; ++index) {
    const auto value = static_cast<float>(at.a[index]);
    ASSERT_EQ(value, GetParam() == Precision::bf16 ? static_cast<float>(Eigen::bfloat16(value))
                                                   : static_cast<float>(Eigen::half(value)));
  }
}

TEST_P(NarrowGemmCheck, AcceptsTruncatedSumsAndRejectsOneZeroedElement) {
  // As long a row and as deep a sum as at 4096 cubed, which is what the limits depend on.
  const Shape shape = {3, 4096, 4096};
  const Floats right = multiply(shape, false, GetParam());
  const Checker checker = gemm::reference(shape, GetParam());
  Floats truncated = right;
  for (float& value : truncated) value *= 1 - 0.027F * 4096 * 0x1p-24F;
  EXPECT_EQ(check(checker, truncated).outcome, Outcome::ok);
  for (size_t index = 0; index < right.size(); index += 997) {
    Floats wrong = right;
    wrong[index] = 0;
    const bool is_visible = std::abs(right[index]) > 1;  // A twentieth of a typical element.
    EXPECT_TRUE(!is_visible || check(checker, wrong).outcome == Outcome::wrong_result) << index;
  }
}

TEST(GemmReference, RejectsOneZeroedElementOfAWholeProductAt4096Cubed) {
  constexpr int side = 4096;
  // Tests are not optimised, so their own product would take minutes.
  void* blas = dlopen("libopenblas.so.0", RTLD_NOW);
  ASSERT_NE(blas, nullptr) << "scripts/test installs OpenBLAS";
  using Sgemm = void (*)(int, int, int, int, int, int, float, const void*, int, const void*, int,
                         float, float*, int);
  const auto floats_of = [](const RandomArray& array) {
    std::vector<double> values(size_t{side} * side);
    fill_from(array)(0, values);
    return encode(values, element_f32);
  };
  const gemm::Operands at(Precision::bf16);
  Floats c(size_t{side} * side);
  constexpr int row_major = 101, as_it_is = 111;
  reinterpret_cast<Sgemm>(dlsym(blas, "cblas_sgemm"))(
      row_major, as_it_is, as_it_is, side, side, side, 1, floats_of(at.a).data(), side,
      floats_of(at.b).data(), side, 0, c.data(), side);
  // The first after the middle that has a tenth of the typical size, or a little more.
  const auto small = std::find_if(c.begin() + side * side / 2, c.end(),
                                  [](float value) { return value > 2 && value < 3; });
  ASSERT_NE(small, c.end());
  for (const Rounding rounding : {Rounding::known, Rounding::unknown}) {
    const Checker checker = gemm::reference({side, side, side}, Precision::bf16, rounding);
    EXPECT_EQ(check(checker, c).outcome, Outcome::ok);
    const float kept = std::exchange(*small, 0);
    EXPECT_EQ(check(checker, c).outcome, Outcome::wrong_result);
    *small = kept;
  }
}

TEST(GemmReference, AllowsSmallEvenErrorsOnlyWhereTheRoundingIsUnknown) {
  const Shape shape = {64, 64, 64};
  const auto outcome = [&](float error, Rounding rounding) {
    Floats c = multiply(shape, false, Precision::f16);
    for (size_t at = 0; at < c.size(); ++at) c[at] += at % 3 == 0 ? error : -error;
    return check(gemm::reference(shape, Precision::f16, rounding), c).outcome;
  };
  EXPECT_EQ(outcome(1e-3F, Rounding::known), Outcome::wrong_result);
  EXPECT_EQ(outcome(1e-3F, Rounding::unknown), Outcome::ok);
  EXPECT_EQ(outcome(1e-2F, Rounding::unknown), Outcome::wrong_result);
}

TEST(GemmReference, RejectsSinglePrecisionPassedOffAsDouble) {
  const gemm::Operands at(Precision::f64);
  for (const Shape& shape : {Shape{9, 7, 300}, Shape{300, 260, 250}}) {
    const auto [m, n, k] = gemm::product(shape);
    std::vector<double> b(k * n);
    fill_from(at.b)(0, b);
    std::vector<double> c(m * n);
    for (int64_t i = 0; i < m * k; ++i) {
      const double a = at.a[i];
      for (int64_t col = 0; col < n; ++col) c[i / k * n + col] += a * b[i % k * n + col];
    }
    const Checker checker = gemm::reference(shape, Precision::f64);
    EXPECT_EQ(check(checker, c).outcome, Outcome::ok);
    EXPECT_EQ(check(checker, Floats(c.begin(), c.end())).outcome, Outcome::wrong_result);
  }
}

TEST(GemmReference, NeverRejectsARightAnswerWithFewElements) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 3000; ++trial) {
    const auto size = [&](unsigned most) { return static_cast<int64_t>(1 + random() % most); };
    const Shape shape = {size(2), size(3), size(3000)};
    ASSERT_EQ(check(gemm::reference(shape), multiply(shape)).outcome, Outcome::ok)
        << shape_text(shape);
  }
}

TEST(LstmReference, MatchesPyTorchAndRejectsAChangedValue) {
  std::ifstream file(TEST_DATA "/lstm_cell.txt");
  int shapes = 0;
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with('#')) continue;
    std::istringstream numbers(line);
    Shape shape(3);
    numbers >> shape[0] >> shape[1] >> shape[2];
    std::vector<double> outputs(2 * shape[0] * shape[2]);
    for (double& value : outputs) numbers >> value;
    ASSERT_TRUE(numbers);
    const Checker checker = lstm::reference(shape);
    EXPECT_LT(check(checker, outputs, 2).error.value_or(1), 1e-10) << shape_text(shape);
    outputs.back() += 1e-4;
    EXPECT_EQ(check(checker, outputs, 2).outcome, Outcome::wrong_result) << shape_text(shape);
    ++shapes;
  }
  EXPECT_EQ(shapes, 4);
}

}  // namespace
}  // namespace flopcheck
