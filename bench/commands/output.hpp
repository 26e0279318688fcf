// The files that commands write. None may replace a file that the user cannot make again.
#pragma once

#include "bench/os/output_file.hpp"

namespace flopcheck {

// The file, unless its path is empty, and then the report, unless the file took its place on
// standard output. The report is printed even if the file fails, so that one failure loses only
// one.
void write_file_and_report(const std::string& path, const Rewrite& rewrite,
                           std::string_view report);

// Throws a UsageError if the output is one of the inputs, under any name, or a results file in a
// folder among them. `advice` says what to do instead.
void protect_inputs(const std::string& option, const std::string& output, const Strings& inputs,
                    const std::string& advice);

// For an output other than a results file. It must replace neither an input nor any results.
void protect_files(const std::string& option, const std::string& output, const Strings& inputs);

// Throws a UsageError if the file holds the results of more commands than this.
void protect_results(const std::string& option, const std::string& output, size_t most_commands,
                     const std::string& advice);

}  // namespace flopcheck
