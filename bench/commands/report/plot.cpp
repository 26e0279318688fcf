#include "bench/commands/report/plot.hpp"

#include <fmt/format.h>

#include <cmath>

#include "bench/base/time.hpp"
#include "bench/report/layout.hpp"

namespace flopcheck {
namespace {

constexpr int row_px = 32;

std::string tick_text(double value) {
  for (const auto& [size, letter] : {std::pair(1e12, 'T'), {1e9, 'G'}, {1e6, 'M'}}) {
    if (value >= size) return fmt::format("{:g}{}", value / size, letter);
  }
  return value >= 1e4 ? fmt::format("{:g}k", value / 1e3) : fmt::format("{:g}", value);
}

double share_on(const Axis& axis, double value) {
  const auto scaled = [&](double one) { return axis.logarithmic ? std::log(one) : one; };
  return std::clamp((scaled(value) - scaled(axis.low)) / (scaled(axis.high) - scaled(axis.low)),
                    0.0, 1.0);
}

std::string titled(std::string_view tip) {
  return tip.empty() ? "" : "<title>" + escaped(tip) + "</title>";
}

// A disc, a square, triangles, a diamond, crosses and a star, each about 10 px wide.
constexpr std::array entry_shapes = {"M-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0",
                                     "M-3.5-3.5h7v7h-7z",
                                     "M0-5L5 4H-5z",
                                     "M0-5.5L5 0L0 5.5L-5 0z",
                                     "M0 5L5-4H-5z",
                                     "M-5 0h10M0-5v10",
                                     "M-4-4l8 8M4-4l-8 8",
                                     "M-4-5L5 0L-4 5z"};

// The class of style.css gives the colour. Once the shapes are used up, they become hollow.
std::string entry_style(size_t entry) {
  return fmt::format("e{}{}", entry % entry_shapes.size(),
                     entry / entry_shapes.size() % 2 == 1 ? " hollow" : "");
}

std::string entry_shape(size_t entry, std::string_view tip) {
  return fmt::format(R"(<path class="{}" d="{}">{}</path>)", entry_style(entry),
                     entry_shapes.at(entry % entry_shapes.size()), titled(tip));
}

}  // namespace

Axis linear_axis(std::string title, double low, double high) {
  const double span = high > low ? high - low : 1;
  const double power = std::pow(10, std::floor(std::log10(span / 5)));
  const double step = power * (span <= 5 * power    ? 1
                               : span <= 10 * power ? 2
                               : span <= 25 * power ? 5
                                                    : 10);
  const double first = std::floor(low / step);
  const auto steps = static_cast<int>(std::ceil((low + span) / step) - first);
  Axis axis{std::move(title), first * step, (first + steps) * step};
  for (int tick = 0; tick <= steps; ++tick)
    axis.ticks.emplace_back((first + tick) * step, tick_text((first + tick) * step));
  return axis;
}

Axis logarithmic_axis(std::string title, double low, double high) {
  Axis axis{std::move(title), low / 1.5, high * 1.5, true};
  const double decades = std::log10(axis.high / axis.low);
  const int stride = 1 + static_cast<int>(decades / 6);
  for (auto power = static_cast<int>(std::floor(std::log10(axis.low)));
       std::pow(10, power) <= axis.high; power += stride) {
    for (const double digit : decades < 2.2 ? std::vector{1.0, 2.0, 5.0} : std::vector{1.0}) {
      const double value = digit * std::pow(10, power);
      if (value >= axis.low && value <= axis.high) axis.ticks.emplace_back(value, tick_text(value));
    }
  }
  return axis;
}

Axis time_axis(int64_t first, int64_t last) {
  constexpr int64_t day_s = 86400;
  const int64_t span = std::max<int64_t>(last - first, 60);
  const bool hours = span < 3 * day_s;
  Axis axis{hours ? "Time (UTC) from " + date_text(first) : "Date", static_cast<double>(first),
            static_cast<double>(first + span)};
  const size_t letters = !hours ? 10 : span < 3600 ? 8 : 5;
  for (const int64_t sixth : {1, 3, 5}) {
    const int64_t time = first + span * sixth / 6;
    axis.ticks.emplace_back(time, timestamp_text(time).substr(hours ? 11 : 0, letters));
  }
  return axis;
}

Plot::Plot(Axis x, Axis y, int height_px)
    : x_(std::move(x)), y_(std::move(y)), height_px_(height_px) {
  for (const auto& [value, words] : x_.ticks) {
    line({value, y_.low}, {value, y_.high}, "grid");
    marks_ += fmt::format(
        R"(<text class="tick" x="{:.2f}%" y="100%" dy="16" text-anchor="middle">{}</text>)",
        100 * share_on(x_, value), escaped(words));
  }
  for (const auto& [value, words] : y_.ticks) {
    line({x_.low, value}, {x_.high, value}, "grid");
    marks_ +=
        fmt::format(R"(<text class="tick" x="-6" y="{:.2f}%" dy="4" text-anchor="end">{}</text>)",
                    100 - 100 * share_on(y_, value), escaped(words));
  }
  marks_ +=
      fmt::format(R"(<text class="axis" x="50%" y="100%" dy="36" text-anchor="middle">{}</text>)",
                  escaped(x_.title));
  if (y_.title.empty()) return;
  marks_ += fmt::format(
      R"svg(<text class="axis" transform="rotate(-90)" x="{}" y="-46" text-anchor="middle">{}</text>)svg",
      -height_px_ / 2, escaped(y_.title));
}

Plot::Plot(Axis x, size_t rows)
    : Plot(std::move(x), {"", static_cast<double>(rows), 0}, row_px * static_cast<int>(rows)) {}

PlotPoint Plot::percent(PlotPoint at) const {
  return {100 * share_on(x_, at.first), 100 - 100 * share_on(y_, at.second)};
}

void Plot::line(PlotPoint from, PlotPoint to, std::string_view style, std::string_view tip) {
  const auto [x1, y1] = percent(from);
  const auto [x2, y2] = percent(to);
  marks_ += fmt::format(
      R"(<line class="{}" x1="{:.2f}%" y1="{:.2f}%" x2="{:.2f}%" y2="{:.2f}%">{}</line>)", style,
      x1, y1, x2, y2, titled(tip));
}

void Plot::box(PlotPoint from, PlotPoint to, std::string_view style) {
  const auto [x1, y1] = percent(from);
  const auto [x2, y2] = percent(to);
  marks_ +=
      fmt::format(R"(<rect class="{}" x="{:.2f}%" y="{:.2f}%" width="{:.2f}%" height="{:.2f}%"/>)",
                  style, std::min(x1, x2), std::min(y1, y2), std::abs(x2 - x1), std::abs(y2 - y1));
}

void Plot::dot(PlotPoint at, std::string_view style, std::string_view tip) {
  const auto [x, y] = percent(at);
  marks_ += fmt::format(R"(<circle class="{}" cx="{:.2f}%" cy="{:.2f}%" r="4.5">{}</circle>)",
                        style, x, y, titled(tip));
}

// A polyline takes no percentages, so it gets a frame of its own that stretches.
void Plot::curve(const std::vector<PlotPoint>& points, std::string_view style) {
  marks_ += fmt::format(
      R"(<svg viewBox="0 0 1000 1000" preserveAspectRatio="none"><polyline class="{}" points=")",
      style);
  for (const PlotPoint& point : points) {
    const auto [x, y] = percent(point);
    marks_ += fmt::format("{:.0f},{:.0f} ", 10 * x, 10 * y);
  }
  marks_ += R"("/></svg>)";
}

