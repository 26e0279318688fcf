// Which OpenCL drivers are registered, by the rules of each ICD loader. A key is the path of a .icd
// file, or the name of a library.
#pragma once

#include <string>

#include "backends/opencl/registrations/loader.hpp"
#include "bench/model/library.hpp"

namespace flopcheck {

// With those one folder down, as conda's loader reads them, if `nested`.
Strings icd_files_in(const std::string& folder, bool nested = false);

// Those that either loader would load. `loader_file` may have a folder of its own beside it.
Strings all_icd_keys(const std::string& loader_file);

// They make either loader on Linux load this driver alone, if they are set before its first use.
Properties variables_for_icd(const std::string& key);

// Without its real path.
Icd read_icd(const std::string& key);

}  // namespace flopcheck
