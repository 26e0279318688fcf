// cuBLAS: column-major, on the handle's stream, with the rounding of each precision.
#include "tests/fakes/cuda/driver.hpp"

#pragma GCC visibility push(default)
#include <cublas_v2.h>
#pragma GCC visibility pop

#include <fmt/format.h>

#include <bit>

struct cublasContext {
  CUcontext context = fake::current;
  CUstream stream = nullptr;
  cublasMath_t math = CUBLAS_DEFAULT_MATH;
  bool has_workspace = false;
};

using namespace fake;

namespace {

template <typename Body>
cublasStatus_t cublas_call(const char* name, cublasHandle_t handle, const Body& body) {
  if (const int code = injected(name)) return static_cast<cublasStatus_t>(code);
  if (handle == nullptr || handle->context != current) return CUBLAS_STATUS_NOT_INITIALIZED;
  const CUresult result = call_in_context("", body);
  if (result == CUDA_ERROR_NOT_SUPPORTED) return CUBLAS_STATUS_NOT_SUPPORTED;
  if (result == CUDA_ERROR_INVALID_VALUE) return CUBLAS_STATUS_INVALID_VALUE;
  return result == CUDA_SUCCESS ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_EXECUTION_FAILED;
}

struct Input {
  const void* address;
  cudaDataType type;
  int rows, cols, step;

  size_t bytes() const {
    const size_t each = type == CUDA_R_64F ? 8 : type == CUDA_R_32F ? 4 : 2;
    return (size_t{1} * step * (cols - 1) + rows) * each;
  }

  void check() const {
    require(step >= rows);
    holder_of(current, address_of(address), bytes());
  }

  char* memory(Access access) const { return touch(current, address_of(address), bytes(), access); }

  // TF32 by truncation, the less accurate of the two ways.
  template <typename Real>
  std::vector<Real> widen(bool as_tf32) const {
    const void* data = memory(Access::read);
    std::vector<Real> values;
    for (int col = 0; col < cols; ++col) {
      for (int at = col * step; at < col * step + rows; ++at) {
        if (type == CUDA_R_16F)
          values.push_back(__half2float(static_cast<const __half*>(data)[at]));
        if (type == CUDA_R_16BF)
          values.push_back(__bfloat162float(static_cast<const __nv_bfloat16*>(data)[at]));
        if (type == CUDA_R_64F) values.push_back(static_cast<const Real*>(data)[at]);
        if (type != CUDA_R_32F) continue;
        values.push_back(std::bit_cast<float>(static_cast<const uint32_t*>(data)[at] &
                                              (as_tf32 ? ~0x1FFFU : ~0U)));
      }
    }
    return values;
  }
};

template <typename Real>
void multiply(const Input& a, const Input& b, bool as_tf32, Real alpha, Real beta,
              const Input& output) {
  if (beta != 0) output.memory(Access::read);
  auto* c = reinterpret_cast<Real*>(output.memory(Access::write));
  const std::vector<Real> left = a.widen<Real>(as_tf32);
  const std::vector<Real> right = b.widen<Real>(as_tf32);
  for (int col = 0; col < b.cols; ++col) {
    std::vector<Real> sums(a.rows);
    for (int k = 0; k < a.cols; ++k) {
      for (int row = 0; row < a.rows; ++row)
        sums[row] += left[k * a.rows + row] * right[col * b.rows + k];
    }
    for (int row = 0; row < a.rows; ++row) {
      Real& to = c[col * output.step + row];
      to = alpha * sums[row] + (beta == 0 ? 0 : beta * to);
    }
  }
}

}  // namespace

cublasStatus_t cublasCreate_v2(cublasHandle_t* handle) {
  cublasContext fresh;
  return cublas_call(__func__, &fresh, [&] { *handle = new cublasContext(fresh); });
}

cublasStatus_t cublasDestroy_v2(cublasHandle_t handle) {
  return cublas_call(__func__, handle, [&] { delete handle; });
}

cublasStatus_t cublasGetProperty(libraryPropertyType type, int* value) {
  *value = type == MAJOR_VERSION ? 13 : type == MINOR_VERSION ? 1 : 2;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetMathMode(cublasHandle_t handle, cublasMath_t mode) {
  return cublas_call(__func__, handle, [&] { handle->math = mode; });
}

cublasStatus_t cublasSetStream_v2(cublasHandle_t handle, cudaStream_t stream) {
  return cublas_call(__func__, handle, [&] {
    handle->stream = stream;
    handle->has_workspace = false;
  });
}

cublasStatus_t cublasSetWorkspace_v2(cublasHandle_t handle, void* workspace, size_t bytes) {
  return cublas_call(__func__, handle, [&] {
    holder_of(current, address_of(workspace), bytes);
    require(address_of(workspace) % 256 == 0);
    handle->has_workspace = true;
  });
}

cublasStatus_t cublasGemmEx(cublasHandle_t handle, cublasOperation_t transpose_a,
                            cublasOperation_t transpose_b, int m, int n, int k, const void* alpha,
                            const void* a, cudaDataType a_type, int a_step, const void* b,
                            cudaDataType b_type, int b_step, const void* beta, void* c,
                            cudaDataType c_type, int c_step, cublasComputeType_t compute,
                            cublasGemmAlgo_t algorithm) {
  return cublas_call(__func__, handle, [&] {
    const bool narrow = a_type == CUDA_R_16F || a_type == CUDA_R_16BF;
    if (const int code = narrow ? injected("cublas16") : 0)
      throw Refusal{static_cast<CUresult>(code)};
    const bool wide = a_type == CUDA_R_64F && c_type == CUDA_R_64F && compute == CUBLAS_COMPUTE_64F;
    require(transpose_a == CUBLAS_OP_N && transpose_b == CUBLAS_OP_N &&
                algorithm == CUBLAS_GEMM_DEFAULT && a_type == b_type &&
                (wide || ((narrow || a_type == CUDA_R_32F) && c_type == CUDA_R_32F &&
                          (compute == CUBLAS_COMPUTE_32F ||
                           (compute == CUBLAS_COMPUTE_32F_FAST_TF32 && !narrow)))),
            CUDA_ERROR_NOT_SUPPORTED);
    require(handle->has_workspace || !capturing, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
    const Input left{a, a_type, m, k, a_step};
    const Input right{b, b_type, k, n, b_step};
    const Input output{c, c_type, m, n, c_step};
    for (const Input& matrix : {left, right, output}) matrix.check();
    const bool as_tf32 = compute == CUBLAS_COMPUTE_32F_FAST_TF32 ||
                         handle->math == CUBLAS_TF32_TENSOR_OP_MATH ||
                         setting("FAKE_CUDA_TF32", 0) != 0;
    const double gain = narrow ? setting_for(current->device, "FAKE_CUDA_CUBLAS_GAIN",
                                             matrix_gain(current->device, a_type == CUDA_R_16BF))
                               : 1;
    const auto enqueue_as = [&]<typename Real>(const Real* scale, const Real* keep) {
      enqueue(handle->stream, {fmt::format("cublas {} {} {} {} {} {} {} {} {}", m, n, k, a, b, c,
                                           as_tf32, *scale, *keep),
                               2.0 * m * n * k / gain,
                               [=, scale = *scale, keep = *keep] {
                                 multiply(left, right, as_tf32, scale, keep, output);
                               },
                               {address_of(a), address_of(b), address_of(c)},
                               address_of(c)});
    };
    wide ? enqueue_as(static_cast<const double*>(alpha), static_cast<const double*>(beta))
         : enqueue_as(static_cast<const float*>(alpha), static_cast<const float*>(beta));
  });
}
