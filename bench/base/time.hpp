// Seconds since 1970 as text, in UTC.
#pragma once

#include <cstdint>
#include <string>

namespace flopcheck {

// "2026-12-25T08:17:06Z"
std::string timestamp_text(int64_t seconds);

// "2026-12-25"
std::string date_text(int64_t time);

// A later time comes from a wrong clock. It allows a day, for a clock that is set to local time.
int64_t latest_believable_time();

}  // namespace flopcheck
