#include <fmt/format.h>

#include <sstream>

#include "bench/cli/command.hpp"
#include "bench/cli/examination.hpp"
#include "bench/facts/clock.hpp"
#include "bench/model/errors.hpp"
#include "bench/report/csv_rows.hpp"
#include "bench/report/json.hpp"
#include "bench/report/output_file.hpp"
#include "bench/report/progress.hpp"
#include "bench/report/terminal.hpp"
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

Run start_run(const Arguments& arguments) {
  Run run = new_run();
  run.host = arguments.text("--host", run.host);
  run.label = arguments.text("--label");
  if (run.label.size() > max_label_bytes) {
    throw UsageError(fmt::format("--label is longer than the limit of {} bytes", max_label_bytes));
  }
  if (arguments.has("--host") && (run.host.empty() || run.host.size() > max_host_bytes)) {
    throw UsageError(fmt::format("--host takes a name of 1 to {} bytes", max_host_bytes));
  }
  return run;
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

void write_outputs(const Arguments& arguments, const Run& run) {
  const bool has_rows = std::ranges::any_of(
      run.devices, [](const DeviceRun& device) { return !device.results.empty(); });
  // A run that was stopped before its first row has nothing to replace an earlier file with.
  write_file_and_report(has_rows || run.signal == 0 ? arguments.text("--csv") : "",
                        csv_writer(arguments, run),
                        arguments.has("--json") ? run_json(run) : run_text(run, output_palette()));
}

int execute(const Arguments& arguments) {
  Examination examination(arguments, suite_from(arguments));
  examination.filters.implementations = arguments.names("--implementation");
  if (const auto budget_s = arguments.seconds("--budget")) {
    examination.options.deadline_s = now_s() + *budget_s;
  }
  Run run = start_run(arguments);
  check_outputs(arguments, run);

  examine(examination, run);
  judge(run, examination.policy);
  write_outputs(arguments, run);
  return exit_code_of(run);
}

}  // namespace

Command run_command() {
  return {"run",
          "Measure and verify every device, and give a verdict",
          {{"--suite", "NAME", "quick, standard (the default) or full"},
           {"--case", "SPEC", "Measure gemm:MxNxK or lstm:BxIxH instead; repeatable", true},
           backend_option,
           device_option,
           {"--implementation", "NAME",
            "portable (the default), or a library such as eigen; repeatable", true},
           expect_option,
           {"--csv", "FILE", "Write the results to FILE, or to standard output for -"},
           {"--append", "", "Add to the CSV file instead of replacing it"},
           {"--label", "TEXT", "A label for every row"},
           {"--host", "NAME", "Record this instead of the machine's name"},
           timeout_option,
           {"--budget", "SECONDS", "Drop rounds and cases to finish in about this long"},
           ignore_option,
           json_option},
          execute};
}

}  // namespace flopcheck
