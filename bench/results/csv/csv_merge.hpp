// Appends rows to a results file that may have other columns.
#pragma once

#include <istream>

#include "bench/base/text.hpp"

namespace flopcheck {

// The cells are as they stand in the file, escapes included.
struct CsvTable {
  Strings columns;
  std::vector<Strings> rows;
  std::string replaced_run_id;  // The rows that an earlier save of this run has left are dropped.
};

// Writes one header, the existing rows and then the added ones. No column is dropped, and the
// existing ones keep their order. Titles and notes stay. A file with another delimiter stays as it
// is, and the rows get a header of their own. `existing` is read twice and never held in memory. If
// it is not a whole results file, a UsageError is thrown before anything is written.
void merge_csv(std::istream& existing, const std::string& name, const CsvTable& added,
               const TextSink& write);

// The label of the first of the two runs that one `try` writes.
inline const std::string as_is_label = "as it is";

// Whether this is a results file with the runs of more than `most` commands, or is too damaged to
// tell.
bool holds_more_commands(std::istream& existing, size_t most);

}  // namespace flopcheck
