#include "bench/commands/baseline.hpp"

#include "bench/base/errors.hpp"
#include "bench/commands/input.hpp"
#include "bench/commands/progress.hpp"
#include "bench/commands/remembering.hpp"
#include "bench/machine/host/own_names.hpp"
#include "bench/report/comparison_text.hpp"
#include "bench/report/json.hpp"
#include "bench/report/shareable.hpp"
#include "bench/report/terminal.hpp"
#include "bench/workloads/workload.hpp"

namespace flopcheck {
namespace {

bool can_measure(const Result& result) {
  return result.outcome == Outcome::ok && is_known_case(result.what);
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
    // Of another host's file, only its name is needed, to say why nothing matches.
    if (chosen.runs.empty()) baseline.push_back({{.id = path, .host = some_of(chosen.hosts)}});
    const auto is_after = [&](const StoredRun& run) {
      return run.id == after.id && run.host == after.host;
    };
    if (chosen.runs.size() > 1) std::erase_if(chosen.runs, is_after);
    chosen.runs.resize(std::min(chosen.runs.size(), wanted));
    for (StoredRun& run : chosen.runs) {
      const auto same = [&](const StoredRun& other) {
        return other.id == run.id && other.host == run.host;
      };
      if (std::ranges::none_of(baseline, same)) baseline.push_back(std::move(run));
    }
  }
  std::ranges::stable_sort(baseline, std::greater(), &StoredRun::timestamp);
  return baseline;
}

std::vector<StoredRun> newest_of_each_device(const Strings& paths, const Arguments& arguments,
                                             const RunHeader& after) {
  std::vector<StoredRun> chosen = read_baseline({paths.front()}, arguments, after);
  std::vector<Coverage> newer = {chosen.front().judgement.coverage};
  for (const std::string& path : std::span(paths).subspan(1)) {
    if (newer.back().skipped_backends.empty() && newer.back().unmeasured_devices.empty()) break;
    std::optional<StoredRun> kept = read_kept_run(path);
    if (!kept) continue;
    StoredRun& older = *kept;
    std::erase_if(older.measured.devices, [&](const DeviceRun& device) {
      return !std::ranges::all_of(newer, [&](const Coverage& left_out) {
        return contains(left_out.skipped_backends, device.device.backend) ||
               contains(left_out.unmeasured_devices, device.device.id);
      });
    });
    newer.push_back(older.judgement.coverage);
    if (!older.measured.devices.empty()) chosen.push_back(std::move(older));
  }
  return chosen;
}

Suite suite_of_baseline(const std::vector<StoredRun>& baseline) {
  if (contains(suite_names(), baseline.front().measured.suite))
    return suite_named(baseline.front().measured.suite);
  std::vector<Case> cases;
  for (const DeviceRun& device : baseline.front().measured.devices) {
    for (const Result& result : device.results) {
      if (can_measure(result) && result.implementation == portable) add_once(cases, result.what);
    }
  }
  return baseline.front().measured.devices.empty()
             ? suite_named("standard")
             : custom_suite(cases.empty() ? std::vector{smallest_case()} : cases);
}

void require_baseline_cases(std::vector<Target>& targets, const std::vector<StoredRun>& baseline,
                            const RunHeader& run, const Examination& examination, Match match,
                            bool own_cases) {
  StoredRun planned{{.host = run.host}};
  for (const Target& target : targets) planned.measured.devices.push_back({target.device});
  const Strings& chosen = examination.filters.implementations;
  for (const DevicePair& pair :
       pair_devices(comparable_runs(baseline, planned, match), planned, match)) {
    if (pair.after == nullptr) continue;
    Target& target = targets[pair.after - planned.measured.devices.data()];
    for (const DeviceRun* old : pair.before) {
      for (const Result& result : old->results) {
        const bool in_suite =
            std::ranges::count(examination.options.suite.cases, result.what, &SuiteCase::what) > 0;
        if (can_measure(result) && (in_suite || !own_cases) &&
            (chosen.empty() || contains(chosen, result.implementation))) {
          add_once(target.required, {result.what, result.implementation});
        }
      }
    }
  }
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
  return comparison_text(comparison, palette) + conclusion_text(after, palette);
}

}  // namespace flopcheck
