// A chart as inline SVG. Positions are percentages, so it fits any width while its text keeps its
// size, and it needs no script.
#pragma once

#include <string>
#include <utility>
#include <vector>

namespace flopcheck {

struct Axis {
  std::string title;
  double low = 0, high = 1;
  bool logarithmic = false;
  std::vector<std::pair<double, std::string>> ticks;
};

// Each covers the range, and has about five ticks.
Axis linear_axis(std::string title, double low, double high);
Axis logarithmic_axis(std::string title, double low, double high);
Axis time_axis(int64_t first, int64_t last);

inline constexpr size_t max_caption = 120;
inline constexpr int plot_px = 220;
// These keep the page small and legible, whatever the files hold.
inline constexpr size_t max_chart_rows = 60;
inline constexpr size_t max_row_name = 27;

using PlotPoint = std::pair<double, double>;

// `style` is a class of style.css. Every other text is escaped here.
class Plot {
 public:
  Plot(Axis x, Axis y, int height_px);
  // The y axis counts rows, and row 0 is at the top.
  Plot(Axis x, size_t rows);

  void line(PlotPoint from, PlotPoint to, std::string_view style, std::string_view tip = "");
  void box(PlotPoint from, PlotPoint to, std::string_view style);
  void dot(PlotPoint at, std::string_view style, std::string_view tip);
  void curve(const std::vector<PlotPoint>& points, std::string_view style);
  // Adds an entry to the legend. Entries differ in shape as well as in colour.
  void add_entry(size_t entry, std::string_view name);
  void entry_mark(size_t entry, PlotPoint at, std::string_view tip);
  void entry_curve(size_t entry, const std::vector<PlotPoint>& points);
  void text(PlotPoint at, std::string_view words, bool ends_there = false,
            std::string_view style = "");

  // A row's name and value stand above its mark, which leaves the whole width to the mark.
  void label_row(double row, std::string_view name, std::string_view value, bool bad);

  const Axis& x() const { return x_; }
  const Axis& y() const { return y_; }
  std::string figure(std::string_view caption, std::string_view note) const;

 private:
  PlotPoint percent(PlotPoint at) const;

  Axis x_, y_;
  int height_px_;
  std::string marks_;
  std::vector<std::string> legend_;
};

}  // namespace flopcheck
