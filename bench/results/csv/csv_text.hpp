// CSV as text: RFC 4180 records, and cells that a spreadsheet cannot take for formulas.
#pragma once

#include <cstddef>
#include <streambuf>

#include "bench/base/text.hpp"

namespace flopcheck {

// Puts an apostrophe before text that starts like a formula, or with an apostrophe.
std::string escape_cell(std::string_view text);
std::string unescape_cell(std::string_view cell);

// The text of a quoted cell, from the bytes between its quotes.
std::string undoubled(std::string_view bytes);

// One record with its CRLF. The cells are quoted where needed and otherwise left as they are.
std::string csv_record(const Strings& cells);

// Throws a UsageError with the file, the line and the cause.
[[noreturn]] void refuse_line(const std::string& file, size_t line, const std::string& cause);

// Copies no cell unless asked to, so that a million rows are read quickly.
class CsvReader {
 public:
  // A row of ours is a few kilobytes.
  static constexpr size_t max_record_bytes = 1 << 20;
  // A spreadsheet may pad its sheet to a million rows.
  static constexpr size_t max_lines_without_row = 2'000'000;

  // `name` is for messages.
  CsvReader(std::streambuf& input, std::string name);

  // Skips blank records. False at the end. Throws a UsageError with the file, line and cause.
  bool next();
  // Splits the present record again, and the later ones, at this character.
  void set_delimiter(char delimiter);
  char delimiter() const { return delimiter_; }

  size_t size() const { return cells_.size(); }
  // Without its quotes, and with any doubled ones as they stand. Valid until the next record.
  std::string_view view(size_t index) const { return cells_[index].bytes; }
  bool is_quoted(size_t index) const { return cells_[index].quoted; }
  Strings texts() const;
  // As it stands in the file, with its line end.
  std::string_view record() const { return {&buffer_[start_], length_}; }
  // Empty, or a warning about the first line so far that is not UTF-8.
  std::string encoding_problem() const;

  size_t line() const { return line_; }
  // For a loop that skips lines, so that it ends on endless input.
  void require_row_soon_after(size_t line) const;
  [[noreturn]] void refuse(const std::string& cause) const { refuse_line(name_, line_, cause); }

 private:
  struct Cell {
    std::string_view bytes;
    bool quoted;
  };

  void split_record();
  bool try_split();
  const char* take_quoted(const char* at, const char* end);
  void refill();

  std::streambuf& input_;
  std::string name_;
  char delimiter_ = ',';
  std::string buffer_;
  size_t start_ = 0;   // Where the present record starts.
  size_t length_ = 0;  // With its line end.
  size_t filled_ = 0;
  bool exhausted_ = false;
  size_t line_ = 1;
  size_t lines_spanned_ = 0;
  size_t first_bad_line_ = 0;
  std::vector<Cell> cells_;
};

}  // namespace flopcheck
