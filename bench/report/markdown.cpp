#include "bench/report/markdown.hpp"

namespace flopcheck {

std::string markdown_text(const std::string& text) {
  std::string safe;
  for (const char letter : printable(text)) {
    if (contains(std::string_view("\\`*_[]<>|&~$@#!"), letter)) safe += '\\';
    safe += letter;
  }
  return replaced(replaced(safe, "://", "\\://"), "www.", "www\\.");
}

std::string markdown_row(const Strings& cells) {
  std::string row = "|";
  for (const std::string& cell : cells) row += " " + markdown_text(trim(cell)) + " |";
  return row + "\n";
}

std::string markdown_heading(const Strings& cells) {
  return markdown_row(cells) + markdown_row(Strings(cells.size(), "---"));
}

}  // namespace flopcheck
