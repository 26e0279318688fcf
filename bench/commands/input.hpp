// The files that the user names for reading. "-" is standard input.
#pragma once

#include <fstream>

#include "bench/commands/arguments.hpp"
#include "bench/results/archive.hpp"
#include "bench/results/reading/selection.hpp"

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

// Every run in these files and folders. A file that was found in a folder and cannot be read gives
// a finding, so that one damaged host does not hide the others. Any other gives a UsageError.
Archive read_archive(const Strings& paths, std::vector<Finding>& findings);
// The same for a page or an export. Files of earlier releases have names in their findings.
Archive read_archive_to_share(const Strings& paths, std::vector<Finding>& findings);

// Those of --host, or all. The oldest first.
std::vector<size_t> chosen_runs(const Archive& archive, const Arguments& arguments);

}  // namespace flopcheck
