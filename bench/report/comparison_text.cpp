#include "bench/report/comparison_text.hpp"

#include <fmt/format.h>

#include "bench/report/quantities.hpp"
#include "bench/report/table.hpp"

namespace flopcheck {
namespace {

// A driver can bring dozens of libraries, and --json has them all.
constexpr size_t max_paths_shown = 8;
// With these, the tables, a finding and the verdict fit a tall terminal.
constexpr size_t max_lines_of_losses = 14;
// A comparison without a loss has no findings to make room for.
constexpr size_t max_lines_of_series = 60;

const std::vector<TableColumn> change_columns = {
    {"case"},      {"before", true}, {"after", true}, {""},
    {"CPU", true}, {"ratio", true},  {"range"},       {"95% interval", false, true},
    {"change"}};

size_t lines_of(const ChangeRow& row) {
  return row.worst().reason == Reason::none && !row.has_laggard() ? 1 : 2;
}

// If there are too many, each block keeps its worst loss, and the other rows compete. Beside
// losses, the rows that show no change then all go.
void keep_most_urgent(std::vector<std::vector<ChangeRow>>& blocks) {
  const auto urgency = [](const ChangeRow& row) { return urgency_of(&row.worst()); };
  std::vector<ChangeRow*> rows;
  size_t lines = 0;
  bool has_loss = false;
  for (std::vector<ChangeRow>& block : blocks) {
    const ChangeRow* first = &*std::ranges::min_element(block, {}, urgency);
    for (ChangeRow& row : block) {
      lines += lines_of(row);
      has_loss = has_loss || is_worse(row.worst().change);
      if (&row != first || !is_worse(row.worst().change)) rows.push_back(&row);
    }
  }
  const size_t room = has_loss ? max_lines_of_losses : max_lines_of_series;
  if (lines <= room) return;
  std::ranges::stable_sort(rows, std::greater(),
                           [&](const ChangeRow* row) { return urgency(*row); });
  for (ChangeRow* row : rows) {
    const SeriesChange& series = row->worst();
    const bool is_quiet =
        series.change == Change::same || (series.change == Change::inconclusive && !series.suspect);
    if (lines <= room && !(has_loss && is_quiet)) continue;
    row->shown = false;
    lines -= lines_of(*row);
  }
}

// The cells `ratio`, `range` and `95% interval`.
Strings ratio_cells(const std::vector<Estimate>& ratios) {
  if (ratios.empty()) return Strings(3);
  if (ratios.size() == 1) return {times_text(ratios[0].value), "", interval_text(ratios[0], "")};
  Numbers values;
  for (const Estimate& ratio : ratios) values.push_back(ratio.value);
  const auto [least, most] = std::ranges::minmax(values);
  return {times_text(median(values)), times_text(least) + " to " + times_text(most), ""};
}

TableRow change_line(const ChangeRow& row, const Comparison& comparison) {
  const SeriesChange& worst = row.worst();
  Numbers before, after;
  std::vector<Estimate> ratios;
  Strings like_worst;
  for (const SeriesChange* card : row.cards) {
    // The figures of the cards that still work would belie the word.
    if (!worst.ratio && card->change != worst.change) continue;
    const auto [old, now] = compared_values(*card);
    if (old) before.push_back(*old);
    if (now) after.push_back(*now);
    if (card->ratio) ratios.push_back(*card->ratio);
    if (card->change == worst.change)
      like_worst.push_back(comparison.name_of_device(card->device_id));
  }
  const Numbers& known = before.empty() ? after : before;
  const Scale scale = scale_for(known.empty() ? 0 : median(known), worst.unit);
  TableRow line{{series_name(worst.what, worst.implementation),
                 before.empty() ? "" : scale.number(median(before)),
                 after.empty() ? "" : scale.number(median(after)), known.empty() ? "" : scale.name,
                 worst.reference_ratio ? times_text(*worst.reference_ratio) : ""}};
  append(line.cells, ratio_cells(ratios));
  line.cells.push_back(name_of(worst.change));
  if (like_worst.size() < row.cards.size() && worst.change != Change::same) {
    line.cells.back() += like_worst.size() == 1 ? " on " + like_worst.front()
                                                : fmt::format(" on {} cards", like_worst.size());
  }
  const bool good = worst.change == Change::same || worst.change == Change::faster;
  line.colour = is_worse(worst.change) ? Colour::red : good ? Colour::green : Colour::yellow;
  return line;
}

// A reason is not repeated.
std::string twins_changes_text(const ChangedTwins& twins, const std::vector<ChangeRow>& rows,
                               const Comparison& comparison, const Palette& palette) {
  std::vector<TableRow> lines;
  Comparison hidden;
  std::string last_reason;
  for (const ChangeRow& row : rows) {
    if (!row.shown) {
      hidden.series.push_back(row.worst());
      continue;
    }
    const std::string reason = reason_text(row.worst());
    lines.push_back(change_line(row, comparison));
    if (reason != last_reason) lines.back().remark = reason;
    if (row.has_laggard())
      lines.back().remark = comparison.name_of_device(row.worst().device_id) + " has lost the most";
    last_reason = reason;
  }
  std::vector<Estimate> wholes;
  for (const std::string& id : twins.ids) {
    if (comparison.device_ratios.contains(id)) wholes.push_back(comparison.device_ratios.at(id));
  }
  const Strings whole = ratio_cells(wholes);
  std::string rest;
  if (lines.empty()) {
    const std::string reason = reason_text(hidden.series.front());
    rest = tally_text(hidden) +
           (!wholes.empty()  ? "; all cases together: " + whole.front()
            : reason.empty() ? ""
                             : ": " + reason) +
           ".";
  } else {
    if (!wholes.empty())
      lines.push_back({{"all cases", "", "", "", "", whole[0], whole[1], whole[2], ""}});
    if (!hidden.series.empty()) rest = "The other cases: " + tally_text(hidden) + ".";
  }
  const std::string title =
      twins.names + "  " + model_text(twins.ids.size(), clip(twins.model, 70));
  return "\n" + palette.paint(Colour::bold, wrap("", title)) +
         table_text(change_columns, lines, palette) + (rest.empty() ? "" : wrap("  ", rest));
}

std::string loaded_text(const Comparison& comparison, const Trial& trial, bool verbose,
                        const Palette& palette) {
  std::vector<Likeness> texts;
  for (const LoadedLibraries& loaded : trial.loaded) {
    std::string& lines = texts.emplace_back().key;
    for (const auto& [label, line] : loaded_lines(loaded))
      lines += wrap("    " + printable(label) + ": ", line);
  }
  std::string text = section_heading("What each side loaded", palette);
  for (const Block& block : blocks_of(texts, verbose)) {
    Strings names;
    for (const size_t index : block)
      names.push_back(comparison.name_of_device(trial.loaded[index].device_id));
    text += wrap("  ", ranges_of(names, names.size())) + texts[block.front()].key;
  }
  return trial.loaded.empty() ? "" : text;
}

}  // namespace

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

std::string comparison_footnote(const Comparison& comparison) {
  const bool relative = std::ranges::any_of(
      comparison.series, [](const SeriesChange& one) { return one.reference_ratio.has_value(); });
  const char* about_cpu =
      " \"CPU\" is how the CPU's own speed changed on that case; the ratio is after / before / "
      "CPU.";
  return fmt::format("The threshold is {:g}%.{}", 100 * comparison.threshold,
                     relative ? about_cpu : "");
}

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

std::pair<std::optional<double>, std::optional<double>> compared_values(
    const SeriesChange& series) {
  return series.ratio ? std::pair(series.compared_before, series.compared_after)
                      : std::pair(series.before, series.after);
}

std::string comparison_text(const Comparison& comparison, bool verbose, const Palette& palette) {
  std::string text;
  for (const RunLabel& run : comparison.before)
    text += wrap("before: ", baseline_line(run, comparison));
  text += wrap("after:  ", run_line(comparison.after));
  if (comparison.of_other_host) return text;
  text += section_heading("What changed", palette);
  for (const auto& [what, before, after] : shared_differences(comparison, verbose))
    text += wrap("  ", fmt::format("{}: {} -> {}", what, before, after));
  if (comparison.differences.empty()) text += "  nothing that was recorded\n";
  if (comparison.trial) text += loaded_text(comparison, *comparison.trial, verbose, palette);

  const std::vector<ChangedTwins> blocks = changed_twins(comparison, verbose);
  std::vector<std::vector<ChangeRow>> rows(blocks.size());
  std::ranges::transform(blocks, rows.begin(), change_rows);
  if (!verbose) keep_most_urgent(rows);
  bool all_shown = true;
  for (size_t index = 0; index < blocks.size(); ++index) {
    text += twins_changes_text(blocks[index], rows[index], comparison, palette);
    all_shown = all_shown && std::ranges::all_of(rows[index], &ChangeRow::shown);
  }
  return text + "\n" +
         wrap("",
              comparison_footnote(comparison) + (all_shown ? "" : " --verbose shows every case."));
}

}  // namespace flopcheck
