
// The same names of months in every locale.
#define ONLY_C_LOCALE 1
// GCC 12 sees an uninitialised value inside it, where a read has failed.
#pragma GCC diagnostic push
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif
#include <date/date.h>
#pragma GCC diagnostic pop

#include <cmath>
#include <sstream>

#include "bench/base/text.hpp"
#include "bench/results/reading/spelling.hpp"

namespace flopcheck {
namespace {

using Fields = date::fields<std::chrono::seconds>;

constexpr double day_s = 86400;
// A spreadsheet counts days from 1899-12-30.
constexpr double serial_of_1970 = 25569;

// A blank in a format stands for any marks, or for none.
constexpr std::string_view date_formats[] = {"%Y %m %d",   "%Y %b %d",   "%m %d %Y",   "%d %m %Y",
                                             "%d %b %Y",   "%b %d %Y",   "%b %dst %Y", "%b %dnd %Y",
                                             "%b %drd %Y", "%b %dth %Y", "%dst %b %Y", "%dnd %b %Y",
                                             "%drd %b %Y", "%dth %b %Y"};
constexpr std::string_view clock_formats[] = {" %H %M %S", " %H-%M-%S", " %H %M", " %H"};
constexpr const char* digits = "0123456789";

// All but lower-case letters, digits and the kept marks become blanks.
std::string without_marks(std::string_view text, std::string_view kept) {
  std::string plain(text);
  for (char& byte : plain) {
    if ((byte < 'a' || byte > 'z') && (byte < '0' || byte > '9') && !contains(kept, byte))
      byte = ' ';
  }
  return plain;
}

// "sept" and "tuesday" become "sep" and "tue".
std::string with_short_words(std::string_view text) {
  std::string shortened;
  size_t letters = 0;
  for (const char byte : text) {
    letters = byte >= 'a' && byte <= 'z' ? letters + 1 : 0;
    if (letters <= 3) shortened += byte;
  }
  return shortened;
}

// Moves past the start of `rest`, if that has this format.
std::optional<Fields> take(std::string_view& rest, std::string_view format,
                           std::string_view kept = "+-", std::chrono::minutes* offset = nullptr) {
  std::istringstream input(without_marks(rest, kept));
  Fields fields;
  fields.has_tod = true;
  if (!date::from_stream(input, std::string(format).c_str(), fields,
                         static_cast<std::string*>(nullptr), offset))
    return std::nullopt;
  rest.remove_prefix(rest.size() - input.rdbuf()->in_avail());
  return fields;
}

void skip_any(std::string_view& rest, std::string_view letters) {
  rest.remove_prefix(std::min(rest.find_first_not_of(letters), rest.size()));
}

// Nothing unless the text is a whole zone, or is empty.
std::optional<std::chrono::minutes> parse_zone(std::string_view rest) {
  const auto skip_utc = [&] {
    for (const char* name : {" z", " utc", " gmt"}) take(rest, name);
  };
  std::chrono::minutes offset{};
  skip_utc();
  const bool has_colon = mentions(rest, ":") || trim(rest).size() <= 2;
  if (!take(rest, has_colon ? " %Ez" : " %z", "+-:", &offset)) offset = {};
  skip_utc();
  return trim(without_marks(rest, "")).empty() ? std::optional(offset) : std::nullopt;
}

// What follows a date, as seconds from its midnight in UTC.
std::optional<SpelledTime> parse_clock(std::string_view rest) {
  for (const char* word : {" at", " t"}) take(rest, word, "");
  skip_any(rest, " -");
  if (rest.find_first_of(digits) == std::string_view::npos)
    return parse_zone(rest) ? std::optional(SpelledTime{}) : std::nullopt;
  for (const std::string_view format : clock_formats) {
    const auto clock = take(rest, format);
    if (!clock) continue;
    if (rest.starts_with('.') || rest.starts_with(',')) skip_any(rest, ".,0123456789");
    const std::chrono::hours hours = clock->tod.hours();
    std::chrono::seconds time = clock->tod.to_duration();
    const bool is_pm = take(rest, " pm").has_value();
    if (is_pm || take(rest, " am")) time += date::make24(date::make12(hours), is_pm) - hours;
    const auto offset = parse_zone(rest);
    if (!offset || hours.count() > 24 || clock->tod.minutes().count() > 59) break;
    return SpelledTime{(time - *offset).count(), format.ends_with("%S")};
  }
  return std::nullopt;
}

std::optional<SpelledTime> parse_date(std::string_view text) {
  take(text, " %a");
  take(text, " ", "");
  const bool starts_with_year = std::min(text.find_first_not_of(digits), text.size()) > 2;
  std::optional<SpelledTime> found;
  for (const std::string_view format : date_formats) {
    std::string_view rest = text;
    const auto fields = take(rest, format, "");
    if (!fields || !fields->ymd.ok()) continue;
    const int year = static_cast<int>(fields->ymd.year());
    const bool year_first = format.starts_with("%Y");
    // The day comes first before a dot.
    const bool dotted = mentions(text.substr(0, text.size() - rest.size()), ".");
    if (year_first ? year <= 31 : starts_with_year || (dotted && format.starts_with("%m")))
      continue;
    auto time = parse_clock(rest);
    if (!time) continue;
    const date::sys_seconds midnight =
        date::sys_days(fields->ymd + date::years(year < 100 ? 2000 : 0));
    time->seconds += midnight.time_since_epoch().count();
    if (year_first) return time;
    if (found) found->ambiguous = found->ambiguous || found->seconds != time->seconds;
    if (!found) found = {time->seconds};
  }
  return found;
}

}  // namespace

std::optional<SpelledTime> parse_spelled_time(std::string_view text) {
  const auto number = parse_spelled_number(text);
  const double count = number ? number->value : 0;
  // Between 2001 and 2100, in days, seconds or milliseconds.
  if (count > 37000 && count < 73000)
    return SpelledTime{std::llround((count - serial_of_1970) * day_s)};
  if (count > 1e9 && count < 4e9) return SpelledTime{std::llround(count)};
  if (count > 1e12 && count < 4e12) return SpelledTime{std::llround(count / 1000)};
  return parse_date(with_short_words(lower_case(text)));
}

}  // namespace flopcheck
