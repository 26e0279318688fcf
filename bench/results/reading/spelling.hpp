// Numbers and times as spreadsheets and people write them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace flopcheck {

struct SpelledNumber {
  double value = 0;
  char decimal_mark = 0;   // '.' or ','; 0 if it has none.
  bool ambiguous = false;  // As "1,234" is: its mark may also group thousands.
};

// With either decimal mark, and thousands grouped by the other one, blanks or apostrophes.
std::optional<SpelledNumber> parse_spelled_number(std::string_view text);

// Empty, or one of the ways in which programs write "no value".
bool is_no_value(std::string_view text);

struct SpelledTime {
  int64_t seconds = 0;     // Since 1970, in UTC unless the text gives an offset.
  bool exact = false;      // The year comes first, and it has seconds.
  bool ambiguous = false;  // As 01/02/2026 is.
};

std::optional<SpelledTime> parse_spelled_time(std::string_view text);

}  // namespace flopcheck
