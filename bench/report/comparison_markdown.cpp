#include "bench/report/comparison_text.hpp"

#include "bench/report/markdown.hpp"
#include "bench/report/quantities.hpp"

namespace flopcheck {
namespace {

Strings series_cells(const Comparison& comparison, const SeriesChange& series) {
  const auto value = [&](std::optional<double> number) {
    return number ? number_text(*number) + " " + name_of(series.unit) : "-";
  };
  const auto [before, after] = compared_values(series);
  return {comparison.name_of_device(series.device_id),
          case_text(series.what),
          series.implementation,
          value(before),
          value(after),
          series.reference_ratio ? times_text(*series.reference_ratio) : "-",
          series.ratio ? times_text(series.ratio->value) : "-",
          interval_text(series.ratio, "-"),
          name_of(series.change),
          reason_text(series)};
}

std::string differences_markdown(const Comparison& comparison) {
  std::string text = "\n### What changed\n\n";
  text += comparison.differences.empty() ? "Nothing that was recorded.\n"
                                         : markdown_heading({"what", "before", "after"});
  for (const auto& [what, before, after] : shared_differences(comparison))
    text += markdown_row({what, before, after});
  return text;
}

std::string series_markdown(const Comparison& comparison) {
  std::string text = "\n### Devices\n\n" + markdown_heading({"device", "model", "id"});
  for (const ChangedTwins& one : changed_twins(comparison, true))
    text += markdown_row({one.names, one.model, one.ids.front()});
  text +=
      "\n### Series\n\n" + markdown_heading({"device", "case", "implementation", "before", "after",
                                             "CPU", "ratio", "95% interval", "change", "reason"});
  for (const SeriesChange& series : comparison.series)
    text += markdown_row(series_cells(comparison, series));
  for (const auto& [id, ratio] : comparison.device_ratios) {
    text += markdown_row({comparison.name_of_device(id), "all cases", "", "", "", "",
                          times_text(ratio.value), interval_text(ratio, "-"), "", ""});
  }
  return text;
}

std::string loaded_markdown(const Comparison& comparison, const Trial& trial) {
  std::string text =
      "\n### What each side loaded\n\n" + markdown_heading({"device", "what", "loaded"});
  for (const LoadedLibraries& loaded : trial.loaded) {
    for (const auto& [label, line] : loaded_lines(loaded))
      text += markdown_row({comparison.name_of_device(loaded.device_id), label, line});
  }
  return text;
}

}  // namespace

std::string comparison_markdown(const Comparison& comparison, const StoredRun& after) {
  std::string text = "## " + markdown_text(verdict_sentence(after.judgement.verdict)) + "\n\n";
  for (const RunLabel& run : comparison.before)
    text += "- Before: " + markdown_text(baseline_line(run, comparison)) + "\n";
  text += "- After: " + markdown_text(run_line(comparison.after)) + "\n";
  if (!comparison.of_other_host) text += differences_markdown(comparison);
  if (comparison.trial) text += loaded_markdown(comparison, *comparison.trial);
  if (!after.judgement.findings.empty())
    text += "\n### Findings\n\n" + markdown_heading({"severity", "code", "finding", "seen", "fix"});
  for (const Finding& finding : after.judgement.findings) {
    text += markdown_row(
        {name_of(finding.severity), finding.code, finding.summary, finding.evidence, finding.fix});
  }
  if (comparison.of_other_host) return text;
  return text + series_markdown(comparison) + "\n" +
         markdown_text(comparison_footnote(comparison)) + "\n";
}

}  // namespace flopcheck
