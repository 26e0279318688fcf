// OpenBLAS and MKL, through CBLAS.
#include <sstream>

#include "backends/cpu/plugin/libraries.hpp"
#include "backends/shared_library.hpp"

namespace flopcheck::cpu {
namespace {

constexpr int row_major = 101;
constexpr int no_transpose = 111;
constexpr int transpose = 112;

// NumPy's own OpenBLAS has scipy_cblas_sgemm64_ for cblas_sgemm.
struct Naming {
  std::string prefix, suffix;

  std::string of(const std::string& name) const { return prefix + name + suffix; }
};

Naming naming_of(const SharedLibrary& openblas) {
  for (const Naming& naming : {Naming{"scipy_", "64_"}, {"scipy_", ""}, {"", "64_"}}) {
    if (openblas.find<void*>(naming.of("openblas_get_config").c_str()) != nullptr) return naming;
  }
  return {};
}

// A product with one row or column goes to GEMV, as it would from NumPy or Eigen.
template <typename Int, typename Real>
std::function<void()> cblas_product(const SharedLibrary& blas, const Naming& naming,
                                    const GemmOperands<Real>& at) {
  using Gemm = void (*)(int, int, int, Int, Int, Int, Real, const Real*, Int, const Real*, Int,
                        Real, Real*, Int);
  using Gemv =
      void (*)(int, int, Int, Int, Real, const Real*, Int, const Real*, Int, Real, Real*, Int);
  const std::string stem = sizeof(Real) == 8 ? "cblas_d" : "cblas_s";
  const auto gemm = blas.require<Gemm>(naming.of(stem + "gemm").c_str());
  const auto gemv = blas.require<Gemv>(naming.of(stem + "gemv").c_str());
  const auto m = static_cast<Int>(at.m);
  const auto n = static_cast<Int>(at.n);
  const auto k = static_cast<Int>(at.k);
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

template <typename Int>
std::function<void()> cblas_call(const SharedLibrary& blas, const Naming& naming,
                                 const FlopcheckRoutine& routine) {
  return asks_for(routine, "gemm", "f64")
             ? cblas_product<Int>(blas, naming, gemm_operands<double>(routine))
             : cblas_product<Int>(blas, naming, gemm_operands<float>(routine));
}

}  // namespace

void bind_openblas(Step& step, const FlopcheckRoutine& routine, int threads) {
  if (!is_blas_routine(routine)) return;
  const auto blas = SharedLibrary::first_of("FLOPCHECK_OPENBLAS",
                                            {by_system("libopenblas.so.0", "libopenblas.dll")});
  const Naming naming = naming_of(blas);
  blas.require<void (*)(int)>(naming.of("openblas_set_num_threads").c_str())(threads);
  const std::string config =
      blas.require<const char* (*)()>(naming.of("openblas_get_config").c_str())();
  std::string product_name;
  std::istringstream(config) >> product_name >> step.library_version;
  step.run = (mentions(config, "USE64BITINT") ? cblas_call<int64_t> : cblas_call<int>)(blas, naming,
                                                                                       routine);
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
  step.run = cblas_call<int>(mkl, {}, routine);
}

}  // namespace flopcheck::cpu
