// Which OpenCL drivers are registered, by the rules of each ICD loader. A key is the path of a .icd
// file, or the name of a library.
#pragma once

#include "backends/opencl/registrations/loader.hpp"
#include "bench/machine/libraries/library_search.hpp"

namespace flopcheck {

// With those one folder down, as conda's loader reads them, if `nested`.
Strings icd_files_in(const std::string& folder, bool nested = false);

// Those that either loader would load. `loader_file` may have a folder of its own beside it.
Strings all_icd_keys(const std::string& loader_file);

// They make either loader on Linux load this driver alone, if they are set before its first use.
Properties variables_for_icd(const std::string& key);

// Without its real path.
Icd read_icd(const std::string& key);

// Tells from the strings in its file which loader this is and where it looks.
IcdLoader describe_loader(const std::string& path, const LibrarySearch& search);

std::vector<Icd> describe_icds(const Strings& keys, const LibrarySearch& search);

}  // namespace flopcheck
