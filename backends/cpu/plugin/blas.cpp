// OpenBLAS and MKL, through CBLAS with 32-bit integers.
#include <sstream>

#include "backends/cpu/plugin/libraries.hpp"
#include "backends/shared_library.hpp"

namespace flopcheck::cpu {
namespace {

constexpr int row_major = 101;
constexpr int no_transpose = 111;
constexpr int transpose = 112;

// A product with one row or column goes to GEMV, as it would from NumPy or Eigen.
template <typename Real>
std::function<void()> cblas_product(const SharedLibrary& blas, const std::string& prefix,
                                    const GemmOperands<Real>& at) {
  using Gemm = void (*)(int, int, int, int, int, int, Real, const Real*, int, const Real*, int,
                        Real, Real*, int);
  using Gemv =
      void (*)(int, int, int, int, Real, const Real*, int, const Real*, int, Real, Real*, int);
  const auto gemm = blas.require<Gemm>((prefix + "gemm").c_str());
  const auto gemv = blas.require<Gemv>((prefix + "gemv").c_str());
  const auto m = static_cast<int>(at.m);
  const auto n = static_cast<int>(at.n);
  const auto k = static_cast<int>(at.k);
  if (m > 1 && n > 1) {
    return [=] {
      gemm(row_major, no_transpose, no_transpose, m, n, k, 1, at.a, k, at.b, n, 0, at.c, n);
    };
  }
  return [=] {
    // With beta 0, some versions of OpenBLAS multiply the old output by it and so keep a NaN.
    std::fill_n(at.c, at.m * at.n, Real{0});
    m == 1 ? gemv(row_major, transpose, k, n, 1, at.b, n, at.a, 1, 1, at.c, 1)
           : gemv(row_major, no_transpose, m, k, 1, at.a, k, at.b, 1, 1, at.c, 1);
  };
}

bool is_blas_routine(const FlopcheckRoutine& routine) {
  return asks_for(routine, "gemm", "f32") || asks_for(routine, "gemm", "f64");
}

std::function<void()> cblas_call(const SharedLibrary& blas, const FlopcheckRoutine& routine) {
  return asks_for(routine, "gemm", "f64")
             ? cblas_product(blas, "cblas_d", gemm_operands<double>(routine))
             : cblas_product(blas, "cblas_s", gemm_operands<float>(routine));
}

}  // namespace

void bind_openblas(Step& step, const FlopcheckRoutine& routine, int threads) {
  if (!is_blas_routine(routine)) return;
  const auto blas = SharedLibrary::first_of("FLOPCHECK_OPENBLAS",
                                            {by_system("libopenblas.so.0", "libopenblas.dll")});
  blas.require<void (*)(int)>("openblas_set_num_threads")(threads);
  const std::string config = blas.require<const char* (*)()>("openblas_get_config")();
  if (config.find("USE64BITINT") != std::string::npos) {
    throw kit::Failure(FLOPCHECK_UNSUPPORTED, blas.name() + " takes 64-bit integers");
  }
  std::string product_name;
  std::istringstream(config) >> product_name >> step.library_version;
  step.run = cblas_call(blas, routine);
}

void bind_mkl(Step& step, const FlopcheckRoutine& routine, int threads) {
  if (!is_blas_routine(routine)) return;
  const auto mkl = SharedLibrary::first_of(
      "FLOPCHECK_MKL", split(by_system("libmkl_rt.so.3 libmkl_rt.so.2 libmkl_rt.so.1 libmkl_rt.so",
                                       "mkl_rt.3.dll mkl_rt.2.dll mkl_rt.1.dll mkl_rt.dll"),
                             " "));
  // MKL_INTERFACE_LAYER could otherwise widen the integers.
  mkl.require<int (*)(int)>("MKL_Set_Interface_Layer")(0);
  mkl.require<void (*)(int)>("MKL_Set_Num_Threads")(threads);
  std::array<char, 256> about{};
  mkl.require<void (*)(char*, int)>("MKL_Get_Version_String")(about.data(), about.size() - 1);
  // "... Library Version 2025.3-Product Build ..."
  const std::string text = about.data();
  const std::string version = text.substr(std::min(text.find_first_of("123456789"), text.size()));
  step.library_version = version.substr(0, version.find_first_not_of("0123456789."));
  step.run = cblas_call(mkl, routine);
}

}  // namespace flopcheck::cpu
