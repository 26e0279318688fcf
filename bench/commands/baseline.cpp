#include "bench/commands/baseline.hpp"

#include "bench/commands/input.hpp"
#include "bench/commands/progress.hpp"
#include "bench/machine/host/own_names.hpp"
#include "bench/report/comparison_text.hpp"
#include "bench/report/json.hpp"
#include "bench/report/shareable.hpp"

namespace flopcheck {
namespace {

bool is_same_run(const RunHeader& one, const RunHeader& other) {
  return one.id == other.id && one.host == other.host;
}

}  // namespace

ComparePolicy compare_policy(const Arguments& arguments) {
  const std::string match = lower_case(arguments.text("--match", "device"));
  if (match != "device" && match != "model")
    throw UsageError("bad --match '" + match + "'; it takes device or model");
  ComparePolicy policy{.match = match == "model" ? Match::model : Match::device};
  if (!arguments.has("--threshold")) return policy;
  const std::string text = arguments.text("--threshold");
  const double percent =
      parse_number(text.substr(0, text.size() - (text.ends_with('%') ? 1 : 0))).value_or(0);
  if (percent <= 0 || percent >= 100) {
    throw UsageError("bad --threshold '" + text +
                     "'; it takes a percentage above 0 and below 100, such as 5");
  }
  policy.threshold = percent / 100;
  return policy;
}

std::vector<StoredRun> read_baseline(const Strings& paths, const Arguments& arguments,
                                     const RunHeader& after, const std::string& after_path) {
  const bool by_host = compare_policy(arguments).match == Match::device;
  const size_t wanted = arguments.has("--before") ? max_baseline_runs : 1;
  std::vector<StoredRun> baseline;
  for (const std::string& path : paths) {
    ChosenRuns chosen = read_results_file(
        path,
        {by_host ? std::optional(after.host) : std::nullopt, arguments.text("--before"), wanted + 1,
         false, path == after_path && !arguments.has("--before") ? after.timestamp : ""});
    // For a file of another host, keep only the names, to explain why nothing matches.
    if (chosen.runs.empty()) baseline.push_back({{.id = path, .host = some_of(chosen.hosts)}});
    if (chosen.runs.size() > 1)
      std::erase_if(chosen.runs, [&](const StoredRun& run) { return is_same_run(run, after); });
    chosen.runs.resize(std::min(chosen.runs.size(), wanted));
    for (StoredRun& run : chosen.runs) {
      const auto same = [&](const StoredRun& other) { return is_same_run(other, run); };
      if (std::ranges::none_of(baseline, same)) baseline.push_back(std::move(run));
    }
  }
  std::ranges::stable_sort(baseline, std::greater(), &StoredRun::timestamp);
  return baseline;
}

void check_one_format(const Arguments& arguments) {
  if (arguments.has("--json") && arguments.has("--markdown"))
    throw UsageError("choose one of --json and --markdown");
}

std::string comparison_report(const Arguments& arguments, const Comparison& comparison,
                              const StoredRun& after) {
  if (arguments.has("--json")) return comparison_json(comparison, after);
  if (arguments.has("--markdown")) {
    const Cleaner clean =
        own_cleaner(HostNames::kept, comparison.trial ? comparison.trial->variables : Properties());
    std::pair shared(comparison, after);
    make_shareable(shared.first, clean);
    make_shareable(shared.second, clean);
    return comparison_markdown(shared.first, shared.second);
  }
  const Palette palette = output_palette();
  const bool verbose = arguments.has("--verbose");
  return comparison_text(comparison, verbose, palette) + conclusion_text(after, verbose, palette);
}

StoredRun planned_run(const std::vector<Target>& targets) {
  StoredRun run;
  for (const Target& target : targets) run.measured.devices.push_back({target.device});
  return run;
}

}  // namespace flopcheck
