#include "bench/judge/speed/fall.hpp"

#include <cmath>

#include "bench/judge/speed/speed.hpp"

namespace flopcheck {
namespace {

// One fast round at the start is no level to fall from.
constexpr ptrdiff_t least_earlier_rounds = 2;

template <typename Value>
Value lower_median(std::vector<Value> values) {
  std::ranges::sort(values);
  return values[(values.size() - 1) / 2];
}

RowFall fall_in(const Result& row, const Numbers& speeds) {
  for (auto edge = speeds.begin() + least_earlier_rounds; edge != speeds.end(); ++edge) {
    const double earlier = lower_median(Numbers(speeds.begin(), edge));
    const Numbers later(edge, speeds.end());
    if (std::ranges::max(later) < earlier + std::log(fallen_ratio))
      return {&row, later.size(), std::exp(median(later) - earlier)};
  }
  return {&row};
}

void sum_up(Fall& fall) {
  std::vector<size_t> rounds;
  Numbers ratios;
  for (const RowFall& row : fall.rows) {
    rounds.push_back(row.rounds);
    if (row.rounds > 0) ratios.push_back(row.ratio);
  }
  fall.rounds = lower_median(rounds);
  if (fall.rounds > 0) fall.ratio = median(ratios);
}

}  // namespace

std::vector<Fall> falls_of(const DeviceRun& device, FallRounds counted) {
  std::map<std::pair<std::string, bool>, Fall> groups;
  for (const Result& row : device.results) {
    // A plugin's own checks time its driver, on the host.
    if (row.outcome != Outcome::ok || is_probe(row.what) ||
        (row.implementation == plugin_check && row.what.workload != peer_check_name))
      continue;
    Numbers speeds = quiet_rounds(row, has_reference(row));
    if (std::ssize(speeds) <= least_earlier_rounds) continue;
    Fall& fall = groups[{row.implementation, is_16_bit(row.what.precision)}];
    fall.implementation = row.implementation;
    fall.rows.push_back(fall_in(row, speeds));
    // A library's threads share more data than ours. OpenBLAS halved on a healthy virtual machine
    // while the reference kept its speed.
    fall.drifts = fall.drifts || device.device.backend == "cpu" ||
                  (computes_on_cpu(device) && !has_reference(row));
    if (counted == FallRounds::quiet || fall.drifts || fall.rows.back().rounds > 0) continue;
    append(speeds, disturbed_last_rounds(row, has_reference(row)));
    fall.rows.back() = fall_in(row, speeds);
  }
  std::vector<Fall> falls;
  falls.reserve(groups.size());
  for (auto& entry : groups) sum_up(falls.emplace_back(std::move(entry.second)));
  return falls;
}

}  // namespace flopcheck
