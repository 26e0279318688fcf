// What the readers and --append agree on: which lines are headers and notes, and which column a
// heading means.
#pragma once

#include <optional>

#include "bench/results/columns.hpp"
#include "bench/results/csv/csv_text.hpp"

namespace flopcheck {

inline constexpr size_t column_count = all_columns.size();

inline constexpr size_t max_title_lines = 50;

// The same for "Device ID", "device-id" and "deviceId".
std::string column_key(std::string_view heading);
// As a Column's number; nothing for a column that is not read.
std::optional<size_t> column_called(std::string_view heading);

// If the present record is a header under some delimiter, the reader keeps that delimiter.
bool split_as_header(CsvReader& reader);
// A comment, or a mark that a spreadsheet or an editor has left.
bool is_note(const CsvReader& reader);

}  // namespace flopcheck
