#include "backends/cuda/plugin/device.hpp"

#include <cstring>

#include "backends/cuda/doctor/fatbin_format.hpp"
#include "backends/cuda/doctor/versions.hpp"

namespace flopcheck::cuda {
namespace {

class KernelStep final : public Step {
 public:
  KernelStep(CUfunction function, const FlopcheckKernel& kernel, CUstream stream)
      : function_(function),
        stream_(stream),
        groups_(kernel.group_count),
        group_size_(kernel.group_size),
        values_(kernel.argument_count) {
    for (size_t i = 0; i < values_.size(); ++i) {
      const FlopcheckArgument& argument = kernel.arguments[i];
      if (argument.buffer == nullptr) {
        values_[i].number = static_cast<int>(argument.value);
        addresses_.push_back(&values_[i].number);
      } else {
        values_[i].pointer = address_of(argument);
        addresses_.push_back(&values_[i].pointer);
      }
    }
  }

  void enqueue() override {
    compute_api().launch(function_, groups_, 1U, 1U, group_size_, 1U, 1U, 0U, stream_,
                         addresses_.data(), nullptr);
  }

 private:
  struct Value {
    int number;
    CUdeviceptr pointer;
  };

  CUfunction function_;
  CUstream stream_;
  uint32_t groups_;
  uint32_t group_size_;
  std::vector<Value> values_;
  std::vector<void*> addresses_;
};

// From one of our uncompressed images: the machine code that suits this GPU best, if there is any,
// and then the PTX that does. Empty if the image is not a fatbin.
std::vector<std::string> fatbin_parts(const char* image, int architecture) {
  fatbin::ContainerHeader container{};
  std::memcpy(&container, image, sizeof container);
  if (container.magic != fatbin::container_magic) return {};
  std::vector<std::string> parts(2);
  std::array<int, 2> best{};
  const char* at = image + container.header_bytes;
  for (const char* end = at + container.content_bytes; at < end;) {
    fatbin::EntryHeader entry{};
    std::memcpy(&entry, at, sizeof entry);
    const char* content = at + entry.header_bytes;
    at = content + entry.content_bytes;
    const auto own = static_cast<int>(entry.architecture);
    const size_t part = entry.kind == fatbin::kind_ptx ? 1 : 0;
    if ((part == 1 || own / 10 == architecture / 10) && own <= architecture &&
        own > best.at(part)) {
      best.at(part) = own;
      parts[part].assign(content, at);
    }
  }
  std::erase(parts, "");
  return parts;
}

bool is_refusal(CUresult result) {
  return result == CUDA_ERROR_INVALID_IMAGE || result == CUDA_ERROR_NO_BINARY_FOR_GPU ||
         result == CUDA_ERROR_INVALID_SOURCE;
}

}  // namespace

Module load_module(const char* image, int architecture) {
  std::array<char, 600> log{};
  std::array options = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
  // The size stands in the place of a pointer.
  std::array<void*, 2> values = {log.data()};
  CUmodule handle = nullptr;
  const auto load = [&](const char* part) {
    values[1] = std::bit_cast<void*>(log.size() - 1);  // The driver puts the log's length there.
    return compute_api().load_module.unchecked(&handle, part, options.size(), options.data(),
                                               values.data());
  };
  CUresult result = load(image);
  // nvcc marks a fatbin with the system that it ran on, and ours for Windows is made on Linux.
  if (is_refusal(result)) {
    for (const std::string& part : fatbin_parts(image, architecture)) {
      if (is_refusal(result)) result = load(part.c_str());
    }
  }
  if (result == CUDA_SUCCESS) return Module(handle);

  const kit::ErrorCode code{compute_api().load_module.symbol, result};
  const std::string text = cuda_failure_text(code.call, result);
  if (result == CUDA_ERROR_UNSUPPORTED_PTX_VERSION) {
    throw kit::Failure(
        FLOPCHECK_UNSUPPORTED,
        fmt::format("the driver compiles PTX up to CUDA {0}, and this build's is from CUDA {1}; "
                    "build flopcheck with CUDA {0}",
                    cuda_version_text(driver_api_version()), cuda_version_text(CUDA_VERSION)),
        code);
  }
  // The user turned the compiler off.
  if (result == CUDA_ERROR_JIT_COMPILATION_DISABLED)
    throw kit::Failure(FLOPCHECK_UNSUPPORTED, text, code);
  throw kit::Failure(status_of(result), text + (log[0] == '\0' ? "" : ": ") + log.data(), code);
}

std::unique_ptr<Step> bind_kernel(CUmodule module, const FlopcheckKernel& kernel, CUstream stream) {
  CUfunction function = nullptr;
  compute_api().function(&function, module, kernel.name);
  int most = 0;
  compute_api().function_attribute(&most, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, function);
  if (static_cast<uint32_t>(most) < kernel.group_size) {
    throw kit::Failure(FLOPCHECK_UNSUPPORTED,
                       fmt::format("{} needs blocks of {} threads, and the GPU allows {}",
                                   kernel.name, kernel.group_size, most));
  }
  return std::make_unique<KernelStep>(function, kernel, stream);
}

}  // namespace flopcheck::cuda
