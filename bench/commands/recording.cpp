#include "bench/commands/recording.hpp"

#include <fmt/format.h>

#include <sstream>

#include "bench/commands/examination.hpp"
#include "bench/commands/output.hpp"
#include "bench/commands/progress.hpp"
#include "bench/machine/host/own_names.hpp"
#include "bench/report/comparison_text.hpp"
#include "bench/report/csv_rows.hpp"
#include "bench/report/json.hpp"

namespace flopcheck {
namespace {

// The label and the host are repeated in every row.
constexpr size_t max_label_bytes = 1024;
constexpr size_t max_host_bytes = 255;

CsvTable table_of(const std::vector<const StoredRun*>& runs, const Properties& variables = {}) {
  const Cleaner clean = own_cleaner(HostNames::kept, variables);
  CsvTable table = csv_table(*runs.front(), clean);
  for (size_t index = 1; index < runs.size(); ++index)
    append(table.rows, csv_table(*runs[index], clean).rows);
  table.replaced_run_id = runs.front()->id;
  return table;
}

Rewrite csv_writer(const Arguments& arguments, const CsvTable& table) {
  return [&arguments, table](std::istream& old, const TextSink& write) {
    std::istringstream nothing;
    // Another command may have appended runs to the file while we measured.
    const bool appends = arguments.has("--append") || holds_more_commands(old, 1);
    merge_csv(appends ? old : nothing, arguments.text("--csv"), table, write);
  };
}

// A run that was stopped before its first row has nothing to replace an earlier file with.
bool is_worth_saving(const StoredRun* run) {
  return run->measured.signal == 0 ||
         std::ranges::any_of(run->measured.devices,
                             [](const DeviceRun& device) { return !device.results.empty(); });
}

}  // namespace

Facts start_run(const Arguments& arguments) {
  Facts facts = new_facts();
  RunHeader& run = facts.header;
  run.host = arguments.text("--host", run.host);
  run.label = arguments.text("--label");
  if (run.label.size() > max_label_bytes) {
    throw UsageError(fmt::format("--label is longer than the limit of {} bytes", max_label_bytes));
  }
  if (arguments.has("--host") && (run.host.empty() || run.host.size() > max_host_bytes)) {
    throw UsageError(fmt::format("--host takes a name of 1 to {} bytes", max_host_bytes));
  }
  return facts;
}

void check_recording(const Arguments& arguments, const RunHeader& run, const Strings& inputs,
                     Appending appending) {
  const std::string path = arguments.text("--csv");
  if (path.empty() && (arguments.has("--csv") || arguments.has("--append"))) {
    throw UsageError("--csv needs a file name, and --append needs --csv");
  }
  if (path.empty()) return;
  if (is_standard_output(path) && arguments.has("--json")) {
    throw UsageError("--json and --csv cannot both go to standard output");
  }
  if (!arguments.has("--append")) {
    const std::string advice = appending == Appending::offered
                                   ? "pass --append to add this run to it, or name another file"
                                   : "name another file";
    protect_inputs("--csv", path, inputs, advice);
    protect_results("--csv", path, 1, advice + ", or delete it first");
  }
  const StoredRun empty{run};
  rehearse_rewrite(path, csv_writer(arguments, table_of({&empty})));
}

void record_so_far(const Arguments& arguments, const StoredRun& run) {
  const std::string path = arguments.text("--csv");
  std::error_code ignored;
  // What has gone into a pipe cannot be replaced.
  if (path.empty() || is_standard_output(path) || std::filesystem::is_other(path, ignored)) return;
  CsvTable table = table_of({&run});
  table.rows.pop_back();  // Without its `run` row it reads as cut off.
  try {
    rewrite_file(path, csv_writer(arguments, table));
  } catch (const UsageError&) {  // The last save will say so.
  }
}

void record_and_report(const Arguments& arguments, const std::vector<const StoredRun*>& runs,
                       std::string_view report, const Properties& variables) {
  write_file_and_report(std::ranges::any_of(runs, is_worth_saving) ? arguments.text("--csv") : "",
                        csv_writer(arguments, table_of(runs, variables)), report);
}

std::string run_report(const Arguments& arguments, const StoredRun& run, const Inventory& inventory,
                       const std::optional<Comparison>& comparison) {
  if (arguments.has("--json")) return run_json(run, inventory, comparison);
  const Palette palette = output_palette();
  const bool verbose = arguments.has("--verbose");
  std::string text = run_heading(run);
  // A comparison has the run's values too.
  if (!comparison || comparison->of_other_host || verbose) text += run_text(run, verbose, palette);
  if (comparison) text += "\n" + comparison_text(*comparison, verbose, palette);
  return text + conclusion_text(run, verbose, palette);
}

}  // namespace flopcheck
