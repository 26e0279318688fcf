// cuBLAS and cuDNN, opened at run time. The build needs neither, so the few declarations used stand
// in our own files. The test libraries are compiled against the real headers and check them.
#pragma once

#include "backends/cuda/plugin/handles.hpp"
#include "backends/cuda/plugin/telemetry.hpp"

namespace flopcheck::cuda {

std::unique_ptr<Step> prepare_cublas_gemm(const FlopcheckRoutine& routine, CUdevice device,
                                          CUstream stream);
std::unique_ptr<Step> prepare_cudnn_lstm(const FlopcheckRoutine& routine, CUdevice device,
                                         CUstream stream);

// Both libraries return a status, and keep their state behind handles. An argument's type must be
// exactly the parameter's, since no prototype converts it.
class VendorLibrary {
 public:
  // Says what a status means for the machine, and names it.
  using Explain = kit::Failure (*)(const SharedLibrary& library, int status);
  using Handle = std::shared_ptr<void>;

  VendorLibrary(SharedLibrary library, Explain explain, CUdevice device)
      : library_(std::move(library)), explain_(explain), device_(device) {}

  template <typename... Arguments>
  void call(const char* symbol, Arguments... arguments) const {
    const int status = library_.require<int (*)(Arguments...)>(symbol)(arguments...);
    if (status == 0) return;
    const kit::Failure meaning = explain_(library_, status);
    throw unless_full(
        kit::Failure(meaning.status(), fmt::format("{} of {} returned {} ({})", symbol,
                                                   library_.name(), status, meaning.what())),
        device_);
  }

  Handle create(const char* create_symbol, const char* destroy_symbol) const {
    const auto destroy = library_.require<int (*)(void*)>(destroy_symbol);
    void* handle = nullptr;
    call(create_symbol, &handle);
    return {handle, destroy};
  }

  // "13.1.0", from the call that gives the major, minor and patch numbers.
  std::string version(const char* property_symbol) const {
    std::string text;
    for (int part = 0; part < 3; ++part) {
      int number = 0;
      call(property_symbol, part, &number);
      text += fmt::format("{}{}", part == 0 ? "" : ".", number);
    }
    return text;
  }

 private:
  SharedLibrary library_;
  Explain explain_;
  CUdevice device_;
};

}  // namespace flopcheck::cuda
