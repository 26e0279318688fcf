#include "bench/commands/report/page.hpp"

#include <fmt/format.h>

#include "bench/base/time.hpp"
#include "bench/component/component.hpp"
#include "bench/report/terminal.hpp"

namespace flopcheck {
namespace {

constexpr std::string_view style_sheet =
#include "style_sheet.inc"
    ;

// With these, no page reaches 5 MB.
constexpr size_t max_findings_shown = 200;
constexpr size_t max_table_rows = 200;
constexpr size_t max_cell_width = 400;
constexpr size_t max_figure_bytes = 3'000'000;

std::string cell_html(const std::string& text) {
  return escaped(clip(text, max_cell_width));
}

std::string finding_html(const Finding& finding) {
  return fmt::format(
      R"(<article class="{0}"><b>{0}</b> {1} <small>[{2}]</small><p><span class="soft">Seen:</span> {3}</p><p><span class="soft">Fix:</span> {4}</p></article>)"
      "\n",
      name_of(finding.severity), cell_html(finding.summary), cell_html(finding.code),
      cell_html(finding.evidence), cell_html(finding.fix));
}

// Only the first few are unfolded, so that the figures stay in sight.
std::string findings_html(const std::vector<Finding>& findings) {
  constexpr size_t most_open = 6;
  std::string open;
  std::string folded;
  size_t opened = 0;
  for (size_t index = 0; index < std::min(findings.size(), max_findings_shown); ++index) {
    const bool opens = findings[index].severity != Severity::note && opened < most_open;
    opened += opens ? 1 : 0;
    (opens ? open : folded) += finding_html(findings[index]);
  }
  if (findings.size() > max_findings_shown)
    folded += fmt::format("<p>The last {} are left out.</p>", findings.size() - max_findings_shown);
  if (folded.empty()) return open;
  const bool notes = findings[opened].severity == Severity::note;
  return open + fmt::format("<details><summary>{}</summary>{}</details>\n",
                            counted(findings.size() - opened, notes ? "note" : "more finding"),
                            folded);
}

std::string table_html(const Strings& heading, const std::vector<Strings>& rows) {
  if (rows.empty()) return "";
  std::string html = "<table><tr><th>" + join(heading, "</th><th>") + "</th></tr>\n";
  for (size_t index = 0; index < std::min(rows.size(), max_table_rows); ++index) {
    html += "<tr>";
    for (const std::string& cell : rows[index])
      html += "<td>" + escaped(clip(cell, max_cell_width / 2)) + "</td>";
    html += "</tr>\n";
  }
  return html + "</table>\n" +
         (rows.size() > max_table_rows
              ? fmt::format("<p>And {} more.</p>", rows.size() - max_table_rows)
              : "");
}

std::vector<Strings> history_rows(const std::vector<DeviceHistory>& devices) {
  std::vector<Strings> rows;
  for (const DeviceHistory& device : devices) {
    for (const HistoryStep& step : device.steps)
      rows.push_back({date_text(step.time), device.id, step_text(step) + ": " + cases_text(step),
                      changes_text(step)});
    for (size_t index = 1; index < device.drivers.size(); ++index) {
      const auto& [time, version, judged] = device.drivers[index];
      if (!contains(device.steps, time, &HistoryStep::time))
        rows.push_back({date_text(time), device.id,
                        judged ? "no change of speed" : "history too short",
                        "driver " + device.drivers[index - 1].version + " -> " + version});
    }
  }
  std::ranges::stable_sort(rows, std::greater(), [](const Strings& row) { return row[0]; });
  return rows;
}

class PageWriter {
 public:
  void fleet(const Fleet& fleet) {
    std::vector<Strings> rows;
    for (const auto& [name, host] : fleet.hosts) {
      if (host.needs_attention())
        rows.push_back({name, name_of(host.state), join(host.findings, " ")});
    }
    section("Hardware groups", "A ring marks a bar with a slow device.", fleet.groups, group_chart,
            table_html({"Host", "State", "Findings"}, rows));
  }

