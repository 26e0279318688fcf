#include "bench/model/csv_text.hpp"

#include <fmt/format.h>

#include "bench/model/errors.hpp"

namespace flopcheck {
namespace {

constexpr int end_of_input = std::char_traits<char>::eof();

// Spreadsheets may skip blanks before they look for a formula.
bool needs_escape(std::string_view text) {
  if (text.starts_with('\'') || text.starts_with('\t') || text.starts_with('\r')) return true;
  const size_t first = text.find_first_not_of(" \t\r\n");
  return first != std::string_view::npos && contains(std::string_view("=+-@"), text[first]);
}

}  // namespace

std::string escape_cell(std::string_view text) {
  return (needs_escape(text) ? "'" : "") + std::string(text);
}

std::string unescape_cell(std::string_view cell) {
  return std::string(cell.starts_with('\'') && needs_escape(cell.substr(1)) ? cell.substr(1)
                                                                            : cell);
}

std::string csv_record(const Strings& cells) {
  std::string record;
  for (const std::string& cell : cells) {
    if (&cell != cells.data()) record += ',';
    // Semicolons and tabs too: where they separate cells, bare text after one would start a cell.
    if (cell.find_first_of(",;\t\"\r\n") == std::string::npos) {
      record += cell;
      continue;
    }
    record += '"';
    for (const char letter : cell) record.append(letter == '"' ? 2 : 1, letter);
    record += '"';
  }
  return record + "\r\n";
}

CsvReader::CsvReader(std::istream& input, std::string name)
    : input_(*input.rdbuf()), name_(std::move(name)) {}

void CsvReader::refuse(const std::string& cause) const {
  throw UsageError(fmt::format("{}, line {}: {}", name_, record_line_, cause));
}

bool CsvReader::next(Strings& cells) {
  while (read_record(cells)) {
    if (!std::ranges::all_of(cells, [](const std::string& cell) { return trim(cell).empty(); }))
      return true;
  }
  return false;
}

int CsvReader::take() {
  const int byte = input_.sbumpc();
  if (byte == 0) refuse("it holds a NUL byte, so it is UTF-16 or not text; save it as UTF-8");
  if (byte == '\n' || (byte == '\r' && input_.sgetc() != '\n')) ++line_;
  if (++record_bytes_ > max_record_bytes) {
    refuse("the row is longer than the limit of " + size_text(max_record_bytes));
  }
  return byte;
}

void CsvReader::read_quoted(std::string& cell) {
  for (int byte = take(); byte != '"' || input_.sgetc() == '"'; byte = take()) {
    if (byte == end_of_input) refuse("the file ends inside a quoted cell, so it was cut off");
    cell += static_cast<char>(byte == '"' ? take() : byte);
  }
}

bool CsvReader::read_record(Strings& cells) {
  record_line_ = line_;
  record_bytes_ = 0;
  cells.assign(1, "");
  if (input_.sgetc() == end_of_input) return false;
  for (int byte = take(); byte != '\n' && byte != '\r' && byte != end_of_input; byte = take()) {
    if (byte == ',') {
      cells.emplace_back();
    } else if (byte == '"' && cells.back().empty()) {
      read_quoted(cells.back());
    } else {
      cells.back() += static_cast<char>(byte);
      // A byte order mark, at the top or where files were joined.
      if (record_bytes_ == 3 && cells.front() == "\xEF\xBB\xBF") cells.front().clear();
    }
  }
  return true;
}

}  // namespace flopcheck
