// Finds the steps in one device's tracks, and what changed with them.
#include "bench/compare/history/history.hpp"

#include <cmath>

#include "bench/compare/history/steps.hpp"
#include "bench/compare/history/tracks.hpp"

namespace flopcheck {
namespace {

constexpr double default_step = 0.05;
// Series without a reference, our own CPU kernels and the probes, vary widely on a shared host.
constexpr double drifting_step = 0.25;
// Whole runs differ by this much at least, however well a few of them agree.
constexpr double least_run_noise = 0.008;
// Noise can move a step by this many runs from its cause, and from the other series' steps.
constexpr size_t step_reach = 2;
// A series that is absent from this many of its device's last runs is not measured any more.
constexpr size_t retired_after = 10;

using Points = std::vector<TrackPoint>;

// The points that did not fail, grouped by their basis.
std::vector<Points> stretches_of(const Track& track) {
  std::vector<Points> stretches(track.bases.size());
  for (const TrackPoint& point : track.points) {
    if (!point.failed) stretches[point.basis].push_back(point);
  }
  return stretches;
}

template <typename Read>
Numbers column_of(std::span<const TrackPoint> points, Read read) {
  Numbers numbers;
  for (const TrackPoint& point : points) numbers.push_back(std::invoke(read, point));
  return numbers;
}

double level_of(const TrackPoint& point) {
  return point.speed.level;
}

bool can_show_step(const DeviceHistory& device, int64_t time) {
  return std::ranges::any_of(device.series, [&](const HistorySeries& series) {
    const auto earlier =
        static_cast<size_t>(std::ranges::lower_bound(series.points, time, {}, &HistoryPoint::time) -
                            series.points.begin());
    return series.judged && std::min(earlier, series.points.size() - earlier) >= min_level_length;
  });
}

class HistoryJudge {
 public:
  HistoryJudge(const Archive& archive, const DeviceTracks& device, const HistoryPolicy& policy,
               size_t sequences)
      : archive_(archive), device_(device), policy_(policy), sequences_(sequences) {}

  DeviceHistory judge() {
    DeviceHistory history{device_.host,         device_.id,
                          device_.name,         device_.sightings.size(),
                          device_.is_reference, device_.short_name};
    // A few runs can agree by chance, so no series is taken for steadier than most of the others.
    Numbers noises = {least_run_noise};
    for (const Track& track : device_.tracks) {
      for (const Points& points : stretches_of(track))
        noises.push_back(noise_of(column_of(points, level_of)));
    }
    typical_noise_ = std::max(median(noises), least_run_noise);
    for (const Track& track : device_.tracks) {
      find_failures(track);
      if (track.implementation != plugin_check && !track.points.empty())
        history.series.push_back(follow(track));
    }
    history.steps = merged_steps();
    for (size_t sighting = 0; sighting < device_.sightings.size() && !device_.is_reference;
         ++sighting) {
      const std::string& version = version_at(sighting);
      if (history.drivers.empty() || history.drivers.back().version != version)
        history.drivers.push_back(
            {time_at(sighting), version, can_show_step(history, time_at(sighting))});
    }
    history.judged = history.drivers.size() > 1
                         ? history.drivers.back().judged
                         : std::ranges::any_of(history.series, &HistorySeries::judged);
    return history;
  }

 private:
  struct Found {
    size_t sighting;
    HistoryStep step;
  };

  const StoredRun& run_at(size_t sighting) const {
    return archive_.outline(device_.sightings[sighting].run);
  }
  int64_t time_at(size_t sighting) const { return archive_.time(device_.sightings[sighting].run); }
  const std::string& version_at(size_t sighting) const {
    const size_t device = device_.sightings[sighting].device;
    return run_at(sighting).measured.devices[device].device.driver_version;
  }
  bool is_current(const TrackPoint& point) const {
    return point.sighting + retired_after >= device_.sightings.size();
  }

  std::vector<Difference> changes_between(const Track& track, const TrackPoint& old,
                                          const TrackPoint& now) const {
    std::vector<Difference> changes;
    const auto note = [&](const std::string& what, const std::string& was, const std::string& is) {
      if (was != is) changes.push_back({what, was, is});
    };
    if (!device_.is_reference) note("driver", version_at(old.sighting), version_at(now.sighting));
    if (!old.failed && !now.failed)
      note(track.implementation, track.revisions[old.revision], track.revisions[now.revision]);
    const Properties& before = run_at(old.sighting).environment;
    for (const auto& [name, value] : run_at(now.sighting).environment) {
      if (before.contains(name)) note(name, before.at(name), value);
    }
    return changes;
  }

  void add(const TrackPoint& first, StepKind kind, bool lasts, SeriesStep series,
           std::vector<Difference> changes) {
    const int64_t time = time_at(first.sighting);
    if (time < policy_.since) return;
    HistoryStep step{time, run_at(first.sighting).id, kind, std::nullopt, lasts};
    step.series = {std::move(series)};
    step.changes = std::move(changes);
    found_.push_back({first.sighting, std::move(step)});
  }

