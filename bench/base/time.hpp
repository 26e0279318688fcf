// Seconds since 1970 as text, in UTC.
#pragma once

#include <cstdint>
#include <string>

namespace flopcheck {

// "2026-12-25T08:17:06Z"
std::string timestamp_text(int64_t seconds);

// "2026-12-25"
std::string date_text(int64_t time);

// Now plus a day, which allows for a clock set to local time. Any later time is a clock error.
int64_t latest_believable_time();

}  // namespace flopcheck
