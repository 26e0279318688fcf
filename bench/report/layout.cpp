#include "bench/report/layout.hpp"

#include <fmt/format.h>
#include <utf8.h>

namespace flopcheck {
namespace {

constexpr size_t max_unit_words = 30;

// The bytes of the longest start that fits.
size_t fitting_bytes(std::string_view text, size_t width) {
  size_t used = 0;
  for (const char* next = text.data(); next != text.data() + text.size();) {
    const char* start = next;
    utf8::unchecked::next(next);
    used += display_width({start, next});
    if (used > width) return start - text.data();
  }
  return text.size();
}

// The last word of the command in backticks, or of the path with blanks, that starts at `first`.
size_t end_of_unit(const Strings& words, size_t first) {
  const std::string& word = words[first];
  const bool opens_command = std::ranges::count(word, '`') == 1 && word.find('`') <= 1;
  if (!opens_command && !mentions(word, "/")) return first;
  size_t last = first;
  for (size_t at = first + 1; at < std::min(words.size(), first + max_unit_words); ++at) {
    if (opens_command) {
      // The dynamic linker opens a quotation with a backtick, and never closes it with one.
      if (mentions(words[at], "`")) return words[at].starts_with('`') ? first : at;
    } else if (contains(std::string_view(",;:)"), words[at - 1].back()) ||
               words[at].starts_with('/')) {
      break;
    } else if (mentions(words[at], "/")) {
      last = at;
    }
  }
  return last;
}

// Only a plain word is split if it is wider than a line. Paths, ids and commands stay whole.
Strings pieces_of(std::string_view unit, size_t width) {
  Strings pieces;
  const bool is_plain = unit.find_first_of("/:`=") == std::string_view::npos;
  while (!unit.empty()) {
    const size_t bytes = is_plain ? fitting_bytes(unit, width) : unit.size();
    unit.remove_prefix(pieces.emplace_back(unit.substr(0, bytes)).size());
  }
  return pieces;
}

}  // namespace

// fmt pads by display width, so the width follows from the amount of padding.
size_t display_width(std::string_view text) {
  return 2 * text.size() - fmt::format("{:{}}", text, text.size()).size();
}

std::string clip(std::string_view text, size_t width) {
  std::string shown = printable(text);
  if (shown.size() <= width || display_width(shown) <= width) return shown;
  return width < 3 ? "" : shown.substr(0, fitting_bytes(shown, width - 3)) + "...";
}

std::string left(std::string_view text, size_t width) {
  const std::string shown = clip(text, width);
  return shown + std::string(width - display_width(shown), ' ');
}

std::string right(std::string_view text, size_t width) {
  const std::string shown = clip(text, width);
  return std::string(width - display_width(shown), ' ') + shown;
}

std::string wrap(std::string_view lead, std::string_view text) {
  const size_t indent = display_width(lead);
  const std::string whole = trim(printable(text));
  const Strings words = split(whole, " ");
  std::string lines(lead);
  size_t used = indent;
  for (size_t first = 0, at = 0; first < words.size();) {
    const size_t start = whole.find_first_not_of(' ', at);
    const size_t blanks = start - at;
    for (const size_t last = end_of_unit(words, first); first <= last; ++first)
      at = whole.find_first_not_of(' ', at) + words[first].size();
    for (const std::string& piece : pieces_of(whole.substr(start, at - start),
                                              page_width - std::min(indent, page_width / 2))) {
      const size_t width = display_width(piece);
      const bool breaks = used > indent && used + blanks + width > page_width;
      lines += (breaks ? "\n" + std::string(indent, ' ') : std::string(blanks, ' ')) + piece;
      used = (breaks ? indent : used + blanks) + width;
    }
  }
  return lines + "\n";
}

std::string Palette::paint(Colour colour, const std::string& text) const {
  constexpr std::array codes = {"0", "1", "2", "1;31", "33", "32"};
  if (!enabled || colour == Colour::plain) return text;
  return std::string("\x1b[") + codes.at(static_cast<size_t>(colour)) + "m" + text + "\x1b[0m";
}

std::string finding_head(const Finding& finding, const std::string& more, const Palette& palette) {
  constexpr std::array words = {"NOTE", "WARN", "FAIL"};
  constexpr std::array colours = {Colour::bold, Colour::yellow, Colour::red};
  const auto level = static_cast<size_t>(finding.severity);
  const std::string head =
      wrap("      ", fmt::format("{}{}   [{}{}]", finding.summary, more, finding.code,
                                 finding.ignored ? ", ignored" : ""));
  return palette.paint(colours.at(level), words.at(level)) + head.substr(4);
}

std::string finding_text(const Finding& finding, const Palette& palette) {
  std::string text = finding_head(finding, "", palette) + wrap("      seen: ", finding.evidence);
  for (const Finding& symptom : finding.symptoms) {
    text += wrap("      so:   ", symptom.summary + "   [" + symptom.code + "]");
  }
  return text + wrap("      fix:  ", finding.fix);
}

std::string section_heading(const std::string& title, const Palette& palette) {
  return "\n" + palette.paint(Colour::bold, clip(title, page_width)) + "\n";
}

std::string entry_line(const std::string& name, const std::string& text) {
  constexpr size_t name_width = 20;
  if (display_width(printable(name)) > name_width) {
    return wrap("  ", name) + wrap(std::string(name_width + 4, ' '), text);
  }
  return wrap("  " + left(name, name_width) + "  ", text);
}

std::string escaped(std::string_view text) {
  // XML has no way to spell the last two characters of the basic plane.
  std::string safe = replaced(replaced(printable(text), "\xEF\xBF\xBE", "?"), "\xEF\xBF\xBF", "?");
  safe = replaced(replaced(replaced(safe, "&", "&amp;"), "<", "&lt;"), ">", "&gt;");
  return replaced(replaced(safe, "\"", "&quot;"), "'", "&#39;");
}

}  // namespace flopcheck
