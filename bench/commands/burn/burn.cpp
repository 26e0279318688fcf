#include "bench/commands/burn/burn.hpp"

#include <atomic>
#include <barrier>
#include <deque>

#include "bench/commands/burn/burn_meter.hpp"
#include "bench/machine/identity.hpp"
#include "bench/measure/at_once.hpp"
#include "bench/os/clock.hpp"
#include "bench/os/host.hpp"
#include "bench/os/signals.hpp"

namespace flopcheck {
namespace {

// What all devices together may test of the host's available memory, and the most for one of them.
constexpr double tested_share_of_host = 0.05;
constexpr double most_tested_host_bytes = 256 << 20;

std::optional<double> free_bytes_by_kernel(const Device& device, const Machine& machine) {
  const auto card = std::ranges::find(machine.pci, device.pci_address, &PciDevice::address);
  if (card == machine.pci.end() || card->memory_bytes == 0) return std::nullopt;
  return static_cast<double>(device.memory_bytes) - static_cast<double>(card->used_bytes);
}

// Identical cards get the same load, so that their speeds can be compared.
double gflops_of_model(const Device& device, const Run& run) {
  double best = 0;
  for (const DeviceRun& other : run.devices) {
    if (are_twins(other.device, device)) best = std::max(best, best_gflops(other));
  }
  return best;
}

// Devices that take turns: one GPU, or all that compute on the host.
using Lane = std::vector<BurnMeter*>;

class BurnRunner {
 public:
  BurnRunner(const Run& run, const BurnOptions& options) : run_(run), options_(options) {
    size_t gpus = 0;
    for (size_t index = 0; index < run.devices.size(); ++index) {
      const DeviceRun& device = run.devices[index];
      const bool failed = std::ranges::any_of(device.results, ends_load, &Result::outcome);
      if (!device.verified || failed || !options.is_chosen(device)) continue;
      places_.push_back(index);
      gpus += computes_on_cpu(device) ? 0 : 1;
    }
    const double host_bytes = tested_share_of_host * static_cast<double>(free_memory_bytes());
    lanes_.resize(1);
    for (const size_t index : places_) {
      const DeviceRun& device = run.devices[index];
      meters_.emplace_back(
          device,
          BurnSetting{
              options.worker, find_backend(run.inventory, device.device.backend)->offers.libraries,
              gflops_of_model(device.device, run), free_bytes_by_kernel(device.device, run.machine),
              std::min(host_bytes / static_cast<double>(places_.size()), most_tested_host_bytes),
              gpus > 1 && !computes_on_cpu(device)});
      (computes_on_cpu(device) ? lanes_.front() : lanes_.emplace_back()).push_back(&meters_.back());
    }
    if (lanes_.front().empty()) lanes_.erase(lanes_.begin());
  }

  Measurements run() {
    std::barrier all_ready(std::ssize(lanes_), [this]() noexcept { start_s_ = now_s(); });
    std::vector<std::function<void()>> tasks;
    for (const Lane& lane : lanes_) {
      tasks.emplace_back([&] {
        try {
          until_signal([&] { std::ranges::for_each(lane, &BurnMeter::prepare); });
        } catch (...) {  // The others must not wait for this one.
          all_ready.arrive_and_drop();
          throw;
        }
        all_ready.arrive_and_wait();
        until_signal([&] { load(lane); });
        std::ranges::for_each(lane, &BurnMeter::finish);
      });
    }
    const auto watch = [this] {
      const double start_s = start_s_;
      const double left_s = std::max(start_s + options_.duration_s - now_s(), 0.0);
      options_.watch(so_far(), start_s > 0 ? std::optional(left_s) : std::nullopt);
    };
    if (!run_at_once(tasks, watch))
      throw UsageError(
          "cannot start a thread for each device; raise the limit on processes (ulimit -u)");
    return so_far();
  }

 private:
  static void until_signal(const std::function<void()>& work) try {
    work();
  } catch (const Interrupted&) {  // The caller reads the signal from caught_signal().
  }

  void load(Lane lane) const {
    const Timetable timetable(start_s_, options_.duration_s);
    do {
      std::erase_if(lane, std::not_fn(&BurnMeter::is_live));
      for (BurnMeter* meter : lane) meter->take_turn(timetable);
    } while (!lane.empty() && timetable.elapsed_s(now_s()) < timetable.duration_s());
    for (BurnMeter* meter : lane) meter->end_turns(timetable);
    std::ranges::for_each(lane, &BurnMeter::finish_memory_test);
  }

  Measurements so_far() const {
    Measurements run = run_;
    run.rounds = Timetable(0, options_.duration_s).points();
    run.rounds_done = 0;
    for (size_t index = 0; index < meters_.size(); ++index) {
      const DeviceRun& device = run.devices[places_[index]] = meters_[index].so_far();
      run.rounds_done =
          std::max(run.rounds_done, static_cast<int>(device.burn.value().points.size()));
    }
    return run;
  }

  const Run& run_;
  const BurnOptions& options_;
  std::vector<size_t> places_;  // The index of each meter's device in the run.
  std::deque<BurnMeter> meters_;
  std::vector<Lane> lanes_;
  std::atomic<double> start_s_ = 0;
};

}  // namespace

Measurements burn_devices(const Run& run, const BurnOptions& options) {
  return BurnRunner(run, options).run();
}

}  // namespace flopcheck
