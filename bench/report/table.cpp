#include "bench/report/table.hpp"

namespace flopcheck {
namespace {

constexpr size_t column_gap = 2;

// 0 for a column that is left out.
std::vector<size_t> column_widths(const std::vector<TableColumn>& columns,
                                  const std::vector<TableRow>& rows) {
  std::vector<size_t> widths(columns.size());
  size_t total = 0;
  for (size_t index = 0; index < columns.size(); ++index) {
    size_t& width = widths[index];
    for (const TableRow& row : rows)
      width = std::max(width, display_width(clip(row.cells[index], page_width)));
    if (width == 0) continue;
    width = std::max(width, columns[index].heading.size());
    total += column_gap + width;
  }
  for (size_t index = 0; index < columns.size() && total > page_width; ++index) {
    if (columns[index].may_go && widths[index] > 0)
      total -= column_gap + std::exchange(widths[index], 0);
  }
  for (; total > page_width; --total) --*std::ranges::max_element(widths);
  return widths;
}

}  // namespace

std::string table_text(const std::vector<TableColumn>& columns, const std::vector<TableRow>& rows,
                       const Palette& palette) {
  if (rows.empty()) return "";
  const std::vector<size_t> widths = column_widths(columns, rows);
  const auto line_of = [&](const Strings& cells, Colour colour) {
    std::string line;
    for (size_t index = 0; index < cells.size(); ++index) {
      if (widths[index] == 0) continue;
      line += std::string(column_gap, ' ');
      if (index + 1 < cells.size()) {
        line += (columns[index].is_number ? right : left)(cells[index], widths[index]);
      } else if (!cells[index].empty()) {
        line += palette.paint(colour, clip(cells[index], widths[index]));
      }
    }
    return line.substr(0, line.find_last_not_of(' ') + 1);
  };
  Strings headings;
  for (const TableColumn& column : columns) headings.push_back(column.heading);
  std::string text = palette.paint(Colour::dim, line_of(headings, Colour::plain)) + "\n";
  for (const TableRow& row : rows) {
    text += line_of(row.cells, row.colour) + "\n";
    if (!row.remark.empty()) text += palette.paint(Colour::dim, wrap("    ", row.remark));
  }
  return text;
}

}  // namespace flopcheck
