#include "bench/results/reading/header.hpp"

#include <array>

namespace flopcheck {
namespace {

// A row with this many of our columns' names is a header, and no result.
constexpr size_t min_header_names = 4;
constexpr size_t max_heading_bytes = 40;

bool is_header(const CsvReader& reader) {
  size_t known = 0;
  for (size_t cell = 0; cell < std::min<size_t>(reader.size(), 1000); ++cell)
    known += column_called(reader.view(cell)) ? 1 : 0;
  return known >= min_header_names;
}

}  // namespace

std::string column_key(std::string_view heading) {
  return join(split(lower_case(heading), " \t_-.\xC2\xA0"), "");
}

std::optional<size_t> column_called(std::string_view heading) {
  // A fleet has a header in each of its files, and nearly all are as we wrote them.
  const auto* column = std::ranges::find(all_columns, heading, &ColumnInfo::name);
  if (column == all_columns.end()) {
    column = std::ranges::find(
        all_columns, column_key(heading.substr(0, max_heading_bytes)),
        [](const ColumnInfo& one) { return replaced(std::string(one.name), "_", ""); });
  }
  if (column == all_columns.end() || column->use > ColumnUse::read) return std::nullopt;
  return column - all_columns.begin();
}

bool split_as_header(CsvReader& reader) {
  const char before = reader.delimiter();
  for (const char delimiter : std::string_view(",;\t|")) {
    reader.set_delimiter(delimiter);
    if (is_header(reader)) return true;
  }
  reader.set_delimiter(before);
  return false;
}

bool is_note(const CsvReader& reader) {
  const std::string_view first = reader.view(0);
  return first.starts_with('#') || first.starts_with("sep=") || first == "\x1A";
}

}  // namespace flopcheck
