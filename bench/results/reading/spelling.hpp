// Numbers as spreadsheets spell them.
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

}  // namespace flopcheck
