#include "bench/measure/rounds.hpp"

#include <fmt/format.h>

#include <deque>

#include "bench/measure/device_meter.hpp"
#include "bench/os/clock.hpp"
#include "bench/os/signals.hpp"

namespace flopcheck {
namespace {

// Cards of different drivers may be one card, and an integrated GPU shares the host's memory.
bool may_work_together(const Device& one, const Device& other) {
  return one.backend == other.backend && one.driver_key == other.driver_key &&
         (one.pci_address.empty() || one.pci_address != other.pci_address) &&
         std::ranges::none_of(std::array{&one, &other}, [](const Device* device) {
           return device->type == DeviceType::cpu || device->uses_host_memory;
         });
}

using Group = std::vector<size_t>;  // Targets that are measured at the same time.

// Rounds are the outer loop, so each device's rounds are spread over the whole run, and a budget or
// a signal costs every device its last rounds instead of costing the last devices everything.
class RoundRunner {
 public:
  RoundRunner(const std::vector<Target>& targets, const MeasureOptions& options,
              const ProgressSink& progress)
      : targets_(targets), options_(options), progress_(progress) {
    for (const Target& target : targets) meters_.emplace_back(target, options);
    for (size_t index = 0; index < targets.size(); ++index) {
      if (!contains(targets, index, &Target::as_is)) primary_targets_.push_back(index);
    }
    for (const size_t index : primary_targets_) {
      const auto fits = [&](size_t other) {
        return may_work_together(targets[index].device, targets[other].device);
      };
      const auto group = std::ranges::find_if(
          groups_, [&](const Group& others) { return std::ranges::all_of(others, fits); });
      (options.serial || group == groups_.end() ? groups_.emplace_back() : *group).push_back(index);
    }
  }

  Measurements run() {
    try {
      if (!meters_.empty()) reference_.emplace(run_.reference, options_.worker.timeout_s);
      run_suite();
      if (options_.plan_more && !so_far().out_of_budget) run_more();
    } catch (const Interrupted& interrupted) {
      run_.signal = interrupted.signal;
    }
    for (DeviceMeter& meter : meters_) meter.close_worker();
    return so_far();
  }

 private:
  double deadline_s() const {
    return options_.deadline_s.value_or(std::numeric_limits<double>::infinity());
  }

  Measurements so_far() const {
    Measurements run = run_;
    run.out_of_budget = std::ranges::any_of(meters_, &DeviceMeter::ran_out_of_time);
    for (const DeviceMeter& meter : meters_) run.devices.push_back(meter.so_far(run.signal != 0));
    return run;
  }

  void run_round(size_t index, const RoundPlan& plan) {
    const auto as_is = targets_[index].as_is;
    as_is ? meters_[index].run_round_beside(meters_[*as_is], plan) : meters_[index].run_round(plan);
  }

  void run_round(const Group& group, const RoundPlan& plan, bool alone = false) {
    if (group.size() > 1 && !alone && run_together(group, plan)) {
      for (const size_t index : group) meters_[index].run_round(plan, DeviceMeter::Rows::exclusive);
    } else {
      for (const size_t index : group) run_round(index, plan);
    }
  }

  bool run_together(const Group& group, const RoundPlan& plan) {
    if (reference_->record().rates.empty()) reference_->start_round();
    Gate gate;
    std::mutex announcing;
    std::vector<std::function<void()>> tasks;
    for (const size_t index : group) {
      tasks.emplace_back([&, index] {
        Gate::Pass pass(gate);
        RoundPlan own = plan;
        own.pass = &pass;
        own.announce = [&](const std::string& activity) {
          const std::scoped_lock lock(announcing);
          plan.announce(activity);
        };
        meters_[index].run_round(own, DeviceMeter::Rows::concurrent);
      });
    }
    return run_at_once(tasks);
  }

  double steps_in_suite() const {
    double steps = 0;
    for (const size_t index : primary_targets_) {
      for (int round = 0; round < run_.rounds; ++round)
        steps += static_cast<double>(meters_[index].due_cases(round));
    }
    return steps;
  }

  void run_suite() {
    double steps = 0;
    double steps_done = 0;
    for (int round = 0; round < run_.rounds && !meters_.empty(); ++round) {
      const auto announce = [&](const std::string& activity) {
        progress_(fmt::format("round {}/{}  {}", round + 1, run_.rounds, activity),
                  steps_done / std::max(steps, steps_done + 1));
        ++steps_done;
      };
      for (size_t turn = 0; turn < groups_.size(); ++turn) {
        steps = steps_in_suite();
        // In the first round no device may use up the others' time.
        const auto sharing = static_cast<double>(round == 0 ? groups_.size() - turn : 1);
        const double end_s = now_s() + (deadline_s() - now_s()) / sharing;
        run_round(groups_[turn], {round, end_s, *reference_, announce, peer_copies_});
      }
      if (std::ranges::none_of(meters_, &DeviceMeter::ran_out_of_time))
        run_.rounds_done = round + 1;
    }
  }

  static size_t rounds_in(const Measurements& run) {
    size_t rounds = 0;
    for (const DeviceRun& device : run.devices) {
      for (const Result& result : device.results) rounds += result.rounds.size();
    }
    return rounds;
  }

  void choose(const MoreRounds& more) {
    for (const size_t index : primary_targets_) {
      std::vector<RowPlace> rows = more.rows;
      std::erase_if(rows, [&](const RowPlace& row) { return row.device != index; });
      meters_[index].choose(rows, more.confirming);
      if (const auto as_is = targets_[index].as_is) meters_[*as_is].choose(rows, more.confirming);
    }
  }

  // Also stops when the requested rows get no new round, for lack of time or memory.
  void run_more() {
    int round = run_.rounds;
    const auto announce = [&](const std::string& activity) {
      progress_(fmt::format("extra round {}  {}", round + 1 - run_.rounds, activity), std::nullopt);
    };
    size_t rounds_before = 0;
    for (Measurements run = so_far(); rounds_in(run) > rounds_before; run = so_far()) {
      rounds_before = rounds_in(run);
      const MoreRounds more = options_.plan_more(run);
      choose(more);
      const double end_s = std::min(deadline_s(), more.deadline_s.value_or(deadline_s()));
      for (const int last = round + more.count; round < last; ++round) {
        for (const Group& group : groups_)
          run_round(group, {round, end_s, *reference_, announce, peer_copies_}, more.alone);
      }
    }
  }

  const std::vector<Target>& targets_;
  const MeasureOptions& options_;
  const ProgressSink& progress_;
  Measurements run_{.suite = options_.suite.name, .rounds = options_.suite.rounds};
  std::optional<CpuReference> reference_;
  std::deque<DeviceMeter> meters_;
  std::vector<size_t> primary_targets_;  // All but those that are measured beside another.
  std::vector<Group> groups_;
  PeerCopies peer_copies_{targets_};
};

}  // namespace

Measurements measure(const std::vector<Target>& targets, const MeasureOptions& options,
                     const ProgressSink& progress) {
  return RoundRunner(targets, options, progress).run();
}

}  // namespace flopcheck