void Plot::add_entry(size_t entry, std::string_view name) {
  legend_.push_back(fmt::format(R"(<li><svg viewBox="-7 -7 14 14">{}</svg>{}</li>)",
                                entry_shape(entry, ""), escaped(clip(name, max_caption))));
}

void Plot::entry_mark(size_t entry, PlotPoint at, std::string_view tip) {
  const auto [x, y] = percent(at);
  marks_ += fmt::format(R"(<svg class="mark" x="{:.1f}%" y="{:.1f}%">{}</svg>)", x, y,
                        entry_shape(entry, tip));
}

void Plot::entry_curve(size_t entry, const std::vector<PlotPoint>& points) {
  curve(points, entry_style(entry));
}

void Plot::label_row(double row, std::string_view name, std::string_view value, bool bad) {
  text({x_.low, row + 0.45}, clip(name, max_row_name));
  text({x_.high, row + 0.45}, value, true, bad ? "broken" : "");
}

void Plot::text(PlotPoint at, std::string_view words, bool ends_there, std::string_view style) {
  const auto [x, y] = percent(at);
  marks_ += fmt::format(R"(<text class="{}" x="{:.2f}%" y="{:.2f}%"{}>{}</text>)", style, x, y,
                        ends_there ? R"( text-anchor="end")" : "", escaped(words));
}

std::string Plot::figure(std::string_view caption, std::string_view note) const {
  return fmt::format(
      R"(<figure><figcaption>{}<small>{}</small></figcaption><div class="plot{}"><svg height="{}">{}</svg></div>{}</figure>)"
      "\n",
      escaped(clip(caption, max_caption)), escaped(note), y_.title.empty() ? "" : " two",
      height_px_, marks_,
      legend_.empty() ? "" : R"(<ul class="legend">)" + join(legend_, "") + "</ul>");
}

}  // namespace flopcheck
