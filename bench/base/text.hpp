// Small text functions. None depends on the locale.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace flopcheck {

using Strings = std::vector<std::string>;
using Properties = std::map<std::string, std::string>;
using TextSink = std::function<void(std::string_view)>;

// Splits at each of the separator characters, and drops empty pieces.
Strings split(std::string_view text, std::string_view separators);
std::string join(const Strings& pieces, std::string_view separator);
std::string trim(std::string_view text);
std::string lower_case(std::string_view text);
// Compares them, ignoring case.
bool same_word(std::string_view one, std::string_view other);
bool mentions(std::string_view text, std::string_view part);
bool starts_with_any(std::string_view text, const Strings& prefixes);
// Replaces every `part`, which must not be empty.
std::string replaced(std::string_view text, std::string_view part, std::string_view by);

// What follows a path's last slash, and what precedes it.
std::string file_name(std::string_view path);
std::string folder_name(std::string_view path);

// The whole text as a finite number.
std::optional<double> parse_number(std::string_view text);
// The whole text as decimal digits.
std::optional<int64_t> parse_count(std::string_view text);
// The number that follows `key` on the line that starts with it.
std::optional<double> number_after(std::string_view lines, std::string_view key);

// Replaces each sequence that is not valid UTF-8, and each NUL, by U+FFFD.
std::string valid_utf8(std::string_view text);
// One line of valid UTF-8 that is safe for a terminal: control characters become escapes.
std::string printable(std::string_view text);

// "1 device", "2 devices".
std::string counted(size_t count, std::string_view noun);
// "a, b, c and 20 more"
std::string some_of(const Strings& names, size_t shown = 10);
// The same, with each run of three or more numbered names as a range: "node1 to node4, node7".
std::string ranges_of(const Strings& names, size_t shown = 10);
// So that "a:9" comes before "a:10".
void sort_by_number(Strings& names);
// "1.5 GiB".
std::string size_text(double bytes);
// Three significant digits or more, never an exponent: "1234", "12.3", "0.00123".
std::string number_text(double value);

template <typename Range, typename Value>
bool contains(const Range& range, const Value& value) {
  return std::find(range.begin(), range.end(), value) != range.end();
}

// For example, contains(devices, id, &Device::id).
template <typename Range, typename Value, typename Projection>
bool contains(const Range& range, const Value& value, Projection projection) {
  return std::ranges::find(range, value, projection) != std::ranges::end(range);
}

template <typename Value>
void append(std::vector<Value>& values, const std::vector<Value>& more) {
  values.insert(values.end(), more.begin(), more.end());
}

template <typename Value>
void add_once(std::vector<Value>& values, const Value& value) {
  if (!contains(values, value)) values.push_back(value);
}

}  // namespace flopcheck
