#include "bench/report/charts/burn_charts.hpp"

#include <fmt/format.h>

#include "bench/report/charts/plot.hpp"
#include "bench/report/layout.hpp"

namespace flopcheck {
namespace {

constexpr int burn_plot_px = 150;
constexpr size_t max_burn_caption = 120;
// A burn writes fewer. This keeps the page small whatever the file holds.
constexpr size_t max_burn_points = 200;

constexpr std::pair<double BurnPoint::*, const char*> sampled_things[] = {
    {&BurnPoint::gflops, "GFLOP/s"},
    {&BurnPoint::library_gflops, "GFLOP/s with cuBLAS"},
    {&BurnPoint::clock_mhz, "Clock, MHz"},
    {&BurnPoint::power_w, "Power, W"},
    {&BurnPoint::temperature_c, "Temperature, C"},
    {&BurnPoint::ecc_errors, "Uncorrected ECC errors"}};

void mark_events(std::span<const BurnPoint> points, Plot& plot) {
  for (const BurnPoint& point : points) {
    Strings events = point.throttle_reasons;
    std::erase(events, "power-cap");
    if (point.wrong_launches > 0)
      events.insert(events.begin(), fmt::format("wrong launches: {:g}", point.wrong_launches));
    if (events.empty()) continue;
    plot.line({point.time_s, plot.y().low}, {point.time_s, plot.y().high}, "marker",
              clip(join(events, ", "), max_burn_caption));
  }
}

}  // namespace

std::string burn_charts(const DeviceRun& device) {
  if (!device.burn) return "";
  const auto points =
      std::span(device.burn->points).first(std::min(device.burn->points.size(), max_burn_points));
  std::string figures;
  for (const auto& [member, title] : sampled_things) {
    std::vector<PlotPoint> curve;
    for (const BurnPoint& point : points) {
      if (point.*member > 0) curve.emplace_back(point.time_s, point.*member);
    }
    if (curve.size() < 2) continue;
    Plot plot(linear_axis("Seconds", 0, std::ranges::max(points, {}, &BurnPoint::time_s).time_s),
              linear_axis(title, 0, std::ranges::max(curve, {}, &PlotPoint::second).second),
              burn_plot_px);
    mark_events(points, plot);
    plot.curve(curve, "bold");
    figures += plot.figure(clip(device.device.name, max_burn_caption),
                           clip(device.device.id, max_burn_caption));
  }
  return figures;
}

}  // namespace flopcheck