  void find_failures(const Track& track) {
    const Points& points = track.points;
    for (size_t at = 0; at < points.size(); ++at) {
      if (points[at].failed == (at > 0 && points[at - 1].failed)) continue;
      const bool lasts = is_current(points.back()) &&
                         std::ranges::all_of(std::span(points).subspan(at), &TrackPoint::failed);
      add(points[at], points[at].failed ? StepKind::failing : StepKind::recovered, lasts,
          {track.what, track.implementation, track.unit},
          changes_between(track, points[at == 0 ? 0 : at - 1], points[at]));
    }
  }

  // A step within reach of a change of driver or library is taken to have come with it.
  size_t nearest_upgrade(const Points& points, size_t at) const {
    for (size_t distance = 0; distance <= step_reach; ++distance) {
      for (const size_t near : {at - distance, at + distance}) {
        if (!device_.is_reference &&
            (version_at(points[near - 1].sighting) != version_at(points[near].sighting) ||
             points[near - 1].revision != points[near].revision)) {
          return near;
        }
      }
    }
    return at;
  }

  // Returns the first level and the last.
  std::pair<double, double> find_changes(const Track& track, const Points& points, bool current) {
    const bool drifts = points.front().drifts || is_probe(track.what);
    const double threshold = policy_.comparing.threshold.value_or(default_step);
    const double size = -std::log(1 - std::max(threshold, drifts ? drifting_step : 0));
    const Numbers levels = column_of(points, level_of);
    const double by_rounds = median(column_of(points, [](auto& one) { return one.speed.noise; }));
    std::vector<size_t> edges = find_steps(
        levels, std::max({noise_of(levels), by_rounds, typical_noise_}), size, sequences_);
    edges.insert(edges.begin(), 0);
    edges.push_back(points.size());
    const auto middle = [&](size_t segment, auto read) {
      return median(column_of(
          std::span(points).subspan(edges[segment], edges[segment + 1] - edges[segment]), read));
    };
    const double last = middle(edges.size() - 2, level_of);
    // A loss lasts unless the series has been back at the level from before it.
    double best_since = last;
    for (size_t i = edges.size() - 2; i > 0; --i) {
      const double before = middle(i - 1, level_of);
      const double after = middle(i, level_of);
      best_since = std::max(best_since, after);
      const size_t at = nearest_upgrade(points, edges[i]);
      add(points[at], after < before ? StepKind::slower : StepKind::faster,
          current && best_since <= before - size,
          {track.what, track.implementation, track.unit, middle(i - 1, &TrackPoint::value),
           middle(i, &TrackPoint::value), std::exp(after - before)},
          changes_between(track, points[at - 1], points[at]));
    }
    return {middle(0, level_of), last};
  }

  HistorySeries follow(const Track& track) {
    HistorySeries series{series_name(track.what, track.implementation), is_probe(track.what)};
    double reached = 0;
    const size_t own = found_.size();
    for (const Points& points : stretches_of(track)) {
      const size_t earlier = found_.size();
      const auto [first, last] = find_changes(track, points, is_current(track.points.back()));
      // A change of kernels does not end an earlier loss. A gain under the new kernels does.
      for (size_t index = own; index < earlier && last > first; ++index)
        found_[index].step.lasts = false;
      for (const TrackPoint& point : points)
        series.points.push_back({time_at(point.sighting), level_of(point) - first + reached});
      reached += last - first;
      series.judged = series.judged || points.size() >= 2 * min_level_length;
    }
    std::ranges::stable_sort(series.points, {}, &HistoryPoint::time);
    return series;
  }

  std::vector<HistoryStep> merged_steps() {
    std::ranges::stable_sort(
        found_, {}, [](const Found& one) { return std::pair(one.step.kind, one.sighting); });
    std::vector<HistoryStep> steps;
    for (size_t first = 0, end = 0; first < found_.size(); first = end) {
      const bool of_speed = found_[first].step.series[0].ratio.has_value();
      while (end < found_.size() && found_[end].step.kind == found_[first].step.kind &&
             found_[end].sighting <= found_[first].sighting + (of_speed ? 2 * step_reach : 0)) {
        ++end;
      }
      HistoryStep step = found_[(first + end - 1) / 2].step;
      step.series.clear();
      Numbers ratios;
      for (const Found& one : std::span(found_).subspan(first, end - first)) {
        step.lasts = step.lasts || one.step.lasts;
        if (step.changes.empty()) step.changes = one.step.changes;
        append(step.series, one.step.series);
        ratios.push_back(one.step.series[0].ratio.value_or(0));
      }
      if (of_speed) step.ratio = median(ratios);
      steps.push_back(step);
    }
    std::ranges::stable_sort(steps, {}, &HistoryStep::time);
    return steps;
  }

  const Archive& archive_;
  const DeviceTracks& device_;
  const HistoryPolicy& policy_;
  size_t sequences_;
  double typical_noise_ = 0;
  std::vector<Found> found_;
};

}  // namespace

DeviceHistory find_device_steps(const Archive& archive, const DeviceTracks& device,
                                const HistoryPolicy& policy, size_t sequences) {
  return HistoryJudge(archive, device, policy, sequences).judge();
}

}  // namespace flopcheck