  void host(const HostDetail& detail, const std::string& lead) {
    const StoredRun& run = detail.run;
    section(lead + "Burn", "A dashed line marks wrong launches or throttling.",
            run.measured.devices, burn_charts, "");
    section(lead + "Side by side",
            "Every device and library on each case. Further right is faster.", std::span(&run, 1),
            side_by_side_chart, "");
    section(lead + "Throughput", "Bars are medians, and lines their 95% intervals across rounds.",
            run.measured.devices, throughput_chart, "");
    section(lead + "Roofline",
            "The sloping lines are the limits of the memory, and the flat line is the limit of the "
            "arithmetic (FMA). Dots are GEMMs, and rings LSTM cells.",
            run.measured.devices, roofline_chart, "");
    if (detail.comparison) comparison(*detail.comparison, lead);
    section(
        lead + "History",
        "Thin lines are cases, and the bold one is their median. A dashed line is a change of "
        "driver.",
        detail.history, history_chart,
        table_html({"Date", "Device", "Change", "At the same time"}, history_rows(detail.history)));
  }

  const std::string& html() const { return html_; }

 private:
  void comparison(const Comparison& comparison, const std::string& lead) {
    Strings ids;
    for (const SeriesChange& series : comparison.series) add_once(ids, series.device_id);
    std::vector<Strings> rows;
    for (const auto& [what, before, after] : comparison.differences)
      rows.push_back({what, before, after});
    const std::string note = fmt::format(
        "Compared with the run of {}. Lines are 95% intervals, and the band is the threshold of "
        "{:g}%.",
        comparison.before.front().timestamp, 100 * comparison.threshold);
    const auto draw = [&](const std::string& id) { return comparison_chart(comparison, id); };
    section(lead + "Before and after", note, ids, draw,
            table_html({"What changed", "Before", "After"}, rows));
  }

  template <typename Items, typename Draw>
  void section(const std::string& title, const std::string& note, const Items& items,
               const Draw& draw, const std::string& table) {
    std::string figures;
    size_t left_out = 0;
    for (const auto& item : items) {
      if (html_.size() + figures.size() < max_figure_bytes) {
        figures += draw(item);
      } else {
        ++left_out;
      }
    }
    if (figures.empty() && table.empty() && left_out == 0) return;
    html_ += fmt::format(
        R"(<section><h2>{}</h2><p class="soft">{}{}</p><div class="figures">{}</div>{}</section>)"
        "\n",
        cell_html(title), escaped(note),
        left_out == 0 ? "" : " The page has no room for " + counted(left_out, "more figure") + ".",
        figures, html_.size() < max_figure_bytes ? table : "");
  }

  std::string html_;
};

std::string subject_of(const PageContent& content) {
  if (content.fleet)
    return counted(content.fleet->hosts.size(), "host") + ": " + tally_text(*content.fleet);
  const StoredRun& run = content.hosts.front().run;
  return run.host + ", " + run.timestamp + (run.label.empty() ? "" : ", " + run.label);
}

}  // namespace

std::string report_page(const PageContent& content) {
  PageWriter writer;
  if (content.fleet) writer.fleet(*content.fleet);
  for (const HostDetail& detail : content.hosts)
    writer.host(detail, content.fleet ? detail.run.host + ": " : "");
  return fmt::format(
      R"(<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>flopcheck: {0}, {1}</title><style>{2}</style></head>
<body><header class="{0}"><h1>{3}</h1><p>{1}</p></header>
<main>{4}<div class="sections">{5}</div></main>
<footer><p><small>Written by flopcheck {6}.{7}</small></p></footer></body></html>
)",
      verdict_word(content.verdict), cell_html(subject_of(content)), style_sheet,
      cell_html(verdict_sentence(content.verdict)), findings_html(content.findings), writer.html(),
      FLOPCHECK_VERSION,
      content.fleet ? " The worst few hosts are shown in detail; --host shows another." : "");
}

}  // namespace flopcheck
