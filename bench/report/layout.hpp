// Text for a terminal. Whatever passes through here is made printable first.
#pragma once

#include "bench/model/finding.hpp"

namespace flopcheck {

inline constexpr size_t page_width = 100;

// Columns on a terminal, of text that is already printable.
size_t display_width(std::string_view text);
// At most `width` columns, ending in "..." if it was cut.
std::string clip(std::string_view text, size_t width);
// Clipped, then padded with blanks.
std::string left(std::string_view text, size_t width);
std::string right(std::string_view text, size_t width);
// Whole lines that fit the page. The first starts with `lead`, and the others line up under it.
// A path, an id or a command in backticks is never broken, and may then be wider than the page.
std::string wrap(std::string_view lead, std::string_view text);

enum class Colour { plain, bold, dim, red, yellow, green };

struct Palette {
  bool enabled = false;
  std::string paint(Colour colour, const std::string& text) const;
};

// Its first line, with `more` after the summary.
std::string finding_head(const Finding& finding, const std::string& more, const Palette& palette);
std::string finding_text(const Finding& finding, const Palette& palette);

std::string section_heading(const std::string& title, const Palette& palette);

// A name, and its text in a column beside it.
std::string entry_line(const std::string& name, const std::string& text);

// Escapes text for HTML and XML, between tags or in a quoted attribute.
std::string escaped(std::string_view text);

}  // namespace flopcheck
