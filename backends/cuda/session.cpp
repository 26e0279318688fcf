#include "backends/cuda/session.hpp"

#include <fmt/format.h>

#include <map>
#include <vector>

#include "backends/cuda/handles.hpp"
#include "backends/cuda/images.hpp"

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

Stream make_stream() {
  CUstream stream = nullptr;
  compute_api().create_stream(&stream, CU_STREAM_DEFAULT);
  return Stream(stream);
}

Event make_event() {
  CUevent event = nullptr;
  compute_api().create_event(&event, CU_EVENT_BLOCKING_SYNC);
  return Event(event);
}

class Session final : public FlopcheckSession {
 public:
  explicit Session(CUdevice device) : context_(device) {}

  std::unique_ptr<FlopcheckBuffer> allocate(uint64_t bytes) override {
    return std::make_unique<Buffer>(bytes);
  }

  std::unique_ptr<FlopcheckStep> prepare_kernel(const FlopcheckKernel& kernel) override {
    CUfunction function = nullptr;
    api_.function(&function, module_for(kernel.schedule), kernel.name);
    int most = 0;
    api_.function_attribute(&most, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, function);
    if (static_cast<uint32_t>(most) < kernel.group_size) {
      throw kit::Failure(FLOPCHECK_UNSUPPORTED,
                         fmt::format("{} needs blocks of {} threads, and the GPU allows {}",
                                     kernel.schedule, kernel.group_size, most));
    }
    return std::make_unique<KernelStep>(function, kernel, stream_.get());
  }

  void submit(std::span<FlopcheckStep* const> steps, uint32_t repeats) override {
    api_.record_event(start_.get(), stream_.get());
    for (uint32_t repeat = 0; repeat < repeats; ++repeat) {
      for (FlopcheckStep* step : steps) static_cast<Step*>(step)->enqueue();
    }
    api_.record_event(stop_.get(), stream_.get());
  }

  bool poll() override {
    const CUresult result = api_.query_event.unchecked(stop_.get());
    if (result == CUDA_ERROR_NOT_READY) return false;
    api_.query_event.check(result);
    return true;
  }

  double wait() override {
    api_.await_event(stop_.get());
    float elapsed_ms = 0;
    api_.elapsed_ms(&elapsed_ms, start_.get(), stop_.get());
    return elapsed_ms * 1e-3;
  }

 private:
  CUmodule module_for(const std::string& schedule) {
    const auto image = build.images.find(schedule);
    if (image == build.images.end()) {
      throw kit::Failure(FLOPCHECK_UNSUPPORTED, schedule + " is not compiled for CUDA");
    }
    Module& loaded = modules_[schedule];
    if (!loaded) {
      CUmodule handle = nullptr;
      api_.load_module(&handle, image->second, 0U, nullptr, nullptr);
      loaded.reset(handle);
    }
    return loaded.get();
  }

  const ComputeApi& api_ = compute_api();
  Context context_;
  Stream stream_ = make_stream();
  Event start_ = make_event();
  Event stop_ = make_event();
  std::map<std::string, Module> modules_;
};

}  // namespace

std::unique_ptr<FlopcheckSession> open_session(CUdevice device) {
  return std::make_unique<Session>(device);
}

}  // namespace flopcheck::cuda
