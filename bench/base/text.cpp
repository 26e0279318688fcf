#include "bench/base/text.hpp"

#include <fmt/format.h>
#include <utf8.h>

#include <charconv>
#include <cmath>
#include <iterator>

namespace flopcheck {
namespace {

// Control characters, line separators and the marks that reverse the direction of text.
bool is_control_character(char32_t code) {
  return code < 0x20 || (code >= 0x7F && code <= 0x9F) || (code >= 0x2028 && code <= 0x202E) ||
         (code >= 0x2066 && code <= 0x2069);
}

template <typename Number>
std::optional<Number> parse_whole(std::string_view text) {
  Number value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

}  // namespace

Strings split(std::string_view text, std::string_view separators) {
  Strings pieces;
  for (size_t start = 0; start < text.size();) {
    const size_t end = std::min(text.find_first_of(separators, start), text.size());
    if (end > start) pieces.emplace_back(text.substr(start, end - start));
    start = end + 1;
  }
  return pieces;
}

std::string join(const Strings& pieces, std::string_view separator) {
  std::string text;
  for (const std::string& piece : pieces) {
    if (&piece != pieces.data()) text += separator;
    text += piece;
  }
  return text;
}

std::string trim(std::string_view text) {
  const size_t first = text.find_first_not_of(" \t\r\n");
  if (first == std::string_view::npos) return "";
  return std::string(text.substr(first, text.find_last_not_of(" \t\r\n") - first + 1));
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return lower;
}

bool same_word(std::string_view one, std::string_view other) {
  return one == other || (one.size() == other.size() && lower_case(one) == lower_case(other));
}

bool mentions(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

bool starts_with_any(std::string_view text, const Strings& prefixes) {
  return std::ranges::any_of(prefixes,
                             [&](const std::string& one) { return text.starts_with(one); });
}

std::string replaced(std::string_view text, std::string_view part, std::string_view by) {
  std::string result;
  for (size_t at = text.find(part); at != std::string_view::npos; at = text.find(part)) {
    result.append(text.substr(0, at)).append(by);
    text.remove_prefix(at + part.size());
  }
  return result.append(text);
}

std::string file_name(std::string_view path) {
  return std::string(path.substr(path.rfind('/') + 1));
}

std::string folder_name(std::string_view path) {
  return std::string(mentions(path, "/") ? path.substr(0, path.rfind('/')) : "");
}

std::optional<double> parse_number(std::string_view text) {
  const auto value = parse_whole<double>(text);
  return value && std::isfinite(*value) ? value : std::nullopt;
}

std::optional<int64_t> parse_count(std::string_view text) {
  return text.starts_with('-') ? std::nullopt : parse_whole<int64_t>(text);
}

std::optional<double> number_after(std::string_view lines, std::string_view key) {
  for (const std::string& line : split(lines, "\n")) {
    const Strings words = split(line, " \t");
    if (words.size() >= 2 && words[0] == key) return parse_number(words[1]);
  }
  return std::nullopt;
}

std::string valid_utf8(std::string_view text) {
  const auto is_plain = [](unsigned char byte) { return byte > 0 && byte < 0x80; };
  if (std::ranges::all_of(text, is_plain)) return std::string(text);
  std::string valid;
  utf8::unchecked::replace_invalid(text.begin(), text.end(), std::back_inserter(valid));
  return replaced(valid, std::string_view("\0", 1), "\xEF\xBF\xBD");
}

std::string printable(std::string_view text) {
  const std::string valid = valid_utf8(text);
  std::string shown;
  for (auto next = valid.begin(); next != valid.end();) {
    const auto start = next;
    const char32_t code = utf8::unchecked::next(next);
    if (code == '\n' || code == '\t') {
      shown += ' ';
    } else if (code == '\r') {
      shown += "\\r";
    } else if (is_control_character(code)) {
      const auto number = static_cast<unsigned>(code);
      shown += code < 0x100 ? fmt::format("\\x{:02x}", number) : fmt::format("\\u{:04x}", number);
    } else {
      shown.append(start, next);
    }
  }
  return shown;
}

std::string counted(size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string some_of(const Strings& names, size_t shown) {
  if (names.size() <= shown) return join(names, ", ");
  return join({names.begin(), names.begin() + static_cast<ptrdiff_t>(shown)}, ", ") + " and " +
         std::to_string(names.size() - shown) + " more";
}

std::string ranges_of(const Strings& names, size_t shown) {
  const auto follows = [](std::string_view one, std::string_view next) {
    const size_t stem = one.find_last_not_of("0123456789") + 1;
    const auto number = parse_count(one.substr(stem));
    return number && next.starts_with(one.substr(0, stem)) &&
           parse_count(next.substr(stem)).value_or(0) - 1 == *number;
  };
  Strings pieces;
  size_t first = 0;
  while (first < names.size() && pieces.size() < shown) {
    size_t last = first;
    while (last + 1 < names.size() && follows(names[last], names[last + 1])) ++last;
    if (last < first + 2) last = first;
    pieces.push_back(last == first ? names[first] : names[first] + " to " + names[last]);
    first = last + 1;
  }
  return join(pieces, ", ") +
         (first < names.size() ? fmt::format(" and {} more", names.size() - first) : "");
}

void sort_by_number(Strings& names) {
  std::ranges::sort(names, {},
                    [](const std::string& name) { return std::pair(name.size(), name); });
}

std::string size_text(double bytes) {
  for (const char* unit : {"B", "KiB", "MiB", "GiB"}) {
    if (bytes < 1024) return fmt::format("{:.{}f} {}", bytes, unit[0] == 'G' ? 1 : 0, unit);
    bytes /= 1024;
  }
  return fmt::format("{:.1f} TiB", bytes);
}

std::string number_text(double value) {
  if (value == 0 || !std::isfinite(value)) return fmt::format("{}", value);
  const int magnitude = static_cast<int>(std::floor(std::log10(std::abs(value))));
  return fmt::format("{:.{}f}", value, std::max(0, 2 - magnitude));
}

}  // namespace flopcheck
