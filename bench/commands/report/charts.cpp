#include "bench/commands/report/page.hpp"

#include <fmt/format.h>

#include <cmath>

#include "bench/base/time.hpp"
#include "bench/commands/report/plot.hpp"
#include "bench/judge/speed/rated_share.hpp"
#include "bench/report/quantities.hpp"

namespace flopcheck {
namespace {

constexpr size_t max_history_curves = 16;
constexpr int64_t history_buckets = 300;
constexpr size_t max_driver_marks = 60;

std::string rows_note(size_t rows) {
  return rows > max_chart_rows ? fmt::format("; {} of {} series", max_chart_rows, rows) : "";
}

std::string twins_figure(const Plot& plot, const Twins& twins, const std::string& more = "") {
  const Device& device = slowest_of(twins).device;
  const std::string drawn = twins.size() > 1 ? "; this is the slowest, " + short_name(device) : "";
  return plot.figure(twins_text(twins) + ": " + model_text(twins.size(), device.name),
                     clip(device.driver + " " + device.driver_version + drawn, max_caption) + more);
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

}  // namespace

std::string throughput_chart(const Twins& twins) {
  const DeviceRun& device = slowest_of(twins);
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
  if (rows.size() > max_chart_rows)
    std::stable_partition(rows.begin(), rows.end(),
                          [](const Result* row) { return is_fault(row->outcome); });
  const size_t shown = std::min(rows.size(), max_chart_rows);
  Plot plot(linear_axis("GFLOP/s", 0, most), shown);
  for (size_t index = 0; index < shown; ++index) {
    const Result& result = *rows[index];
    const auto row = static_cast<double>(index);
    const auto estimate = estimate_of(result);
    plot.label_row(row, series_name(result.what, result.implementation),
                   estimate ? quantity_text(estimate->value, Unit::gflops)
                            : std::string(info(result.outcome).status),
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
  return twins_figure(plot, twins,
                      rows_note(rows.size()) + (others.empty() ? "" : "; " + some_of(others, 8)));
}

std::string roofline_chart(const Twins& twins) {
  const DeviceRun& device = slowest_of(twins);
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
  return twins_figure(plot, twins);
}

std::string comparison_chart(const Comparison& comparison, const ChangedTwins& twins) {
  std::vector<const SeriesChange*> rows;
  Strings laggards;
  for (const ChangeRow& row : change_rows(twins)) {
    rows.push_back(&row.worst());
    if (row.has_laggard())
      laggards.push_back(comparison.name_of_device(row.worst().device_id) + " on " +
                         case_text(row.worst().what));
  }
  if (rows.size() > max_chart_rows) std::ranges::stable_sort(rows, {}, urgency_of);
  double low = 1 - 2 * comparison.threshold;
  double high = 1 + 2 * comparison.threshold;
  for (const SeriesChange* row : rows) {
    const SeriesChange& series = *row;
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
    plot.label_row(row, series_name(series.what, series.implementation),
                   word + (series.ratio ? " " + times_text(series.ratio->value) : ""),
                   is_worse(series.change));
    if (!series.ratio) continue;
    if (const auto interval = series.ratio->interval)
      plot.line({interval->low, row + 0.75}, {interval->high, row + 0.75}, "");
    plot.dot({series.ratio->value, row + 0.75}, word, clip(reason_text(series), max_caption));
  }
  return plot.figure(
      twins.names + ": " + model_text(twins.ids.size(), twins.model),
      (twins.ids.size() > 1 ? "Each case shows its worst card"
                            : clip(twins.ids.front(), max_caption)) +
          (laggards.empty() ? "" : clip("; far behind: " + some_of(laggards, 3), 2 * max_caption)) +
          rows_note(rows.size()));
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
  return plot.figure(device.name, clip(trim(device.host + " " + device.short_name), max_caption) +
                                      ", " + counted(device.runs, "run"));
}

}  // namespace flopcheck
