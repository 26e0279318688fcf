#include "bench/compare/history/history.hpp"

#include <cmath>

#include "bench/base/time.hpp"
#include "bench/commands/baseline.hpp"
#include "bench/commands/commands.hpp"
#include "bench/commands/examination.hpp"
#include "bench/commands/input.hpp"
#include "bench/commands/progress.hpp"
#include "bench/os/output_file.hpp"
#include "bench/report/json_parts.hpp"
#include "bench/report/terminal.hpp"
#include "bench/results/reading/spelling.hpp"

namespace flopcheck {
namespace {

int64_t since_time(const Arguments& arguments) {
  if (!arguments.has("--since")) return 0;
  const std::string text = arguments.text("--since");
  const auto time = text.find('-') == 4 ? parse_spelled_time(text) : std::nullopt;
  if (!time) throw UsageError("bad --since '" + text + "'; it takes a date such as 2026-01-31");
  return time->seconds;
}

// Identical cards that stepped at the same runs, and about as far.
std::vector<Block> stepped_together(const std::vector<DeviceHistory>& devices, bool each_alone) {
  std::vector<Likeness> items;
  for (const DeviceHistory& device : devices) {
    Likeness& item = items.emplace_back(Likeness{device.host + "\n" + device.name});
    for (const HistoryStep& step : device.steps) {
      item.key += fmt::format(" {} {}", step.time, name_of(step.kind));
      item.level += std::abs(std::log(step.ratio.value_or(1)));
    }
  }
  return blocks_of(items, each_alone);
}

std::string history_text(const History& history, bool verbose, const Palette& palette) {
  std::string text;
  size_t steady = 0;
  size_t short_ones = 0;
  for (const DeviceHistory& device : history.devices) {
    if (device.steps.empty() && !device.is_reference) ++(device.judged ? steady : short_ones);
  }
  for (const Block& block : stepped_together(history.devices, verbose)) {
    const DeviceHistory& device = history.devices[block.front()];
    if (device.steps.empty()) continue;
    Strings names;
    for (const size_t index : block) names.push_back(history.devices[index].short_name);
    sort_by_number(names);
    const std::string name = trim(join({device.host, ranges_of(names, names.size()),
                                        model_text(block.size(), clip(device.name, 70))},
                                       "  "));
    text += palette.paint(Colour::bold, wrap("", name + ", " + counted(device.runs, "run")));
    for (const HistoryStep& step : device.steps) {
      text += wrap(fmt::format("  {}  {}  ", date_text(step.time), left(step_text(step), 12)),
                   cases_text(step) + "; at the same time: " + changes_text(step));
    }
    text += "\n";
  }
  if (steady + short_ones == 0 && !text.empty()) text.pop_back();
  if (steady > 0) text += counted(steady, "device") + " with no change of speed.\n";
  if (short_ones > 0)
    text +=
        counted(short_ones, "device") + " with a history too short to judge the present driver.\n";
  return text + conclusion_text(history.findings, history.verdict, verbose, palette);
}

std::string history_json(const History& history) {
  const auto series_json = [](const SeriesStep& series) -> Json {
    return {{"case", case_text(series.what)},
            {"implementation", series.implementation},
            {"before", number(series.before)},
            {"after", number(series.after)},
            {"unit", series.unit ? name_of(*series.unit) : ""},
            {"ratio", number(series.ratio)}};
  };
  Json document = verdict_json(history.verdict, history.findings);
  Json steps = Json::array();
  Json devices = Json::array();
  for (const DeviceHistory& device : history.devices) {
    for (const HistoryStep& step : device.steps) {
      steps.push_back({{"host", device.host},
                       {"device_id", device.id},
                       {"timestamp", timestamp_text(step.time)},
                       {"run_id", step.run_id},
                       {"kind", name_of(step.kind)},
                       {"ratio", number(step.ratio)},
                       {"lasts", step.lasts},
                       {"changes", array_of(step.changes, difference_json)},
                       {"series", array_of(step.series, series_json)}});
    }
    devices.push_back(
        {{"host", device.host},
         {"device_id", device.id},
         {"device_name", device.name},
         {"runs", device.runs},
         {"series_judged", std::ranges::count(device.series, true, &HistorySeries::judged)}});
  }
  document["steps"] = std::move(steps);
  document["devices"] = std::move(devices);
  return text_of(document, 2) + "\n";
}

}  // namespace

int history_command(const Arguments& arguments) {
  const HistoryPolicy policy{compare_policy(arguments), since_time(arguments),
                             ignored_codes(arguments)};
  std::vector<Finding> findings;
  const Archive archive = read_archive(arguments.operands, findings);
  const History history = judge_history(archive, chosen_runs(archive, arguments), policy, findings);
  write_standard_output(arguments.has("--json")
                            ? history_json(history)
                            : history_text(history, arguments.has("--verbose"), output_palette()));
  return history.verdict.exit_code;
}

}  // namespace flopcheck
