#include <fmt/chrono.h>

#include <cstdio>
#include <random>
#include <sstream>

#include "bench/cli/command.hpp"
#include "bench/cli/survey.hpp"
#include "bench/facts/clock.hpp"
#include "bench/facts/environment.hpp"
#include "bench/facts/host.hpp"
#include "bench/measure/signals.hpp"
#include "bench/model/errors.hpp"
#include "bench/report/csv_rows.hpp"
#include "bench/report/json.hpp"
#include "bench/report/output_file.hpp"
#include "bench/report/terminal.hpp"
#include "bench/verdict/catalog.hpp"
#include "bench/verdict/judge.hpp"
#include "bench/workloads/workload.hpp"

namespace flopcheck {
namespace {

// Both stand in every row.
constexpr size_t max_label_bytes = 1024;
constexpr size_t max_host_bytes = 255;
constexpr size_t max_cases = 1000;

Suite suite_from(const Arguments& arguments) {
  if (!arguments.has("--case"))
    return suite_named(lower_case(arguments.text("--suite", "standard")));
  if (arguments.list("--case").size() > max_cases) {
    throw UsageError(fmt::format("too many cases; the limit is {}", max_cases));
  }
  std::vector<Case> cases;
  for (const std::string& text : arguments.list("--case")) cases.push_back(parse_case(text));
  Suite suite = custom_suite(cases);
  // With both, the suite says how carefully to measure, and the cases say what.
  if (arguments.has("--suite")) {
    const Suite named = suite_named(lower_case(arguments.text("--suite")));
    suite.rounds = named.rounds;
    suite.slices = named.slices;
    suite.once_per_card = named.once_per_card;
  }
  return suite;
}

Policy policy_from(const Arguments& arguments) {
  Policy policy{.ignored_codes = arguments.names("--ignore")};
  for (const std::string& text : arguments.list("--expect")) {
    policy.expectations.push_back(parse_expectation(text));
  }
  for (const std::string& code : policy.ignored_codes) {
    if (contains(finding_codes(), code)) continue;
    throw UsageError("unknown finding code '" + code + "'; the codes are " +
                     join(finding_codes(), ", "));
  }
  return policy;
}

Run start_run(const Arguments& arguments) {
  const std::tm now = fmt::gmtime(std::time(nullptr));
  Run run{.id = fmt::format("{:%Y%m%dT%H%M%SZ}-{:08x}", now, std::random_device()()),
          .timestamp = fmt::format("{:%Y-%m-%dT%H:%M:%SZ}", now),
          .host = arguments.text("--host", host_name()),
          .label = arguments.text("--label"),
          .environment = describe_environment()};
  if (run.label.size() > max_label_bytes) {
    throw UsageError(fmt::format("--label is longer than the limit of {} bytes", max_label_bytes));
  }
  if (arguments.has("--host") && (run.host.empty() || run.host.size() > max_host_bytes)) {
    throw UsageError(fmt::format("--host takes a name of 1 to {} bytes", max_host_bytes));
  }
  return run;
}

std::vector<Target> targets_for(const Inventory& inventory, const Filters& filters,
                                const Arguments& arguments, const Suite& suite) {
  std::vector<Target> targets = select_targets(inventory, filters);
  Strings named = filters.devices;
  for (const std::string& name : filters.backends) named.push_back(name);
  for (const std::string& text : arguments.list("--expect")) named.push_back(text);
  if (suite.once_per_card) drop_repeated_cards(targets, inventory, named);
  return targets;
}

Rewrite csv_writer(const Arguments& arguments, const Run& run) {
  return [&](std::istream& old, const TextSink& write) {
    std::istringstream nothing;
    merge_csv(arguments.has("--append") ? old : nothing, arguments.text("--csv"), csv_table(run),
              write);
  };
}

void check_outputs(const Arguments& arguments, const Run& run) {
  const std::string path = arguments.text("--csv");
  if (path.empty() && (arguments.has("--csv") || arguments.has("--append"))) {
    throw UsageError("--csv needs a file name, and --append needs --csv");
  }
  if (path.empty()) return;
  if (is_standard_output(path) && arguments.has("--json")) {
    throw UsageError("--json and --csv cannot both go to standard output");
  }
  rehearse_rewrite(path, csv_writer(arguments, run));
}

// The file comes first and the table is printed either way, so that one failure loses only one.
void write_outputs(const Arguments& arguments, const Run& run) {
  const std::string path = arguments.text("--csv");
  const bool has_rows = std::ranges::any_of(
      run.devices, [](const DeviceRun& device) { return !device.results.empty(); });
  std::exception_ptr failure;
  try {
    // A run that was stopped before its first row has nothing to replace an earlier file with.
    if (!path.empty() && (has_rows || run.signal == 0))
      rewrite_file(path, csv_writer(arguments, run));
  } catch (const UsageError&) {
    failure = std::current_exception();
  }
  if (path.empty() || !is_standard_output(path)) {
    write_standard_output(arguments.has("--json") ? run_json(run)
                                                  : run_text(run, output_palette()));
  }
  if (failure) std::rethrow_exception(failure);
}

int execute(const Arguments& arguments) {
  const double start_s = now_s();
  const Filters filters{arguments.names("--backend"), arguments.list("--device"),
                        arguments.names("--implementation")};
  Policy policy = policy_from(arguments);
  MeasureOptions options{.suite = suite_from(arguments)};
  options.worker.timeout_s = arguments.seconds("--timeout").value_or(options.worker.timeout_s);
  options.worker.may_print = contains(policy.ignored_codes, "driver-stdout");
  if (const auto budget_s = arguments.seconds("--budget")) options.deadline_s = start_s + *budget_s;
  Run run = start_run(arguments);
  check_outputs(arguments, run);

  Progress progress;
  run.inventory = survey(filters, options.worker, progress);
  measure(
      targets_for(run.inventory, filters, arguments, options.suite), options,
      [&](const std::string& activity, double done) { progress.show(activity, done); }, run);
  for (const DeviceRun& driver : failed_drivers(run.inventory, filters))
    run.devices.push_back(driver);
  progress.clear();

  run.signal = caught_signal();
  run.duration_s = now_s() - start_s;
  policy.backends = backend_context(run.inventory, filters);
  judge(run, policy);
  write_outputs(arguments, run);
  return caught_signal() == 0 ? run.verdict.exit_code : exit_signal + caught_signal();
}

}  // namespace

Command run_command() {
  return {"run",
          "Measure and verify every device, and give a verdict",
          {{"--suite", "NAME", "quick, standard (the default) or full"},
           {"--case", "SPEC", "Measure gemm:MxNxK or lstm:BxIxH instead; repeatable", true},
           {"--backend", "NAME", "Only this backend: cpu, opencl, cuda; repeatable", true},
           {"--device", "PATTERN",
            "Only this id, backend:index, driver or part of a name; repeatable", true},
           {"--implementation", "NAME",
            "portable (the default), or a library such as eigen; repeatable", true},
           {"--expect", "WHAT", "Fail without it: gpu, gpu:N, a backend or a pattern; repeatable",
            true},
           {"--csv", "FILE", "Write the results to FILE, or to standard output for -"},
           {"--append", "", "Add to the CSV file instead of replacing it"},
           {"--label", "TEXT", "A label for every row"},
           {"--host", "NAME", "Record this instead of the machine's name"},
           timeout_option,
           {"--budget", "SECONDS", "Drop rounds and cases to finish in about this long"},
           {"--ignore", "CODE", "Turn findings with this code into notes; repeatable", true},
           json_option},
          execute};
}

}  // namespace flopcheck
