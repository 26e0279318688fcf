#include <Eigen/Core>

#include "backends/cuda/plugin/device.hpp"
#include "backends/cuda/plugin/libraries/libraries.hpp"

namespace flopcheck::cuda {
namespace {

constexpr int no_transpose = 0;
constexpr int default_math = 0;
constexpr int default_algorithm = -1;
constexpr int type_f32 = 0;
constexpr int type_f64 = 1;
constexpr int type_f16 = 2;
constexpr int type_bf16 = 14;
constexpr int compute_f32 = 68;
constexpr int compute_f64 = 70;
constexpr int compute_tf32 = 77;

// NVIDIA's advice for Hopper. With its own workspace cuBLAS allocates nothing inside a graph.
constexpr size_t workspace_bytes = 32 << 20;

struct Precision {
  std::string_view name;
  int input_type;
  int compute_type;
  int first_architecture;  // Below it, cuBLAS would quietly compute in another precision, or
                           // refuse.
};

// The sums and the output are f32, except for f64. Only the compute type for tf32 lets cuBLAS round
// floats.
constexpr Precision precisions[] = {{"f32", type_f32, compute_f32, 0},
                                    {"f64", type_f64, compute_f64, 0},
                                    {"tf32", type_f32, compute_tf32, 80},
                                    {"f16", type_f16, compute_f32, 50},
                                    {"bf16", type_bf16, compute_f32, 80}};

kit::Failure explain_cublas(const SharedLibrary& /*library*/, int status) {
  switch (status) {
    case 1:
      return {FLOPCHECK_ERROR, "NOT_INITIALIZED: its CUDA runtime could not start on this driver"};
    case 3:
      return {FLOPCHECK_OUT_OF_MEMORY, "ALLOC_FAILED"};
    case 7:
      return {FLOPCHECK_ERROR, "INVALID_VALUE"};
    case 8:
      return {FLOPCHECK_UNSUPPORTED, "ARCH_MISMATCH"};
    case 13:
      return {FLOPCHECK_ERROR, "EXECUTION_FAILED"};
    case 15:
      return {FLOPCHECK_UNSUPPORTED, "NOT_SUPPORTED"};
    default:
      return {FLOPCHECK_ERROR, "an internal error"};
  }
}

// The newest that this driver and GPU can run comes first. One that is too new comes last: if it is
// the only one installed, programs that use it are broken, and that must show.
SharedLibrary open_cublas(int architecture) {
  const int newest = std::min(driver_api_version() / 1000, architecture < 75 ? 12 : 99);
  const auto name_for = [](int major) {
    return fmt::format(by_system("libcublas.so.{}", "cublas64_{}.dll"), major);
  };
  std::vector<std::string> names;
  for (int major = newest; major >= 11; --major) names.push_back(name_for(major));
  names.push_back(name_for(newest + 1));
  return SharedLibrary::first_of("FLOPCHECK_CUBLAS", names);
}

template <typename Narrow>
void narrow_copy(const FlopcheckArgument& from, size_t count, Buffer& to) {
  constexpr size_t chunk = 1 << 18;
  std::vector<float> wide;
  for (size_t first = 0; first < count; first += chunk) {
    wide.resize(std::min(chunk, count - first));
    from.buffer->read(from.value + first * sizeof(float), wide.data(), wide.size() * sizeof(float));
    const std::vector<Narrow> narrow(wide.begin(), wide.end());
    to.write(first * sizeof(Narrow), narrow.data(), narrow.size() * sizeof(Narrow));
  }
}

class GemmStep final : public Step {
 public:
  GemmStep(const FlopcheckArgument* at, const Precision& precision, CUdevice device,
           CUstream stream)
      : cublas_(open_cublas(architecture_of(device)), explain_cublas, device),
        precision_(precision),
        m_(static_cast<int>(at[0].value)),
        n_(static_cast<int>(at[1].value)),
        k_(static_cast<int>(at[2].value)),
        a_(input(at[3], at[0].value * at[2].value, narrow_a_)),
        b_(input(at[4], at[2].value * at[1].value, narrow_b_)),
        c_(as_pointer(address_of(at[5]))) {
    library_version = cublas_.version("cublasGetProperty");
    cublas_.call("cublasSetMathMode", handle_.get(), default_math);
    // In this order: setting the stream resets the workspace.
    cublas_.call("cublasSetStream_v2", handle_.get(), stream);
    cublas_.call("cublasSetWorkspace_v2", handle_.get(), as_pointer(workspace_.address()),
                 workspace_bytes);
  }
  ~GemmStep() override { replay.reset(); }

  // cuBLAS is column-major, and there our C = A B reads as C' = B' A'.
  void enqueue() override {
    precision_.input_type == type_f64 ? multiply<double>(type_f64) : multiply<float>(type_f32);
  }

 private:
  template <typename Real>
  void multiply(int output_type) const {
    const Real one = 1;
    const Real zero = 0;
    const int type = precision_.input_type;
    cublas_.call("cublasGemmEx", handle_.get(), no_transpose, no_transpose, n_, m_, k_, &one, b_,
                 type, n_, a_, type, k_, &zero, c_, output_type, n_, precision_.compute_type,
                 default_algorithm);
  }

  const void* input(const FlopcheckArgument& from, size_t count,
                    std::optional<Buffer>& narrow) const {
    if (precision_.input_type == type_f32 || precision_.input_type == type_f64)
      return as_pointer(address_of(from));
    narrow.emplace(2 * count);
    (precision_.input_type == type_f16 ? narrow_copy<Eigen::half>
                                       : narrow_copy<Eigen::bfloat16>)(from, count, *narrow);
    return as_pointer(narrow->address());
  }

  VendorLibrary cublas_;
  Precision precision_;
  Buffer workspace_{workspace_bytes};
  VendorLibrary::Handle handle_ = cublas_.create("cublasCreate_v2", "cublasDestroy_v2");
  std::optional<Buffer> narrow_a_, narrow_b_;
  int m_, n_, k_;
  const void* a_;
  const void* b_;
  void* c_;
};

}  // namespace

std::unique_ptr<Step> prepare_cublas_gemm(const FlopcheckRoutine& routine, CUdevice device,
                                          CUstream stream) {
  const int architecture = architecture_of(device);
  const auto* precision = std::ranges::find(precisions, routine.precision, &Precision::name);
  if (precision == std::end(precisions) || architecture < precision->first_architecture) {
    throw kit::Failure(FLOPCHECK_UNSUPPORTED,
                       fmt::format("there is no {} gemm through cublas on sm_{}", routine.precision,
                                   architecture));
  }
  return std::make_unique<GemmStep>(routine.arguments, *precision, device, stream);
}

}  // namespace flopcheck::cuda
