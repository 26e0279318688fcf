#include "bench/base/errors.hpp"

#include "bench/base/shell.hpp"
#include "bench/commands/baseline.hpp"
#include "bench/commands/commands.hpp"
#include "bench/commands/examination.hpp"
#include "bench/commands/input.hpp"
#include "bench/compare/host_runs.hpp"
#include "bench/os/output_file.hpp"

namespace flopcheck {
namespace {

StoredRun read_later_run(const std::string& path, const Arguments& arguments, bool any_host) {
  const auto host =
      arguments.has("--host") ? std::optional(arguments.text("--host")) : std::nullopt;
  ChosenRuns chosen = read_results_file(
      path,
      {.host = host, .selector = arguments.text("--after"), .traces = !arguments.has("--after")});
  if (chosen.runs.empty())
    throw UsageError(path + ": it has no run of " + *host + "; its hosts are " +
                     some_of(chosen.hosts));
  if (!host && chosen.hosts.size() > 1 && !any_host) {
    throw UsageError(
        path + ": it has runs of several hosts; choose one with --host: " + some_of(chosen.hosts));
  }
  return with_open_faults(std::move(chosen));
}

}  // namespace

int compare_command(const Arguments& arguments) {
  Strings paths = arguments.operands;
  if (paths.size() < 2)
    throw UsageError("compare needs one or more BEFORE.csv, and then AFTER.csv");
  check_one_format(arguments);
  ComparePolicy policy = compare_policy(arguments);
  Strings words;
  for (const std::string& path : paths) add_once(words, shell_word(path));
  policy.files = join(words, " ");
  const Strings ignored = ignored_codes(arguments);
  const std::string after_path = paths.back();
  paths.pop_back();
  // In one log of containers, each run has a host of its own.
  StoredRun after = read_later_run(after_path, arguments,
                                   policy.match == Match::model && contains(paths, after_path));
  after = without_earlier_comparison(std::move(after), ignored);
  const Comparison comparison =
      compare_runs(read_baseline(paths, arguments, after, after_path), after, policy);
  after = judge_comparison(std::move(after), comparison, ignored);
  write_standard_output(comparison_report(arguments, comparison, after));
  return exit_code_of(after);
}

}  // namespace flopcheck
