#include "bench/measure/pace.hpp"

#include "bench/measure/timer_check.hpp"
#include "bench/measure/warm_up.hpp"

namespace flopcheck {
namespace {

// A power sensor follows the load within about a tenth of a second.
constexpr double telemetry_after_s = 0.13;
constexpr double telemetry_load_s = 0.17;

}  // namespace

Pace warm_up(WorkerClient& worker, double expected_launch_s, double slice_s) {
  // The first launch may include a compiler's time, so use it only if it is as expected.
  const double launch_s = worker.warm_up(1).wall_s;
  if (expected_launch_s >= slice_s && launch_s < 2 * expected_launch_s)
    return {1, launch_s, slice_s};

  Calibration calibration(launch_s, slice_s);
  while (!calibration.done_after(worker.warm_up(calibration.next_repeats()).wall_s)) {
  }
  return {repeats_for(slice_s, calibration.launch_s()), calibration.launch_s(), slice_s};
}

Pace settle(WorkerClient& worker, Pace pace) {
  // A launch that outlasts the ramp has warmed the device already.
  if (pace.launch_s >= telemetry_load_s) return pace;
  Settling settling(pace.launch_s);
  do {
    pace.launch_s = trusted_seconds(worker.warm_up(pace.repeats)) / pace.repeats;
    pace.repeats = repeats_for(pace.slice_s, pace.launch_s);
  } while (!settling.settled_after(pace.launch_s));
  return pace;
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
