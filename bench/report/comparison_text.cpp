#include "bench/report/terminal.hpp"

#include <fmt/format.h>

#include "bench/component/component.hpp"

namespace flopcheck {
namespace {

const Strings series_heading = {"case", "implementation", "before",       "after",
                                "CPU",  "ratio",          "95% interval", "change"};
// A driver can bring dozens of libraries, and --json has them all.
constexpr size_t max_paths_shown = 8;

std::string run_line(const RunLabel& run) {
  return trim(run.timestamp + " on " + run.host +
              (run.label.empty() ? "" : ", \"" + run.label + "\"") + " (" + run.id + ")");
}

// Also lists the run's devices, if the baseline's runs have different ones.
std::string baseline_line(const RunLabel& run, const Comparison& comparison) {
  const bool alike = std::ranges::count(comparison.before, run.devices, &RunLabel::devices) ==
                     std::ssize(comparison.before);
  return run_line(run) + (alike || run.devices.empty() ? "" : ", for " + join(run.devices, ", "));
}

std::string times_text(double ratio) {
  return fmt::format("{:.2f}x", ratio);
}

Strings series_cells(const SeriesChange& series) {
  const auto value = [&](std::optional<double> number) {
    return number ? number_text(*number) +
                        (series.unit == Unit::gflops ? "" : " " + name_of(series.unit))
                  : "-";
  };
  return {case_text(series.what),
          series.implementation,
          value(series.ratio ? series.compared_before : series.before),
          value(series.ratio ? series.compared_after : series.after),
          series.reference_ratio ? times_text(*series.reference_ratio) : "-",
          series.ratio ? times_text(series.ratio->value) : "-",
          interval_text(series.ratio, "-"),
          name_of(series.change)};
}

Strings whole_cells(const Estimate& ratio) {
  return {"all cases", "", "", "", "", times_text(ratio.value), interval_text(ratio, "-"), ""};
}

std::string footnote(const Comparison& comparison) {
  const bool relative = std::ranges::any_of(
      comparison.series, [](const SeriesChange& one) { return one.reference_ratio.has_value(); });
  const char* about_cpu =
      " \"CPU\" is how the CPU's own speed changed on that case; the ratio is after / before / "
      "CPU.";
  return fmt::format("Values without a unit are in GFLOP/s. The threshold is {:g}%.{}",
                     100 * comparison.threshold, relative ? about_cpu : "");
}

// `name` replaces the first two cells.
std::string series_row(const std::string& name, const Strings& cells) {
  return fmt::format("  {} {} {} {} {}  {} ", left(name, 33), right(cells[2], 10),
                     right(cells[3], 10), right(cells[4], 6), right(cells[5], 6),
                     left(cells[6], 14));
}

// The table of one device. A reason is not repeated.
std::string device_changes_text(std::span<const SeriesChange> all, const Palette& palette) {
  std::string text =
      section_heading(all[0].device_id + "  " + all[0].device_name, palette) +
      palette.paint(Colour::dim, series_row("case", series_heading) + series_heading.back()) + "\n";
  std::optional<std::string> last_reason;
  for (const SeriesChange& series : all) {
    const Strings cells = series_cells(series);
    const bool good = series.change == Change::same || series.change == Change::faster;
    const Colour colour = is_worse(series.change) ? Colour::red
                          : good                  ? Colour::green
                                                  : Colour::yellow;
    text += series_row(series_name(series.what, series.implementation), cells) +
            palette.paint(colour, cells.back()) + "\n";
    const std::string reason = reason_text(series);
    if (series.reason != Reason::none && reason != last_reason)
      text += palette.paint(Colour::dim, wrap("    ", reason));
    last_reason = reason;
  }
  return text;
}

// Each line as its label and its text.
Entries loaded_lines(const LoadedLibraries& loaded) {
  Entries lines;
  lines.reserve(loaded.versions.size());
  for (const auto& [what, before, after] : loaded.versions)
    lines.emplace_back(
        what, before == after ? before + " on both sides" : fmt::format("{} -> {}", before, after));
  for (const auto& [side, paths] :
       {std::pair("only before", loaded.only_before), std::pair("only after", loaded.only_after)}) {
    if (!paths.empty()) lines.emplace_back(side, some_of(paths, max_paths_shown));
  }
  lines.emplace_back("on both sides", counted(loaded.in_common, "library file"));
  return lines;
}

std::string loaded_text(const Trial& trial, const Palette& palette) {
  std::string text = section_heading("What each side loaded", palette);
  for (const LoadedLibraries& loaded : trial.loaded) {
    text += wrap("  ", loaded.device_id);
    for (const auto& [label, line] : loaded_lines(loaded))
      text += wrap("    " + printable(label) + ": ", line);
  }
  return trial.loaded.empty() ? "" : text;
}

// Nothing from a driver or a user can start a link, a tag, a mention or another cell.
std::string markdown_text(const std::string& text) {
  std::string safe;
  for (const char letter : printable(text)) {
    if (contains(std::string_view("\\`*_[]<>|&~$@#!"), letter)) safe += '\\';
    safe += letter;
  }
  return replaced(replaced(safe, "://", "\\://"), "www.", "www\\.");
}

std::string markdown_row(const Strings& cells) {
  std::string row = "|";
  for (const std::string& cell : cells) row += " " + markdown_text(trim(cell)) + " |";
  return row + "\n";
}

std::string markdown_heading(const Strings& cells) {
  return markdown_row(cells) + markdown_row(Strings(cells.size(), "---"));
}

std::string loaded_markdown(const Trial& trial) {
  std::string text =
      "\n### What each side loaded\n\n" + markdown_heading({"device", "what", "loaded"});
  for (const LoadedLibraries& loaded : trial.loaded) {
    for (const auto& [label, line] : loaded_lines(loaded))
      text += markdown_row({loaded.device_id, label, line});
  }
  return text;
}

}  // namespace

std::string comparison_text(const Comparison& comparison, const Palette& palette) {
  std::string text;
  for (const RunLabel& run : comparison.before)
    text += wrap("before: ", baseline_line(run, comparison));
  text += wrap("after:  ", run_line(comparison.after)) + section_heading("What changed", palette);
  for (const auto& [what, before, after] : comparison.differences)
    text += wrap("  ", fmt::format("{}: {} -> {}", what, before, after));
  if (comparison.differences.empty()) text += "  nothing that was recorded\n";

  if (comparison.trial) text += loaded_text(*comparison.trial, palette);
  const std::vector<SeriesChange>& all = comparison.series;
  for (auto first = all.begin(), end = first; first != all.end(); first = end) {
    while (end != all.end() && end->device_id == first->device_id) ++end;
    text += device_changes_text({first, end}, palette);
    if (const auto whole = comparison.device_ratios.find(first->device_id);
        whole != comparison.device_ratios.end())
      text += "  " + trim(series_row("all cases", whole_cells(whole->second))) + "\n";
  }
  return text + "\n" + wrap("", footnote(comparison));
}

std::string comparison_markdown(const Comparison& comparison, const StoredRun& after) {
  std::string text = "## " + markdown_text(verdict_sentence(after.judgement.verdict)) + "\n\n";
  for (const RunLabel& run : comparison.before)
    text += "- Before: " + markdown_text(baseline_line(run, comparison)) + "\n";
  text += "- After: " + markdown_text(run_line(comparison.after)) + "\n\n### What changed\n\n";
  text += comparison.differences.empty() ? "Nothing that was recorded.\n"
                                         : markdown_heading({"what", "before", "after"});
  for (const auto& [what, before, now] : comparison.differences)
    text += markdown_row({what, before, now});

  if (comparison.trial) text += loaded_markdown(*comparison.trial);
  if (!after.judgement.findings.empty())
    text += "\n### Findings\n\n" + markdown_heading({"severity", "code", "finding", "seen", "fix"});
  for (const Finding& finding : after.judgement.findings) {
    text += markdown_row(
        {name_of(finding.severity), finding.code, finding.summary, finding.evidence, finding.fix});
  }
  const auto framed = [](const std::string& first, Strings cells, const std::string& final) {
    cells.insert(cells.begin(), first);
    cells.push_back(final);
    return cells;
  };
  text += "\n### Series\n\n" + markdown_heading(framed("device", series_heading, "reason"));
  for (const SeriesChange& series : comparison.series) {
    text += markdown_row(framed(series.device_id, series_cells(series), reason_text(series)));
  }
  for (const auto& [id, ratio] : comparison.device_ratios)
    text += markdown_row(framed(id, whole_cells(ratio), ""));
  return text + "\n" + markdown_text(footnote(comparison)) + "\n";
}

}  // namespace flopcheck
