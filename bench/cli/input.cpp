#include "bench/cli/input.hpp"

#include <cerrno>
#include <cstring>
#include <iostream>

#include "bench/facts/files.hpp"
#include "bench/model/errors.hpp"

namespace flopcheck {

InputFile::InputFile(const std::string& path) {
  if (path == "-") return;
  if (is_folder(path)) throw UsageError("cannot read " + path + ": it is a folder");
  if (file_.open(path, std::ios::in | std::ios::binary) == nullptr) {
    throw UsageError("cannot read " + path + ": " + std::strerror(errno));
  }
}

std::streambuf& InputFile::bytes() {
  return file_.is_open() ? file_ : *std::cin.rdbuf();
}

ChosenRuns read_results_file(const std::string& path, const RunChoice& choice) {
  ChosenRuns chosen = read_runs(InputFile(path).bytes(), path, choice);
  if (chosen.runs_in_file == 0) throw UsageError(path + ": it has a header and no rows");
  if (chosen.hosts.empty()) {
    throw UsageError(path + ": none of its " + counted(chosen.runs_in_file, "run") + " has '" +
                     choice.selector + "' as its id, its label or the start of its timestamp");
  }
  return chosen;
}

std::string some_of(const Strings& names) {
  constexpr size_t shown = 10;
  if (names.size() <= shown) return join(names, ", ");
  return join({names.begin(), names.begin() + shown}, ", ") + " and " +
         std::to_string(names.size() - shown) + " more";
}

}  // namespace flopcheck
