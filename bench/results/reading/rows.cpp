#include "bench/results/reading/rows.hpp"

#include <fmt/format.h>

#include "bench/results/reading/spelling.hpp"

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

// More than a thousand cases with several libraries on each of sixteen devices.
constexpr size_t max_rows_in_run = 100'000;
constexpr int results_format_version = 1;
constexpr size_t max_quoted_bytes = 40;

std::string_view trimmed(std::string_view text) {
  while (!text.empty() && (text.front() == ' ' || text.front() == '\t')) text.remove_prefix(1);
  while (!text.empty() && (text.back() == ' ' || text.back() == '\t')) text.remove_suffix(1);
  return text;
}

std::string quoted_cell(std::string_view text) {
  return "'" + std::string(text.substr(0, max_quoted_bytes)) +
         (text.size() > max_quoted_bytes ? "...'" : "'");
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

std::string KeptRow::text(Column column) const {
  const auto index = static_cast<size_t>(column);
  const std::string_view bytes(&bytes_[starts_[index]], starts_[index + 1] - starts_[index]);
  if ((doubled_quotes_ >> index & 1U) == 0) return valid_utf8(unescape_cell(bytes));
  return valid_utf8(unescape_cell(undoubled(bytes)));
}

RowReader::RowReader(std::streambuf& input, const std::string& name)
    : decoded_(input), reader_(decoded_, name), name_(name) {
  bool any = false;
  while (reader_.next() && reader_.line() <= max_title_lines) {
    any = true;
    if (take_header()) return;
  }
  throw UsageError(name +
                   (any ? ": it has no header of a flopcheck results file" : ": it is empty"));
}

bool RowReader::take_header() {
  if (!split_as_header(reader_)) return false;
  places_ = second_places_ = {};
  width_ = reader_.size();
  for (size_t cell = 0; cell < width_; ++cell) {
    const auto column = column_called(reader_.view(cell));
    if (!column) continue;
    const std::string_view name = column_name(Column{static_cast<int>(*column)});
    std::optional<size_t>& place = places_[*column];
    if (place && (reader_.view(*place) == name || reader_.view(cell) != name))
      refuse(fmt::format("the header has the column {} twice", name));
    second_places_[*column] = std::exchange(place, cell);
  }
  for (size_t column = 0; column < column_count; ++column) {
    if (all_columns[column].use == ColumnUse::needed && !places_[column])
      refuse(fmt::format("the header lacks the column {}", all_columns[column].name));
  }
  while (trimmed(reader_.view(width_ - 1)).empty()) --width_;
  style_ = std::make_shared<NumberStyle>(NumberStyle{reader_.delimiter()});
  return true;
}

bool RowReader::next() {
  const size_t last_row_line = reader_.line();
  while (reader_.next()) {
    reader_.require_row_soon_after(last_row_line);
    size_t width = reader_.size();
    while (width > width_ && trimmed(reader_.view(width - 1)).empty()) --width;
    const auto record = width == width_ ? enum_named<Record>(view(Column::record)) : std::nullopt;
    if (record) {
      record_ = *record;
      check_row();
      return true;
    }
    if (is_note(reader_) || take_header()) continue;
    if (width == width_)
      refuse("its record is " + quoted_cell(view(Column::record)) +
             ", and not result, finding or run");
    refuse(fmt::format("the row has {} and the header {}{}", counted(width, "cell"), width_,
                       width < width_ ? ", so it was cut off or is no row of results" : ""));
  }
  return false;
}

std::optional<size_t> RowReader::place_of(size_t column) const {
  const auto& second = second_places_[column];
  return second && trimmed(reader_.view(places_[column].value_or(0))).empty() ? second
                                                                              : places_[column];
}

void RowReader::check_rows_in_run(size_t rows) const {
  if (rows > max_rows_in_run)
    refuse("its run has more rows than the limit of " + std::to_string(max_rows_in_run));
}

std::string_view RowReader::view(Column column) const {
  const auto place = place_of(static_cast<size_t>(column));
  return place ? trimmed(reader_.view(*place)) : std::string_view();
}

void RowReader::check_row() {
  const std::string_view version = view(Column::format_version);
  if (version != "1" && places_[static_cast<size_t>(Column::format_version)]) {
    const auto number = parse_spelled_number(version);
    if (!number || number->value != results_format_version) {
      refuse(fmt::format("its format_version is {}, and this flopcheck reads version {}{}",
                         quoted_cell(version), results_format_version,
                         number && number->value > 1 ? "; use a newer flopcheck" : ""));
    }
  }
  if (view(Column::run_id).empty()) refuse("its run_id is empty");
  if (record_ != Record::result) return;
  const std::string_view status = view(Column::status);
  if (std::ranges::none_of(
          outcomes, [&](const OutcomeInfo& entry) { return same_word(status, entry.status); })) {
    refuse("its status " + quoted_cell(status) + " is none that flopcheck writes");
  }
  if (view(Column::device_id).empty()) refuse("its device_id is empty");
  check_number(Column::value, same_word(status, "ok"));
  for (const Column column : {Column::low, Column::high, Column::error})
    check_number(column, false);
}

void RowReader::check_number(Column column, bool needed) {
  const std::string_view text = view(column);
  if (!needed && is_no_value(text)) return;
  const auto number = parse_spelled_number(text);
  if (!number || number->value < 0 || (needed && number->value == 0)) {
    refuse(
        fmt::format("its {} {} is not a number above 0", column_name(column), quoted_cell(text)));
  }
  if (number->ambiguous || number->decimal_mark == 0) return;
  (number->decimal_mark == '.' ? style_->seen_decimal_point : style_->seen_decimal_comma) = true;
}

KeptRow RowReader::keep() const {
  KeptRow row;
  row.record = record_;
  row.line = reader_.line();
  row.style = style_;
  for (size_t column = 0; column < column_count; ++column) {
    row.starts_[column + 1] = row.starts_[column] + view(Column{static_cast<int>(column)}).size();
    if (const auto place = place_of(column); place && reader_.is_quoted(*place))
      row.doubled_quotes_ |= uint64_t{1} << column;
  }
  row.bytes_.reserve(row.starts_.back());
  for (size_t column = 0; column < column_count; ++column)
    row.bytes_ += view(Column{static_cast<int>(column)});
  return row;
}

// A spreadsheet rewrites the timestamp and leaves the run's id, which starts with the same time.
int64_t RowReader::time() const {
  const std::string_view text = view(Column::timestamp);
  const auto spelled = parse_spelled_time(text);
  if (spelled && spelled->exact) return spelled->seconds;
  const std::string_view id = view(Column::run_id);
  const auto in_id = parse_spelled_time(id.substr(0, id.find('-')));
  if (in_id && in_id->exact) return in_id->seconds;
  if (is_no_value(text)) return 0;
  if (!spelled || spelled->ambiguous) {
    refuse(fmt::format("its timestamp {} {}; write it as 2026-01-31T12:00:00Z", quoted_cell(text),
                       spelled ? "may have the day or the month first" : "is no date"));
  }
  return spelled->seconds;
}

}  // namespace flopcheck
