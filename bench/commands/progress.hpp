// Lines on standard error that say what is happening. They appear only on a terminal.
#pragma once

#include "bench/report/layout.hpp"

namespace flopcheck {

// Colours if standard output is a terminal that wants them.
Palette output_palette();

class Progress {
 public:
  Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() { clear(); }

  // With the share that is done, it also estimates the time left.
  void show(const std::string& activity, std::optional<double> done = std::nullopt);
  void clear();

 private:
  void draw(const std::string& line);

  bool enabled_;
  std::optional<double> start_s_;
  size_t drawn_width_ = 0;
};

// Several lines that are redrawn in place, and erased at the end.
class LiveLines {
 public:
  LiveLines() = default;
  LiveLines(const LiveLines&) = delete;
  LiveLines& operator=(const LiveLines&) = delete;
  ~LiveLines() { show({}); }

  void show(const Strings& lines);

 private:
  size_t drawn_ = 0;
};

// "40 s", "5 min"
std::string duration_text(double seconds);

}  // namespace flopcheck
