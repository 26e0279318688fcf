#pragma once

#include <string>
#include <vector>

#include "backends/opencl/registrations/loader.hpp"
#include "bench/machine/libraries/library_search.hpp"

namespace flopcheck {

// Tells from the strings in its file which loader this is and where it looks.
IcdLoader describe_loader(const std::string& path, const LibrarySearch& search);

std::vector<Icd> describe_icds(const Strings& keys, const LibrarySearch& search);

}  // namespace flopcheck
