#include "bench/compare/more_rounds.hpp"

#include <set>

#include "bench/compare/runs/speed_change.hpp"
#include "bench/judge/speed/fall.hpp"
#include "bench/judge/speed/speed.hpp"

namespace flopcheck {
namespace {

// A few rounds of one case are over in a second, and a neighbour on the host can last that long. So
// a fall is followed for this many rounds of all its cases together.
constexpr size_t followed_case_rounds = 12;
// Enough to see two falls through.
constexpr size_t max_follow_ups = 2 * followed_case_rounds;
// More rounds than this do not lower a series' noise.
constexpr size_t max_spare_rounds = 15;
// A look is one comparison with the baseline. The rounds double each time, so few are needed.
constexpr int rounds_of_first_look = 4;
// For each device that is undecided, unless --budget says otherwise.
constexpr double deciding_s = 20;
// Each is a new worker at a later moment, and the best slice counts.
constexpr int max_rechecks = 2;

using Places = std::vector<RowPlace>;

RowPlace place_of(size_t device, const Result& row) {
  return {device, row.what, row.implementation};
}

// The rows by which a GPU's speed is judged: its probes, its largest case in f32, and its
// libraries' in 16 bits.
void add_judged(const DeviceRun& device, size_t index, Places& rows) {
  const Result* largest = nullptr;
  for (const Result& row : device.results) {
    const bool is_library_16_bit = row.implementation != portable && is_16_bit(row.what.precision);
    if (row.outcome != Outcome::ok || (row.implementation != portable && !is_library_16_bit))
      continue;
    if (contains(Strings{"fma", "memory", "mma"}, row.what.workload) || is_library_16_bit) {
      rows.push_back(place_of(index, row));
    } else if (!is_probe(row.what) && !is_16_bit(row.what.precision) &&
               (largest == nullptr || load_of(row.what) > load_of(largest->what))) {
      largest = &row;
    }
  }
  if (largest != nullptr) rows.push_back(place_of(index, *largest));
}

void add_fallen(const DeviceRun& device, size_t index, Places& rows) {
  for (const Fall& fall : falls_of(device, FallRounds::also_disturbed_last)) {
    // A fall in the middle of the last round shows only in the rows that came after it.
    const RowFall* latest = &fall.rows.front();
    for (const RowFall& one : fall.rows) {
      if (one.row->last_round >= latest->row->last_round) latest = &one;
    }
    const size_t rounds = fall.rounds > 0 ? fall.rounds : latest->rounds;
    const bool followed = fall.drifts || rounds * fall.rows.size() >= followed_case_rounds;
    if (rounds == 0 || (rounds >= lasting_rounds && followed)) continue;
    for (const RowFall& one : fall.rows) rows.push_back(place_of(index, *one.row));
  }
}

// The noisiest first, as many as the device's spare time allows.
void add_noisy(const DeviceRun& device, size_t index, double spare_time, Places& rows) {
  std::vector<std::pair<double, const Result*>> noisy;
  size_t rounds = 0;
  for (const Result& row : device.results) {
    rounds += row.rounds.size();
    if (row.outcome != Outcome::ok || is_probe(row.what) || follows_host(row) ||
        is_native(device, row) || row.rounds.size() >= max_spare_rounds)
      continue;
    // The noise of all rounds. By the middle ones alone, a series would stop when those agree by
    // chance.
    const double error = speed_of(device, row).noise;
    if (error > run_noise) noisy.emplace_back(error, &row);
  }
  std::ranges::stable_sort(noisy, std::greater(), [](const auto& entry) { return entry.first; });
  double left_s = spare_time * device.first_rounds_s - device.more_rounds_s;
  for (const auto& entry : noisy) {
    left_s -= (device.first_rounds_s + device.more_rounds_s) / static_cast<double>(rounds);
    if (left_s > 0) rows.push_back(place_of(index, *entry.second));
  }
}

}  // namespace

MoreRounds RoundPlanner::next(const Measurements& run, double now_s) {
  Places rows;
  if (policy_.slow_devices && rechecks_++ < max_rechecks) {
    const Strings slow = policy_.slow_devices(run);
    for (size_t index = 0; index < run.devices.size(); ++index) {
      if (contains(slow, run.devices[index].device.id)) add_judged(run.devices[index], index, rows);
    }
    if (!rows.empty()) return {.rows = rows, .alone = true};
    rechecks_ = max_rechecks;
  }
  for (size_t index = policy_.first_device;
       index < run.devices.size() && follow_ups_ < max_follow_ups; ++index)
    add_fallen(run.devices[index], index, rows);
  if (!rows.empty()) {
    ++follow_ups_;
    return {rows};
  }
  for (size_t index = policy_.first_device; index < run.devices.size() && looks_ == 0; ++index)
    add_noisy(run.devices[index], index, policy_.spare_time, rows);
  return rows.empty() ? next_look(run, now_s) : MoreRounds{rows};
}

MoreRounds RoundPlanner::next_look(const Measurements& run, double now_s) {
  // The last look is the one that is reported.
  if (!policy_.compare || ++looks_ >= max_looks) return {};
  MoreRounds more{.count = rounds_of_first_look << (looks_ - 1), .confirming = true};
  std::set<size_t> devices;
  const Comparison comparison = policy_.compare(run);
  for (const SeriesChange& series : comparison.series) {
    for (size_t index = policy_.first_device; index < run.devices.size() && series.open; ++index) {
      if (run.devices[index].device.id != series.device_id) continue;
      more.rows.push_back({index, series.what, series.implementation});
      devices.insert(index);
    }
  }
  if (!deadline_s_ && !policy_.has_budget)
    deadline_s_ = now_s + deciding_s * static_cast<double>(devices.size());
  more.deadline_s = deadline_s_;
  return more;
}

}  // namespace flopcheck
