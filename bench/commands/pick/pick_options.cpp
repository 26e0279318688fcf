#include "bench/commands/pick/pick_options.hpp"

#include <cmath>
#include <set>

#include "bench/commands/input.hpp"
#include "bench/compare/host_runs.hpp"
#include "bench/measure/workers/installation.hpp"
#include "bench/workloads/workload.hpp"

namespace flopcheck {

constexpr int64_t max_pick_count = 1024;

double parse_memory_size(const std::string& text) {
  const std::string lower = lower_case(text);
  const size_t at = std::min(lower.find_first_of("kmgtb"), lower.size());
  const std::string unit = lower.substr(at);
  const size_t power = unit.empty() ? 0 : std::string_view("bkmgt").find(unit[0]);
  const auto number = parse_number(trim(lower.substr(0, at)));
  if (unit.empty() || !(number >= 0) || !contains(Strings{"", "b", "ib"}, unit.substr(1))) {
    throw UsageError("bad --min-free-memory '" + text +
                     "'; it takes a size with its unit, such as 512M or 8G");
  }
  return *number * std::pow(1024, power);
}

Job job_from(const Arguments& arguments) {
  Job job{.implementations = arguments.names("--implementation"),
          .with_transfers = arguments.has("--with-transfers"),
          .one_driver = arguments.has("--env") || !arguments.command.empty()};
  for (const Case& what : cases_from(arguments, default_pick_case)) {
    if (is_probe(what))
      throw UsageError("pick ranks by gemm and lstm cases, and " + case_text(what) + " is a probe");
    job.cases.push_back({what, operation_count(what)});
  }
  if (!arguments.has("--case")) job.shape_in_16_bits = job.cases.front().what.shape;
  const int64_t count = parse_count(arguments.text("--count", "1")).value_or(0);
  if (count < 1 || count > max_pick_count) {
    throw UsageError("bad --count '" + arguments.text("--count") +
                     "'; it takes a number from 1 to " + std::to_string(max_pick_count));
  }
  job.count = count;
  const std::array forms = {arguments.has("--id"), arguments.has("--env"), arguments.has("--json"),
                            !arguments.command.empty()};
  if (std::ranges::count(forms, true) > 1)
    throw UsageError("choose one of --id, --env, --json and -- COMMAND");
  if (!arguments.has("--from") && (arguments.has("--run") || arguments.has("--host"))) {
    throw UsageError("--run and --host choose from the file of --from");
  }
  return job;
}

Shell shell_from(const Arguments& arguments) {
  if (arguments.has("--shell") && !arguments.has("--env"))
    throw UsageError("--shell goes with --env");
  if (const auto shell = shell_named(arguments.text("--shell"))) return *shell;
  throw UsageError("bad --shell '" + arguments.text("--shell") +
                   "'; it takes sh, powershell or cmd");
}

StoredRun read_ranked_run(const Arguments& arguments) {
  const std::string path = arguments.text("--from");
  const RunChoice choice{.host = arguments.text("--host", host_name()),
                         .selector = arguments.text("--run"),
                         .or_only_host = !arguments.has("--host"),
                         .traces = true};
  ChosenRuns chosen = read_results_file(path, choice);
  if (chosen.runs.empty()) {
    throw UsageError(path + ": it has no run of " + *choice.host +
                     "; choose a host with --host: " + some_of(chosen.hosts));
  }
  return concluded(with_open_faults(std::move(chosen)));
}

void fit_cases_to_file(const Arguments& arguments, const StoredRun& run, Job& job) {
  std::vector<Job::Work> measured, narrow;
  std::set<std::string> seen;
  Strings names;
  for (const DeviceRun& device : run.measured.devices) {
    for (const Result& result : device.results) {
      if (!is_known_case(result.what) || is_probe(result.what)) continue;
      if (seen.insert(case_text(result.what)).second) names.push_back(case_text(result.what));
      if (result.outcome == Outcome::ok)
        (is_16_bit(result.what.precision) ? narrow : measured)
            .push_back({result.what, operation_count(result.what)});
    }
  }
  if (measured.empty()) measured = std::exchange(narrow, {});
  std::erase_if(narrow, [](const Job::Work& work) { return work.what.workload != "gemm"; });
  if (job.shape_in_16_bits && !narrow.empty())
    job.shape_in_16_bits = std::ranges::max(narrow, {}, &Job::Work::operations).what.shape;
  for (Job::Work& work : job.cases) {
    if (names.empty() || contains(names, case_text(work.what))) continue;
    if (arguments.has("--case")) {
      throw UsageError(arguments.text("--from") + ": its run has no " + case_text(work.what) +
                       "; it has " + some_of(names));
    }
    if (!measured.empty()) work = std::ranges::max(measured, {}, &Job::Work::operations);
  }
}

void apply_filters(const Examination& examination, StoredRun& run) {
  const Filters& filters = examination.filters;
  Inventory known = find_plugins();
  Strings ids;
  Strings implementations = {portable};
  for (const DeviceRun& device : run.measured.devices) {
    known.push_back({.name = device.device.backend});
    ids.push_back(device.device.id);
    for (const Result& result : device.results) add_once(implementations, result.implementation);
  }
  check_backend_names(known, filters);
  for (const std::string& pattern : filters.devices) {
    const auto is_meant = [&](const DeviceRun& one) { return matches(one.device, pattern); };
    if (find_backend(known, lower_case(pattern)) != nullptr ||
        std::ranges::any_of(run.measured.devices, is_meant))
      continue;
    throw UsageError("unknown device '" + pattern + "'; the file's run has " + some_of(ids));
  }
  for (const std::string& name : filters.implementations) {
    if (contains(implementations, name)) continue;
    throw UsageError("unknown implementation '" + name + "'; the file's run has " +
                     some_of(implementations));
  }
  for (Finding& finding : run.judgement.findings) ignore(finding, examination.policy.ignored_codes);
  std::erase_if(run.measured.devices, [&](const DeviceRun& one) {
    const auto selects = [&](const std::string& pattern) { return matches(one.device, pattern); };
    return (!filters.backends.empty() && !contains(filters.backends, one.device.backend)) ||
           (!filters.devices.empty() && std::ranges::none_of(filters.devices, selects));
  });
}

}  // namespace flopcheck
