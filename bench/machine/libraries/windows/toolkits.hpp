// Where NVIDIA's installers put the CUDA toolkit and cuDNN on Windows.
#pragma once

#include "bench/base/text.hpp"

namespace flopcheck {

Strings installed_toolkits();
// Those of their folders that have DLLs, whether or not they are on PATH.
Strings toolkit_dll_folders();

}  // namespace flopcheck
