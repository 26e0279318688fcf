// CSV as text: RFC 4180 records, and cells that a spreadsheet cannot take for formulas.
#pragma once

#include <cstddef>
#include <istream>
#include <string>
#include <string_view>

#include "bench/model/text.hpp"

namespace flopcheck {

// Puts an apostrophe before text that starts like a formula, or with an apostrophe.
std::string escape_cell(std::string_view text);
std::string unescape_cell(std::string_view cell);

// One record with its CRLF. The cells are quoted where needed and otherwise left as they are.
std::string csv_record(const Strings& cells);

class CsvReader {
 public:
  // A row of ours is a few kilobytes.
  static constexpr size_t max_record_bytes = 1 << 20;

  // `name` is for messages.
  CsvReader(std::istream& input, std::string name);

  // Skips blank records. False at the end. Throws a UsageError with the file, line and cause.
  bool next(Strings& cells);

  // Throws for the record that was read last.
  [[noreturn]] void refuse(const std::string& cause) const;

 private:
  bool read_record(Strings& cells);
  int take();
  void read_quoted(std::string& cell);

  std::streambuf& input_;
  std::string name_;
  size_t line_ = 1;
  size_t record_line_ = 1;
  size_t record_bytes_ = 0;
};

}  // namespace flopcheck
