#include "bench/report/side_by_side_text.hpp"

#include <fmt/format.h>

#include "bench/report/markdown.hpp"
#include "bench/report/quantities.hpp"
#include "bench/report/terminal.hpp"

namespace flopcheck {

std::string hosts_text(const SideColumn& column) {
  return column.hosts.size() > 1 ? counted(column.hosts.size(), "host") : column.hosts.front();
}

std::string kernels_text(const SideColumn& column) {
  return (column.hosts.size() > 1 ? column.device.backend : ranges_of(column.cards, 3)) +
         (column.implementation == portable ? "" : " with " + column.implementation);
}

Strings heading_parts(const SideColumn& column) {
  Strings parts = {hosts_text(column),
                   model_text(column.cards.size(), column.device.name),
                   trim(kernels_text(column) + " " + some_of(column.library_versions, 3)),
                   trim(column.device.driver + " " + some_of(column.versions, 3)),
                   column.fell_back ? "runs on the CPU" : "",
                   column.faults.empty() ? "" : "FAULT: " + some_of(column.faults, 3)};
  std::erase(parts, "");
  return parts;
}

std::string row_heading(const SideRow& row) {
  return case_text(row.what) + (row.kernels_differ ? " (kernels differ)" : "");
}

CellWords cell_words(const SideBySide& table, const SideRow& row, size_t column) {
  const SideCell& cell = entry_or_empty(row.cells, column);
  const Scale scale =
      scale_for(row.unit == Unit::microseconds ? cell.value.value_or(0) : row.best, row.unit);
  CellWords words;
  Strings remarks;
  if (cell.value) {
    words.value = scale.text(*cell.value);
    words.is_best = table.columns.size() > 1 && cell.to_best == 1;
    if (table.columns.size() > 1) words.ratio = words.is_best ? "best" : times_text(cell.to_best);
  }
  if (cell.behind == 1) {
    remarks.push_back(fmt::format("{} has {}", cell.slowest, scale.text(cell.slowest_value)));
  } else if (cell.behind > 1) {
    remarks.push_back(fmt::format("{} cards lag: {} has {}, and the others {}", cell.behind,
                                  cell.slowest, scale.text(cell.slowest_value),
                                  scale.number(cell.faster_value)));
  }
  for (const auto& [status, cards] : cell.failed) {
    const bool of_all = cards.size() == table.columns[column].cards.size();
    remarks.push_back(of_all ? status : status + " on " + ranges_of(cards, 3));
  }
  words.remark = join(remarks, "; ");
  return words;
}

std::string side_by_side_note(const SideBySide& table) {
  if (table.columns.empty()) return "These files have no measured result.";
  const std::string oldest =
      std::ranges::min(table.columns, {}, &SideColumn::oldest).oldest.substr(0, 10);
  const std::string newest =
      std::ranges::max(table.columns, {}, &SideColumn::newest).newest.substr(0, 10);
  Strings sentences = {fmt::format("Each cell is the newest result, from {}.",
                                   oldest == newest ? newest : oldest + " to " + newest)};
  if (table.columns.size() > 1)
    sentences.emplace_back("A ratio is the speed over the best of its row.");
  if (std::ranges::any_of(table.columns,
                          [](const SideColumn& one) { return one.cards.size() > 1; }))
    sentences.emplace_back(
        "Identical cards give their median, and one that is far behind is named.");
  if (std::ranges::any_of(table.rows, &SideRow::kernels_differ)) {
    sentences.emplace_back(
        "Where the kernels differ, different releases of flopcheck measured the case, so a ratio "
        "is "
        "not only that of the devices.");
  }
  return join(sentences, " ");
}

std::string side_by_side_markdown(const SideBySide& table) {
  Strings headings = {"Case"};
  for (const SideColumn& column : table.columns)
    headings.push_back(join(heading_parts(column), ", "));
  std::string text = markdown_heading(headings);
  for (const SideRow& row : table.rows) {
    text += "| " + markdown_text(row_heading(row)) + " |";
    for (size_t column = 0; column < table.columns.size(); ++column) {
      const auto [value, ratio, remark, is_best] = cell_words(table, row, column);
      Strings parts = {
          (is_best ? "**" + value + "**" : value) + (ratio.empty() ? "" : " (" + ratio + ")"),
          markdown_text(remark)};
      std::erase(parts, "");
      text += " " + (parts.empty() ? "-" : join(parts, "; ")) + " |";
    }
    text += "\n";
  }
  return text + "\n" + markdown_text(side_by_side_note(table)) + "\n";
}

}  // namespace flopcheck
