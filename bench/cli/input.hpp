// The files that the user names for reading. "-" is standard input.
#pragma once

#include <fstream>
#include <string>

#include "bench/model/results/selection.hpp"

namespace flopcheck {

class InputFile {
 public:
  // Throws a UsageError that names the cause.
  explicit InputFile(const std::string& path);
  std::streambuf& bytes();

 private:
  std::filebuf file_;
};

// Throws a UsageError if the file has no run, or none that the selector matches. There may be none
// of the host.
ChosenRuns read_results_file(const std::string& path, const RunChoice& choice);

// "a, b, c and 20 more"
std::string some_of(const Strings& names);

}  // namespace flopcheck
