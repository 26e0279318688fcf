// --csv and --append, for the commands that measure.
#pragma once

#include "bench/commands/arguments.hpp"
#include "bench/compare/runs/comparison.hpp"
#include "bench/results/run.hpp"

namespace flopcheck {

// A new run, with its --host and --label. Throws a UsageError.
Facts start_run(const Arguments& arguments);
enum class Appending { offered, impossible };
// Throws a UsageError now, if the file could not be written after the measuring, or would replace
// an input or a history.
void check_recording(const Arguments& arguments, const RunHeader& run, const Strings& inputs = {},
                     Appending appending = Appending::offered);
// Saves a run that goes on. Each save replaces the one before.
void record_so_far(const Arguments& arguments, const StoredRun& run);
// Writes the runs to the file, if one is named, and prints the report. `variables` are those
// that a run had besides our own.
void record_and_report(const Arguments& arguments, const std::vector<const StoredRun*>& runs,
                       std::string_view report, const Properties& variables = {});

// As text, or as JSON with --json.
std::string run_report(const Arguments& arguments, const StoredRun& run, const Inventory& inventory,
                       const std::optional<Comparison>& comparison);

}  // namespace flopcheck
