#include "bench/results/reading/spelling.hpp"

#include "bench/base/text.hpp"

namespace flopcheck {
namespace {

bool is_digit(char letter) {
  return letter >= '0' && letter <= '9';
}

// "1", "12" or "123", and then only groups of three.
std::optional<std::string> without_groups(const std::string& whole) {
  const Strings groups = split(whole, "., '");
  const bool regular = std::ranges::all_of(groups, [&](const std::string& group) {
    return &group == groups.data() ? group.size() <= 3 || groups.size() == 1 : group.size() == 3;
  });
  return regular ? std::optional(join(groups, "")) : std::nullopt;
}

bool may_group_thousands(std::string_view text, size_t mark) {
  return mark >= 1 && mark <= 3 && text[0] != '0' && text.size() == mark + 4 &&
         std::all_of(text.begin() + mark + 1, text.end(), is_digit);
}

}  // namespace

std::optional<SpelledNumber> parse_spelled_number(std::string_view text) {
  if (const auto plain = parse_number(text)) {
    const size_t point = text.find('.');
    return SpelledNumber{*plain, point == std::string_view::npos ? '\0' : '.',
                         may_group_thousands(text, point)};
  }
  std::string spelled(text.substr(text.starts_with('+') ? 1 : 0));
  for (const char* blank : {"\xC2\xA0", "\xE2\x80\xAF", "\xE2\x80\x89", "\xE2\x80\x99", "\xA0"}) {
    spelled = replaced(spelled, blank, " ");
  }
  size_t mark = spelled.find_last_of(".,");
  // A mark that occurs twice groups thousands.
  if (mark != std::string::npos && spelled.find(spelled[mark]) != mark) mark = std::string::npos;
  const auto whole = without_groups(spelled.substr(0, mark));
  if (!whole) return std::nullopt;
  const bool has_mark = mark != std::string::npos;
  const auto value = parse_number(*whole + (has_mark ? "." + spelled.substr(mark + 1) : ""));
  if (!value) return std::nullopt;
  return SpelledNumber{*value, has_mark ? spelled[mark] : '\0', may_group_thousands(spelled, mark)};
}

bool is_no_value(std::string_view text) {
  static const Strings spellings = split("na n/a #n/a nan null none nil - \\n", " ");
  return text.empty() ||
         (text.size() <= 4 && !is_digit(text[0]) && contains(spellings, lower_case(text)));
}

}  // namespace flopcheck
