#pragma once

#include "bench/os/output_file.hpp"

namespace flopcheck {

// The file, unless its path is empty, and then the report, unless the file took its place on
// standard output. The report is printed even if the file fails, so that one failure loses only
// one.
void write_file_and_report(const std::string& path, const Rewrite& rewrite,
                           std::string_view report);

}  // namespace flopcheck
