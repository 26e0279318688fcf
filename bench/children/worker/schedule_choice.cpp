#include "bench/children/worker/loaded_case.hpp"

#include "bench/workloads/workload.hpp"

namespace flopcheck {
namespace {

// Nothing if the driver refuses the schedule or fails on it. That is a fault only if the schedule
// is then needed, and loading it will say so.
std::optional<uint64_t> spills_of(const OpenDevice& device, const Case& what,
                                  const Schedule& schedule) {
  const Plan plan = portable_plan(what, schedule, device.claims);
  if (plan.launches.empty()) return 0;
  try {
    return device.read_spills(schedule, plan.main_launch().kernel);
  } catch (const Failure&) {
    return std::nullopt;
  }
}

}  // namespace

std::vector<const Schedule*> schedules_to_try(const OpenDevice& device, const Case& what) {
  const Workload& workload = workload_of(what);
  auto ranked = rank_schedules(device.claims, workload.product(what.shape), what.precision);
  std::erase_if(ranked, [&](const Schedule* one) { return !workload.plans.contains(one->family); });
  // To a CPU's compiler, every array is scratch memory.
  if (device.claims.type == DeviceType::cpu || device.claims.vector_width > 0) return ranked;

  const auto sums = [](const Schedule* one) { return one->traits->sums_per_thread(*one); };
  auto best = ranked.end();
  uint64_t least = UINT64_MAX;
  for (auto next = ranked.begin(); next != ranked.end() && least > 0; ++next) {
    if (best != ranked.end() && sums(*next) >= sums(*best)) continue;
    const auto spills = spills_of(device, what, **next);
    // If fewer sums do not spill less, the registers are not the cause.
    if (!spills || *spills >= least) break;
    best = next;
    least = *spills;
  }
  if (best != ranked.end()) std::rotate(ranked.begin(), best, best + 1);
  return ranked;
}

}  // namespace flopcheck
