// Keeps a command from replacing a file that the user cannot make again.
#pragma once

#include "bench/base/text.hpp"

namespace flopcheck {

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
