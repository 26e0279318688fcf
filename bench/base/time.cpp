#include "bench/base/time.hpp"

#include <fmt/format.h>

#include <chrono>
#include <ctime>

namespace flopcheck {

std::string timestamp_text(int64_t seconds) {
  const std::chrono::sys_seconds time{std::chrono::seconds(seconds)};
  const auto day = std::chrono::floor<std::chrono::days>(time);
  const std::chrono::year_month_day date(day);
  const int64_t rest = (time - day).count();
  return fmt::format("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}Z", static_cast<int>(date.year()),
                     static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()),
                     rest / 3600, rest / 60 % 60, rest % 60);
}

std::string date_text(int64_t time) {
  return timestamp_text(time).substr(0, 10);
}

int64_t latest_believable_time() {
  return std::time(nullptr) + 86400;
}

}  // namespace flopcheck
