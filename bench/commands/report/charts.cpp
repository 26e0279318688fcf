#include "bench/commands/report/page.hpp"

#include <fmt/format.h>

#include <cmath>

#include "bench/base/time.hpp"
#include "bench/commands/report/plot.hpp"
#include "bench/judge/speed/rated_share.hpp"
#include "bench/report/layout.hpp"

namespace flopcheck {
namespace {

constexpr int plot_px = 220;
// These keep the page small and legible, whatever the files hold.
constexpr size_t max_chart_rows = 60;
constexpr size_t max_history_curves = 16;
constexpr int64_t history_buckets = 300;
constexpr size_t max_driver_marks = 60;
constexpr size_t max_row_name = 27;
constexpr int histogram_bins = 40;

std::string rows_note(size_t rows) {
  return rows > max_chart_rows ? fmt::format("; {} of {} series", max_chart_rows, rows) : "";
}

std::string device_figure(const Plot& plot, const Device& device, const std::string& more = "") {
  return plot.figure(device.name.empty() ? device.id : device.name,
                     clip(device.id + " " + device.driver_version, max_caption) + more);
}

// A row's name and value stand above its mark, which leaves the whole width to the mark.
void label_row(Plot& plot, double row, const std::string& name, const std::string& value,
               bool bad) {
  plot.text({plot.x().low, row + 0.45}, clip(name, max_row_name));
  plot.text({plot.x().high, row + 0.45}, value, true, bad ? "broken" : "");
}

// The median of the points in each slice of time.
std::vector<PlotPoint> thinned(const std::vector<HistoryPoint>& points, int64_t first,
                               int64_t last) {
  const int64_t width = (last - first) / history_buckets + 1;
  std::map<int64_t, std::pair<int64_t, Numbers>> buckets;
  for (const HistoryPoint& point : points) {
    auto& [time, levels] = buckets[(point.time - first) / width];
    time = point.time;
    levels.push_back(point.level);
  }
  std::vector<PlotPoint> curve;
  curve.reserve(buckets.size());
  for (const auto& [index, bucket] : buckets)
    curve.emplace_back(bucket.first, std::exp(median(bucket.second)));
  return curve;
}

void mark_drivers(const DeviceHistory& device, Plot& plot) {
  const Axis& y = plot.y();
  const double span = plot.x().high - plot.x().low;
  double labelled_until = plot.x().low;
  const size_t count = device.drivers.size();
  for (size_t index = std::max(count, max_driver_marks + 1) - max_driver_marks; index < count;
       ++index) {
    const auto& [when, version, judged] = device.drivers[index];
    const auto time = static_cast<double>(when);
    plot.line({time, y.low}, {time, y.high}, "marker",
              date_text(when) + ": driver " + clip(version, 40));
    // A label takes up to a quarter of a phone's plot. The table below has those that are left out.
    const bool ends_there = time + span / 4 > plot.x().high;
    if (time - (ends_there ? span / 4 : 0) < labelled_until) continue;
    labelled_until = time + span / 4;
    plot.text({time + (ends_there ? -span : span) / 100, y.high - (y.high - y.low) / 18},
              clip(version, 10), ends_there);
  }
}

constexpr int burn_plot_px = 150;
// A burn writes fewer. This keeps the page small whatever the file holds.
constexpr size_t max_burn_points = 200;

constexpr std::pair<double BurnPoint::*, const char*> sampled_things[] = {
    {&BurnPoint::gflops, "GFLOP/s"},
    {&BurnPoint::matrix_gflops, "GFLOP/s in 16 bits"},
    {&BurnPoint::library_gflops, "GFLOP/s with cuBLAS"},
    {&BurnPoint::clock_mhz, "Clock, MHz"},
    {&BurnPoint::power_w, "Power, W"},
    {&BurnPoint::temperature_c, "Temperature, C"},
    {&BurnPoint::ecc_errors, "Uncorrected ECC errors"}};

void mark_events(std::span<const BurnPoint> points, Plot& plot) {
  for (const BurnPoint& point : points) {
    Strings events = unusual_throttling(point);
    if (point.wrong_launches > 0)
      events.insert(events.begin(), fmt::format("wrong launches: {:g}", point.wrong_launches));
    if (events.empty()) continue;
    plot.line({point.time_s, plot.y().low}, {point.time_s, plot.y().high}, "marker",
              clip(join(events, ", "), max_caption));
  }
}

}  // namespace

std::string throughput_chart(const DeviceRun& device) {
  std::vector<const Result*> rows;
  double most = 0;
  for (const Result& result : device.results) {
    if (result.what.shape.empty() || unit_of(result.what) != Unit::gflops) continue;
    rows.push_back(&result);
    if (const auto estimate = estimate_of(result))
      most = std::max(most, estimate->interval
                                ? std::min(estimate->interval->high, 1.5 * estimate->value)
                                : estimate->value);
  }
  if (rows.empty()) return "";
  const size_t shown = std::min(rows.size(), max_chart_rows);
  Plot plot(linear_axis("GFLOP/s", 0, most), shown);
  for (size_t index = 0; index < shown; ++index) {
    const Result& result = *rows[index];
    const auto row = static_cast<double>(index);
    const auto estimate = estimate_of(result);
    label_row(plot, row, series_name(result.what, result.implementation),
              estimate ? number_text(estimate->value) : std::string(info(result.outcome).status),
              is_fault(result.outcome));
    if (!estimate) continue;
    plot.box({0, row + 0.58}, {estimate->value, row + 0.92}, "");
    if (const auto interval = estimate->interval)
      plot.line({interval->low, row + 0.75}, {interval->high, row + 0.75}, "",
                interval_text(estimate, ""));
  }
  Strings others;
  for (const Result& result : device.results) {
    const auto estimate = estimate_of(result);
    if (estimate && result.unit != Unit::gflops)
      others.push_back(clip(case_text(result.what), max_row_name) + " " +
                       number_text(estimate->value) + " " + name_of(result.unit));
  }
  return device_figure(plot, device.device,
                       rows_note(rows.size()) + (others.empty() ? "" : "; " + some_of(others, 8)));
}

std::string roofline_chart(const DeviceRun& device) {
  struct Placed {
    double intensity, rate;
    const Result* result;
    Roofline roof;
  };
  std::vector<Placed> cases;
  DeviceRun probes;
  std::ranges::copy_if(device.results, std::back_inserter(probes.results), is_probe, &Result::what);
  for (const Result& result : device.results) {
    if (cases.size() == max_chart_rows) break;
    const auto roof = roofline_of(probes, result);
    const auto [operations, bytes] = result.preparation.demand;
    if (roof && !is_16_bit(result.what.precision))
      cases.push_back({operations / bytes, roof->share * roof->gflops, &result, *roof});
  }
  if (cases.empty()) return "";
  double peak = 0;
  Numbers bandwidths;
  for (const Result& result : device.results) {
    const auto estimate = estimate_of(result);
    if (estimate && result.what.workload == "fma") peak = std::max(peak, estimate->value);
    if (estimate && result.what.workload == "memory") bandwidths.push_back(estimate->value);
  }
  const auto [leanest, richest] = std::ranges::minmax(cases, {}, &Placed::intensity);
  const auto [slowest, fastest] = std::ranges::minmax(cases, {}, &Placed::rate);
  Plot plot(logarithmic_axis("Operations per byte", leanest.intensity, richest.intensity),
            logarithmic_axis("GFLOP/s", slowest.rate, std::max(peak, fastest.rate)), plot_px);
  const Axis& x = plot.x();
  double ridge = bandwidths.empty() ? x.low : x.high;
  for (const double bandwidth : bandwidths) {
    const double from = std::max(x.low, plot.y().low / bandwidth);
    const double to = std::min(x.high, peak / bandwidth);
    if (from < to)
      plot.line({from, from * bandwidth}, {to, to * bandwidth}, "",
                number_text(bandwidth) + " GB/s");
    ridge = std::min(ridge, to);
  }
  plot.line({ridge, peak}, {x.high, peak}, "");
  plot.text({x.high, peak * 1.12}, "FMA peak " + number_text(peak), true);
  for (const Placed& one : cases) {
    plot.dot({one.intensity, one.rate}, one.result->what.workload == "lstm" ? "lstm ring" : "",
             fmt::format("{}: {:.0f}% of its {} roof",
                         series_name(one.result->what, one.result->implementation),
                         100 * one.roof.share, one.roof.bound));
  }
  return device_figure(plot, device.device);
}

std::string comparison_chart(const Comparison& comparison, const std::string& device_id) {
  std::vector<const SeriesChange*> rows;
  double low = 1 - 2 * comparison.threshold;
  double high = 1 + 2 * comparison.threshold;
  for (const SeriesChange& series : comparison.series) {
    if (series.device_id != device_id) continue;
    rows.push_back(&series);
    if (!series.ratio) continue;
    const Interval range =
        series.ratio->interval.value_or(Interval{series.ratio->value, series.ratio->value});
    low = std::min(low, range.low);
    // A wide interval may run off the axis, and a dot may not.
    high = std::max({high, series.ratio->value, std::min(range.high, 3.0)});
  }
  if (rows.empty()) return "";
  const size_t shown = std::min(rows.size(), max_chart_rows);
  Plot plot(linear_axis("Speed, after divided by before", low, high), shown);
  plot.box({1 - comparison.threshold, 0}, {1 + comparison.threshold, shown}, "band");
  for (size_t index = 0; index < shown; ++index) {
    const SeriesChange& series = *rows[index];
    const auto row = static_cast<double>(index);
    const std::string word = name_of(series.change);
    label_row(plot, row, series_name(series.what, series.implementation),
              (series.ratio ? fmt::format("{:.2f}x ", series.ratio->value) : "") + word,
              is_worse(series.change));
    if (!series.ratio) continue;
    if (const auto interval = series.ratio->interval)
      plot.line({interval->low, row + 0.75}, {interval->high, row + 0.75}, "");
    plot.dot({series.ratio->value, row + 0.75}, word, clip(reason_text(series), max_caption));
  }
  return plot.figure(rows.front()->device_name,
                     clip(device_id, max_caption) + rows_note(rows.size()));
}

std::string history_chart(const DeviceHistory& device) {
  std::vector<const HistorySeries*> drawn;
  std::vector<HistoryPoint> all;
  for (const HistorySeries& series : device.series) {
    if (series.points.size() < 3 || series.of_probe) continue;
    if (drawn.size() < max_history_curves) drawn.push_back(&series);
    append(all, series.points);
  }
  if (drawn.empty()) return "";
  const auto [first, last] = std::ranges::minmax(all, {}, &HistoryPoint::time);
  std::vector<std::vector<PlotPoint>> curves;
  double low = 0.9;
  double high = 1.1;
  for (const HistorySeries* series : drawn) {
    for (const auto& [time, speed] :
         curves.emplace_back(thinned(series->points, first.time, last.time))) {
      low = std::min(low, speed);
      high = std::max(high, speed);
    }
  }
  Plot plot(time_axis(first.time, last.time),
            linear_axis("Speed relative to the first runs", low, high + (high - low) / 8), plot_px);
  for (const auto& curve : curves) plot.curve(curve, "thin");
  plot.curve(thinned(all, first.time, last.time), "bold");
  mark_drivers(device, plot);
  return plot.figure(device.name, clip(trim(device.host + " " + device.id), max_caption) + ", " +
                                      counted(device.runs, "run"));
}

std::string group_chart(const HardwareGroup& group) {
  std::vector<const FleetDevice*> devices;
  double low = 0.9;
  double high = 1.1;
  for (const FleetDevice& device : group.devices) {
    if (!device.to_group) continue;
    devices.push_back(&device);
    low = std::min(low, *device.to_group);
    high = std::max(high, std::min(*device.to_group, 2.0));
  }
  if (devices.empty()) return "";
  const Axis x = linear_axis("Speed relative to the same hardware", low, high);
  const double width = (x.high - x.low) / histogram_bins;
  std::map<int, std::pair<double, bool>> bins;  // The count, and whether any is slow.
  double most = 10;
  for (const FleetDevice* device : devices) {
    auto& [count, slow] = bins[static_cast<int>(
        std::min((device->to_group.value_or(1) - x.low) / width, histogram_bins - 1.0))];
    most = std::max(most, ++count);
    slow = slow || device->slow;
  }
  Plot plot(x, logarithmic_axis("Devices", 1, most), plot_px);
  for (const auto& [bin, content] : bins) {
    const double from = x.low + width * bin;
    plot.box({from, plot.y().low}, {from + 0.85 * width, content.first}, "");
    if (content.second)
      plot.dot({from + 0.42 * width, content.first}, "slower ring", "with a slow device");
  }
  return plot.figure(group.name, counted(group.devices.size(), "device") + "; driver " +
                                     clip(versions_text(group), max_caption));
}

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
    figures += plot.figure(device.device.name, clip(device.device.id, max_caption));
  }
  return figures;
}

}  // namespace flopcheck
