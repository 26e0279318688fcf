#include "bench/children/worker/schedule_choice.hpp"

#include <algorithm>
#include <optional>

#include "bench/workloads/workload.hpp"

namespace flopcheck {
namespace {

int64_t sums_of_thread(const Schedule& schedule) {
  return parameter(schedule, "THREAD_ROWS") * parameter(schedule, "THREAD_COLS");
}

// Nothing if the driver refuses the schedule or fails on it. That is a fault only if the schedule
// is then needed, and loading it will say so.
std::optional<uint64_t> spills_of(const OpenDevice& device, const Case& what,
                                  const Schedule& schedule) {
  const Plan plan = workload_of(what).portable_plan(what.shape, schedule, device.claims);
  if (plan.launches.empty()) return 0;
  try {
    return device.plugin.read_spills(device.session, schedule, plan.launches.front().kernel);
  } catch (const Failure&) {
    return std::nullopt;
  }
}

}  // namespace

std::vector<const Schedule*> schedules_to_try(const OpenDevice& device, const Case& what) {
  std::vector<const Schedule*> ranked =
      rank_schedules(device.claims, workload_of(what).product(what.shape), what.precision);
  // To a CPU's compiler, every array is scratch memory.
  if (device.claims.type == DeviceType::cpu || device.claims.vector_width > 0) return ranked;

  auto best = ranked.end();
  uint64_t least = UINT64_MAX;
  for (auto next = ranked.begin(); next != ranked.end() && least > 0; ++next) {
    if (best != ranked.end() && sums_of_thread(**next) >= sums_of_thread(**best)) continue;
    const auto spills = spills_of(device, what, **next);
    if (!spills) break;
    // Fewer sums save nothing, so the registers are not the cause.
    if (*spills >= least) break;
    best = next;
    least = *spills;
  }
  if (best != ranked.end()) std::rotate(ranked.begin(), best, best + 1);
  return ranked;
}

}  // namespace flopcheck
