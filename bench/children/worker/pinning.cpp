#include "bench/children/worker/pinning.hpp"

#include "bench/base/text.hpp"
#include "bench/os/host.hpp"

namespace flopcheck {
namespace {

// A thread that computes gets at least this much of the busiest one's time.
constexpr double busy_share = 0.25;

}  // namespace

void Pinning::follow(const std::function<void()>& work) {
  release();
  std::map<int, double> before = thread_times();
  work();
  std::vector<std::pair<double, int>> busy;
  for (const auto& [thread, seconds] : thread_times()) {
    busy.emplace_back(seconds - before[thread], thread);
  }
  std::ranges::sort(busy, std::greater());

  std::vector<int> free_cpus = allowed_cpus();
  const size_t count = free_cpus.size();
  if (count < 2 || busy.size() < count || busy[count - 1].first < busy_share * busy[0].first)
    return;
  busy.resize(count);
  // A thread stays where it is if it can, beside the memory that it has touched.
  for (const bool in_place : {true, false}) {
    for (const auto& [seconds, thread] : busy) {
      const std::vector<int> mask = allowed_cpus(thread);
      const auto cpu = in_place ? std::ranges::find(free_cpus, last_cpu(thread))
                                : std::ranges::find_first_of(free_cpus, mask);
      if (former_masks_.contains(thread) || cpu == free_cpus.end() || !contains(mask, *cpu))
        continue;
      former_masks_[thread] = mask;
      set_allowed_cpus(thread, {*cpu});
      free_cpus.erase(cpu);
    }
  }
}

void Pinning::release() {
  for (const auto& [thread, mask] : former_masks_) set_allowed_cpus(thread, mask);
  former_masks_.clear();
}

}  // namespace flopcheck
