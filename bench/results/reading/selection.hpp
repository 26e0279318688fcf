// Chooses runs from a results file. Only the chosen ones are held in memory.
#pragma once

#include <streambuf>

#include "bench/results/run.hpp"

namespace flopcheck {

// What is needed of a host's other runs to tell which of their faults are still open.
struct RunTrace {
  std::string id, timestamp;
  bool is_burn = false;
  bool finished = false;
  bool is_from_future = false;
  Strings tested;                 // The ids of the devices that have a verified result.
  std::vector<Finding> findings;  // At least its faults and doubts.
};

// Whether the selector is the run's id, its label, or the start of its timestamp.
bool selects(const std::string& selector, const RunHeader& run);

struct RunChoice {
  std::optional<std::string> host;
  std::string selector;       // Empty for any run.
  size_t newest = 1;          // How many of those that match are wanted.
  bool or_only_host = false;  // Accept a file with one host, whichever it is.
  std::string until;          // The latest timestamp that is wanted; empty for any.
  bool traces = false;        // ChosenRuns::traces is wanted.
};

struct ChosenRuns {
  std::vector<StoredRun> runs;  // The newest first.
  size_t runs_in_file = 0;
  Strings hosts;  // The hosts of all runs that the selector matches.
  std::string encoding_problem;
  // All runs of the first chosen run's host, whatever the selector. The oldest first.
  std::vector<RunTrace> traces;
};

// Throws a UsageError with the file, line and cause.
ChosenRuns read_runs(std::streambuf& input, const std::string& name, const RunChoice& choice);

}  // namespace flopcheck
