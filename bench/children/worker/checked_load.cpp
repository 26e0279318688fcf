#include "bench/children/worker/checked_load.hpp"

#include "bench/os/clock.hpp"
#include "bench/os/host.hpp"

namespace flopcheck {
namespace {

constexpr int64_t kept_piece_bytes = 1 << 22;
// So many launches in a row hide the cost of submitting them.
constexpr uint32_t timed_launches = 4;
constexpr int timings = 3;
constexpr double least_checking_s = 0.12;
// A slow or busy machine takes longer to reach these.
constexpr uint32_t least_checked_launches = 512;

int64_t output_words(const Case& what) {
  return what.shape.at(0) * what.shape.at(1);
}

}  // namespace

CheckedLoad::CheckedLoad(const OpenDevice& device, Tally& tally, const Case& what,
                         const std::string& implementation)
    : device_(device),
      tally_(tally),
      expected_(device.allocate(output_words(what) * sizeof(uint32_t))),
      gemm_(device, what, implementation, "") {
  gemm_.compute_reference();
  gemm_.warm_up(timed_launches);
  const Verification first = gemm_.measure(1, false, {}).verification;
  if (first.outcome != Outcome::ok) throw Failure(first.outcome, first.detail);
  keep_output(output_words(what));
  for (int slot = 0; slot < Tally::slots; ++slot) {
    comparisons_.push_back(tally.prepare(
        "compare_output", output_words(what),
        {{nullptr, slot}, gemm_.buffers().output(), {expected_.get(), 0}, tally.argument()}));
  }
  const double gemm_s = shortest_s(gemm_.steps());
  const double check_s = shortest_s({comparisons_.front().get()});
  // A comparison overwrites the output, so the timed ones found errors. Discard them.
  tally.collect(1);
  about_ = {gemm_.preparation(), first.error.value_or(0), gemm_s + check_s,
            check_s / (gemm_s + check_s)};
}

void CheckedLoad::keep_output(int64_t words) const {
  const auto [output, start] = gemm_.buffers().output();
  const int64_t bytes = words * static_cast<int64_t>(sizeof(uint32_t));
  std::vector<char> piece;
  for (int64_t at = 0; at < bytes; at += kept_piece_bytes) {
    piece.resize(std::min(kept_piece_bytes, bytes - at));
    device_.read(output, start + at, piece.data(), piece.size());
    device_.write(expected_.get(), at, piece.data(), piece.size());
  }
}

double CheckedLoad::shortest_s(const Steps& steps) const {
  double shortest = INFINITY;
  for (int timing = 0; timing < timings; ++timing) {
    const double start_s = now_s();
    device_.submit(steps, timed_launches);
    device_.wait();
    shortest = std::min(shortest, (now_s() - start_s) / timed_launches);
  }
  return shortest;
}

BurnSlice CheckedLoad::run(double seconds, bool reads_sensors) {
  BurnSlice slice{{.repeats = 0, .device_s = 0}};
  const double start_s = now_s();
  do {
    const double before_s = now_s() - start_s;
    const double fitting = std::round((seconds - before_s) / about_.launch_s);
    const bool was_right = slice.wrong_launches == 0;
    run_batch(static_cast<int>(std::clamp<double>(fitting, 1, Tally::slots)),
              std::exchange(reads_sensors, false), slice);
    if (was_right && slice.wrong_launches > 0) slice.first_wrong_s += before_s;
  } while (now_s() - start_s + about_.launch_s / 2 < seconds);
  if (!std::isfinite(slice.sample.device_s.value_or(0))) slice.sample.device_s.reset();
  return slice;
}

void CheckedLoad::run_batch(int launches, bool reads_sensors, BurnSlice& slice) {
  Steps steps;
  for (int slot = 0; slot < launches; ++slot) {
    append(steps, gemm_.steps());
    steps.push_back(comparisons_[slot].get());
  }
  const double delay_before_s = main_thread_delay_s();
  const double start_s = now_s();
  device_.submit(steps, 1);
  const double submitted_s = now_s();
  if (reads_sensors) slice.telemetry = device_.read_sensors();
  const double reading_s = now_s() - submitted_s;
  const double device_s = device_.wait();
  const double wall_s = now_s() - start_s;

  Sample& sample = slice.sample;
  sample.repeats += launches;
  sample.wall_s += wall_s;
  sample.device_s = sample.device_s.value_or(0) + device_s;
  // A slow sensor delays us, and not the device.
  sample.delayed_s += main_thread_delay_s() - delay_before_s + reading_s;
  if (!reads_sensors) about_.launch_s = wall_s / launches;

  const Tally::Found found = tally_.collect(launches);
  if (slice.wrong_launches == 0 && !found.slots.empty())
    slice.first_wrong_s = wall_s * (found.slots.front() + 1) / launches;
  slice.wrong_launches += found.slots.size();
  for (const Tally::ThreadFind& thread : found.threads) slice.wrong_elements += thread.wrong_words;
}

BurnSlice check_launches(const OpenDevice& device, const Case& what) {
  Tally tally(device);
  CheckedLoad load(device, tally, what, portable);
  const double start_s = now_s();
  BurnSlice all = load.run(least_checking_s, false);
  while (all.sample.repeats < least_checked_launches && now_s() < start_s + max_checking_s) {
    const BurnSlice more = load.run(least_checking_s / 4, false);
    all.sample.repeats += more.sample.repeats;
    all.wrong_launches += more.wrong_launches;
    all.wrong_elements += more.wrong_elements;
  }
  return all;
}

}  // namespace flopcheck
