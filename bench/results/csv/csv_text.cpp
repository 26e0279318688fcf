#include "bench/results/csv/csv_text.hpp"

#include <fmt/format.h>

#include <cstring>

#include "bench/base/errors.hpp"

namespace flopcheck {
namespace {

// A fleet has a small file for each host, and each gets a new buffer.
constexpr size_t buffer_bytes = 1 << 16;
constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

// Spreadsheets may skip blanks before they look for a formula.
bool needs_escape(std::string_view text) {
  if (text.starts_with('\'') || text.starts_with('\t') || text.starts_with('\r')) return true;
  const size_t first = text.find_first_not_of(" \t\r\n");
  return first != std::string_view::npos && contains(std::string_view("=+-@"), text[first]);
}

// Every byte of a file is tested here, so it takes eight bytes at a time.
bool is_ascii(std::string_view text) {
  uint64_t all = 0;
  for (uint64_t word = 0; text.size() >= sizeof word; text.remove_prefix(sizeof word)) {
    std::memcpy(&word, text.data(), sizeof word);
    all |= word;
  }
  for (const unsigned char byte : text) all |= byte;
  return (all & 0x8080808080808080) == 0;
}

}  // namespace

std::string escape_cell(std::string_view text) {
  return (needs_escape(text) ? "'" : "") + std::string(text);
}

std::string unescape_cell(std::string_view cell) {
  if (cell.starts_with('\'') && needs_escape(cell.substr(1))) cell.remove_prefix(1);
  return std::string(cell);
}

std::string undoubled(std::string_view bytes) {
  std::string text(bytes);
  char* end = text.data();
  // Most of a file comes through here, so no branch or load waits for the byte before.
  unsigned repeat = 0;
  for (const char byte : bytes) {
    *end = byte;
    end += 1 - repeat;
    repeat = static_cast<unsigned>(byte == '"') & ~repeat;
  }
  text.resize(end - text.data());
  return text;
}

std::string csv_record(const Strings& cells) {
  std::string record;
  for (const std::string& cell : cells) {
    if (&cell != cells.data()) record += ',';
    // Semicolons and tabs too: where they separate cells, bare text after one would start a cell.
    const bool needs_quotes = cell.find_first_of(",;\t\"\r\n") != std::string::npos;
    record += needs_quotes ? '"' + replaced(cell, "\"", "\"\"") + '"' : cell;
  }
  return record + "\r\n";
}

void refuse_line(const std::string& file, size_t line, const std::string& cause) {
  throw UsageError(fmt::format("{}, line {}: {}", file, line, cause));
}

CsvReader::CsvReader(std::streambuf& input, std::string name)
    : input_(input), name_(std::move(name)) {}

bool CsvReader::next() {
  const auto is_blank = [](const Cell& cell) {
    return cell.bytes.find_first_not_of(" \t\r\n") == std::string_view::npos;
  };
  const size_t first_line = line_;
  do {
    require_row_soon_after(first_line);
    start_ += length_;
    line_ += lines_spanned_;
    split_record();
  } while (length_ > 0 && std::ranges::all_of(cells_, is_blank));
  if (first_bad_line_ == 0 && !is_ascii(record()) && valid_utf8(record()) != record())
    first_bad_line_ = line_;
  return length_ > 0;
}

void CsvReader::require_row_soon_after(size_t line) const {
  if (line_ - line > max_lines_without_row)
    refuse(
        fmt::format("it has more than {} lines in a row without a result", max_lines_without_row));
}

std::string CsvReader::encoding_problem() const {
  if (first_bad_line_ == 0) return "";
  return fmt::format("{}, line {}: its text is not UTF-8; save the file as UTF-8", name_,
                     first_bad_line_);
}

void CsvReader::set_delimiter(char delimiter) {
  delimiter_ = delimiter;
  split_record();
}

Strings CsvReader::texts() const {
  Strings all;
  for (const auto& [bytes, quoted] : cells_)
    all.push_back(quoted ? undoubled(bytes) : std::string(bytes));
  return all;
}

void CsvReader::split_record() {
  while (!try_split() && filled_ - start_ <= max_record_bytes) refill();
  if (length_ > max_record_bytes) {
    refuse("the row is longer than the limit of " + size_text(max_record_bytes));
  }
  if (std::memchr(&buffer_[start_], 0, length_) != nullptr) {
    refuse("it holds a NUL byte, so it is damaged, or not text in this encoding");
  }
}

void CsvReader::refill() {
  std::memmove(buffer_.data(), &buffer_[start_], filled_ - start_);
  filled_ -= start_;
  start_ = 0;
  buffer_.resize(std::max({buffer_.size(), buffer_bytes, 2 * filled_}));
  const std::streamsize count =
      input_.sgetn(&buffer_[filled_], static_cast<std::streamsize>(buffer_.size() - filled_));
  filled_ += count;
  exhausted_ = count == 0;
}

// From after the opening quote to after the closing one. Null if the buffer ends first.
const char* CsvReader::take_quoted(const char* at, const char* end) {
  const char* first = at;
  for (;; at += 2) {
    at = static_cast<const char*>(std::memchr(at, '"', end - at));
    if (at == nullptr && exhausted_)
      refuse("the file ends inside a quoted cell, so it was cut off");
    if (at == nullptr) return nullptr;
    if (at + 1 == end || at[1] != '"') break;
  }
  const std::string_view bytes(first, at);
  if (mentions(bytes, "\n")) lines_spanned_ += std::ranges::count(bytes, '\n');
  cells_.push_back({bytes, true});
  return at + 1;
}

// False if the record may go on beyond the buffer.
bool CsvReader::try_split() {
  const char* first = &buffer_[start_];
  const char* end = &buffer_[filled_];
  // A byte order mark can be at the start of the file, or where files were joined.
  const char* at = first + (std::string_view(first, end).starts_with(byte_order_mark) ? 3 : 0);
  const char delimiter = delimiter_;
  const auto ends_cell = [=](char byte) {
    return byte == delimiter || byte == '\n' || byte == '\r';
  };
  cells_.clear();
  lines_spanned_ = 1;
  length_ = filled_ - start_;
  do {
    const char* cell = at;
    while (at < end && *at == ' ') ++at;
    if (at < end && *at == '"') {
      at = take_quoted(at + 1, end);
      if (at == nullptr) return false;
      while (at < end && *at == ' ') ++at;
      // Text after the closing quote makes the quotes a part of the cell.
      if (at < end && !ends_cell(*at))
        cells_.pop_back();
      else
        cell = nullptr;
    }
    while (at < end && !ends_cell(*at)) ++at;
    if (cell != nullptr) cells_.push_back({{cell, at}, false});
    if (at + 1 >= end && !exhausted_) return false;
  } while (at < end && *at++ == delimiter);
  if (at < end && at[-1] == '\r' && *at == '\n') ++at;
  length_ = at - first;
  return true;
}

}  // namespace flopcheck
