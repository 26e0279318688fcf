// Markdown in which the words of a driver or a user stay text.
#pragma once

#include "bench/base/text.hpp"

namespace flopcheck {

// Nothing in it can start a link, a tag, a mention or another cell.
std::string markdown_text(const std::string& text);

// These escape their cells. A heading has the line under it.
std::string markdown_row(const Strings& cells);
std::string markdown_heading(const Strings& cells);

}  // namespace flopcheck
