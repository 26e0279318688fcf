// What a package's own files say about how it was built, where a table's entry cannot say it.
#pragma once

#include "bench/programs/binaries/dependencies.hpp"
#include "bench/programs/python/distributions.hpp"

namespace flopcheck {

// A package before its libraries are followed. Its table's entry has been applied.
struct PackageDraft {
  Program program;
  Startup startup;
  const Distributions& installed;
  const Program* host = nullptr;
  bool loads_wheels = false;
  bool is_judged = true;  // Not if it is for a device that flopcheck knows nothing of.
  // The file in which it has an OpenCL loader of its own.
  std::string own_loader;
};

void read_tensorflow_build(PackageDraft& draft);
void read_pytorch_build(PackageDraft& draft);
void read_tensorrt_build(PackageDraft& draft);
void read_jax_build(PackageDraft& draft);
void read_onnx_runtime_build(PackageDraft& draft);
void read_cupy_build(PackageDraft& draft);
void read_numba_build(PackageDraft& draft);
void read_triton_build(PackageDraft& draft);
void read_lightgbm_build(PackageDraft& draft);
void read_ctranslate2_build(PackageDraft& draft);
void read_bitsandbytes_build(PackageDraft& draft);

}  // namespace flopcheck
