// The side-by-side table, and the figures that are drawn from it.
#include "bench/commands/report/page.hpp"

#include <fmt/format.h>

#include "bench/commands/report/html.hpp"
#include "bench/commands/report/plot.hpp"
#include "bench/report/quantities.hpp"
#include "bench/report/side_by_side_text.hpp"

namespace flopcheck {
namespace {

// These keep the page small and legible, whatever the files hold.
constexpr size_t max_side_columns = 32;
constexpr size_t max_legend_entries = 16;
constexpr size_t max_side_figures = 12;
constexpr size_t max_side_text = 80;
constexpr double longest_bar_rem = 8;

bool has_remark(const SideCell& cell) {
  return cell.behind > 0 || !cell.failed.empty();
}

// Up to `most` of the indices below `count`, in their order. The odd ones are the last to go.
template <typename IsOdd>
std::vector<size_t> indices_to_show(size_t count, size_t most, const IsOdd& is_odd) {
  std::vector<std::pair<bool, size_t>> ranked;
  ranked.reserve(count);
  for (size_t index = 0; index < count; ++index) ranked.emplace_back(!is_odd(index), index);
  std::ranges::sort(ranked);
  std::vector<size_t> indices(std::min(count, most));
  for (size_t place = 0; place < indices.size(); ++place) indices[place] = ranked[place].second;
  std::ranges::sort(indices);
  return indices;
}

// Up to max_chart_rows, evenly from the first to the last.
template <typename Item>
std::vector<Item> spread_over(const std::vector<Item>& all) {
  if (all.size() <= max_chart_rows) return all;
  std::vector<Item> some(max_chart_rows);
  for (size_t index = 0; index < some.size(); ++index)
    some[index] = all[index * (all.size() - 1) / (some.size() - 1)];
  return some;
}

// "60 of 900 cases. "; empty if all are drawn.
std::string part_note(size_t drawn, size_t all, const char* noun) {
  return drawn < all ? fmt::format("{} of {} {}. ", drawn, all, noun) : "";
}

template <typename Items, typename Draw>
std::string first_figures(const Items& items, const Draw& draw) {
  std::string figures;
  size_t count = 0;
  for (const auto& item : items) {
    const std::string figure = draw(item);
    if (!figure.empty() && ++count <= max_side_figures) figures += figure;
  }
  const std::string note = part_note(max_side_figures, count, "figures");
  return figures_html(figures) + (note.empty() ? "" : "<p>These are " + note + "</p>");
}

std::string side_cell_html(const SideBySide& table, const SideRow& row, size_t column) {
  const auto [value, ratio, remark, is_best] = cell_words(table, row, column);
  std::string html = is_best ? "<b>" + value + "</b>" : value;
  if (!ratio.empty()) {
    html += fmt::format(R"( <small>{}</small><s style="width:{:.1f}rem"></s>)", escaped(ratio),
                        longest_bar_rem * row.cells.at(column).to_best);
  }
  if (!remark.empty()) html += "<em>" + text_html(remark, max_side_text) + "</em>";
  return fmt::format("<td{}>{}</td>", is_best ? R"( class="best")" : "", html);
}

std::string legend_name(const SideColumn& column, bool with_host) {
  return trim(fmt::format("{} {} ({})", with_host ? hosts_text(column) : "", kernels_text(column),
                          clip(column.device.name, 40)));
}

double size_of(const SideRow& row) {
  return row.unit == Unit::gflops ? row.demand.operations : row.demand.bytes;
}

bool is_square(const SideRow* row) {
  const Shape& shape = row->what.shape;
  return std::ranges::count(shape, shape.front()) == std::ssize(shape);
}

void draw_sizes(const std::vector<const SideRow*>& rows, size_t column, size_t entry,
                const Scale& scale, Plot& plot) {
  std::vector<PlotPoint> all, squares;
  for (const SideRow* row : rows) {
    const auto value = entry_or_empty(row->cells, column).value;
    if (!value) continue;
    all.emplace_back(size_of(*row), *value / scale.size);
    if (is_square(row)) squares.push_back(all.back());
    plot.entry_mark(entry, all.back(), case_text(row->what) + ": " + scale.text(*value));
  }
  plot.entry_curve(entry, squares.size() > 1 ? squares : all);
}

// `rows` are of one workload and precision.
std::string size_chart(const SideBySide& table, std::vector<const SideRow*> rows) {
  std::ranges::stable_sort(rows, {}, [](const SideRow* row) { return size_of(*row); });
  const size_t all_rows = rows.size();
  rows = spread_over(rows);
  std::map<size_t, size_t> sizes;  // By column.
  Numbers values;
  for (const SideRow* row : rows) {
    for (const auto& [column, cell] : row->cells) {
      if (!cell.value) continue;
      ++sizes[column];
      values.push_back(*cell.value);
    }
  }
  if (std::ranges::none_of(sizes, [](const auto& entry) { return entry.second > 1; })) return "";
  const SideRow& first = *rows.front();
  const auto [least, most] = std::ranges::minmax(values);
  const Scale scale = scale_for(most, first.unit);
  Plot plot(
      logarithmic_axis(first.unit == Unit::gflops ? "Operations in a launch" : "Bytes in a launch",
                       size_of(first), size_of(*rows.back())),
      logarithmic_axis(scale.name, least / scale.size, most / scale.size), plot_px);
  const bool with_host = table.columns.front().hosts != table.columns.back().hosts;
  size_t drawn = 0;
  for (const auto& [column, count] : sizes) {
    // A column has the same shape in every figure, if there are enough shapes.
    const size_t entry = table.columns.size() <= max_legend_entries ? column : drawn;
    plot.add_entry(entry, legend_name(table.columns[column], with_host));
    draw_sizes(rows, column, entry, scale, plot);
    if (++drawn == max_legend_entries) break;
  }
  return plot.figure(
      first.what.workload +
          (first.unit == Unit::gflops ? " in " + name_of(first.what.precision) : ""),
      part_note(rows.size(), all_rows, "cases") + part_note(drawn, sizes.size(), "columns"));
}

// `columns` are those of one kind of card.
std::string backend_chart(const SideBySide& table, const std::vector<size_t>& columns) {
  std::vector<std::pair<const SideRow*, double>> rows;  // With the best of these columns.
  for (const SideRow& row : table.rows) {
    Numbers speeds;
    for (const size_t column : columns) {
      if (const auto value = entry_or_empty(row.cells, column).value) speeds.push_back(*value);
    }
    if (speeds.size() > 1 && row.unit != Unit::microseconds)
      rows.emplace_back(&row, std::ranges::max(speeds));
  }
  if (rows.empty()) return "";
  const size_t all_rows = rows.size();
  rows = spread_over(rows);
  Plot plot(linear_axis("Speed relative to the fastest", 0, 1), rows.size());
  for (size_t entry = 0; entry < columns.size(); ++entry) {
    const SideColumn& column = table.columns[columns[entry]];
    plot.add_entry(entry, kernels_text(column) + " (" + column.device.driver + ")");
  }
  for (size_t index = 0; index < rows.size(); ++index) {
    const auto [row, best] = rows[index];
    const auto place = static_cast<double>(index);
    plot.label_row(place, case_text(row->what), quantity_text(best, row->unit), false);
    plot.line({0, place + 0.75}, {1, place + 0.75}, "grid");
    for (size_t entry = 0; entry < columns.size(); ++entry) {
      if (const auto value = entry_or_empty(row->cells, columns[entry]).value)
        plot.entry_mark(entry, {*value / best, place + 0.75}, quantity_text(*value, row->unit));
    }
  }
  const SideColumn& first = table.columns[columns.front()];
  return plot.figure(first.device.name, part_note(rows.size(), all_rows, "cases") +
                                            clip(hosts_text(first), max_caption));
}

}  // namespace

std::string side_by_side_html(const SideBySide& table) {
  if (table.rows.empty()) return "";
  const auto columns = indices_to_show(table.columns.size(), max_side_columns, [&](size_t column) {
    return !table.columns[column].faults.empty() ||
           std::ranges::any_of(table.rows, [&](const SideRow& row) {
             return has_remark(entry_or_empty(row.cells, column));
           });
  });
  const auto rows = indices_to_show(table.rows.size(), max_table_rows, [&](size_t row) {
    return std::ranges::any_of(table.rows[row].cells,
                               [](const auto& entry) { return has_remark(entry.second); });
  });
  std::string html = R"(<div class="wide"><table class="sides"><tr><th>Case</th>)";
  for (const size_t column : columns) {
    Strings parts = heading_parts(table.columns[column]);
    for (std::string& part : parts) part = text_html(part, max_side_text);
    html += "<th>" + join(parts, "<br>") + "</th>";
  }
  for (const size_t row : rows) {
    html += "</tr>\n<tr><th>" + text_html(row_heading(table.rows[row]), max_side_text) + "</th>";
    for (const size_t column : columns) html += side_cell_html(table, table.rows[row], column);
  }
  const bool whole = columns.size() == table.columns.size() && rows.size() == table.rows.size();
  return html + "</tr></table></div>" +
         (whole ? ""
                : "<p>This is part of the table. <code>flopcheck export --to markdown</code> gives "
                  "all of it.</p>");
}

std::string size_charts(const SideBySide& table) {
  std::vector<std::vector<const SideRow*>> groups;
  for (const SideRow& row : table.rows) {
    if (row.unit == Unit::microseconds || row.what.shape.empty() || size_of(row) <= 0) continue;
    const SideRow* last = groups.empty() ? nullptr : groups.back().back();
    if (last == nullptr || last->what.workload != row.what.workload ||
        last->what.precision != row.what.precision || last->unit != row.unit)
      groups.emplace_back();
    groups.back().push_back(&row);
  }
  return first_figures(groups, [&](const auto& rows) { return size_chart(table, rows); });
}

std::string backend_charts(const SideBySide& table) {
  std::vector<std::vector<size_t>> kinds;
  std::map<std::string, size_t> kind_at;
  for (size_t column = 0; column < table.columns.size(); ++column) {
    const Strings& places = table.columns[column].places;
    const auto known =
        std::ranges::find_if(places, [&](const std::string& one) { return kind_at.contains(one); });
    const size_t kind = known == places.end() ? kinds.size() : kind_at[*known];
    if (kind == kinds.size()) kinds.emplace_back();
    if (kinds[kind].size() < max_legend_entries) kinds[kind].push_back(column);
    for (const std::string& place : places) kind_at.emplace(place, kind);
  }
  return first_figures(kinds, [&](const auto& columns) { return backend_chart(table, columns); });
}

}  // namespace flopcheck
