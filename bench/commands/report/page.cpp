// The order of the page's parts, and which of them are folded away.
#include "bench/commands/report/page.hpp"

#include <fmt/format.h>

#include "bench/base/time.hpp"
#include "bench/commands/report/html.hpp"
#include "bench/report/side_by_side_text.hpp"

namespace flopcheck {
namespace {

constexpr std::string_view style_sheet =
#include "style_sheet.inc"
    ;

// So that the figures stay in sight.
constexpr size_t most_open_findings = 6;
constexpr size_t max_open_driver_charts = 2;
constexpr size_t max_drivers_named = 3;
// For one host's figures, and for each of a fleet's.
constexpr size_t host_figure_bytes = 3'000'000;
constexpr size_t fleet_figure_bytes = 200'000;

std::vector<Strings> history_rows(const std::vector<DeviceHistory>& devices) {
  std::vector<Strings> rows;
  for (const DeviceHistory& device : devices) {
    for (const HistoryStep& step : device.steps)
      rows.push_back({date_text(step.time), device.short_name,
                      step_text(step) + ": " + cases_text(step), changes_text(step)});
    for (size_t index = 1; index < device.drivers.size(); ++index) {
      const auto& [time, version, judged] = device.drivers[index];
      if (!contains(device.steps, time, &HistoryStep::time))
        rows.push_back({date_text(time), device.short_name,
                        judged ? "no change of speed" : "history too short",
                        "driver " + device.drivers[index - 1].version + " -> " + version});
    }
  }
  std::ranges::stable_sort(rows, std::greater(), [](const Strings& row) { return row[0]; });
  return rows;
}

class FigureWriter {
 public:
  explicit FigureWriter(size_t bytes) : room_(bytes) {}

  template <typename Items, typename Draw>
  std::string figures(const Items& items, const Draw& draw) {
    std::string html;
    size_t left_out = 0;
    for (const auto& item : items) {
      if (html.size() < room_) {
        html += draw(item);
      } else {
        ++left_out;
      }
    }
    room_ -= std::min(room_, html.size());
    return figures_html(html) + (left_out == 0 ? ""
                                               : "<p>The page has no room for " +
                                                     counted(left_out, "more figure") + ".</p>");
  }

