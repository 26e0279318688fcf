// The rows of a results file, however a spreadsheet or a person has saved it.
#pragma once

#include <memory>

#include "bench/results/columns.hpp"
#include "bench/results/csv/csv_text.hpp"
#include "bench/results/reading/decoding.hpp"
#include "bench/results/run.hpp"

namespace flopcheck {

inline constexpr size_t column_count = all_columns.size();
inline constexpr size_t max_title_lines = 50;

// The same for "Device ID", "device-id" and "deviceId".
std::string column_key(std::string_view heading);
// The Column's index, or nothing for a column that is not read.
std::optional<size_t> column_called(std::string_view heading);

// If the present record is a header under some delimiter, the reader keeps that delimiter.
bool split_as_header(CsvReader& reader);
// A comment, or a mark that a spreadsheet or an editor has left.
bool is_note(const CsvReader& reader);

enum class Record { result, finding, run };

constexpr auto names_of(Record /*any*/) {
  return std::array{"result", "finding", "run"};
}

// How the numbers under one header are spelled, as far as they have been read.
struct NumberStyle {
  char delimiter = ',';
  bool seen_decimal_point = false;
  bool seen_decimal_comma = false;
};

// A row that outlives its reader's buffer.
class KeptRow {
 public:
  Record record = Record::result;
  size_t line = 0;
  std::shared_ptr<const NumberStyle> style;

  // Trimmed and unescaped, as valid UTF-8. Empty if the file has no such column.
  std::string text(Column column) const;

 private:
  friend class RowReader;
  std::string bytes_;
  std::array<uint32_t, column_count + 1> starts_{};
  uint64_t doubled_quotes_ = 0;  // By column.
};

// Every row is checked, whether or not it is kept. Throws a UsageError with the file, line and
// cause.
class RowReader {
 public:
  RowReader(std::streambuf& input, const std::string& name);

  bool next();

  Record record() const { return record_; }
  // Trimmed, and otherwise as in the file. Valid until the next row.
  std::string_view view(Column column) const;
  KeptRow keep() const;
  // Freezes the NumberStyle of the rows kept so far, so that other threads can read them.
  void settle_style() { style_ = std::make_shared<NumberStyle>(*style_); }
  // In seconds since 1970; 0 if the file does not say.
  int64_t time() const;

  std::string encoding_problem() const { return reader_.encoding_problem(); }
  // Throws a UsageError if the present row's run has too many.
  void check_rows_in_run(size_t rows) const;

  [[noreturn]] void refuse(const std::string& cause) const { reader_.refuse(cause); }

 private:
  bool take_header();
  std::optional<size_t> place_of(size_t column) const;
  void check_row();
  void check_number(Column column, bool needed);

  DecodingBuffer decoded_;
  CsvReader reader_;
  std::string name_;
  size_t width_ = 0;  // Of the header; 0 before it.
  std::array<std::optional<size_t>, column_count> places_;
  // Release 0.1.0 appended a column of its own beside a heading such as "Device ID".
  std::array<std::optional<size_t>, column_count> second_places_;
  std::shared_ptr<NumberStyle> style_;
  Record record_ = Record::result;
};

// The run that these rows record, as far as they do. Throws a UsageError with the file and line.
StoredRun recorded_run(const std::vector<KeptRow>& rows, const std::string& file);

}  // namespace flopcheck
