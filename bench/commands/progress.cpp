#include "bench/commands/progress.hpp"

#include <fmt/format.h>

#include <cmath>
#include <cstdio>

#include "bench/os/clock.hpp"
#include "bench/os/files.hpp"
#include "bench/os/terminal.hpp"

namespace flopcheck {
namespace {

// Before this, an estimate would be mostly start-up.
constexpr double min_done_for_estimate = 0.03;

// The last column is left free, because writing there makes some terminals wrap.
size_t line_width() {
  return std::min<size_t>(terminal_columns(Stream::error).value_or(80) - 1, page_width);
}

// A terminal cannot go back to lines that have scrolled away.
constexpr size_t max_live_lines = 20;

}  // namespace

std::string duration_text(double seconds) {
  return seconds < 90 ? fmt::format("{:.0f} s", std::ceil(seconds))
                      : fmt::format("{:.0f} min", seconds / 60);
}

Palette output_palette() {
  return {is_capable_terminal(Stream::output) && environment_text("NO_COLOR").empty()};
}

Progress::Progress() : enabled_(is_capable_terminal(Stream::error)) {}

void Progress::show(const std::string& activity, std::optional<double> done) {
  if (!enabled_) return;
  std::string lead;
  if (done) {
    start_s_ = start_s_.value_or(now_s());
    lead = fmt::format("{:3.0f}%  ", 100 * *done);
    if (*done >= min_done_for_estimate) {
      lead += "about " + duration_text((now_s() - *start_s_) * (1 - *done) / *done) + " left  ";
    }
  }
  draw(clip(lead + activity, line_width()));
}

void Progress::clear() {
  if (drawn_width_ > 0) draw("");
}

// Carriage returns and blanks only, so the line needs no escape sequence and suits NO_COLOR.
void Progress::draw(const std::string& line) {
  const size_t width = display_width(line);
  std::fputs(("\r" + left(line, std::max(width, drawn_width_)) + "\r").c_str(), stderr);
  drawn_width_ = width;
}

void LiveLines::show(const Strings& lines) {
  if (!is_capable_terminal(Stream::error) || (drawn_ == 0 && lines.empty())) return;
  // Up to the first line, and erase from there on.
  std::string text = drawn_ == 0 ? "" : fmt::format("\r\x1b[{}A\x1b[J", drawn_);
  drawn_ = std::min(lines.size(), max_live_lines);
  for (size_t index = 0; index < drawn_; ++index) text += clip(lines[index], line_width()) + "\n";
  std::fputs(text.c_str(), stderr);
}

}  // namespace flopcheck
