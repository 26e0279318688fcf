#include "bench/measure/pace.hpp"

#include "bench/measure/timer_check.hpp"
#include "bench/measure/warm_up.hpp"

namespace flopcheck {
namespace {

// A power sensor follows the load within about a tenth of a second.
constexpr double telemetry_after_s = 0.13;
constexpr double telemetry_load_s = 0.17;

// A plugin may submit this many launches at once, and the rest one by one, at the host's pace.
constexpr uint32_t batch_repeats = 32;

uint32_t in_whole_batches(uint32_t repeats) {
  if (repeats < batch_repeats) return repeats;
  return (repeats + batch_repeats / 2) / batch_repeats * batch_repeats;
}

// `time` runs so many launches.
Pace calibrate(const std::function<double(uint32_t)>& time, double expected_launch_s,
               double slice_s) {
  // The first launch may include a compiler's time, so use it only if it is as expected.
  const double launch_s = time(1);
  if (expected_launch_s >= slice_s && launch_s < 2 * expected_launch_s)
    return {1, launch_s, slice_s};

  Calibration calibration(launch_s, slice_s);
  while (!calibration.done_after(time(calibration.next_repeats()))) {
  }
  return {repeats_for(slice_s, calibration.launch_s()), calibration.launch_s(), slice_s};
}

}  // namespace

Pace warm_up(WorkerClient& worker, double expected_launch_s, double slice_s) {
  return calibrate([&](uint32_t repeats) { return worker.warm_up(repeats).wall_s; },
                   expected_launch_s, slice_s);
}

Pace warm_up_gpu(const std::function<Sample(uint32_t)>& launch, double expected_launch_s,
                 double slice_s) {
  const auto time = [&](uint32_t repeats) { return pacing_seconds(launch(repeats)); };
  const Pace first = calibrate(time, expected_launch_s, slice_s);
  // A launch that outlasts the ramp has warmed the device already.
  if (first.launch_s >= telemetry_load_s) return first;
  Settling settling(first.launch_s);
  const auto repeats = [&] { return in_whole_batches(repeats_for(slice_s, settling.launch_s())); };
  while (!settling.settled_after(time(repeats()) / repeats())) {
  }
  return {repeats(), settling.launch_s(), slice_s};
}

void require_right(const Sample& sample) {
  const Verification& verification = sample.verification;
  if (verification.outcome != Outcome::ok) throw Failure(verification.outcome, verification.detail);
}

Properties read_telemetry_under_load(WorkerClient& worker, const Pace& pace) {
  return worker.read_telemetry(static_cast<uint32_t>(std::ceil(telemetry_load_s / pace.launch_s)),
                               telemetry_after_s);
}

}  // namespace flopcheck
