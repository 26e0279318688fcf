#include "backends/opencl/plugin/step.hpp"

#include <fmt/format.h>

#include "backends/shared_library.hpp"

namespace flopcheck::opencl {
namespace {

constexpr int row_major = 101;
constexpr int no_transpose = 111;

// Statuses above this are OpenCL's error codes.
constexpr int first_clblast_status = -1007;

kit::Failure clblast_failure(int status) {
  const kit::Failure failure = failure_of("CLBlast's GEMM", status);
  const kit::ErrorCode code = status > first_clblast_status ? failure.code() : kit::ErrorCode();
  const char* limit = status == -2044                  ? "the device has no f64"
                      : status == -2046                ? "its tuning needs more local memory"
                      : status <= -53 && status >= -55 ? "its tuning needs larger groups"
                                                       : nullptr;
  if (limit == nullptr) return {failure.status(), failure.what(), code};
  return {FLOPCHECK_UNSUPPORTED, fmt::format("CLBlast's GEMM returned {}: {}", status, limit),
          code};
}

template <typename Real>
class ClblastGemm final : public Step {
 public:
  ClblastGemm(const FlopcheckArgument* at, const char* symbol)
      : gemm_(SharedLibrary::first_of("FLOPCHECK_CLBLAST",
                                      {by_system("libclblast.so.1", "clblast.dll")})
                  .require<Gemm>(symbol)),
        m_(at[0].value),
        n_(at[1].value),
        k_(at[2].value),
        a_(memory_of(at[3])),
        b_(memory_of(at[4])),
        c_(memory_of(at[5])) {
    // CLBlast has no call for its version, so take it from the end of the file's name.
    const std::string file = file_name(file_holding(reinterpret_cast<const void*>(gemm_)));
    const size_t suffix = file.rfind(".so.");
    library_version = suffix == std::string::npos ? "" : file.substr(suffix + 4);
  }

  void enqueue(cl::CommandQueue& queue, cl::Event* done) override {
    cl_event event = nullptr;
    const int status = gemm_(row_major, no_transpose, no_transpose, m_, n_, k_, 1, a_, 0, k_, b_, 0,
                             n_, 0, c_, 0, n_, &queue(), done == nullptr ? nullptr : &event);
    if (status != 0) throw clblast_failure(status);
    if (done != nullptr) *done = cl::Event(event);
  }
  bool is_one_launch() const override { return false; }

 private:
  using Gemm = int (*)(int, int, int, size_t, size_t, size_t, Real, cl_mem, size_t, size_t, cl_mem,
                       size_t, size_t, Real, cl_mem, size_t, size_t, cl_command_queue*, cl_event*);

  static cl_mem memory_of(const FlopcheckArgument& argument) {
    return static_cast<Buffer*>(argument.buffer)->from(argument.value).get();
  }

  Gemm gemm_;
  size_t m_, n_, k_;
  cl_mem a_, b_, c_;
};

}  // namespace

std::unique_ptr<Step> prepare_clblast(const FlopcheckRoutine& routine) {
  const std::string call =
      fmt::format("{} {} {}", routine.library, routine.operation, routine.precision);
  if (call == "clblast gemm f32")
    return std::make_unique<ClblastGemm<float>>(routine.arguments, "CLBlastSgemm");
  if (call == "clblast gemm f64")
    return std::make_unique<ClblastGemm<double>>(routine.arguments, "CLBlastDgemm");
  throw kit::no_such_routine(routine);
}

}  // namespace flopcheck::opencl
