// Times as spreadsheets and people write them.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace flopcheck {

struct SpelledTime {
  int64_t seconds = 0;     // Since 1970, in UTC unless the text gives an offset.
  bool exact = false;      // The year comes first, and it has seconds.
  bool ambiguous = false;  // As 01/02/2026 is.
};

std::optional<SpelledTime> parse_spelled_time(std::string_view text);

}  // namespace flopcheck