 private:
  size_t room_;
};

std::string comparison_html(const Comparison& comparison, FigureWriter& writer) {
  std::vector<Strings> rows;
  for (const auto& [what, before, after] : shared_differences(comparison))
    rows.push_back({what, before, after});
  std::vector<ChangedTwins> blocks = changed_twins(comparison);
  std::ranges::stable_sort(blocks, {}, [](const ChangedTwins& twins) {
    return urgency_of(std::ranges::min(twins.series, {}, urgency_of));
  });
  const auto draw = [&](const ChangedTwins& twins) { return comparison_chart(comparison, twins); };
  return section_html(
      "Before and after",
      fmt::format("Compared with the run of {}. Lines are 95% intervals, and the band is the "
                  "threshold of {:g}%.",
                  comparison.before.front().timestamp, 100 * comparison.threshold),
      writer.figures(blocks, draw) + table_html({"What changed", "Before", "After"}, rows));
}

// What happened to the host over time.
std::string changes_html(const HostDetail& detail, FigureWriter& writer) {
  std::string html = section_html("Burn", "A dashed line marks wrong launches or throttling.",
                                  writer.figures(std::span(&detail.run, 1), burn_charts));
  if (detail.comparison) html += comparison_html(*detail.comparison, writer);
  std::vector<DeviceHistory> history = detail.history;
  std::ranges::stable_sort(history, {}, [](const DeviceHistory& one) { return one.steps.empty(); });
  return html + section_html("History",
                             "Thin lines are cases, and the bold one is their median. A dashed "
                             "line is a change of driver.",
                             writer.figures(history, history_chart) +
                                 table_html({"Date", "Device", "Change", "At the same time"},
                                            history_rows(history)));
}

std::string devices_html(const StoredRun& run, FigureWriter& writer) {
  const std::vector<Twins> blocks = twins_in(run);
  const std::string throughput =
      section_html("Throughput", "Bars are medians, and lines their 95% intervals across rounds.",
                   writer.figures(blocks, throughput_chart));
  return throughput + section_html("Roofline",
                                   "The sloping lines are the limits of the memory, and the flat "
                                   "line is the limit of the "
                                   "arithmetic (FMA). Dots are GEMMs, and rings LSTM cells.",
                                   writer.figures(blocks, roofline_chart));
}

std::string sides_html(const SideBySide& table) {
  return section_html("Side by side", side_by_side_note(table), side_by_side_html(table)) +
         section_html("Speed against size",
                      "The lines join square shapes, where there are several. Other shapes are "
                      "often slower.",
                      size_charts(table)) +
         section_html("One device under each backend", "Further right is faster.",
                      backend_charts(table));
}

std::string host_page(const PageContent& content) {
  FigureWriter writer(host_figure_bytes);
  const HostDetail& detail = content.hosts.front();
  const std::string changes = changes_html(detail, writer);
  return findings_html(content.findings, most_open_findings) + changes +
         sides_html(content.side_by_side) +
         folded_html("Each device: throughput and roofline", devices_html(detail.run, writer));
}

// The groups with a slower driver or a slow device come first, and then those of cards.
std::string drivers_html(const Fleet& fleet) {
  std::vector<const HardwareGroup*> groups;
  for (const HardwareGroup& group : fleet.groups) {
    if (std::ranges::any_of(group.drivers,
                            [](const DriverSpeed& one) { return one.to_group || one.to_baseline; }))
      groups.push_back(&group);
  }
  std::ranges::stable_sort(groups, std::greater(), [](const HardwareGroup* group) {
    return std::tuple(std::ranges::any_of(group->drivers, &DriverSpeed::is_slower),
                      std::ranges::any_of(group->devices, &FleetDevice::slow), group->of_cards);
  });
  FigureWriter writer(fleet_figure_bytes);
  const auto draw = [](const HardwareGroup* group) { return driver_chart(*group); };
  const size_t open = std::min(groups.size(), max_open_driver_charts);
  const std::string first = writer.figures(std::span(groups).first(open), draw);
  return section_html(
      "Speed by driver version", "",
      first + folded_html(counted(groups.size() - open, "more kind") + " of hardware",
                          writer.figures(std::span(groups).subspan(open), draw)));
}

// Two hosts have the same cards or, without cards, the same CPUs.
bool has_like_hosts(const Fleet& fleet) {
  const bool has_cards = std::ranges::any_of(fleet.groups, &HardwareGroup::of_cards);
  return std::ranges::any_of(fleet.groups, [&](const HardwareGroup& group) {
    return group.of_cards == has_cards && group.devices.front().host != group.devices.back().host;
  });
}

std::string fleet_page(const PageContent& content, const Fleet& fleet) {
  const std::string overview = R"(<div class="overview">)" +
                               section_html("Hosts by cards", "", fleet_grid_html(fleet)) +
                               drivers_html(fleet) + "</div>";
  const std::string hosts = section_html("All hosts, the worst first", "", hosts_table_html(fleet));
  const std::string sides = sides_html(content.side_by_side);
  // A few different machines are here to be set side by side.
  std::string html =
      fleet.hosts.size() > max_hosts_side_by_side
          ? overview + hosts + folded_html("Each kind of device, side by side", sides)
      : has_like_hosts(fleet) || content.verdict.exit_code == exit_fault ? overview + hosts + sides
                                                                         : sides + hosts;
  html += findings_html(content.findings, 0);
  for (const HostDetail& detail : content.hosts) {
    FigureWriter writer(fleet_figure_bytes);
    const std::string changes = changes_html(detail, writer);
    html += folded_html(detail.run.host + " in detail", changes + devices_html(detail.run, writer));
  }
  return html;
}

std::string subject_of(const PageContent& content) {
  if (content.fleet)
    return counted(content.fleet->hosts.size(), "host") + ": " + tally_text(*content.fleet);
  const StoredRun& run = content.hosts.front().run;
  return run.host + ", " + run.timestamp + (run.label.empty() ? "" : ", " + run.label);
}

std::string slower_drivers_html(const Fleet& fleet) {
  Strings sentences = slower_driver_sentences(fleet);
  sentences.resize(std::min(sentences.size(), max_drivers_named));
  return sentences.empty() ? "" : "<p><b>" + text_html(join(sentences, " ")) + "</b></p>";
}

}  // namespace

std::string report_page(const PageContent& content) {
  const std::optional<Fleet>& fleet = content.fleet;
  return fmt::format(
      R"(<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>flopcheck: {0}, {1}</title><style>{2}</style></head>
<body><header class="{0}"><h1>{3}</h1><p>{1}</p>{4}</header>
<main>{5}</main>
<footer><p><small>Written by flopcheck {6}.{7}</small></p></footer></body></html>
)",
      verdict_word(content.verdict), text_html(subject_of(content)), style_sheet,
      text_html(verdict_sentence(content.verdict)), fleet ? slower_drivers_html(*fleet) : "",
      fleet ? fleet_page(content, *fleet) : host_page(content), FLOPCHECK_VERSION,
      fleet ? " The worst few hosts are shown in detail; --host shows another." : "");
}

}  // namespace flopcheck
